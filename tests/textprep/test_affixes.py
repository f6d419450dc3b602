import pytest

from microclust import textprep
from microclust.textprep._affixes import find_title_affixes
from tests.textprep.helpers import make_units

WORDS = ["wok", "stars", "loans", "chords", "kimchi", "comets", "taxes", "scales", "dough", "moons", "bonds", "drums"]


@pytest.mark.parametrize(
    "template",
    ["Watched {}", "{} | Evening classes", "Lanternfold Live {n}: {}", "{n} - {} - lang en vs{n}", "【公開講座】{}"],
)
def test_common_prefix_and_suffix_are_removed(template):
    titles = [template.format(word, n=number) for number, word in enumerate(WORDS)]
    units = make_units(titles)
    cleaned = textprep.clean_fields(units, find_title_affixes(titles))[0].to_pylist()
    assert [title.strip("0123456789- ") for title in cleaned] == WORDS


def test_dominant_subject_name_is_not_a_prefix():
    assert not find_title_affixes([f"Python {word}" for word in WORDS] + ["SQL joins", "SQL views", "SQL keys"])


def test_numbered_series_keeps_its_title():
    titles = [f"Organic chemistry {number}" for number in range(12)]
    units = make_units(titles)
    assert textprep.clean_fields(units, find_title_affixes(titles))[0].to_pylist() == titles
