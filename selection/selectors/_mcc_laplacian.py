"""Laplacian Score tuned by the Matthews correlation coefficient, MCC (Zhang and Tian)."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import matthews_corrcoef, normalized_mutual_info_score
from sklearn.preprocessing import maxabs_scale
from sklearn.svm import LinearSVC
from sklearn.utils import check_random_state

from .._base import Selector
from .._kmeans import kmeans_labels
from .._matrices import Matrix, argsort_descending, remove_offsets, rescale
from .._neighbours import build_neighbour_graph, nearest_neighbours
from .._validation import check_positive_integers
from ._laplacian import compute_laplacian_scores

FOLD_COUNT = 3
MAX_EXHAUSTIVE_SIZE_COUNT = 32
VALIDATION_SAMPLE_SIZE = 2000  # labelled rows; exceeded to keep 10 rows per fold of each class


class MCCLaplacian(Selector):
    """Rank features by Laplacian Score, with the graph and the subset size tuned on labels. For imbalanced classes.

    For each graph, the size maximizes the normalized mutual information (NMI) of k-means clusters with the labels. The
    graph whose subset gives a linear SVM the highest cross-validated MCC wins. Unlabelled rows affect only the graph.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, a fraction, or None to search for the size.
    n_neighbors : int or sequence of int, default=(3, 5, 10, 20)
        The neighbour count, or the counts to try.
    link_labels : bool, optional
        Whether the graph also connects the rows of each class. None tries both.
    refined : bool, default=True
        Whether a searched size may then grow to maximize the MCC. False follows the paper.
    metric : str, default="euclidean"
        "euclidean" for heat-kernel edge weights, or "cosine".
    random_state : int or RandomState, optional
        The seed of k-means and of the cross-validation folds.

    Attributes
    ----------
    n_neighbors_, link_labels_ : int and bool
        The parameters of the selected graph.
    mcc_ : float
        Its MCC. This is optimistic, because the same labels selected the subset.
    """

    needs_labels = True

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        n_neighbors: int | Sequence[int] = (3, 5, 10, 20),
        link_labels: bool | None = None,
        refined: bool = True,
        metric: str = "euclidean",
        random_state: Any = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors
        self.link_labels = link_labels
        self.refined = refined
        self.metric = metric
        self.random_state = random_state

    def _compute_scores(self, X: Matrix, y: np.ndarray) -> np.ndarray:
        neighbour_counts = np.unique(self.n_neighbors).tolist()
        check_positive_integers(n_neighbors=min(neighbour_counts, default=0))
        indices, distances = nearest_neighbours(X, max(neighbour_counts), self.metric)
        rng = check_random_state(self.random_state)
        seed = rng.randint(2**31 - 1)
        rows, folds = sample_validation_rows(y, rng)
        X_sample, y_sample = rescale(remove_offsets(X[rows].astype(np.float64))), y[rows]

        @cache
        def compute_nmi(subset: frozenset[int]) -> float:
            clusters = kmeans_labels(X_sample[:, sorted(subset)], y.max() + 1, seed, n_init=1)
            return normalized_mutual_info_score(y_sample, clusters)

        @cache
        def compute_mcc(subset: frozenset[int]) -> float:
            return _cross_validate_mcc(X_sample[:, sorted(subset)], y_sample, folds)

        best_key = (-np.inf, 0)
        for k in neighbour_counts:
            graph = build_neighbour_graph(indices[:, :k], distances[:, :k], self.metric)
            for link_labels in (False, True) if self.link_labels is None else (self.link_labels,):
                groups = _build_class_groups(y, graph.sum() / len(y)) if link_labels else None
                scores = compute_laplacian_scores(X, graph, groups)
                order = argsort_descending(scores).tolist()
                size = self.n_selected_ if self.n_features_to_select else find_best_size(order, compute_nmi)
                if (key := (compute_mcc(frozenset(order[:size])), -size)) > best_key:
                    best_key, best_scores, best_order = key, scores, order
                    self.n_selected_, self.n_neighbors_, self.link_labels_ = size, k, link_labels
        if self.refined and not self.n_features_to_select:
            self.n_selected_ = find_best_size(best_order, compute_mcc, min_size=self.n_selected_)
        self.mcc_ = compute_mcc(frozenset(best_order[: self.n_selected_]))
        return best_scores


def _build_class_groups(y: np.ndarray, degree: float) -> sparse.csr_array:
    """Return Z, shape (n_samples, n_classes), such that ZZ' connects each class and adds `degree` to its rows."""
    rows = np.flatnonzero(y >= 0)
    weights = np.sqrt((degree or 1) / np.bincount(y[rows]))[y[rows]]
    return sparse.csr_array((weights, (rows, y[rows])), shape=(len(y), y.max() + 1))


def sample_validation_rows(y: np.ndarray, rng: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    """Return a stratified sample of labelled row indices, and their folds. A singleton class is in no fold (-1)."""
    rows = rng.permutation(np.flatnonzero(y >= 0))
    rows = rows[np.argsort(y[rows], kind="stable")]
    ranks_in_class = np.arange(len(rows)) - np.searchsorted(y[rows], y[rows])
    class_sizes = np.bincount(y[rows])[y[rows]]
    is_sampled = ranks_in_class < np.maximum(class_sizes * VALIDATION_SAMPLE_SIZE / len(rows), 10 * FOLD_COUNT)
    return rows[is_sampled], np.where(class_sizes > 1, ranks_in_class % FOLD_COUNT, -1)[is_sampled]


def find_best_size(order: list[int], score_subset: Callable[[frozenset[int]], float], min_size: int = 1) -> int:
    """Return the length of the shortest best-scoring prefix of `order`, searching a geometric grid if it is long."""

    def search_grid(sizes: np.ndarray) -> int:
        sizes = np.unique(sizes.round().astype(int))
        return max(sizes.tolist(), key=lambda size: score_subset(frozenset(order[:size])))

    max_size = len(order)
    if max_size - min_size < MAX_EXHAUSTIVE_SIZE_COUNT:
        return search_grid(np.arange(min_size, max_size + 1))
    coarse_size = search_grid(np.geomspace(min_size, max_size, 10))
    grid_ratio = (max_size / min_size) ** (1 / 9)
    return search_grid(np.clip(coarse_size * grid_ratio ** (np.arange(-3, 4) / 4), min_size, max_size))


def _cross_validate_mcc(X: Matrix, y: np.ndarray, folds: np.ndarray) -> float:
    if len(np.unique(y[folds >= 0])) < 2:
        return 0.0
    # scikit-learn warns if classes average fewer than two rows, and warning filters are not thread-safe.
    # Duplicating every row at half the weight gives an equivalent problem without the warning.
    n_copies = 2 if len(y) < 2 * FOLD_COUNT * (y.max() + 1) else 1
    rows = np.repeat(np.arange(len(y)), n_copies)
    X, y, folds = maxabs_scale(X)[rows], y[rows], folds[rows]
    predictions = y.copy()
    for fold in np.unique(folds[folds >= 0]):
        svm = LinearSVC(C=1 / n_copies, dual=False, class_weight="balanced", tol=1e-3, random_state=0)
        predictions[folds == fold] = svm.fit(X[folds != fold], y[folds != fold]).predict(X[folds == fold])
    return matthews_corrcoef(y[folds >= 0], predictions[folds >= 0])
