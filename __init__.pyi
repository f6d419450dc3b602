from .estimator import UnitClusterer

__all__ = ["UnitClusterer"]
