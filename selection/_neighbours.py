"""Exact k-nearest-neighbour search and the kNN graph."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock

import numpy as np
from scipy import sparse
from sklearn.utils import assert_all_finite
from sklearn.utils.extmath import row_norms

from ..common import limit_blas_threads
from ._matrices import Matrix, normalize_rows, remove_offsets, rescale, to_matrix
from ._neighbour_kernels import add_sparse_products, update_neighbours

TILE_SIZE = 512  # rows


def nearest_neighbours(X: Matrix, k: int, metric: str = "euclidean") -> tuple[np.ndarray, np.ndarray]:
    """Return the indices and distances, both of shape (n_samples, k), of each row's nearest other rows, nearest first.

    `metric` is "euclidean" or "cosine" (1 - similarity, so 1 for a zero row). k is capped at n_samples - 1, and ties
    go to the lower index. The thread count follows that of BLAS and does not affect the result.

    scikit-learn's search is not used because it is slower: `LaplacianScore` on oak_lessons takes 12.2 s with it and
    0.79 s with this one (benchmarks/neighbour_search.py), which computes each pair once, in the precision of X.
    """
    if metric not in ("euclidean", "cosine"):
        raise ValueError(f"metric must be 'euclidean' or 'cosine'; got {metric!r}.")
    X = to_matrix(X).astype(np.float32 if X.dtype == np.float32 else np.float64, copy=False)
    n_samples = X.shape[0]
    k = max(0, min(k, n_samples - 1))
    if k == 0 or X.shape[1] == 0:  # all distances are 0, so each row lists the first k other rows
        indices = np.arange(k) + (np.arange(k) >= np.arange(n_samples)[:, None])
        return indices, np.zeros(indices.shape, dtype=X.dtype)
    assert_all_finite(X, input_name="X")
    if metric == "cosine":
        return _search_tiles(normalize_rows(X), k, np.full(n_samples, 0.5, dtype=X.dtype))
    X = remove_offsets(X)
    exponent = np.frexp(abs(X).max())[1]
    X = rescale(X)
    indices, costs = _search_tiles(X, k, row_norms(X, squared=True) / 2)
    return indices, np.ldexp(np.sqrt(2 * costs), exponent)


def _search_tiles(X: Matrix, k: int, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices j and the values of each row i's k lowest costs `offsets[i] + offsets[j] - X[i] @ X[j]`."""
    n_samples = X.shape[0]
    indices = np.full((n_samples, k), n_samples, dtype=np.int64)
    costs = np.full((n_samples, k), np.inf, dtype=X.dtype)
    blocks = {start: X[start : start + TILE_SIZE] for start in range(0, n_samples, TILE_SIZE)}
    csc_blocks = {start: sparse.csc_array(block) for start, block in blocks.items() if sparse.issparse(block)}
    lock = Lock()

    def search_tile(top: int, left: int) -> None:
        if csc_blocks:
            csr: sparse.csr_array = blocks[top]
            csc = csc_blocks[left]
            products = np.zeros((csr.shape[0], csc.shape[0]), dtype=X.dtype)
            add_sparse_products(csr.indptr, csr.indices, csr.data, csc.indptr, csc.indices, csc.data, products)
        else:
            products = blocks[top] @ blocks[left].T
        with lock:
            update_neighbours(products, top, left, offsets, indices, costs)

    with limit_blas_threads() as thread_count, ThreadPoolExecutor(thread_count) as pool:
        map_tiles = pool.map if thread_count > 1 else map
        for top in blocks:
            list(map_tiles(partial(search_tile, top), range(top, n_samples, TILE_SIZE)))
    return indices, np.maximum(costs, 0)


def build_neighbour_graph(indices: np.ndarray, distances: np.ndarray, metric: str = "euclidean") -> sparse.csr_array:
    """Return the symmetric kNN graph, shape (n_samples, n_samples), for the output of `nearest_neighbours`.

    Two rows are adjacent if either lists the other. A cosine edge weighs max(similarity, 0). A Euclidean edge weighs
    exp(-distance² / 2t), where t is the mean of the squared `distances`.
    """
    if metric == "cosine":
        weights = np.maximum(1 - distances, 0)
    elif distances.any():
        squares = (distances / distances.max()) ** 2
        weights = np.exp(-squares / (2 * squares.mean()))
    else:
        weights = np.ones_like(distances)
    directed_graph = build_adjacency_matrix(indices, weights)
    return directed_graph.maximum(directed_graph.T)


def build_adjacency_matrix(indices: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """Return the square matrix with `weights[i, j]` in row i and column `indices[i, j]`."""
    n_samples, k = indices.shape
    indptr = np.arange(n_samples + 1) * k
    return sparse.csr_array((weights.ravel(), indices.flatten(), indptr), shape=(n_samples, n_samples))


def compute_local_grams(X: Matrix, neighbours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the neighbourhoods (each row, then its k neighbours) and their Gram matrices, shape (n, k + 1, k + 1)."""
    neighbourhoods = np.column_stack([np.arange(len(neighbours)), neighbours])
    n_samples, size = neighbourhoods.shape
    grams = np.empty((n_samples, size, size))
    for start in range(0, n_samples, TILE_SIZE):
        batch = slice(start, start + TILE_SIZE)
        members = [X[rows] for rows in neighbourhoods[batch].T]
        for i, j in zip(*np.triu_indices(size), strict=True):
            grams[batch, i, j] = grams[batch, j, i] = (members[i] * members[j]).sum(axis=1)
    return neighbourhoods, grams
