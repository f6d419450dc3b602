"""k-means that accepts fewer distinct rows than clusters."""

import numpy as np
import sklearn  # loads sklearn.cluster, a slow import, on first access

from ..common import limit_blas_threads
from ._matrices import Matrix


def kmeans_labels(X: Matrix, n_clusters: int, seed: int, n_init: int) -> np.ndarray:
    """Return consecutive cluster indices, shape (n_samples,). There are at most as many clusters as distinct rows."""
    projections = X @ np.random.default_rng(0).random(X.shape[1])
    distinct_row_ids = np.unique(np.round(projections / (abs(projections).max() or 1), 6), return_inverse=True)[1]
    if distinct_row_ids.max() < n_clusters:
        return distinct_row_ids
    with limit_blas_threads():  # KMeans sets the same limit itself, but concurrent fits would not restore it
        labels = sklearn.cluster.KMeans(n_clusters, n_init=n_init, random_state=seed).fit_predict(X)
    return np.unique(labels, return_inverse=True)[1]
