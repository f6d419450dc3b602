"""Multi-output ridge regression on TF-IDF and dense features."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ._algebra import dot_rows

DENSE_PENALTY_FACTOR = 3
ITERATION_COUNT = 10


class RidgeModel(NamedTuple):
    """The coefficients of a ridge regression."""

    term_weights: np.ndarray  # (n_terms, n_targets)
    dense_weights: np.ndarray  # (n_dimensions, n_targets)

    def predict(self, tfidf: sparse.csr_array, dense: np.ndarray) -> np.ndarray:
        """Return the predictions, shape (n_units, n_targets)."""
        return tfidf @ self.term_weights + dense @ self.dense_weights


def fit_ridge(tfidf: sparse.csr_array, dense: np.ndarray, targets: np.ndarray, penalty: float) -> RidgeModel:
    """Regress `targets`, shape (n_units, n_targets), on `dense`, and then the residuals on `tfidf`."""
    gram = (dense.T @ dense).astype(float) + DENSE_PENALTY_FACTOR * penalty * np.eye(dense.shape[1])
    dense_weights = np.linalg.solve(gram, dense.T @ targets).astype(np.float32)
    return RidgeModel(tfidf.T @ _solve_dual(tfidf, targets - dense @ dense_weights, penalty), dense_weights)


def _solve_dual(tfidf: sparse.csr_array, targets: np.ndarray, penalty: float) -> np.ndarray:
    """Run conjugate gradients on all targets at once. scikit-learn's Ridge loops over them, 3.5 times slower."""
    dual = np.zeros_like(targets)
    residual = direction = targets
    error = dot_rows(residual.T, residual.T) + 1e-20
    for _ in range(ITERATION_COUNT):
        product = tfidf @ (tfidf.T @ direction) + penalty * direction
        step_size = error / (dot_rows(direction.T, product.T) + 1e-20)
        dual += step_size * direction
        residual = residual - step_size * product
        error, previous_error = dot_rows(residual.T, residual.T) + 1e-20, error
        direction = residual + error / previous_error * direction
    return dual
