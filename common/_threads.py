"""Limits on BLAS and OpenMP threads, which make floating-point rounding independent of the core count."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, wraps
from importlib import import_module
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock, _active_limit = Lock(), ExitStack()
_original_thread_counts: list[int] = []  # one entry for each active `limit_blas_threads` block


@contextmanager
def limit_blas_threads() -> Iterator[int]:
    """Limit BLAS to one thread, and yield its original thread count.

    The limit is process-wide, so it is lifted when the last of several concurrent blocks exits.
    """
    with _lock:
        if _original_thread_counts:
            thread_count = _original_thread_counts[0]
        else:
            blas = _get_controller("blas", "scipy.linalg")
            thread_count = max((library["num_threads"] for library in blas.info()), default=1)
            _active_limit.enter_context(blas.limit(limits=1))
        _original_thread_counts.append(thread_count)
    try:
        yield thread_count
    finally:
        with _lock:
            _original_thread_counts.pop()
            if not _original_thread_counts:
                _active_limit.close()


def single_threaded[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function to run with one BLAS thread and one OpenMP thread."""

    @wraps(function)
    def call_limited(*args: P.args, **kwargs: P.kwargs) -> T:
        with limit_blas_threads(), _get_controller("openmp", "sklearn").limit(limits=1):
            return function(*args, **kwargs)

    return call_limited


@cache
def _get_controller(user_api: str, provider_module: str) -> ThreadpoolController:
    import_module(provider_module)  # threadpoolctl controls only the libraries that are already loaded
    return ThreadpoolController().select(user_api=user_api)
