from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime

from microclust.selection import RUFS, nearest_neighbours
from microclust.selection.selectors import _rufs
from microclust.selection.solvers._lbfgs import minimize_lbfgs


def compute_reference_objective(X, W, G, F, nu, alpha, beta, k=5):
    X_unit = X / np.linalg.norm(X, axis=1, keepdims=True)
    A = np.zeros((len(X), len(X)))
    for i, neighbours in enumerate(nearest_neighbours(X, k, "cosine")[0]):
        A[i, neighbours] = (
            X_unit[i]
            @ X_unit[neighbours].T
            @ np.linalg.inv(X_unit[neighbours] @ X_unit[neighbours].T + _rufs.KERNEL_RIDGE * np.eye(k))
        )
    L = (np.eye(len(X)) - A).T @ (np.eye(len(X)) - A)

    def compute_l21_norm(M):
        return sum(np.sqrt(row @ row + _rufs.NORM_EPSILON) for row in M)

    penalty = _rufs.ORTHOGONALITY_WEIGHT * len(X) * ((G.T @ G - np.eye(G.shape[1])) ** 2).sum()
    return (
        compute_l21_norm(X - G @ F.T)
        + nu * np.trace(G.T @ L @ G)
        + alpha * compute_l21_norm(X @ W - G)
        + beta * compute_l21_norm(W)
        + penalty
    )


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("block", ["W", "G", "F"])
def test_block_gradients_match_reference(container, block):
    rng = np.random.default_rng(0)
    X = rng.random((12, 5))
    variables = {"W": rng.normal(size=(5, 2)), "G": rng.random((12, 2)) / 3, "F": rng.random((5, 2))}
    W, G, F = variables.values()
    block_loss = _rufs.BlockLoss(
        container(X), (X**2).sum(axis=1), _rufs.build_residual_matrix(container(X), 5), 2, 3, 4
    )
    losses = {
        "W": partial(block_loss.evaluate_W, G),
        "G": partial(block_loss.evaluate_G, X @ F, F.T @ F, X @ W),
        "F": partial(block_loss.evaluate_F, G),
    }

    def evaluate_reference(flat):
        return compute_reference_objective(X, **variables | {block: flat.reshape(-1, 2)}, nu=2, alpha=3, beta=4)

    loss, x = losses[block], variables[block]
    np.testing.assert_allclose(loss(x)[1].ravel(), approx_fprime(x.ravel(), evaluate_reference), atol=1e-3)
    assert loss(2 * x)[0] - loss(x)[0] == pytest.approx(evaluate_reference(2 * x) - evaluate_reference(x))


def test_objective_decreases_within_constraints(monkeypatch):
    results = []

    def record_result(*args, **kwargs):
        results.append(minimize_lbfgs(*args, **kwargs))
        return results[-1]

    monkeypatch.setattr(_rufs, "minimize_lbfgs", record_result)
    X = np.random.default_rng(0).random((60, 10)) ** 3
    fitted = RUFS(n_clusters=3, nu=2, max_iter=6, tol=0, random_state=0).fit(X)
    F, W, G = results[-4:-1]
    assert (np.diff(fitted.objective_) < 0).all()
    X /= np.linalg.norm(X, axis=1).mean()
    assert fitted.objective_[-1] == pytest.approx(compute_reference_objective(X, W, G, F, 2, 1, fitted.beta_))
    np.testing.assert_allclose(fitted.scores_, np.linalg.norm(W, axis=1))
    np.testing.assert_allclose(G.T @ G, np.eye(3), atol=0.05)
    assert min(G.min(), F.min()) >= 0
