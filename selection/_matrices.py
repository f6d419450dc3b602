"""Operations that accept both dense and sparse matrices."""

from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

type Matrix = np.ndarray | sparse.csr_array


def to_matrix(X: Any) -> Matrix:
    """Return dense X as an ndarray, and sparse X as a canonical CSR copy without explicit zeros."""
    if not sparse.issparse(X):
        return np.asarray(X)
    X = sparse.csr_array(X, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    if max(X.nnz, *X.shape) < 2**31:  # scikit-learn's estimators reject 64-bit indices
        X.indices, X.indptr = sparse.safely_cast_index_arrays(X)
    return X


def to_dense(X: Any) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def sparsify(X: Matrix) -> Matrix:
    """Convert X to CSR if at most 5% of its entries are non-zero, which makes the selectors faster."""
    if sparse.issparse(X) or np.count_nonzero(is_nonzero := X != 0) > X.size / 20:
        return X
    order: Literal["C", "F"] = "F" if is_nonzero.flags.f_contiguous else "C"
    rows, columns = np.unravel_index(np.flatnonzero(is_nonzero.ravel(order)), X.shape, order)
    return to_matrix(sparse.coo_array((X[rows, columns], (rows, columns)), shape=X.shape))


def compute_column_bounds(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Return the minimum and the maximum of each column."""
    columns = X if isinstance(X, np.ndarray) else X.tocsc()
    return to_dense(columns.min(axis=0)).ravel(), to_dense(columns.max(axis=0)).ravel()


def find_varying_columns(X: Matrix) -> np.ndarray:
    """Return a mask of the non-constant columns."""
    return np.less(*compute_column_bounds(X))


def rescale(X: Matrix) -> Matrix:
    """Scale a copy of X by a power of two (exact) to a maximum magnitude near 1, so that squares cannot overflow."""
    exponent = np.frexp(max(X.max(), -X.min()))[1]
    if isinstance(X, np.ndarray):
        return np.ldexp(X, -exponent)
    return sparse.csr_array((np.ldexp(X.data, -exponent), X.indices, X.indptr), shape=X.shape)


def remove_offsets(X: Matrix) -> Matrix:
    """Shift each column of a copy of X until its range includes 0. This avoids cancellation and preserves sparsity."""
    offsets = np.clip(0, *compute_column_bounds(X)).astype(X.dtype)
    if isinstance(X, np.ndarray):
        return X - offsets
    return sparse.csr_array((X.data - offsets[X.indices], X.indices, X.indptr), shape=X.shape)


def normalize_rows(X: Matrix) -> Matrix:
    """Scale the non-zero rows of a copy of X to unit L2 norm, without overflow."""
    X = rescale(X)
    norms = row_norms(X)
    norms[norms == 0] = 1
    if isinstance(X, np.ndarray):
        X /= norms[:, None]
    else:
        X.data /= np.repeat(norms, np.diff(X.indptr))
    return X


def argsort_descending(values: np.ndarray) -> np.ndarray:
    """Return the indices that sort `values` in descending order. Ties go to the lower index."""
    return np.argsort(-values, kind="stable")


def compute_ranks(values: np.ndarray) -> np.ndarray:
    """Return the ascending rank of each value, from 0. Ties go to the lower index."""
    return np.argsort(np.argsort(values, kind="stable"))
