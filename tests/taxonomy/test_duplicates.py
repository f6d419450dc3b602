from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from microclust.taxonomy import build_duplicate_table, compute_identities, find_duplicates
from microclust.taxonomy._duplicate_comparison import compare_pairs
from microclust.taxonomy._duplicates import MAX_BLOCK_SIZE
from tests.taxonomy.helpers import ALGEBRA, make_result, make_texts

DESCRIPTION = "We solve for x by moving the constants to one side, and then dividing by the coefficient."


def make_fitted_result(texts, near_duplicate_rows=(), confidence=0.5):
    """`near_duplicate_rows` has the pairs of rows that the fit found to be near-duplicates."""
    hashes = compute_identities(texts)["text_hash"].to_numpy()
    pairs = np.array(near_duplicate_rows, int).reshape(-1, 2)
    sample = pd.DataFrame(hashes[pairs], columns=["text_hash", "near_duplicate_hash"])
    return replace(make_result([ALGEBRA] * len(texts), text_hash=hashes, confidence=confidence), sample=sample)


def is_duplicate_pair(**columns):
    return compare_pairs(make_texts(**columns), np.array([[0, 1]]))[0]


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("Linear equations", "Copy of LINEAR EQUATIONS 1080p", True),
        ("Linear equations", "Linear equations (final)", True),
        ("Linear equations", "Linear equations | Academy", True),
        ("Linear equations", "Linear equatoins", True),
        ("Linear equations", "Linear equations (part 2)", False),
        ("Linear equations 1", "Linear equations 2", False),
        ("Linear equations", "Linear differential equations", False),
        ("Microeconomics", "Macroeconomics", False),
        ("Learn C++", "Learn C#", False),
    ],
)
def test_titles_distinguish_duplicates_from_series(left, right, expected):
    assert is_duplicate_pair(title=[left, right], description=DESCRIPTION) == expected


@pytest.mark.parametrize(
    ("title", "description", "expected"),
    [
        ("Introduction", f"{DESCRIPTION} Subscribe!", True),
        ("Introduction", "Tuning a guitar by ear.", False),
        ("Introduction", "", False),
        ("Solving linear equations", "", True),
    ],
)
def test_equal_titles_need_similar_descriptions_or_three_words(title, description, expected):
    assert is_duplicate_pair(title=title, description=[DESCRIPTION, description]) == expected


def test_long_transcripts_override_titles():
    assert is_duplicate_pair(title=["Equations", "Lesson 4"], transcript=DESCRIPTION * 3)
    assert not is_duplicate_pair(title="Equations", transcript=[DESCRIPTION * 3, "Tuning a guitar by ear. " * 10])


def test_sets_are_numbered_in_row_order_and_published_with_match_type():
    texts = make_texts(title=["Fractions", "Decimals", "Ratios", "Decimals", "Fractions (copy)"])
    result = make_fitted_result(texts)
    sets = find_duplicates(result, texts)
    assert sets.tolist() == [1, 2, 0, 2, 1]
    table = build_duplicate_table(result, sets)
    assert table["row"].tolist() == [1, 5, 2, 4]
    assert table["match"].tolist() == ["near-copy"] * 2 + ["same text"] * 2


def test_units_without_terms_are_not_duplicates():
    texts = make_texts(title=["", ""])
    assert find_duplicates(make_fitted_result(texts, confidence=np.nan), texts).tolist() == [0, 0]


def test_fitted_near_duplicates_are_compared_without_shared_blocking_key():
    texts = make_texts(title=["Linear equations", "Linear equatoins"])
    assert find_duplicates(make_fitted_result(texts), texts).tolist() == [0, 0]
    assert find_duplicates(make_fitted_result(texts, [(0, 1)]), texts).tolist() == [1, 1]


@pytest.mark.parametrize(("block_size", "expected_set"), [(MAX_BLOCK_SIZE, 1), (MAX_BLOCK_SIZE + 1, 0)])
def test_oversized_block_is_not_compared(block_size, expected_set):
    texts = make_texts(title=["Fractions" + "!" * count for count in range(block_size)])
    assert set(find_duplicates(make_fitted_result(texts), texts)) == {expected_set}
