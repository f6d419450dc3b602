"""Computations on the kNN graph, which is given as a row-stochastic transition matrix of shape (n_units, n_units)."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from ._algebra import compact_labels

MIN_PARALLEL_SIZE = 30_000  # array elements from which a second thread is faster


def propagate_values(values: np.ndarray, transitions: sparse.csr_array, damping: float, steps: int) -> np.ndarray:
    """Smooth `values`, shape (n_units, n_columns), by personalized PageRank. `damping` is the neighbors' weight."""

    def propagate_columns(columns: np.ndarray) -> np.ndarray:
        restart = (1 - damping) * columns
        for _ in range(steps):
            columns = restart + damping * (transitions @ columns)
        return columns

    if values.size < MIN_PARALLEL_SIZE:
        return propagate_columns(values)
    with ThreadPoolExecutor(2) as pool:
        return np.hstack(list(pool.map(propagate_columns, np.array_split(values, 2, axis=1))))


def sum_cluster_edges(transitions: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Return the total edge weight from each cluster to each cluster, shape (k, k)."""
    k = labels.max() + 1
    pairs = np.repeat(labels * k, np.diff(transitions.indptr)) + labels[transitions.indices]
    return np.bincount(pairs, transitions.data, k * k).reshape(k, k)


def compute_clarity(transitions: sparse.csr_array, labels: np.ndarray) -> float:
    """Return the fraction of edge weight within clusters, scaled so that chance is 0 and the maximum is 1."""
    edges = sum_cluster_edges(transitions, compact_labels(labels)) / len(labels)
    expected = (edges.sum(axis=1) ** 2).sum()
    return float((edges.trace() - expected) / (1 - expected)) if len(edges) > 1 else 0.0
