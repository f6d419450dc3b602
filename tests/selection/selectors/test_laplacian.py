import numpy as np
import pytest
from scipy import sparse

from microclust.selection import LaplacianScore, build_neighbour_graph, nearest_neighbours
from microclust.selection.selectors._laplacian import compute_laplacian_scores


def compute_reference_scores(X, S):
    D, ones = np.diag(S.sum(axis=1)), np.ones(len(S))
    centred = [f - (f @ D @ ones) / (ones @ D @ ones) for f in X.T]
    return np.array([(g @ (D - S) @ g) / (g @ D @ g) for g in centred])


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_matches_reference(container, metric):
    X = np.random.default_rng(0).normal(size=(40, 9)).clip(0)
    S = build_neighbour_graph(*nearest_neighbours(X, 4, metric), metric).toarray()
    fitted = LaplacianScore(n_neighbors=4, metric=metric).fit(container(X))
    np.testing.assert_allclose(1 - fitted.scores_, compute_reference_scores(X, S))


def test_groups_add_edges():
    rng = np.random.default_rng(0)
    X, groups = rng.normal(size=(30, 5)), rng.random((30, 3))
    graph = build_neighbour_graph(*nearest_neighbours(X, 3))
    expected = compute_reference_scores(X, graph.toarray() + groups @ groups.T)
    np.testing.assert_allclose(1 - compute_laplacian_scores(X, graph, sparse.csr_array(groups)), expected)


def test_scores_invariant_to_large_offset():
    X = np.random.default_rng(0).normal(size=(40, 4))
    shifted = LaplacianScore().fit(sparse.csr_array(X + 1e9))
    np.testing.assert_allclose(shifted.scores_, LaplacianScore().fit(X).scores_, atol=1e-5)
