"""Unsupervised discriminative feature selection (Yang, Shen, Ma, Huang and Zhou, 2011)."""

from collections.abc import Callable
from numbers import Real

import numpy as np
from scipy import sparse
from scipy.linalg import eigh, qr
from sklearn.utils import check_scalar
from sklearn.utils.extmath import row_norms

from .._base import Selector
from .._matrices import Matrix, remove_offsets, rescale, to_dense
from .._neighbours import compute_local_grams, nearest_neighbours
from .._validation import check_positive_integers, check_positive_reals

MAX_DENSE_SOLVER_FEATURES = 400
NORM_EPSILON = 1e-10  # a row norm is sqrt(|w|² + NORM_EPSILON), so that reweighting never divides by zero
LOBPCG_STEP_COUNT = 5


class UDFS(Selector):
    """Select the features of the row-sparse projection that is most discriminative within neighbourhoods. Unsupervised.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, a fraction, or None for half.
    n_clusters : int, default=5
        The projection dimension; about the expected number of clusters.
    n_neighbors : int, default=5
        The number of neighbours per row.
    gamma : float, default=0.1
        The weight of the row-sparsity penalty.
    ridge : float, default=0.1
        The regularization of each local scatter matrix, as a fraction of the mean local variance.
    min_share : float, default=0.01
        Features that are non-zero in a smaller fraction of the rows would minimize the objective trivially. They are
        excluded and ranked last, by that fraction.
    max_iter, tol : int and float, default=30 and 0.0001
        Stop after `max_iter` iterations, or when the relative decrease of the objective is below `tol`.

    Attributes
    ----------
    objective_ : ndarray of shape (n_iter_,)
        The objective after each iteration.
    """

    nested = True

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        n_clusters: int = 5,
        n_neighbors: int = 5,
        gamma: float = 0.1,
        ridge: float = 0.1,
        min_share: float = 0.01,
        max_iter: int = 30,
        tol: float = 1e-4,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.ridge = ridge
        self.min_share = min_share
        self.max_iter = max_iter
        self.tol = tol

    def _compute_scores(self, X: Matrix, y: None) -> np.ndarray:
        check_positive_integers(n_clusters=self.n_clusters, n_neighbors=self.n_neighbors, max_iter=self.max_iter)
        check_positive_reals(gamma=self.gamma, ridge=self.ridge)
        check_scalar(self.min_share, "min_share", Real, min_val=0, max_val=1)
        densities = (X != 0).sum(axis=0) / X.shape[0]
        is_frequent = densities >= min(self.min_share, densities.max())
        X = rescale(remove_offsets(X.astype(np.float64, copy=False)))
        neighbours = nearest_neighbours(X, self.n_neighbors)[0]
        X = X[:, is_frequent]
        scores = densities - 1
        scores[is_frequent] = row_norms(self._fit_projection(X, _build_discriminant_matrix(X, neighbours, self.ridge)))
        return scores

    def _fit_projection(self, X: Matrix, A: sparse.csr_array) -> np.ndarray:
        """Minimize tr(W'X'AXW) + gamma |W|_21 over orthonormal W, by iteratively reweighted eigendecomposition."""
        n_features = X.shape[1]
        n_dimensions = max(1, min(self.n_clusters, n_features - 1))
        AX = A @ X
        use_dense_solver = n_features <= max(MAX_DENSE_SOLVER_FEATURES, 4 * n_dimensions)
        scatter = to_dense(X.T @ AX) if use_dense_solver else None
        diagonal = np.maximum((X * AX).sum(axis=0), 0)

        def apply_scatter(V: np.ndarray) -> np.ndarray:
            return scatter @ V if use_dense_solver else X.T @ (A @ (X @ V))

        W = qr(np.random.default_rng(0).normal(size=(n_features, n_dimensions)), mode="economic")[0]
        penalties = np.full(n_features, self.gamma / 2)
        objective: list[float] = []
        for _ in range(self.max_iter):
            if use_dense_solver:
                W = eigh(scatter + np.diag(penalties), subset_by_index=(0, n_dimensions - 1))[1]
            else:
                W = _run_lobpcg(apply_scatter, penalties, diagonal, W, LOBPCG_STEP_COUNT * (1 if objective else 6))
            norms = np.sqrt(row_norms(W, squared=True) + NORM_EPSILON)
            penalties = self.gamma / (2 * norms)
            objective.append(np.vdot(W, apply_scatter(W)) + self.gamma * norms.sum())
            if len(objective) > 1 and objective[-2] - objective[-1] < self.tol * objective[-1]:
                break
        self.objective_, self.n_iter_ = np.array(objective), len(objective)
        return W


def _build_discriminant_matrix(X: Matrix, neighbours: np.ndarray, ridge: float) -> sparse.csr_array:
    """Return A, the sum of H (H X_i X_i' H + λI)⁻¹ H over the neighbourhoods X_i, where H is the centring matrix."""
    neighbourhoods, grams = compute_local_grams(X, neighbours)
    n_samples, size = neighbourhoods.shape
    H = np.eye(size) - 1 / size
    scatters = H @ grams @ H
    variance = max(np.einsum("ijj", scatters).mean() / size, 1e-8)
    blocks = H @ np.linalg.inv(scatters + ridge * variance * np.eye(size)) @ H
    rows, columns = np.repeat(neighbourhoods, size, axis=1), np.tile(neighbourhoods, size)
    return sparse.csr_array((blocks.ravel(), (rows.ravel(), columns.ravel())), shape=(n_samples, n_samples))


def _run_lobpcg(
    apply_scatter: Callable, penalties: np.ndarray, diagonal: np.ndarray, W: np.ndarray, n_steps: int
) -> np.ndarray:
    """Move W toward the lowest eigenvectors of M = scatter + diag(penalties). tr(W'MW) never increases."""
    n_dimensions = W.shape[1]
    MW = apply_scatter(W) + penalties[:, None] * W
    momentum = W[:, :0]
    for _ in range(n_steps):
        residual = (MW - W @ (W.T @ MW)) / (diagonal + penalties)[:, None]
        directions = qr(np.hstack([W, residual, momentum]), mode="economic", check_finite=False)[0][:, n_dimensions:]
        basis = np.hstack([W, directions])
        M_basis = np.hstack([MW, apply_scatter(directions) + penalties[:, None] * directions])
        ritz_vectors = eigh(basis.T @ M_basis, subset_by_index=(0, n_dimensions - 1))[1]
        W, MW = basis @ ritz_vectors, M_basis @ ritz_vectors
        momentum = directions @ ritz_vectors[n_dimensions:]
    return W
