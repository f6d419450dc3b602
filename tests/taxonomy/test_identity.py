"""Unit identity: hashes, exact matching and fuzzy matching."""

import pandas as pd
import pytest

from microclust.taxonomy import OPENING_LENGTH, _identity, compute_identities, find_first_rows
from microclust.taxonomy._identity import TITLE_LENGTH, match_units
from tests.taxonomy.helpers import make_texts

BREAD, GUITAR, ECLIPSE = "Baking sourdough bread at home", "Guitar chords for beginners", "Watching a solar eclipse"
UNRELATED = "Fixed-rate mortgages"


def match_texts(known, units, trust_ids=False):
    """Return the known row and the similarity of each unit. `known` and `units` map roles to columns."""
    identities = (compute_identities(make_texts(**columns)) for columns in (units, known))
    rows, similarity = match_units(*identities, trust_ids)
    return rows.tolist(), similarity.tolist()


def test_text_hash_depends_only_on_text_fields(monkeypatch):
    monkeypatch.setattr(_identity, "HASH_BATCH_SIZE", 3)
    texts = make_texts(id=list("wxyz"), title=["ab", "a", "AB", "ab"], description=["", "b", "", ""])
    identities = compute_identities(texts)
    assert pd.factorize(identities["text_hash"])[0].tolist() == [0, 1, 2, 0]
    assert identities["text_length"].tolist() == [2] * 4


def test_excerpts_are_truncated_by_characters():
    texts = make_texts(title=["é" * TITLE_LENGTH, "é" * (TITLE_LENGTH + 1)], description=["Short", "ü" * 500])
    identities = compute_identities(texts)
    assert identities["title"].tolist() == ["é" * TITLE_LENGTH, "é" * TITLE_LENGTH + "…"]
    assert identities["opening"].tolist() == ["Short", "ü" * OPENING_LENGTH + "…"]


def test_empty_excerpts_fall_back_to_description_then_transcript():
    identities = compute_identities(make_texts(description=["first", ""], transcript=["second", "third"]))
    assert identities["title"].tolist() == identities["opening"].tolist() == ["first", "third"]


def test_equal_text_takes_precedence_over_equal_id():
    known = {"id": ["a", "b"], "title": [BREAD, GUITAR]}
    assert match_texts(known, {"id": ["a", "b", "c"], "title": [GUITAR, BREAD, ECLIPSE]})[0] == [1, 0, -1]


@pytest.mark.parametrize("role", ["id", "course"])
def test_equal_texts_are_distinguished_by_id_or_course(role):
    assert match_texts({role: ["a", "b"], "title": BREAD}, {role: ["b", "a"], "title": BREAD})[0] == [1, 0]


def test_identical_rows_match_one_to_one_in_order():
    assert match_texts({"title": [BREAD] * 2}, {"title": [BREAD] * 3})[0] == [0, 1, -1]


def test_edited_text_with_same_id_matches():
    known = {"id": ["a", "b"], "title": [BREAD, GUITAR]}
    rows, similarity = match_texts(known, {"id": ["a", "b"], "title": [f"{BREAD} (2024)", "Guitar chords for kids"]})
    assert rows == [0, 1]
    assert similarity[0] == pytest.approx(1)
    assert 0.35 < similarity[1] < 1


def test_same_id_and_title_match_despite_new_description():
    known = {"id": ["a"], "title": "Bread", "description": f"{GUITAR}. {ECLIPSE}."}
    rows, similarity = match_texts(known, known | {"description": f"{UNRELATED} versus index funds"})
    assert rows == [0]
    assert similarity[0] < 0.35


@pytest.mark.parametrize(("trust_ids", "expected"), [(False, [-1]), (True, [0])])
def test_unrelated_text_with_same_id_matches_only_if_ids_are_trusted(trust_ids, expected):
    assert match_texts({"id": ["a"], "title": BREAD}, {"id": ["a"], "title": UNRELATED}, trust_ids)[0] == expected


def test_empty_text_matches_by_id():
    assert match_texts({"id": ["a"], "title": ""}, {"id": ["a"], "title": BREAD}) == ([0], [1])


@pytest.mark.parametrize("ids", [["0", "1"], ["x", "y"]], ids=["shifted", "replaced"])
def test_edited_text_matches_when_ids_are_unstable(ids):
    known = {"id": ["0", "1", "2"], "title": [BREAD, GUITAR, ECLIPSE]}
    assert match_texts(known, {"id": ids, "title": [GUITAR, f"{ECLIPSE} safely"]})[0] == [1, 2]


def test_similar_text_with_new_id_is_new_when_ids_are_stable():
    known = {"id": list("abcdef"), "title": [*"12345", ECLIPSE]}
    units = {"id": list("abcdeg"), "title": [*"12345", f"{ECLIPSE} safely"]}
    assert match_texts(known, units)[0] == [0, 1, 2, 3, 4, -1]


def test_most_similar_candidate_wins_fuzzy_match():
    units = {"id": ["x", "y"], "title": ["Baking sourdough bread at work", f"{BREAD} today"]}
    assert match_texts({"id": ["a"], "title": BREAD}, units)[0] == [-1, 0]


def test_find_first_rows_returns_positions_not_index_labels():
    keys = pd.Series(["a", "a", "b"], index=[7, 8, 9])
    assert find_first_rows(keys, pd.Series(["b", "c", "a"])).tolist() == [2, -1, 0]
