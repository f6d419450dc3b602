"""Export targets. The settings import this module, so it must not load NumPy."""

from ...common import is_url

DEFAULT_TABLE_PREFIX = "microclust_"


def is_export_target(target: str) -> bool:
    return is_url(target) or target.lower().endswith((".json", ".xlsx"))
