"""Feature selectors for dense and sparse data, as scikit-learn estimators."""

from ._base import Selector
from ._bbpso import AdaptiveBBPSO
from ._graph import nearest_neighbours, neighbour_graph
from ._profiles import feature_profiles

__all__ = ["AdaptiveBBPSO", "Selector", "feature_profiles", "nearest_neighbours", "neighbour_graph"]
