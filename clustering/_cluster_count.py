"""Estimation of the number of clusters."""

import numpy as np
from scipy.special import entr

from ..common import single_threaded
from ..textprep import load_subject_list
from ._algebra import build_indicator, count_overlaps, normalize_rows
from ._features import Features
from ._fold import UnitVectors
from ._graph import sum_cluster_edges
from ._kmeans import run_kmeans
from ._listed_subjects import assign_listed_subjects
from ._merging import build_hierarchy, compute_min_separation
from ._scores import compute_adjusted_modularity, sum_best_matching

TRIAL_COUNT = 8
MAX_CLUSTER_COUNT = 50
MAX_MICRO_CLUSTER_COUNT = 100
DIMENSIONS = 32
AGREEMENT_EXPONENT = 1 / 3
CLUSTERS_PER_FIELD = 0.85
MAX_BROWSABLE_SUBJECTS = 15
LOW_COUNT_PENALTY = 1.0
HIGH_COUNT_PENALTY = 0.5
MIN_DOMINANT_FRACTION = 0.7  # of the units
# A split that reduces the minimum separation to less than this ratio divides a single subject. The ratio is lower
# for two clusters, because one of two is often large by chance.
MIN_SEPARATION_RATIO = 0.8
MIN_SEPARATION_RATIO_OF_TWO = 0.42
MAX_SINGLE_SUBJECT_PERPLEXITY = 2.5  # of the listed subjects in a cluster that is a single subject
LIMIT_QUANTILE = 0.85


@single_threaded
def score_cluster_counts(features: Features, vectors: UnitVectors, seed: int) -> dict[int, float]:
    """Score each cluster count: the trials' mean adjusted modularity, weighted by their agreement and by a prior."""
    points = normalize_rows(vectors.reduced[:, :DIMENSIONS])
    micro_count = int(min(1.5 * len(points) ** 0.5, MAX_MICRO_CLUSTER_COUNT))
    trial_seeds = np.random.default_rng(seed).integers(2**31, size=TRIAL_COUNT).tolist()
    trials = [run_kmeans(points, micro_count, trial_seed) for trial_seed in trial_seeds]
    hierarchies = [build_hierarchy(features, micro_labels) for micro_labels in trials]
    listed = assign_listed_subjects(features, damping=0.9)
    limit = _limit_cluster_count(features, listed, trials, hierarchies)
    max_count = min(limit, *map(len, hierarchies), MAX_CLUSTER_COUNT)

    scores = dict.fromkeys(range(1, max_count + 1), 0.0)
    for index, micro_labels in enumerate(trials):
        edges, sums = sum_cluster_edges(features.transitions, micro_labels), build_indicator(micro_labels) @ points
        overlaps = count_overlaps(micro_labels, trials[index - 1])
        for k in range(2, max_count + 1):
            current, previous = np.eye(k)[hierarchies[index][k]], np.eye(k)[hierarchies[index - 1][k]]
            agreement = sum_best_matching(current.T @ overlaps @ previous) / len(points)
            modularity = compute_adjusted_modularity(current.T @ edges @ current, current.T @ sums)
            scores[k] += float(modularity * agreement**AGREEMENT_EXPONENT / TRIAL_COUNT)
    field_count = 1.0 if listed is None else _compute_perplexity(load_subject_list().fields[listed])
    return {k: score * _compute_prior(k, CLUSTERS_PER_FIELD * field_count) for k, score in scores.items()}


def select_cluster_count(scores: dict[int, float]) -> int:
    """Return the cluster count with the highest score."""
    return max(scores, key=scores.__getitem__)


def _compute_prior(k: int, min_count: float) -> float:
    """Log-normal prior on the cluster count: penalize k < `min_count` and k > MAX_BROWSABLE_SUBJECTS."""
    deficit = max(np.log(min_count / k), 0)
    excess = max(np.log(k / max(min_count, MAX_BROWSABLE_SUBJECTS)), 0)
    return float(np.exp(-LOW_COUNT_PENALTY * deficit**2 - HIGH_COUNT_PENALTY * excess**2))


def _compute_perplexity(labels: np.ndarray) -> float:
    """Return the effective number of distinct labels."""
    return float(np.exp(entr(np.bincount(labels) / len(labels)).sum()))


def _limit_cluster_count(
    features: Features, listed: np.ndarray | None, trials: list[np.ndarray], hierarchies: list[dict[int, np.ndarray]]
) -> int:
    """Return the largest cluster count that keeps a dominant subject intact.

    Merging can produce a large cluster by chance. The limit therefore applies only if nearly all trials find it, or
    if half of them do and the cluster corresponds to a single subject of the list.
    """
    limits, confirmed_limits = [], []
    for micro_labels, hierarchy in zip(trials, hierarchies, strict=True):
        limit = _find_trial_limit(features, micro_labels, hierarchy)
        labels = hierarchy[limit][micro_labels]
        in_largest = labels == np.bincount(labels).argmax()
        is_confirmed = listed is not None and _compute_perplexity(listed[in_largest]) < MAX_SINGLE_SUBJECT_PERPLEXITY
        limits.append(limit)
        confirmed_limits.append(limit if is_confirmed else len(hierarchy))
    return int(min(np.quantile(limits, LIMIT_QUANTILE), np.median(confirmed_limits)))


def _find_trial_limit(features: Features, micro_labels: np.ndarray, hierarchy: dict[int, np.ndarray]) -> int:
    """Return the count after which a dominant cluster splits into similar parts, or else the maximum count."""
    sizes, sums = np.bincount(micro_labels), build_indicator(micro_labels) @ features.semantic_vectors
    min_size = MIN_DOMINANT_FRACTION * sizes.sum()
    k = max(count for count, clusters in hierarchy.items() if np.bincount(clusters, sizes).max() >= min_size)
    if 1 < k < len(hierarchy):
        before, after = (compute_min_separation(sums, hierarchy[count]) for count in (k, k + 1))
        if after < (MIN_SEPARATION_RATIO if k > 2 else MIN_SEPARATION_RATIO_OF_TWO) * before:
            return k
    return len(hierarchy)
