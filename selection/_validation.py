"""Validation of the selectors' parameters and labels."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar


def check_positive_integers(**parameters: Any) -> None:
    for name, value in parameters.items():
        check_scalar(value, name, Integral, min_val=1)


def check_positive_reals(**parameters: Any) -> None:
    for name, value in parameters.items():
        check_scalar(value, name, Real, min_val=0, max_val=np.inf, include_boundaries="neither")


def resolve_subset_size(requested: float | None, n_features: int) -> int:
    """Convert a count, a fraction, or None for half to a count in [1, n_features]."""
    if requested is None:
        requested = 0.5
    if isinstance(requested, Integral) and requested >= 1:
        return min(int(requested), n_features)
    if isinstance(requested, Real) and 0 < requested <= 1:
        return max(1, round(requested * n_features))
    raise ValueError(f"n_features_to_select must be an integer >= 1 or a fraction in (0, 1]; got {requested!r}.")


def encode_labels(y: ArrayLike | None, n_samples: int, selector_name: str) -> np.ndarray:
    """Return class indices, shape (n_samples,), in order of first occurrence. Unlabelled rows get -1."""
    if y is None:
        raise ValueError(
            f"{selector_name} requires y to be passed, but the target y is None. "
            "Pass class labels, with -1 or a missing value for unlabelled rows."
        )
    labels = np.asarray(y, dtype=object)
    if labels.shape not in ((n_samples,), (n_samples, 1)):
        raise ValueError(f"{selector_name} requires y of shape ({n_samples},); got shape {labels.shape}.")
    codes, values = pd.factorize(labels.ravel())
    if continuous := [value for value in values if isinstance(value, float | np.floating) and value % 1]:
        raise ValueError(f"{selector_name} requires class labels; got continuous values such as {continuous[0]}.")
    is_class = np.array([str(value).strip() not in ("", "-1", "-1.0") for value in values], dtype=bool)
    n_classes = is_class.sum()
    if n_classes < 2:
        raise ValueError(
            f"{selector_name} requires labels of at least 2 classes; got {n_classes} class(es). "
            "Empty labels and -1 mark unlabelled rows."
        )
    if n_classes > max(20, n_samples / 2):
        raise ValueError(
            f"{selector_name} requires class labels; got {n_classes} distinct labels in {n_samples} rows. "
            "They may be identifiers or measurements."
        )
    class_indices = np.where(is_class, np.cumsum(is_class) - 1, -1)
    return np.append(class_indices, -1)[codes]  # the code of a missing value is -1, which indexes the appended item
