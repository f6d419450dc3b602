"""Multi-cluster feature selection (Cai, Zhang and He, 2010)."""

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh

from .._base import Selector
from .._matrices import Matrix, argsort_descending, remove_offsets, rescale
from .._neighbours import build_neighbour_graph, nearest_neighbours
from .._validation import check_positive_integers
from ..solvers._lasso import solve_lasso

MAX_DENSE_SOLVER_ROWS = 300
MIN_EDGE_WEIGHT = 1e-8


class MCFS(Selector):
    """Select the features that jointly predict the spectral embedding of the kNN graph. Unsupervised.

    Each embedding dimension is regressed on the features with the lasso, and a feature's score is its largest absolute
    coefficient. A feature without one scores in [-1, 0], by how close it came to entering a regression.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, a fraction, or None for half.
    n_clusters : int, default=5
        The embedding dimension; about the expected number of clusters.
    n_neighbors : int, default=5
        The number of neighbours per row in the kNN graph.
    metric : str, default="euclidean"
        "euclidean" for heat-kernel edge weights, or "cosine".
    max_coefficients : int, default=400
        The maximum number of features in one regression, whose cost is cubic in it.
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        n_clusters: int = 5,
        n_neighbors: int = 5,
        metric: str = "euclidean",
        max_coefficients: int = 400,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.max_coefficients = max_coefficients

    def _compute_scores(self, X: Matrix, y: None) -> np.ndarray:
        check_positive_integers(
            n_clusters=self.n_clusters, n_neighbors=self.n_neighbors, max_coefficients=self.max_coefficients
        )
        X = X.astype(np.float64, copy=False)
        graph = build_neighbour_graph(*nearest_neighbours(X, self.n_neighbors, self.metric), self.metric)
        X = rescale(remove_offsets(X))
        features = np.ascontiguousarray(X.T) if isinstance(X, np.ndarray) else X.T.tocsr()
        scores = np.full(X.shape[1], -1.0)
        for target in compute_spectral_embedding(graph, self.n_clusters).T:
            coefficients, correlations = solve_lasso(features, target, min(self.n_selected_, self.max_coefficients))
            scores = np.maximum(scores, np.where(coefficients != 0, abs(coefficients), correlations - 1))
        return scores


def compute_spectral_embedding(graph: sparse.csr_array, n_dimensions: int) -> np.ndarray:
    """Return as columns up to `n_dimensions` non-constant solutions of Ly = λDy, y'Dy = 1, with the smallest λ.

    Isolated rows get 0. The solutions with λ = 0 are constructed from the connected components, largest first, because
    an iterative solver misses repeated eigenvalues.
    """
    graph = graph * (graph > MIN_EDGE_WEIGHT)
    has_edges = graph.sum(axis=1) > 0
    n = int(has_edges.sum())
    n_dimensions = max(0, min(n_dimensions, n - 1))
    embedding = np.zeros((len(has_edges), n_dimensions))
    if not n_dimensions:
        return embedding
    graph = graph[has_edges][:, has_edges]
    sqrt_degrees = np.sqrt(graph.sum(axis=1))
    n_components, components = connected_components(graph, directed=False)
    volumes = np.bincount(components, sqrt_degrees**2)
    null_space = sparse.csr_array((sqrt_degrees / np.sqrt(volumes[components]), (np.arange(n), components)))
    largest = argsort_descending(volumes)[: min(n_dimensions, n_components - 1)]
    vectors = np.linalg.qr(np.column_stack([sqrt_degrees, null_space[:, largest].toarray()]))[0][:, 1:]

    if n_remaining := n_dimensions - len(largest):
        # Deflation moves the null space's eigenvalue in the normalized adjacency matrix from 1 to -2, below all others.
        adjacency = graph / sqrt_degrees / sqrt_degrees[:, None]
        if n <= max(MAX_DENSE_SOLVER_ROWS, 4 * n_remaining):
            deflated = (adjacency - 3 * null_space @ null_space.T).toarray()
            eigenvectors = eigh(deflated, subset_by_index=(n - n_remaining, n - 1))[1]
        else:
            adjacency, transposed = adjacency.tocsr(), null_space.T
            deflated = LinearOperator(
                (n, n), lambda v: adjacency @ v - 3 * (null_space @ (transposed @ v)), dtype=float
            )
            initial = np.random.default_rng(0).normal(size=n)
            eigenvectors = eigsh(deflated, n_remaining, which="LA", v0=initial, ncv=2 * n_remaining + 30, tol=1e-9)[1]
        vectors = np.column_stack([vectors, eigenvectors[:, ::-1]])
    embedding[has_edges] = vectors / sqrt_degrees[:, None]
    return embedding
