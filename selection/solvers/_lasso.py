"""Least-angle regression (LARS) on the lasso path. scikit-learn's needs dense input, too large for a term matrix."""

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from .._matrices import Matrix, to_dense

TOLERANCE = 1e-9


def solve_lasso(features: Matrix, target: np.ndarray, max_active: int) -> tuple[np.ndarray, np.ndarray]:
    """Regress `target` on `features`, shape (n_features, n_samples), with an intercept and `max_active` coefficients.

    Return the coefficients, and each feature's absolute correlation with the residual as a fraction of the penalty,
    at which it would enter the active set. Both have shape (n_features,).
    """
    n_features, n_samples = features.shape
    means = features.sum(axis=1) / n_samples
    correlations = features @ (target - target.mean())
    penalty = abs(correlations).max()
    min_penalty = TOLERANCE * penalty
    coefficients, is_excluded = np.zeros(n_features), np.zeros(n_features, dtype=bool)
    active: list[int] = []
    cholesky: np.ndarray = np.zeros((0, 0))  # of the centred Gram matrix of the active features
    entering: int | None = int(abs(correlations).argmax())

    for _ in range(10 * max_active + 10):
        if penalty <= min_penalty or (entering is not None and len(active) == max_active):
            break
        if entering is None:
            active_features = features[active]
        else:
            is_excluded[entering] = True
            active_features = features[[*active, entering]]
            products = active_features @ (to_dense(features[[entering]]).ravel() - means[entering])
            row = solve_triangular(cholesky, products[:-1], lower=True, check_finite=False)
            pivot = products[-1] - row @ row
            if pivot > TOLERANCE * abs(products[-1]):
                cholesky = np.pad(cholesky, (0, 1))
                cholesky[-1] = [*row, np.sqrt(pivot)]
                active.append(entering)
            else:  # linearly dependent on the active features
                active_features = active_features[:-1]

        direction = cho_solve((cholesky.T, False), np.sign(correlations[active]), check_finite=False)
        slopes = features @ (direction @ active_features - direction @ means[active])
        entry_steps = np.minimum(
            _compute_steps(penalty - correlations, 1 - slopes), _compute_steps(penalty + correlations, 1 + slopes)
        )
        entry_steps[is_excluded] = np.inf
        is_shrinking = coefficients[active] * direction < 0
        exit_steps = np.divide(-coefficients[active], direction, out=np.full(len(active), np.inf), where=is_shrinking)
        step = min(entry_steps.min(), exit_steps.min(initial=np.inf), penalty)
        coefficients[active] += step * direction
        correlations -= step * slopes
        penalty -= step
        entering = int(entry_steps.argmin())
        if step == exit_steps.min(initial=np.inf):
            remaining = np.delete(cholesky, exit_steps.argmin(), axis=0)
            cholesky, entering = np.linalg.cholesky(remaining @ remaining.T), None
            leaving = active.pop(exit_steps.argmin())
            coefficients[leaving], is_excluded[leaving] = 0, False
    return coefficients, np.minimum(abs(correlations) / (max(penalty, min_penalty) or 1), 1)


def _compute_steps(gaps: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Return the step length at which each gap reaches 0, or infinity if it does not decrease."""
    return np.divide(np.maximum(gaps, 0), rates, out=np.full(len(gaps), np.inf), where=rates > TOLERANCE)
