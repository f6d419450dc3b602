"""Matching units whose text was edited, by the character trigrams of their title and opening."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..corpora import is_in

# Similarity thresholds for the same unit. Unrelated texts of one catalog reach about 0.1.
MIN_TITLE_SIMILARITY = 0.6  # with the same id
MIN_TEXT_SIMILARITY = 0.35  # with the same id
MIN_TEXT_SIMILARITY_WITHOUT_ID = 0.65
MAX_CHANGED_ID_FRACTION = 0.2  # ids are unreliable if more of them are replaced, or refer to other texts
GENERATED_ID_PATTERN = r"u[0-9a-f]{16}"  # the text hash that stands in for a missing id
TRIGRAM_BUCKET_COUNT = 1 << 20
IDF_SAMPLE_SIZE = 2000
BATCH_SIZE = 10_000


def match_edited_units(
    units: pd.DataFrame, known: pd.DataFrame, known_rows: np.ndarray, trust_ids: bool
) -> pd.DataFrame:
    """Return pairs of row numbers (`unit`, `known`) with their `similarity`, where `known_rows` has no match."""
    unmatched, candidates = units[known_rows < 0], known.drop(known_rows[known_rows >= 0])
    idf = _compute_idf(_join_excerpts(known.iloc[:: 1 + len(known) // IDF_SAMPLE_SIZE]))

    def add_similarity(pairs: pd.DataFrame) -> pd.DataFrame:
        excerpts = _join_excerpts(units.loc[pairs["unit"]]), _join_excerpts(known.loc[pairs["known"]])
        return pairs[["unit", "known"]].assign(similarity=_compute_containment(*excerpts, idf))

    same_id = add_similarity(_number_ids(unmatched, "unit").merge(_number_ids(candidates, "known")))
    is_match = trust_ids | ~(same_id["similarity"] < MIN_TEXT_SIMILARITY)  # NaN, for an empty text, is a match
    titles = units["title"][same_id["unit"][~is_match]], known["title"][same_id["known"][~is_match]]
    is_match[~is_match] = _compute_containment(*titles, idf) >= MIN_TITLE_SIMILARITY
    pairs = same_id[is_match].fillna(1)

    if _are_ids_unstable(units, known, known_rows) or (~is_match).sum() > MAX_CHANGED_ID_FRACTION * len(is_match):
        adjacent = add_similarity(_find_adjacent_pairs(unmatched, candidates))
        same_title = _get_unique_titles(units, "unit").merge(_get_unique_titles(known, "known"))
        same_title = same_title[same_title["unit"].isin(unmatched.index) & same_title["known"].isin(candidates.index)]
        similar = adjacent[adjacent["similarity"] >= MIN_TEXT_SIMILARITY_WITHOUT_ID]
        pairs = pd.concat([pairs, add_similarity(same_title), similar])
    return _select_one_to_one(pairs)


def compute_text_similarity(old_texts: pd.Series, new_texts: pd.Series) -> np.ndarray:
    """Return the fraction of each pair's shorter text that the other contains, or NaN if a text is empty."""
    return _compute_containment(old_texts, new_texts, _compute_idf(old_texts))


def _compute_idf(texts: pd.Series) -> np.ndarray:
    return np.log((len(texts) + 2) / (_extract_trigrams(texts).sum(axis=0) + 1))


def _number_ids(units: pd.DataFrame, row_column: str) -> pd.DataFrame:
    occurrence = units.groupby("id", sort=False).cumcount()
    return pd.DataFrame({row_column: units.index, "id": units["id"], "occurrence": occurrence})


def _get_unique_titles(units: pd.DataFrame, row_column: str) -> pd.DataFrame:
    return pd.DataFrame({row_column: units.index, "title": units["title"]}).drop_duplicates("title", keep=False)


def _are_ids_unstable(units: pd.DataFrame, known: pd.DataFrame, known_rows: np.ndarray) -> bool:
    """Return whether ids have shifted, were replaced, or are generated from the text."""
    is_matched = known_rows >= 0
    ids, previous_ids = units["id"][is_matched], known["id"].iloc[known_rows[is_matched]]
    has_shifted = is_in(ids[ids.array != previous_ids.array], known["id"]).any()
    is_unknown, is_unused = ~is_in(units["id"], known["id"]), ~is_in(known["id"], units["id"])
    is_replaced = min(is_unknown.mean(), is_unused.mean()) > MAX_CHANGED_ID_FRACTION
    return has_shifted or is_replaced or units["id"][~is_matched].str.fullmatch(GENERATED_ID_PATTERN).any()


def _find_adjacent_pairs(units: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """Sorted-neighbourhood blocking: return the pairs that are adjacent in one of three sort orders."""
    combined = pd.concat([units, known])
    pairs = []
    for sort_keys in (_join_excerpts(combined), combined["title"].str[::-1], combined["opening"]):
        order = sort_keys.str.lower().argsort(kind="stable").to_numpy()
        rows = combined.index[order]
        unit_ranks, known_ranks = np.flatnonzero(order < len(units)), np.flatnonzero(order >= len(units))
        successors = np.searchsorted(known_ranks, unit_ranks)
        for neighbours in ((successors - 1).clip(0), successors.clip(max=len(known_ranks) - 1)):
            pairs.append(pd.DataFrame({"unit": rows[unit_ranks], "known": rows[known_ranks[neighbours]]}))
    return pd.concat(pairs).drop_duplicates(ignore_index=True)


def _select_one_to_one(pairs: pd.DataFrame) -> pd.DataFrame:
    """Match greedily by descending similarity. The earlier pair wins a tie."""
    pairs = pairs.sort_values("similarity", ascending=False, kind="stable")
    selected = [pairs[:0]]
    while len(pairs):
        selected.append(best := pairs[~pairs["unit"].duplicated() & ~pairs["known"].duplicated()])
        pairs = pairs[~pairs["unit"].isin(best["unit"]) & ~pairs["known"].isin(best["known"])]
    return pd.concat(selected)


def _join_excerpts(units: pd.DataFrame) -> pd.Series:
    return (units["title"] + " " + units["opening"]).str.strip()


def _compute_containment(left_texts: pd.Series, right_texts: pd.Series, idf: np.ndarray) -> np.ndarray:
    """Return each pair's shared trigram weight as a fraction of the shorter text's, or NaN if a text is empty."""
    containment = np.where((left_texts.array == "") | (right_texts.array == ""), np.nan, 1)
    differing = np.flatnonzero((left_texts.array != right_texts.array) & (containment == 1))
    for start in range(0, len(differing), BATCH_SIZE):
        batch = differing[start : start + BATCH_SIZE]
        left, right = _extract_trigrams(left_texts.iloc[batch]), _extract_trigrams(right_texts.iloc[batch])
        containment[batch] = left.multiply(right) @ idf / np.minimum(left @ idf, right @ idf)
    return containment


def _extract_trigrams(texts: pd.Series) -> sparse.csr_array:
    """Return the indicator matrix of hashed trigrams, shape (n_texts, TRIGRAM_BUCKET_COUNT)."""
    codes = (" " + texts.str.lower() + " ").to_numpy(str).view(np.uint32).reshape(len(texts), -1)
    hashes = (codes[:, :-2] * 1_000_003 + codes[:, 1:-1] * 8191 + codes[:, 2:]) % TRIGRAM_BUCKET_COUNT
    rows, positions = np.nonzero(codes[:, 2:])
    shape = len(texts), TRIGRAM_BUCKET_COUNT
    return sparse.csr_array((np.ones(len(rows), bool), (rows, hashes[rows, positions])), shape=shape)
