"""Internal and external measures of clustering quality."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from ._algebra import build_indicator, compact_labels, dot_rows
from ._features import Features
from ._fold import UnitVectors
from ._graph import sum_cluster_edges

ADJUSTMENT_EXPONENT = 1 / 3
COUNT_EXPONENT = 0.6


def compute_adjusted_modularity(edges: np.ndarray, sums: np.ndarray) -> float:
    """Return graph modularity, scaled to favor few, cohesive clusters with a high between-cluster variance.

    `edges`, shape (k, k), is from `sum_cluster_edges`. `sums`, shape (k, n_dimensions), has each cluster's vector sum.
    """
    sizes = edges.sum(axis=1)
    modularity = edges.trace() / sizes.sum() - ((sizes / sizes.sum()) ** 2).sum()
    offsets = sums / sizes[:, None] - sums.sum(axis=0) / sizes.sum()
    between_variance = np.average(dot_rows(offsets, offsets), weights=sizes)
    adjustment = between_variance * np.mean(edges.diagonal() / sizes) / len(sizes) ** COUNT_EXPONENT
    return float(max(modularity, 0) * adjustment**ADJUSTMENT_EXPONENT)


def sum_best_matching(overlaps: np.ndarray) -> float:
    """Return the total of the best one-to-one matching in a contingency table."""
    return overlaps[linear_sum_assignment(overlaps, maximize=True)].sum()


def score_separation(features: Features, vectors: UnitVectors, labels: np.ndarray) -> float:
    """Return the adjusted modularity of `labels`, shape (n_units,). It is comparable across cluster counts."""
    labels = compact_labels(labels)
    edges = sum_cluster_edges(features.transitions, labels)
    return compute_adjusted_modularity(edges, build_indicator(labels) @ vectors.reduced)


def score_agreement(truth: ArrayLike, clusters: ArrayLike) -> dict[str, float]:
    """Compare two labelings of shape (n_units,): "accuracy" of the best matching, "nmi" and "ari", in percent."""
    truth, clusters = (np.unique(labels, return_inverse=True)[1] for labels in (truth, clusters))
    overlaps = contingency_matrix(truth, clusters)
    return {
        "accuracy": float(100 * sum_best_matching(overlaps) / overlaps.sum()),
        "nmi": float(100 * normalized_mutual_info_score(truth, clusters)),
        "ari": float(100 * adjusted_rand_score(truth, clusters)),
    }
