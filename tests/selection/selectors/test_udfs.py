import numpy as np
import pytest
from scipy import sparse

from microclust.selection import UDFS, nearest_neighbours
from microclust.selection.selectors import _udfs


def fit_reference_udfs(X, c, k, n_iterations, gamma=0.1, ridge=0.1):
    n, d = X.shape
    H = np.eye(k + 1) - 1 / (k + 1)
    groups = [[i, *neighbours] for i, neighbours in enumerate(nearest_neighbours(X, k)[0])]
    regularization = ridge * np.mean([X[group].var(axis=0).sum() for group in groups])
    A = np.zeros((n, n))
    for group in groups:
        A[np.ix_(group, group)] += H @ np.linalg.inv(H @ X[group] @ X[group].T @ H + regularization * np.eye(k + 1)) @ H
    norms, objective = np.ones(d), []
    for _ in range(n_iterations):
        W = np.linalg.eigh(X.T @ A @ X + gamma * np.diag(1 / (2 * norms)))[1][:, :c]
        norms = np.sqrt((W**2).sum(axis=1) + _udfs.NORM_EPSILON)
        objective.append(np.trace(W.T @ X.T @ A @ X @ W) + gamma * norms.sum())
    return np.linalg.norm(W, axis=1), objective


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(size=(80, 30)).clip(0)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("iterative", [False, True])
def test_matches_reference(X, container, iterative, monkeypatch):
    if iterative:
        monkeypatch.setattr(_udfs, "MAX_DENSE_SOLVER_FEATURES", 0)
        monkeypatch.setattr(_udfs, "LOBPCG_STEP_COUNT", 40)
    fitted = UDFS(n_clusters=3, n_neighbors=4, max_iter=6, tol=0).fit(container(X))
    scores, objective = fit_reference_udfs(X, 3, 4, 6)
    np.testing.assert_allclose(fitted.scores_, scores, atol=1e-4)
    np.testing.assert_allclose(fitted.objective_, objective, rtol=1e-6)


def test_objective_decreases_on_wide_matrix():
    X = sparse.random_array((150, 600), density=0.1, rng=0)
    objective = UDFS(n_clusters=3, max_iter=10).fit(X).objective_
    assert len(objective) > 3
    assert (np.diff(objective) < 0).all()


def test_min_share_excludes_rare_features(X):
    X[:, 7] = np.arange(80) == 0
    assert UDFS(n_clusters=3, min_share=0).fit(X).order_[0] == 7
    assert UDFS(n_clusters=3, min_share=0.05).fit(X).order_[-1] == 7
