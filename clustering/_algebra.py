"""Operations on row vectors and integer labels. The label -1 means unassigned."""

import numpy as np
import pandas as pd
from scipy import sparse

MIN_NORM = 1e-9


def dot_rows(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the dot products of corresponding rows, shape (n_rows,)."""
    return np.einsum("...i,...i", first, second)


def normalize_rows(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to L2 norm 1. Zero rows stay zero."""
    return vectors / np.maximum(np.sqrt(dot_rows(vectors, vectors)), MIN_NORM)[..., None]


def center_rows(vectors: np.ndarray) -> np.ndarray:
    """Subtract the mean row, and L2-normalize the result."""
    return normalize_rows(vectors - vectors.mean(axis=0))


def project_pca(vectors: np.ndarray, n_components: int) -> np.ndarray:
    """Project dense rows on their uncentered principal axes. TruncatedSVD takes 3.5 times as long on the suite."""
    axes = np.linalg.eigh((vectors.T @ vectors).astype(float)).eigenvectors
    return vectors @ axes[:, ::-1][:, :n_components].astype(np.float32)


def build_indicator(labels: np.ndarray, n_labels: int | None = None) -> sparse.csr_array:
    """Return the membership matrix, shape (n_labels, n_rows). The column of an unassigned row is zero."""
    rows = np.flatnonzero(labels >= 0)
    if n_labels is None:
        n_labels = labels.max(initial=-1) + 1
    indptr = np.append(0, np.bincount(labels[rows], minlength=n_labels).cumsum())
    order = np.argsort(labels[rows].astype(np.min_scalar_type(n_labels)), kind="stable")  # radix sort on small ints
    return sparse.csr_array((np.ones(len(rows), np.float32), rows[order], indptr), shape=(n_labels, len(labels)))


def encode_one_hot(labels: np.ndarray, n_labels: int | None = None) -> np.ndarray:
    """Return the dense one-hot encoding, shape (n_rows, n_labels). An unassigned row is zero."""
    return build_indicator(labels, n_labels).T.toarray()


def count_overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the contingency table of two labelings, shape (n_first_labels, n_second_labels)."""
    return (build_indicator(first) @ build_indicator(second).T).toarray()


def compute_centroids(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each label's L2-normalized mean row, shape (n_labels, n_dimensions)."""
    return normalize_rows(build_indicator(labels) @ vectors)


def compact_labels(labels: np.ndarray) -> np.ndarray:
    """Renumber the labels consecutively from 0, preserving their order and -1."""
    return np.where(labels >= 0, np.searchsorted(np.sort(pd.unique(labels[labels >= 0])), labels), -1)
