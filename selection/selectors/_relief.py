"""Semi-supervised Relief-F, or SRfFS (Jin, Wang and Wei)."""

from numbers import Integral

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar

from .._base import Selector
from .._matrices import Matrix, argsort_descending, compute_ranks
from .._rough_sets import CategoricalTable
from .._validation import check_positive_integers

MAX_CLASS_GROUP_COUNT = 20


class SemiSupervisedReliefF(Selector):
    """Select the features that separate classes, from a few labelled rows and their unlabelled neighbours.

    Features are categorical, coded as numbers. If at least 90% of X is zero, as in term counts, the categories are
    absence and presence. With fewer unlabelled rows than `n_neighbors` per class, or than a quarter of the labelled
    rows, hits and misses are labelled rows, as in classical Relief-F.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, a fraction, or None for half.
    n_neighbors : int, default=10
        The number of hits, and of misses per other class.
    metric : str, default="rough"
        "rough" for the paper's rough-set distance, or "hamming".
    refined : bool, default=True
        False gives the paper's weights. With True, a class's pool of misses holds its labelled rows and only those
        unlabelled rows that are hits of no other class more often. With three or more classes, True also discounts a
        feature for class pairs that higher-ranked features already separate.
    max_categories, n_bins : int, default=20 and 5
        A feature with more distinct values than `max_categories`, or than half the rows, is discretized into `n_bins`
        equal-frequency bins.
    """

    needs_labels = True
    nested = True

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        n_neighbors: int = 10,
        metric: str = "rough",
        refined: bool = True,
        max_categories: int = 20,
        n_bins: int = 5,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.refined = refined
        self.max_categories = max_categories
        self.n_bins = n_bins

    def _compute_scores(self, X: Matrix, y: np.ndarray) -> np.ndarray:
        check_positive_integers(n_neighbors=self.n_neighbors, max_categories=self.max_categories)
        check_scalar(self.n_bins, "n_bins", Integral, min_val=2)
        if self.metric not in ("rough", "hamming"):
            raise ValueError(f"metric must be 'rough' or 'hamming'; got {self.metric!r}.")
        table = CategoricalTable(X, self.metric, self.max_categories, self.n_bins)
        labelled = np.flatnonzero(y >= 0)
        priors = np.bincount(y[labelled]) / len(labelled)
        hits, miss_pools = self._find_hits_and_miss_pools(table, y)

        # Weights accumulate per pair of class groups. Each class is a group, but the rarest classes share the last.
        class_groups = np.minimum(compute_ranks(-priors), MAX_CLASS_GROUP_COUNT - 1)
        n_groups = class_groups.max() + 1
        groups = sparse.csr_array((np.ones(len(labelled)), (class_groups[y[labelled]], labelled)), (n_groups, len(y)))
        weights, pair_priors = np.zeros((n_groups, n_groups, X.shape[1])), np.zeros((n_groups, n_groups))
        for label, (group, pool) in enumerate(zip(class_groups, miss_pools, strict=True)):
            rows, row_weights = labelled[y[labelled] != label], np.zeros(len(y))
            row_weights[rows] = priors[label] / (1 - priors[y[rows]]) / len(labelled)
            misses = table.find_nearest(rows, pool, self.n_neighbors)
            weights[group] += table.sum_mismatches(sparse.diags_array(row_weights) @ (misses - hits), groups)
            pair_priors[group] += groups @ row_weights
        if self.refined and n_groups > 2:
            return _compute_discounted_scores(_sum_unordered_pairs(weights), _sum_unordered_pairs(pair_priors))
        return weights.sum(axis=(0, 1))

    def _find_hits_and_miss_pools(self, table: CategoricalTable, y: np.ndarray) -> tuple[sparse.csr_array, list]:
        """Return the hits, shape (n_samples, n_samples), and for each class the row indices to search for misses."""
        labelled, unlabelled = np.flatnonzero(y >= 0), np.flatnonzero(y < 0)
        class_rows = [np.flatnonzero(y == label) for label in range(y.max() + 1)]
        if len(unlabelled) < max(self.n_neighbors * len(class_rows), len(labelled) / 4):
            return sum(table.find_nearest(rows, rows, self.n_neighbors) for rows in class_rows), class_rows
        hits = table.find_nearest(labelled, unlabelled, self.n_neighbors)
        class_hits = [np.unique(hits[rows].indices, return_counts=True) for rows in class_rows]
        if not self.refined:
            return hits, [rows for rows, _ in class_hits]
        max_hit_counts = np.zeros(len(y), dtype=int)
        np.maximum.at(max_hit_counts, *np.hstack(class_hits))
        assigned_rows = [rows[counts == max_hit_counts[rows]] for rows, counts in class_hits]
        return hits, list(map(np.union1d, class_rows, assigned_rows, strict=True))


def _sum_unordered_pairs(values: np.ndarray) -> np.ndarray:
    """Merge the first two axes into one over their unordered index pairs."""
    return np.array([values[i, j] + (i != j) * values[j, i] for i in range(len(values)) for j in range(i + 1)])


def _compute_discounted_scores(weights: np.ndarray, pair_priors: np.ndarray) -> np.ndarray:
    """Rank features greedily from `weights`, shape (n_pairs, n_features), discounting class pairs already separated.

    For speed on wide matrices, each step ranks one feature plus a tenth of the number already ranked.
    """
    n_pairs, n_features = weights.shape
    gains, losses = np.maximum(weights, 0), np.minimum(weights, 0).sum(axis=0)
    scores, separation = np.zeros(n_features), np.zeros(n_pairs)
    remaining = np.arange(n_features)
    while len(remaining):
        scores[remaining] = (np.exp(-separation) @ gains + losses)[remaining]
        batch_size = 1 + (n_features - len(remaining)) // 10
        batch, remaining = np.split(remaining[argsort_descending(scores[remaining])], [batch_size])
        separation += gains[:, batch].sum(axis=1) / np.where(pair_priors > 0, pair_priors, 1)
    return scores
