import unicodedata

import pytest

from tests.textprep.helpers import extract_terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++ basics", {"c++"}),
        ("C# basics", {"c#"}),
        ("R basics", {"R"}),
        ("(.NET) and 3D", {".net", "3d"}),
        ("US history, told by us", {"US", "history", "tell"}),
        ("CSS, physics and the OS", {"css", "physics", "os"}),
        ("Operating system", {"operate", "system"}),
        ("Compound interest", {"compound", "interest"}),
        ("Go", {"Go"}),
        ("Marketing markets", {"marketing", "market"}),
        ("Lecture 12: suffix, suffixes, SUFFIXES", {"suffix"}),
        ("Matrices don't commute", {"matrix", "commute"}),
        ("NA", {"na"}),
        ("the of and", set()),
        ("!!!", set()),
        ("Introduction: Quiz, part 2", set()),
        ("Private video", set()),
    ],
)
def test_content_words_are_kept_and_filler_is_removed(text, expected):
    assert extract_terms(text) == expected


def test_composed_and_decomposed_accents_give_equal_terms():
    text = "Cálculo de ecuaciones y la ecuación"
    assert extract_terms(text, "spanish") == extract_terms(unicodedata.normalize("NFD", text), "spanish")
    assert len(extract_terms("las ecuaciones y el cálculo de cálculos", "spanish")) == 2


def test_unspaced_text_gives_character_unigrams_and_bigrams():
    assert extract_terms("物理与化学基础（一）", "chinese") == {"物", "理", "物理", "化", "学", "化学"}
    assert {"数学", "python"} <= extract_terms("Pythonで学ぶ数学の入門", "japanese")
