"""Role inference from cell contents. All text here is model-written."""

import pandas as pd
import pytest

from microclust.common import InputError
from microclust.corpora import Catalog, Columns
from tests.corpora.samples import TITLES

PROSE = [f"A short class on {title.lower()}, with an exercise to try at home afterwards." for title in TITLES]
OTHER_PROSE = [f"By the end you will know more of {title.lower()} than most people ever do." for title in TITLES]
PEOPLE = ["Ada Quillon", "Bram Varga", "Dr. Imogen Varkell", "Okafor, Chidi", "Mia van Lind", "Tom Park"]
COURSES = ["Evening classes", "Morning classes"] * 3
LINKS = [f"https://example.org/v/{number}" for number in range(6)]
CODES = [f"K{number}" for number in range(6)]
LANGUAGES = ["English", "English, Deutsch", "Español", "en, fr", "English [Auto]", "Italiano"]


def make_catalog(columns, **options):
    return Catalog.from_data(pd.DataFrame(columns), Columns(**options))


@pytest.mark.parametrize(
    ("title", "others"),
    [
        ("Course title", {"Name": PEOPLE}),
        ("Course title", {"Name": PEOPLE[:2] * 3}),
        ("name", {"course_title": COURSES}),
        ("Workshop name", {"Full name": PEOPLE, "Email": [f"{code}@example.org" for code in CODES]}),
        ("fullname", {"shortname": CODES}),
        ("Session", {"Title": ["Dr", "Ms", "Mr"] * 2, "Surname": [name.split()[-1] for name in PEOPLE]}),
        ("title.rendered", {"author.name": PEOPLE, "channel_title": TITLES[::-1]}),
        ("Video Title (Original)", {"Privacy": "Public"}),
        ("Título del vídeo", {"Duración": "12"}),
        ("Kurstitel", {"Dozent": PEOPLE}),
        ("Başlık", {"Eğitmen": PEOPLE, "Tarih": [f"January {day}, 2026" for day in range(1, 7)]}),
        ("name", {"title": ""}),
    ],
)
def test_title_is_distinct_and_not_a_person_name(title, others):
    assert make_catalog(others | {title: TITLES}).columns["title"] == [title]


def test_capitalized_subjects_are_not_person_names():
    names = [
        "Linear Algebra",
        "Organic Chemistry",
        "Machine Learning",
        "World History",
        "Web Design",
        "Data Structures",
    ]
    assert make_catalog({"name": names}).columns == {"title": ["name"]}


def test_repeated_course_names_outrank_person_names():
    assert make_catalog({"Name": PEOPLE, "Course name": COURSES}).columns == {"title": ["Course name"]}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"title_en": TITLES, "title_fr": TITLES[::-1]}, "ambiguous: 'title_en' or 'title_fr'"),
        ({"Name": PEOPLE, "Course": COURSES}, "person names.* Name, Course"),
        ({"Watching the Perseids tonight": TITLES, "v0012": CODES}, "no text column"),
    ],
)
def test_ambiguity_error_lists_choices(columns, message):
    with pytest.raises(InputError, match=message):
        make_catalog(columns)


def test_previous_roles_resolve_ambiguity():
    previous_roles = {"title": ["title_fr"]}
    assert (
        make_catalog({"title_en": TITLES, "title_fr": TITLES[::-1]}, previous_roles=previous_roles).columns
        == previous_roles
    )


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ({"summary": "Self-paced.", "course_description": PROSE}, {"description": ["summary", "course_description"]}),
        (
            {"details.description.value": PROSE, "description_length": "80"},
            {"description": ["details.description.value"]},
        ),
        ({"talk_abstract": PROSE, "speaker_description": OTHER_PROSE}, {"description": ["talk_abstract"]}),
        ({"subtitles": LANGUAGES, "transcript": PROSE}, {"transcript": ["transcript"]}),
        ({"video_transcript": "English", "captions": "true"}, {}),
        ({"transcript": [f"{code}.srt" for code in CODES], "description": "", "url": ""}, {}),
        ({"course_url": LINKS, "thumbnail_url": [f"{link}.jpg" for link in LINKS]}, {"link": ["course_url"]}),
        ({"talk_id": CODES, "user_id": CODES, "course_id": "7"}, {"id": ["talk_id"]}),
    ],
)
def test_infers_non_title_roles(columns, roles):
    assert make_catalog({"title": TITLES} | columns).columns == {"title": ["title"]} | roles


def test_reports_unused_prose():
    columns = {"title": TITLES, "description": PROSE, "What you learn": OTHER_PROSE, "teacher": PEOPLE}
    (note,) = make_catalog(columns).notes
    assert note.endswith("--text title --text description --text 'What you learn'")
    assert not make_catalog(columns, text=("title",)).notes


def test_infers_roles_in_unknown_language():
    assert make_catalog({"Açıklama": PROSE, "Başlık": TITLES}).columns == {
        "title": ["Başlık"],
        "description": ["Açıklama"],
    }
