"""Feature profiles and weights: the inputs of the coverage fitness and of the fold."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd, row_norms

from ..common import limit_blas_threads
from ._matrices import Matrix, normalize_rows, remove_offsets, to_dense
from ._neighbours import build_neighbour_graph, nearest_neighbours

MAX_SAMPLE_SIZE = 20_000  # rows; the neighbour search takes quadratic time
RIDGE_PENALTY = 6


def feature_profiles(X: Matrix, context: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the profiles, shape (n_features, n_dimensions), and the topicality in [0, 1], shape (n_features,).

    `context` has shape (n_samples, n_dimensions) and unit rows. A feature's profile is the normalized mean context of
    the rows where it is non-zero, or zero if there are none. Its topicality is the mean pairwise cosine of those
    contexts, shrunk toward the median of all features with a prior weight of two rows.
    """
    presence = sparse.csr_array(X != 0, dtype=context.dtype).T
    row_counts, context_sums = presence.sum(axis=1, dtype=np.float64), presence @ context
    cosine_sums = row_norms(context_sums, squared=True) - presence @ row_norms(context, squared=True)
    mean_cosines = cosine_sums / np.maximum(row_counts * (row_counts - 1), 1)
    prior = np.median(mean_cosines[row_counts >= 3]) if (row_counts >= 3).any() else 0.0
    topicality = (row_counts > 0) * (mean_cosines * (row_counts - 1) + 2 * prior) / (row_counts + 1)
    return normalize(context_sums), np.clip(topicality, 0, 1)


def is_term_matrix(X: Matrix) -> bool:
    """Return whether X is sparse enough to be read by presence. Measurements beside one-hot columns are not."""
    n_samples, n_features = X.shape
    nonzero_counts = (X != 0).sum(axis=0)
    is_sparse = nonzero_counts.mean() < n_samples / 4
    return bool(is_sparse and (n_features > 1000 or nonzero_counts.max() < 0.9 * n_samples))


def derive_profiles(X: Matrix, has_terms: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return profiles, shape (n_features, n_dimensions), and weights, shape (n_features,), from X alone."""
    if X.shape[0] > MAX_SAMPLE_SIZE:
        X = X[np.random.default_rng(0).choice(X.shape[0], MAX_SAMPLE_SIZE, replace=False)]
    with limit_blas_threads():
        return _derive_term_profiles(X) if has_terms else _derive_measurement_profiles(X)


def _derive_term_profiles(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    X = normalize_rows(sparse.csr_array(X, dtype=np.float64))
    U, singular_values, _ = randomized_svd(X, min(64, *X.shape), n_iter=4, random_state=0)
    profiles, topicality = feature_profiles(X, _compute_context(U, singular_values))
    return profiles, topicality * abs(X).sum(axis=0)


def _derive_measurement_profiles(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Return the directions and squared norms of the coefficients in a ridge regression of the context on X.

    Collinear features share their coefficients, so repeated measurements of one quantity gain little total weight.
    """
    X = remove_offsets(to_dense(X).astype(np.float64))
    X /= np.abs(X).max(axis=0, initial=1e-300)
    X = normalize(X - X.mean(axis=0), axis=0)
    U, singular_values, _ = randomized_svd(X, min(64, *X.shape), n_iter=4, random_state=0)
    context = _compute_context(U, singular_values)
    predictions = U * (singular_values**2 / (singular_values**2 + RIDGE_PENALTY)) @ (U.T @ context)
    coefficients = X.T @ (context - predictions) / RIDGE_PENALTY
    return normalize(coefficients), row_norms(coefficients, squared=True)


def _compute_context(U: np.ndarray, singular_values: np.ndarray) -> np.ndarray:
    """Return unit rows: the singular components, half whitened, smoothed over their kNN graph, and centred."""
    context = initial = normalize((U - U.mean(axis=0)) * np.sqrt(singular_values))
    transitions = normalize(build_neighbour_graph(*nearest_neighbours(initial, 15, "cosine"), "cosine"), "l1")
    for _ in range(15):
        context = 0.03 * initial + 0.97 * (transitions @ context)
    context = normalize(context)
    return normalize(context - context.mean(axis=0))
