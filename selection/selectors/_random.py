"""Random selection, the baseline for the other selectors."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from .._base import Selector
from .._matrices import Matrix


class RandomSelector(Selector):
    """Select features uniformly at random. Constant features rank last.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, a fraction, or None for half.
    random_state : int or RandomState, optional
        The seed.
    """

    nested = True

    def __init__(self, n_features_to_select: int | float | None = None, *, random_state: Any = None) -> None:
        self.n_features_to_select = n_features_to_select
        self.random_state = random_state

    def _compute_scores(self, X: Matrix, y: None) -> np.ndarray:
        return check_random_state(self.random_state).random_sample(X.shape[1])
