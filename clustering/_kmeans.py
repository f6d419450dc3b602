"""k-means, and refinement of the cluster boundaries."""

import numpy as np
from sklearn import config_context
from sklearn.cluster import KMeans

from ._algebra import build_indicator, compact_labels, dot_rows

MAX_ITERATIONS = 8
DUPLICATE_SQUARED_DISTANCE = 1e-5
SHRINKAGE = 0.3


def run_kmeans(vectors: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Return consecutive labels, shape (n_rows,). There are fewer than `k` if there are fewer distinct rows."""
    return run_kmeans_from(vectors, vectors[_select_initial_centers(vectors, k, seed)])


def run_kmeans_from(vectors: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Return consecutive labels, shape (n_rows,), in the order of the initial `centers`."""
    model = KMeans(len(centers), init=centers, n_init=1, max_iter=MAX_ITERATIONS, tol=1e-3)
    with config_context(assume_finite=True, skip_parameter_validation=True):  # a hot path with trusted input
        return compact_labels(model.fit_predict(vectors))


def refine_clusters(vectors: np.ndarray, labels: np.ndarray, steps: int = 4) -> np.ndarray:
    """Reassign rows by shrinkage LDA, which models cluster sizes and a shared covariance. No cluster is emptied."""
    for _ in range(steps):
        sizes = np.bincount(labels)
        means = build_indicator(labels) @ vectors / sizes[:, None].astype(np.float32)
        residuals = vectors - means[labels]
        covariance = (residuals.T @ residuals).astype(float) / len(vectors)
        covariance += (SHRINKAGE * covariance.diagonal().mean() + 1e-6) * np.eye(len(covariance))
        weights = np.linalg.solve(covariance, means.T)
        new_labels = (vectors @ weights + np.log(sizes) - dot_rows(means, weights.T) / 2).argmax(axis=1)
        if (new_labels == labels).all() or np.count_nonzero(np.bincount(new_labels)) < len(sizes):
            break
        labels = new_labels
    return labels


def _select_initial_centers(vectors: np.ndarray, k: int, seed: int) -> list[int]:
    """Return the row indices of k-means++ seeding.

    scikit-learn's `kmeans_plusplus` selects other centers for the same seed, so it would change the assignments.
    With it, k-means also takes 0.66 s over the benchmark suite, against 0.35 s.
    """
    rng = np.random.default_rng(seed)
    squared_norms = dot_rows(vectors, vectors)
    centers = [int(rng.integers(len(vectors)))]
    distances = np.full(len(vectors), np.inf, vectors.dtype)
    while len(centers) < k:
        last = centers[-1]
        np.minimum(distances, squared_norms + squared_norms[last] - 2 * (vectors @ vectors[last]), out=distances)
        cumulative = np.cumsum(distances * (distances > DUPLICATE_SQUARED_DISTANCE))
        if not cumulative[-1]:
            break
        centers.append(int(np.searchsorted(cumulative, (1 - rng.random()) * cumulative[-1])))
    return centers
