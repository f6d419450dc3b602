"""Robust unsupervised feature selection (Qian and Zhai, 2013)."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state
from sklearn.utils.extmath import row_norms

from .._base import Selector
from .._kmeans import kmeans_labels
from .._matrices import Matrix, compute_column_bounds, normalize_rows, rescale
from .._neighbours import build_adjacency_matrix, compute_local_grams, nearest_neighbours
from .._validation import check_positive_integers, check_positive_reals
from ..solvers._lbfgs import minimize_lbfgs

NORM_EPSILON = 1e-8  # a row norm is sqrt(|v|² + NORM_EPSILON), which is differentiable at zero
KERNEL_RIDGE = 0.1
ORTHOGONALITY_WEIGHT = 10  # zeta / n_samples
LBFGS_STEP_COUNT = 8


class RUFS(Selector):
    """Jointly cluster the rows and select the features that predict the clusters, robustly to outliers. Unsupervised.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, a fraction, or None for half.
    n_clusters : int, default=5
        The expected number of clusters.
    n_neighbors : int, default=5
        The number of cosine neighbours that predict a row's cluster.
    nu, alpha : float, default=1.0
        The weights of the local learning term and of the regression term.
    beta : float, default=0.1
        The weight of the row-sparsity penalty, as a fraction of the smallest weight that makes all coefficients zero.
    max_iter, tol : int and float, default=15 and 0.0001
        Stop after `max_iter` iterations, or when the relative decrease of the objective is below `tol`.
    random_state : int or RandomState, optional
        The seed of the k-means initialization.

    Attributes
    ----------
    beta_ : float
        The absolute weight of the row-sparsity penalty.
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
        nu: float = 1.0,
        alpha: float = 1.0,
        beta: float = 0.1,
        max_iter: int = 15,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.nu = nu
        self.alpha = alpha
        self.beta = beta
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _compute_scores(self, X: Matrix, y: None) -> np.ndarray:
        check_positive_integers(n_clusters=self.n_clusters, n_neighbors=self.n_neighbors, max_iter=self.max_iter)
        check_positive_reals(nu=self.nu, alpha=self.alpha, beta=self.beta)
        X = rescale(X.astype(np.float64, copy=False))
        X = X / row_norms(X).mean()
        squares = X * X
        centroid_bounds = np.where(compute_column_bounds(X)[0] < 0, -np.inf, 0)[:, None]

        seed = check_random_state(self.random_state).randint(2**31 - 1)
        clusters = kmeans_labels(X, self.n_clusters, seed, n_init=3)
        G = (clusters[:, None] == np.arange(clusters.max() + 1)) / np.sqrt(np.bincount(clusters))
        F = X.T @ G
        self.beta_ = self.beta * self.alpha * _compute_norms(X.T @ np.sign(G)).max()
        R = build_residual_matrix(X, self.n_neighbors)
        loss = BlockLoss(X, squares.sum(axis=1), R, self.nu, self.alpha, self.beta_)
        curvature = squares.sum(axis=0)[:, None] + 1
        W = minimize_lbfgs(partial(loss.evaluate_ridge, G), np.zeros_like(F), curvature, 2 * LBFGS_STEP_COUNT)
        objective: list[float] = []
        for _ in range(self.max_iter):
            curvature = self.alpha * (1 / _compute_norms(X @ W - G)) @ squares + self.beta_ / _compute_norms(W)
            W = minimize_lbfgs(partial(loss.evaluate_W, G), W, curvature[:, None], LBFGS_STEP_COUNT)
            evaluate_G = partial(loss.evaluate_G, X @ F, F.T @ F, X @ W)
            G = minimize_lbfgs(evaluate_G, G, X.shape[0], LBFGS_STEP_COUNT, lower_bound=0)
            objective.append(evaluate_G(G)[0] + self.beta_ * _compute_norms(W).sum())
            if len(objective) > 1 and objective[-2] - objective[-1] < self.tol * objective[-1]:
                break
            F = minimize_lbfgs(partial(loss.evaluate_F, G), F, 1, LBFGS_STEP_COUNT // 2, centroid_bounds)
        self.objective_, self.n_iter_ = np.array(objective), len(objective)
        return row_norms(W)


@dataclass
class BlockLoss:
    """|X - GF'|_21 + nu |RG|² + alpha |XW - G|_21 + beta |W|_21 + zeta |G'G - I|², for block coordinate descent.

    G holds the cluster memberships, F the centroids and W the regression coefficients. Each `evaluate_` method returns
    the sum of the terms that depend on its last argument, and their gradient. X - GF' is never formed.
    """

    X: Matrix
    squared_row_norms: np.ndarray
    R: sparse.csr_array
    nu: float
    alpha: float
    beta: float

    def evaluate_ridge(self, G: np.ndarray, W: np.ndarray) -> tuple[float, np.ndarray]:
        """Evaluate the ridge regression that initializes W."""
        errors = self.X @ W - G
        return (np.vdot(errors, errors) + np.vdot(W, W)) / 2, self.X.T @ errors + W

    def evaluate_W(self, G: np.ndarray, W: np.ndarray) -> tuple[float, np.ndarray]:
        errors = self.X @ W - G
        error_norms, W_norms = _compute_norms(errors), _compute_norms(W)
        gradient = self.X.T @ (errors * (self.alpha / error_norms)[:, None]) + W * (self.beta / W_norms)[:, None]
        return self.alpha * error_norms.sum() + self.beta * W_norms.sum(), gradient

    def evaluate_G(self, XF: np.ndarray, FF: np.ndarray, XW: np.ndarray, G: np.ndarray) -> tuple[float, np.ndarray]:
        residual_norms, error_norms = self._compute_residual_norms(XF, FF, G), _compute_norms(G - XW)
        RG, overlap = self.R @ G, G.T @ G - np.eye(G.shape[1])
        zeta = ORTHOGONALITY_WEIGHT * len(G)
        value = residual_norms.sum() + self.nu * np.vdot(RG, RG) + self.alpha * error_norms.sum()
        gradient = (G @ FF - XF) / residual_norms[:, None] + (G - XW) * (self.alpha / error_norms)[:, None]
        gradient += 2 * self.nu * (self.R.T @ RG) + G @ (4 * zeta * overlap)
        return value + zeta * np.vdot(overlap, overlap), gradient

    def evaluate_F(self, G: np.ndarray, F: np.ndarray) -> tuple[float, np.ndarray]:
        residual_norms = self._compute_residual_norms(self.X @ F, F.T @ F, G)
        weighted_G = G / residual_norms[:, None]
        return residual_norms.sum(), F @ (G.T @ weighted_G) - self.X.T @ weighted_G

    def _compute_residual_norms(self, XF: np.ndarray, FF: np.ndarray, G: np.ndarray) -> np.ndarray:
        squares = self.squared_row_norms + np.einsum("ij,ij->i", G, G @ FF - 2 * XF)
        return np.sqrt(np.maximum(squares, 0) + NORM_EPSILON)


def build_residual_matrix(X: Matrix, k: int) -> sparse.csr_array:
    """Return R = I - A, where row i of A holds the cosine-kernel ridge weights of row i's k neighbours."""
    neighbours = nearest_neighbours(X, k, "cosine")[0]
    neighbourhoods, grams = compute_local_grams(normalize_rows(X), neighbours)
    weights = np.linalg.solve(grams[:, 1:, 1:] + KERNEL_RIDGE * np.eye(neighbours.shape[1]), grams[:, 1:, :1])[..., 0]
    return build_adjacency_matrix(neighbourhoods, np.column_stack([np.ones(len(weights)), -weights]))


def _compute_norms(V: np.ndarray) -> np.ndarray:
    return np.sqrt(row_norms(V, squared=True) + NORM_EPSILON)
