"""Numba kernels of the neighbour search. Unsigned indices avoid Numba's check for negative ones."""

import numpy as np

from ._jit import compile_kernel


@compile_kernel
def add_sparse_products(
    csr_indptr: np.ndarray,
    csr_indices: np.ndarray,
    csr_data: np.ndarray,
    csc_indptr: np.ndarray,
    csc_indices: np.ndarray,
    csc_data: np.ndarray,
    products: np.ndarray,
) -> None:
    """Add `A @ B.T` to the dense `products`, for A in CSR format and B in CSC format."""
    for row in range(len(csr_indptr) - 1):
        for csr_entry in range(csr_indptr[row], csr_indptr[row + 1]):
            column, value = csr_indices[csr_entry], csr_data[csr_entry]
            for csc_entry in range(np.uint64(csc_indptr[column]), np.uint64(csc_indptr[column + 1])):
                products[row, np.uint64(csc_indices[csc_entry])] += value * csc_data[csc_entry]


@compile_kernel
def update_neighbours(
    products: np.ndarray, top: int, left: int, offsets: np.ndarray, indices: np.ndarray, costs: np.ndarray
) -> None:
    """Insert each pair i < j of the tile at (top, left) into the sorted neighbour lists of both rows.

    Ties go to the lower index, so the result is independent of the order of the tiles.
    """
    last = costs.shape[1] - 1
    height, width = products.shape
    column_thresholds = np.empty(width, costs.dtype)
    for tile_column in range(width):
        column_thresholds[tile_column] = costs[left + tile_column, last]
    for tile_row in range(height):
        i = top + tile_row
        row_threshold = costs[i, last]
        for tile_column in range(np.uint64(max(0, i + 1 - left)), np.uint64(width)):
            cost = offsets[i] + offsets[np.uint64(left) + tile_column] - products[tile_row, tile_column]
            if cost > max(row_threshold, column_thresholds[tile_column]):
                continue
            j = left + np.int64(tile_column)
            for row, neighbour in ((i, j), (j, i)):
                rank = last
                while rank >= 0 and (
                    cost < costs[row, rank] or (cost == costs[row, rank] and neighbour < indices[row, rank])
                ):
                    if rank < last:
                        costs[row, rank + 1], indices[row, rank + 1] = costs[row, rank], indices[row, rank]
                    rank -= 1
                if rank < last:
                    costs[row, rank + 1], indices[row, rank + 1] = cost, neighbour
            row_threshold, column_thresholds[tile_column] = costs[i, last], costs[j, last]
