import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from microclust.selection import build_neighbour_graph, nearest_neighbours


def search_brute_force(X, k, metric):
    distances = cdist(X, X, metric)
    np.fill_diagonal(distances, np.inf)
    indices = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return indices, np.take_along_axis(distances, indices, axis=1)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_matches_brute_force_across_tiles(container, metric):
    X = np.random.default_rng(0).normal(size=(1100, 6))
    indices, distances = nearest_neighbours(container(X), 7, metric)
    expected = search_brute_force(X, 7, metric)
    assert (indices == expected[0]).all()
    np.testing.assert_allclose(distances, expected[1], atol=1e-9)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_ties_broken_by_lower_index_with_large_offset(container):
    X = np.random.default_rng(0).integers(0, 3, (1100, 4))
    assert (nearest_neighbours(container(X + 1e12), 20)[0] == search_brute_force(X, 20, "euclidean")[0]).all()


def test_result_independent_of_thread_count():
    X = np.random.default_rng(0).normal(size=(1300, 350)).astype(np.float32)
    results = []
    for thread_count in (1, 3):
        with threadpool_limits(thread_count):
            results.append(nearest_neighbours(X, 15, "cosine"))
    np.testing.assert_equal(*results)


def test_k_capped_and_zero_row_has_cosine_distance_one():
    indices, distances = nearest_neighbours(np.array([[0, 0], [2, 0], [1, 0]]), 10, "cosine")
    assert indices.tolist() == [[1, 2], [2, 0], [1, 0]]
    assert distances.tolist() == [[1, 1], [0, 1], [0, 1]]
    assert nearest_neighbours(np.ones((1, 3)), 5)[0].shape == (1, 0)


def test_invalid_input_raises():
    with pytest.raises(ValueError, match="NaN"):
        nearest_neighbours(np.array([[1.0], [np.nan]]), 1)
    with pytest.raises(ValueError, match="'euclidean' or 'cosine'"):
        nearest_neighbours(np.eye(2), 1, "manhattan")


def test_graph_is_symmetric_with_heat_kernel_weights():
    graph = build_neighbour_graph(*nearest_neighbours(np.array([[0.0], [1], [3]]), 1))
    near, far = np.exp(-np.array([1, 4]) / (2 * np.mean([1, 1, 4])))
    np.testing.assert_allclose(graph.toarray(), [[0, near, 0], [near, 0, far], [0, far, 0]])
