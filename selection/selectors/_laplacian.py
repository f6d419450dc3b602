"""Laplacian Score (He, Cai and Niyogi, 2005)."""

import numpy as np
from scipy import sparse

from .._base import Selector
from .._matrices import Matrix, compute_column_bounds, remove_offsets
from .._neighbours import build_neighbour_graph, nearest_neighbours
from .._validation import check_positive_integers


class LaplacianScore(Selector):
    """Select the features that vary least between neighbouring rows, relative to their variance. Unsupervised.

    This is the fastest selector. It scores features independently, so unlike `MCFS` it keeps duplicates. `scores_` is
    1 minus the paper's score, in [-1, 1].

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, a fraction, or None for half.
    n_neighbors : int, default=5
        The number of neighbours per row in the kNN graph.
    metric : str, default="euclidean"
        "euclidean" for heat-kernel edge weights, or "cosine".
    """

    nested = True

    def __init__(
        self, n_features_to_select: int | float | None = None, *, n_neighbors: int = 5, metric: str = "euclidean"
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors
        self.metric = metric

    def _compute_scores(self, X: Matrix, y: None) -> np.ndarray:
        check_positive_integers(n_neighbors=self.n_neighbors)
        graph = build_neighbour_graph(*nearest_neighbours(X, self.n_neighbors, self.metric), self.metric)
        return compute_laplacian_scores(X, graph)


def compute_laplacian_scores(X: Matrix, graph: sparse.csr_array, groups: sparse.csr_array | None = None) -> np.ndarray:
    """Return 1 - g'Lg / g'Dg for each centred feature g, or -1 if g is constant on the rows that have edges.

    The adjacency matrix is `graph` (symmetric, without self-loops) plus `groups @ groups.T`, which is never formed.
    """
    X = remove_offsets(X.astype(np.float64, copy=False))
    minima, maxima = compute_column_bounds(X)
    X = X @ sparse.diags_array(1 / np.maximum(np.maximum(maxima, -minima), np.finfo(float).tiny))
    graph = graph.astype(np.float64)
    degrees = graph.sum(axis=1)
    edge_products = 2 * (X * (sparse.triu(graph, format="csr") @ X)).sum(axis=0)
    if groups is not None:
        degrees = degrees + groups @ groups.sum(axis=0)
        edge_products = edge_products + ((groups.T @ X) ** 2).sum(axis=0)
    squares = degrees @ (X * X)
    variances = squares - (degrees @ X) ** 2 / (degrees.sum() or 1)
    is_varying = variances > 1e-12 * squares
    return 1 - np.divide(squares - edge_products, variances, out=np.full(len(squares), 2.0), where=is_varying)
