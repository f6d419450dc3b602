"""Projected L-BFGS. SciPy's L-BFGS-B takes longer to parse 200,000 bounds than this takes for a whole minimization."""

from collections import deque
from collections.abc import Callable

import numpy as np

type Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


def minimize_lbfgs(
    loss: Loss, x: np.ndarray, curvature: np.ndarray | float, max_iter: int, lower_bound: np.ndarray | float = -np.inf
) -> np.ndarray:
    """Minimize `loss`, which returns its value and gradient, from `x` subject to x >= lower_bound.

    `curvature` estimates the Hessian's diagonal. The loss decreases monotonically.
    """
    value, gradient = loss(x)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=5)
    scale = 1.0
    for _ in range(max_iter):
        is_free = (x > lower_bound) | (gradient < 0)
        direction, alphas = gradient * is_free, []
        for step, gradient_change, product in reversed(history):  # the two-loop recursion
            alphas.append(np.vdot(step, direction) / product)
            direction -= alphas[-1] * gradient_change
        direction *= scale / curvature
        for step, gradient_change, product in history:
            direction += (alphas.pop() - np.vdot(gradient_change, direction) / product) * step
        direction *= is_free

        for _ in range(20):  # backtracking line search
            new_x = np.maximum(x - direction, lower_bound)
            new_value, new_gradient = loss(new_x)
            if new_value < value:
                break
            direction /= 4
        else:
            return x
        step, gradient_change = new_x - x, (new_gradient - gradient) * is_free
        if (product := float(np.vdot(step, gradient_change))) > 1e-12 * value:
            history.append((step, gradient_change, product))
            scale = product / np.vdot(gradient_change, gradient_change / curvature)
        if value - new_value < 1e-10 * new_value:
            return new_x
        x, value, gradient = new_x, new_value, new_gradient
    return x
