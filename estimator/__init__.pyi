from ._clusterer import UnitClusterer

__all__ = ["UnitClusterer"]
