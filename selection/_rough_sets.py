"""Categorical encoding of a matrix, and the rough-set distance between its rows.

The distance is the sum over features of delta(p, q), the distance between two categories (see docs/methods.md). Deltas
are scaled by n_samples * n_features, which makes them integers and ties exact.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import safe_sparse_dot

from ._matrices import Matrix, to_dense, to_matrix

MAX_TERM_DENSITY = 0.1
BLOCK_SIZE = 2**21  # elements of an intermediate array


class CategoricalTable:
    """A one-hot encoding that omits each feature's first category, so that a term matrix stays sparse.

    Up to MAX_TERM_DENSITY, the categories are absence and presence. Otherwise they are a feature's distinct values if
    those are few and repeated, or else equal-frequency bins. `metric` is "rough" or "hamming".
    """

    def __init__(self, X: Matrix, metric: str, max_categories: int, n_bins: int) -> None:
        n_samples, n_features = X.shape
        presence = X != 0
        if presence.sum() <= MAX_TERM_DENSITY * n_samples * n_features:
            self._one_hot = self._not_first = to_matrix(sparse.csr_array(presence)).astype(np.float64)
            deltas_to_first = _compute_term_deltas(self._one_hot) if metric == "rough" else np.ones(n_features)
            self._interactions = sparse.diags_array(-2 * deltas_to_first)
        else:
            codes = np.column_stack([_discretize(column, max_categories, n_bins) for column in to_dense(X).T])
            category_counts = codes.max(axis=0) + 1
            categories = np.concatenate([np.arange(count) for count in category_counts])
            one_hot = (np.repeat(codes, category_counts, axis=1) == categories).astype(np.float64)
            if metric == "rough":
                deltas = _compute_category_deltas(one_hot, category_counts)
            else:
                deltas = [1 - np.eye(count) for count in category_counts]
            self._one_hot = one_hot[:, categories > 0]
            self._feature_starts = np.flatnonzero(categories[categories > 0] == 1)
            self._not_first = (codes > 0).astype(np.float64)
            deltas_to_first = np.concatenate([delta[0, 1:] for delta in deltas])
            blocks = [sparse.coo_array(delta[1:, 1:] - delta[1:, :1] - delta[:1, 1:]) for delta in deltas]
            self._interactions = sparse.block_diag(blocks, format="csr")
        # delta(p, q) = delta(p, first) + delta(first, q) + interaction(p, q), so distances take one matrix product.
        self._row_offsets = self._one_hot @ deltas_to_first

    def find_nearest(self, rows: np.ndarray, candidates: np.ndarray, k: int) -> sparse.csr_array:
        """Return a matrix, shape (n_samples, n_samples), in which each of `rows` averages its k nearest `candidates`.

        `candidates` are sorted row indices. A row is never its own neighbour, and ties go to the lower index.
        """
        n_samples, k = len(self._row_offsets), min(k, len(candidates))
        interactions = self._interactions @ self._one_hot[candidates].T
        interactions = interactions.tocsr() if sparse.issparse(interactions) else interactions
        pairs = []
        for block in np.array_split(rows, min(len(rows), 1 + len(rows) * len(candidates) * 8 // BLOCK_SIZE)):
            distances = safe_sparse_dot(self._one_hot[block], interactions, dense_output=True)
            distances += self._row_offsets[candidates]  # the query row's own offset does not affect the order
            own_indices = np.minimum(np.searchsorted(candidates, block), len(candidates) - 1)
            is_candidate = candidates[own_indices] == block
            distances[is_candidate, own_indices[is_candidate]] = np.inf
            kth_distances = np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
            i, j = np.divmod(np.flatnonzero(distances <= kth_distances), len(candidates))
            j = j[np.lexsort((distances[i, j], i))]
            ranks = np.arange(len(i)) - np.searchsorted(i, i)
            is_neighbour = (ranks < k) & (block[i] != candidates[j])
            pairs.append((block[i[is_neighbour]], candidates[j[is_neighbour]]))
        i, j = np.hstack(pairs)
        return sparse.csr_array((1 / np.bincount(i)[i], (i, j)), shape=(n_samples, n_samples))

    def sum_mismatches(self, pair_weights: sparse.csr_array, groups: sparse.csr_array) -> np.ndarray:
        """Return the total weight of the row pairs that differ in each feature, shape (n_groups, n_features).

        `pair_weights` has shape (n_samples, n_samples). `groups`, shape (n_groups, n_samples), selects its rows.
        """
        either = to_dense((groups * pair_weights.sum(axis=1) + groups @ pair_weights) @ self._not_first)
        both = to_dense(groups @ (self._not_first * (pair_weights @ self._not_first)))
        if self._one_hot is self._not_first:  # two categories per feature
            return either - 2 * both
        equal = groups @ (self._one_hot * (pair_weights @ self._one_hot))
        return either - both - np.add.reduceat(equal, self._feature_starts, axis=1)


def _discretize(column: np.ndarray, max_categories: int, n_bins: int) -> np.ndarray:
    _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(counts) <= max(n_bins, min(max_categories, len(column) // 2)):
        return codes
    bins = (n_bins * (2 * np.cumsum(counts) - counts)) // (2 * len(column))
    return np.unique(bins, return_inverse=True)[1][codes]


def _compute_category_deltas(one_hot: np.ndarray, category_counts: np.ndarray) -> list[np.ndarray]:
    """Return each feature's square matrix of delta(p, q)."""
    n_samples, width = one_hot.shape
    frequencies, starts = one_hot.sum(axis=0), np.append(0, np.cumsum(category_counts))
    batch_size = max(1, BLOCK_SIZE // (width * category_counts.max()))
    deltas = []
    for first_feature in range(0, len(category_counts), batch_size):
        bounds = starts[first_feature : first_feature + batch_size + 1]
        joint_counts = one_hot[:, bounds[0] : bounds[-1]].T @ one_hot
        for start, end in pairwise(bounds):
            counts = joint_counts[start - bounds[0] : end - bounds[0]]
            external = cdist(counts, counts, "cityblock") - frequencies[start:end] - frequencies[start:end, None]
            deltas.append((n_samples + external) * (1 - np.eye(end - start)))
    return deltas


def _compute_term_deltas(presence: sparse.csr_array) -> np.ndarray:
    """Return delta(absent, present) for each term: a sum that assumes no co-occurrence, then a sparse correction."""
    n_samples, n_terms = presence.shape
    frequencies, term_rows = presence.sum(axis=0), presence.T.tocsr()

    def compute_external(own: np.ndarray, other: np.ndarray, joint: np.ndarray | float) -> np.ndarray:
        return abs(2 * joint - other) + abs(2 * (own - joint) - n_samples + other)

    distinct, inverse, multiplicities = np.unique(frequencies, return_inverse=True, return_counts=True)
    deltas = np.array([compute_external(frequency, distinct, 0) @ multiplicities for frequency in distinct])[inverse]
    cumulative_pair_counts = np.cumsum(np.minimum(term_rows @ np.diff(presence.indptr), n_terms))
    for block in np.split(np.arange(n_terms), np.flatnonzero(np.diff(cumulative_pair_counts // BLOCK_SIZE)) + 1):
        joint = (term_rows[block] @ presence).tocoo()
        own, other = frequencies[block[joint.row]], frequencies[joint.col]
        corrections = compute_external(own, other, joint.data) - compute_external(own, other, 0)
        deltas[block] += np.bincount(joint.row, corrections, len(block))
    return deltas  # each term paired with itself contributes n_samples, which is the internal distance
