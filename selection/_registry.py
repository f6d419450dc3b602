"""The selectors by name. This module imports no selector, so that settings can list the names without loading NumPy."""

from typing import Any

from .. import selection

#: Each name's class in this package, and its fixed parameters.
SELECTORS: dict[str, tuple[str, dict[str, Any]]] = {
    "abbpso": ("AdaptiveBBPSO", {}),
    "abbpso-paper": ("AdaptiveBBPSO", {"fitness": "paper"}),
    "lapscore": ("LaplacianScore", {}),
    "mcfs": ("MCFS", {}),
    "udfs": ("UDFS", {}),
    "rufs": ("RUFS", {}),
    "srffs": ("SemiSupervisedReliefF", {}),
    "mcc-laplacian": ("MCCLaplacian", {}),
    "random": ("RandomSelector", {}),
}
SELECTOR_NAMES = (*SELECTORS, "none")


def make_selector(name: str, feature_count: float | None, cluster_count: int | None = None, seed: int = 0) -> Any:
    """Return an unfitted selector, or None for the name "none"."""
    if name == "none":
        return None
    class_name, fixed_parameters = SELECTORS[name]
    selector = getattr(selection, class_name)(feature_count, **fixed_parameters)
    optional = {"n_clusters": cluster_count, "random_state": seed}
    return selector.set_params(
        **{key: value for key, value in optional.items() if hasattr(selector, key) and value is not None}
    )
