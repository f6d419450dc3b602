"""The base class of the selectors."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from ._matrices import Matrix, argsort_descending, find_varying_columns, sparsify, to_matrix
from ._validation import encode_labels, resolve_subset_size


class Selector(SelectorMixin, BaseEstimator):
    """Base class of the selectors, which score every feature and keep the top `n_features_to_select`.

    A subclass stores its parameters and implements `_compute_scores`. A subset search gives the highest scores to the
    members of its subset, and overwrites `n_selected_` if it also chooses the size.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
        Finite scores. Higher is better, and constant features score lowest.
    order_ : ndarray of shape (n_features,)
        Feature indices by descending score.
    n_selected_ : int
        The number of selected features.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from microclust.selection import LaplacianScore
    >>> LaplacianScore(4).fit_transform(load_wine().data).shape
    (178, 4)
    """

    n_features_to_select: int | float | None
    needs_labels: ClassVar[bool] = False
    #: Whether `order_[:m]` of any fit equals the selection of a fit with `n_features_to_select=m`.
    nested: ClassVar[bool] = False

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Score the features of X, dense or sparse. In y, -1 and missing values mark unlabelled rows."""
        matrix = sparsify(self._prepare_fit(X))
        labels = encode_labels(y, matrix.shape[0], type(self).__name__) if self.needs_labels else None
        is_varying = find_varying_columns(matrix)
        self.scores_ = np.zeros(len(is_varying))
        if is_varying.any():
            scores = self._compute_scores(matrix if is_varying.all() else matrix[:, is_varying], labels)
            self.scores_[is_varying] = scores
            self.scores_[~is_varying] = scores.min() - max(1.0, abs(scores.min()))
        self.order_ = argsort_descending(self.scores_)
        return self

    def _prepare_fit(self, X: ArrayLike) -> Matrix:
        """Set `n_features_in_` and `n_selected_`, and return X validated."""
        matrix = to_matrix(validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32]))
        self.n_selected_ = resolve_subset_size(self.n_features_to_select, matrix.shape[1])
        return matrix

    @abstractmethod
    def _compute_scores(self, X: Matrix, y: Any) -> np.ndarray:
        """Return finite scores, shape (n_features,). X has no constant column and must not be modified.

        With `needs_labels`, y holds class indices and -1 for unlabelled rows. Otherwise it is None.
        """

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "order_")
        mask = np.zeros(len(self.order_), dtype=bool)
        mask[self.order_[: self.n_selected_]] = True
        return mask

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = self.needs_labels
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
