"""The cases that a user should review. Each kind is counted in full, and its first MAX_LISTED_CASES are listed.

`units` is the output of `Result.get_assignments` for all units, with a `note` column.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ._layout import compute_centroid_similarity, group_rows

MAX_LISTED_CASES = 20
MAX_EXAMPLE_COUNT = 3  # of a group's outliers, and again of its other units
MIN_MAJORITY_FRACTION = 2 / 3
LOW_CONFIDENCE = 0.5
AMBIGUOUS_CONFIDENCE = 0.7  # below this, the second subject is a plausible alternative
MIN_MERGE_SCORE = 0.05
RECORD_COLUMNS = ["id", "title", "cluster", "second_cluster", "confidence", "note", "course"]


@dataclass
class Cases:
    """The total `count` of one kind of case, and the template data of the first cases."""

    count: int
    listed: list[dict[str, Any]]


def find_low_confidence_units(units: pd.DataFrame) -> Cases:
    """Count the units below LOW_CONFIDENCE. List those with the lowest confidence, even if it is above that."""
    confidence = units["confidence"][(units["cluster"] >= 0) & (units["second_cluster"] >= 0)]
    rows = confidence[confidence < 1].nsmallest(MAX_LISTED_CASES).index.tolist()
    return Cases(int((confidence < LOW_CONFIDENCE).sum()), _get_records(units, rows))


def find_unassigned_units(units: pd.DataFrame) -> dict[str, Cases]:
    """Return the units without a subject, by note."""
    notes = units["note"][units["cluster"] < 0]
    return {
        note: Cases(len(rows), _get_records(units, rows[:MAX_LISTED_CASES].tolist()))
        for note, rows in notes.groupby(notes).groups.items()
    }


def find_duplicate_sets(units: pd.DataFrame, duplicate_sets: np.ndarray) -> Cases:
    """Return the sets of near-duplicates. `duplicate_sets`, shape (n_units,), numbers them from 1, with 0 for none."""
    return _find_groups(units, duplicate_sets - 1, require_outliers=False)


def find_split_courses(units: pd.DataFrame) -> Cases:
    """Return the courses that have outliers."""
    course_ids = np.where(units["course"] == "", -1, pd.factorize(units["course"])[0])
    return _find_groups(units, course_ids, require_outliers=True)


def find_merge_candidates(
    units: pd.DataFrame, sampled_units: pd.DataFrame, vectors: np.ndarray, curated_ids: set[int]
) -> Cases:
    """Return the pairs of subjects that are hard to distinguish, except pairs of two curated subjects.

    A pair's score is the fraction of one subject's units that are ambiguous with the other as second subject, times
    the cosine similarity of the centroids. `vectors` has shape (n_sampled_units, n_dimensions).
    """
    rows_by_subject = group_rows(sampled_units["cluster"].to_numpy())
    subject_ids = pd.Index(list(rows_by_subject))
    subject_count = len(subject_ids)
    first, second = (subject_ids.get_indexer(units[column]) for column in ("cluster", "second_cluster"))
    has_both_subjects = (units["cluster"] >= 0) & (units["second_cluster"] >= 0) & (second >= 0)
    is_ambiguous = has_both_subjects & (units["confidence"] < AMBIGUOUS_CONFIDENCE)
    counts = np.bincount((first * subject_count + second)[is_ambiguous], minlength=subject_count**2)
    fractions = counts.reshape(subject_count, -1) / np.bincount(first)[:, None]
    scores = fractions * compute_centroid_similarity(vectors, list(rows_by_subject.values()))
    is_curated = subject_ids.isin(curated_ids)
    scores[np.ix_(is_curated, is_curated)] = 0

    pairs: dict[frozenset[int], dict[str, Any]] = {}
    for source, target in sorted(np.argwhere(scores >= MIN_MERGE_SCORE).tolist(), key=lambda pair: -scores[*pair]):
        pair = {"source": subject_ids[source], "target": subject_ids[target], "fraction": fractions[source, target]}
        pairs.setdefault(frozenset((source, target)), pair)
    return Cases(len(pairs), list(pairs.values())[:MAX_LISTED_CASES])


def _find_groups(units: pd.DataFrame, group_ids: np.ndarray, require_outliers: bool) -> Cases:
    """Return groups of two or more units that should share a subject. `group_ids` is -1 for a unit in no group.

    An outlier is an ambiguous unit whose second subject has MIN_MAJORITY_FRACTION of its group. A decided unit has
    confidence 1, so it is never one. Groups with outliers come first, by descending majority fraction.
    """
    rows = np.flatnonzero((group_ids >= 0) & ((units["cluster"] >= 0) | (not require_outliers)))
    rows = rows[np.bincount(group_ids[rows])[group_ids[rows]] > 1]
    group_ids = group_ids[rows]
    subjects, second_subjects, confidence = (
        units[column].to_numpy()[rows] for column in ("cluster", "second_cluster", "confidence")
    )
    sizes = np.bincount(group_ids)
    modes, mode_counts = _compute_group_modes(group_ids, subjects)
    has_majority = (modes >= 0) & (mode_counts >= MIN_MAJORITY_FRACTION * sizes)
    is_outlier = (confidence < AMBIGUOUS_CONFIDENCE) & (second_subjects == modes[group_ids]) & has_majority[group_ids]
    has_outliers = np.bincount(group_ids, is_outlier, len(sizes)) > 0
    selected = np.flatnonzero(has_outliers if require_outliers else sizes)
    priority = mode_counts[selected] / sizes[selected] * has_outliers[selected]

    listed = []
    for group_id in selected[np.lexsort((-sizes[selected], -priority))[:MAX_LISTED_CASES]]:
        is_member = group_ids == group_id
        listed.append(_describe_group(units, rows[is_member], is_outlier[is_member]))
    return Cases(len(selected), listed)


def _compute_group_modes(group_ids: np.ndarray, subjects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each group's most frequent subject and its count, both of shape (n_groups,)."""
    stride = subjects.max(initial=0) + 2  # subjects count from -1
    pair_codes, counts = np.unique(group_ids * stride + subjects + 1, return_counts=True)
    pair_groups, pair_subjects = np.divmod(pair_codes, stride)
    modes, mode_counts = np.zeros((2, group_ids.max(initial=-1) + 1), int)
    np.maximum.at(mode_counts, pair_groups, counts)
    is_mode = counts == mode_counts[pair_groups]
    modes[pair_groups[is_mode]] = pair_subjects[is_mode] - 1
    return modes, mode_counts


def _describe_group(units: pd.DataFrame, rows: np.ndarray, is_outlier: np.ndarray) -> dict[str, Any]:
    return {
        "subject_counts": Counter(np.sort(units["cluster"].to_numpy()[rows]).tolist()).most_common(),
        "outlier_count": int(is_outlier.sum()),
        "outliers": _get_records(units, rows[is_outlier][:MAX_EXAMPLE_COUNT].tolist()),
        "inliers": _get_records(units, rows[~is_outlier][:MAX_EXAMPLE_COUNT].tolist()),
    }


def _get_records(units: pd.DataFrame, rows: list[int]) -> list[dict[str, Any]]:
    """Return a dict for each of `rows`, with the RECORD_COLUMNS and `row`."""
    columns = (units[column].array.take(np.array(rows, int)).tolist() for column in RECORD_COLUMNS)
    return [dict(zip(["row", *RECORD_COLUMNS], values, strict=True)) for values in zip(rows, *columns, strict=True)]
