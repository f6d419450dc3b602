"""Query selection for active learning."""

import numpy as np

from ..common import single_threaded
from ._algebra import normalize_rows

POOL_SIZE = 1500
NEIGHBORHOOD_FRACTION = 0.015  # the fraction of the pool within the kernel's bandwidth
MIN_KERNEL_VALUE = 0.05


@single_threaded
def select_questions(vectors: np.ndarray, uncertainty: np.ndarray, is_answered: np.ndarray, count: int) -> np.ndarray:
    """Return up to `count` row indices, best first, by greedy coverage of the remaining uncertainty.

    `vectors`, shape (n_units, n_dimensions), must be shuffled. `uncertainty`, shape (n_units,), is in [0, 1].
    """
    vectors, pool = normalize_rows(vectors), np.flatnonzero(~is_answered)[:POOL_SIZE]
    if not len(pool):
        return pool
    distances = 1 - vectors[pool] @ vectors[pool].T
    rank = min(max(2, int(NEIGHBORHOOD_FRACTION * len(pool))), len(pool) - 1)
    bandwidth = max(np.median(np.partition(distances[:200], rank, axis=1)[:, rank]), 1e-3)
    kernel = np.exp(-distances.clip(0) / bandwidth)
    answer_kernel = np.exp((vectors[pool] @ vectors[is_answered][:POOL_SIZE].T - 1).clip(max=0) / bandwidth)
    uncertainty = uncertainty[pool].astype(np.float32) + 1e-3
    uncovered = uncertainty * (1 - answer_kernel).prod(axis=1)
    gains, weights = kernel @ uncovered, np.sqrt(uncertainty)
    selected = []
    for _ in range(min(count, len(pool))):
        best = int(np.where(weights > 0, gains * weights, -np.inf).argmax())
        selected.append(best)
        neighbors = np.flatnonzero(kernel[best] > MIN_KERNEL_VALUE)
        covered = uncovered[neighbors] * kernel[best, neighbors]
        uncovered[neighbors] -= covered
        gains -= covered @ kernel[neighbors]
        weights[best] = 0
    return pool[selected]
