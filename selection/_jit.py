"""Numba compilation of the kernels."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compile_kernel(function: Callable[..., None]) -> Any:
    """Compile on the first call, and cache in the package directory or the user's cache directory."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # neither directory is writable
        return njit(**options)(function)
