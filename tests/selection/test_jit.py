import runpy

import pytest
from numba.core.caching import CacheImpl

from microclust.selection import _neighbour_kernels
from microclust.selection.solvers import _fitness_kernels


@pytest.mark.parametrize("module", [_fitness_kernels, _neighbour_kernels])
def test_kernels_uncached_when_no_directory_is_writable(module, monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    namespace = runpy.run_path(module.__file__, run_name=module.__name__)
    kernels = [value for value in namespace.values() if hasattr(value, "py_func")]
    assert kernels
    assert all(kernel.stats.cache_path is None for kernel in kernels)
