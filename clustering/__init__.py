"""Clustering, classification and naming on arrays. It does not depend on unit ids, runs or Prefect."""

from importlib import import_module
from typing import Any

import lazy_loader

_get_export, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # __init__.pyi lists the names
#: Documented imports from this package that higher layers define.
_REEXPORTS = {"Options": "..flows", "Stages": "..flows", "compare_selectors": "..flows", "UnitClusterer": "..estimator"}


def __getattr__(name: str) -> Any:
    return getattr(import_module(_REEXPORTS[name], __name__), name) if name in _REEXPORTS else _get_export(name)
