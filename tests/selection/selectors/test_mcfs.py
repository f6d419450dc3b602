import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import eigh
from sklearn.linear_model import lars_path

from microclust.selection import MCFS, build_neighbour_graph, nearest_neighbours
from microclust.selection.selectors._mcfs import compute_spectral_embedding
from microclust.selection.solvers._lasso import solve_lasso


def solve_reference_lasso(X, y, size):
    """Return the last knot with at most `size` active features, and whether a feature left the active set earlier."""
    path = lars_path(X - X.mean(axis=0), 1e4 * (y - y.mean()), method="lasso")[2].T / 1e4
    is_active = abs(path) > 1e-14
    knot = np.argmax((is_active[:-1] | is_active[1:]).sum(axis=1) > size)
    return path[knot], (is_active[:knot] & ~is_active[1 : knot + 1]).any()


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("n", [50, 400])
def test_matches_reference(container, n):
    X = np.random.default_rng(0).normal(size=(n, 20)).clip(0)
    S = build_neighbour_graph(*nearest_neighbours(X, 5)).toarray()
    D = np.diag(S.sum(axis=1))
    expected = np.max([abs(solve_reference_lasso(X, y, 4)[0]) for y in eigh(D - S, D)[1][:, 1:4].T], axis=0)
    scores = MCFS(4, n_clusters=3).fit(container(X)).scores_.clip(0)
    np.testing.assert_allclose(scores / scores.max(), expected / expected.max(), atol=1e-6)


def test_lasso_matches_reference_when_features_leave_active_set():
    exit_count = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(25, 40)) + 2 * rng.normal(size=(25, 1)), rng.normal(size=25)
        expected, has_exit = solve_reference_lasso(X, y, 20)
        np.testing.assert_allclose(solve_lasso(X.T, y, 20)[0], expected, atol=1e-8)
        exit_count += has_exit
    assert exit_count >= 3


def test_lasso_uses_one_of_two_duplicate_features():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 8)), rng.normal(size=30)
    coefficients = solve_lasso(np.vstack([X.T, X.T]), y, 5)[0]
    assert np.count_nonzero(coefficients) == 5
    np.testing.assert_allclose(coefficients[:8] + coefficients[8:], solve_reference_lasso(X, y, 5)[0], atol=1e-9)


@pytest.mark.parametrize(("n", "n_dimensions"), [(60, 2), (60, 6), (400, 6)])
def test_embedding_of_disconnected_graph(n, n_dimensions):
    X = np.random.default_rng(0).normal(size=(n, 3)) + 100 * (np.arange(n) % 4)[:, None]
    graph = build_neighbour_graph(*nearest_neighbours(X, 5))
    Y, D = compute_spectral_embedding(graph, n_dimensions), np.diag(graph.sum(axis=1))
    L = D - graph.toarray()
    np.testing.assert_allclose(L @ Y, D @ Y * eigh(L, D)[0][1 : n_dimensions + 1], atol=1e-7)
    np.testing.assert_allclose(Y.T @ D @ Y, np.eye(n_dimensions), atol=1e-7)
    np.testing.assert_allclose(D.diagonal() @ Y, 0, atol=1e-7)


def test_features_beyond_max_coefficients_are_ranked():
    X = np.random.default_rng(0).normal(size=(50, 20))
    scores = MCFS(15, n_clusters=1, max_coefficients=3).fit(X).scores_
    assert (scores > 0).sum() == 3
    assert len(set(scores)) == 20
