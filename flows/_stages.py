"""A stage is a plain function that a flow runs as a Prefect task."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import update_wrapper
from typing import Any, Self

THREAD_COUNT = 2  # about half of the work holds the GIL, so more threads would only use more memory
RETRY_DELAY_SECONDS = [1.0, 5.0, 15.0]


class Stage[**P, T]:
    """A function that the active `Stages` runs. In a flow, an OSError is retried after each of `retry_delays`."""

    def __init__(self, function: Callable[P, T], retry_delays: list[float] | None = None) -> None:
        update_wrapper(self, function)
        self.function, self.retry_delays = function, retry_delays or []
        self.name = function.__name__.strip("_").replace("_", " ")

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        stages = Stages.get_active()
        with stages.measure_time(self.name):
            return stages.run(self, *args, **kwargs)

    def map(self, batches: Iterable[Any], *shared_args: Any) -> Iterator[T]:
        """Yield `function(batch, *shared_args)` in order. The batches run concurrently, and possibly remotely."""
        return Stages.get_active().map(self, batches, *shared_args)


def stage[**P, T](function: Callable[P, T]) -> Stage[P, T]:
    return Stage(function)


def retrying_stage[**P, T](function: Callable[P, T]) -> Stage[P, T]:
    return Stage(function, RETRY_DELAY_SECONDS)


class Stages:
    """Runs stages in this process, and sums their `seconds` by name. `on_start` receives each stage's name."""

    def __init__(self, on_start: Callable[[str], object] = lambda name: None) -> None:
        self.on_start = on_start
        self.seconds: dict[str, float] = defaultdict(float)

    @staticmethod
    def get_active() -> Stages:
        return _active_stages.get() or Stages()

    @contextmanager
    def activate(self) -> Iterator[Self]:
        with _active_stages.set(self):
            yield self

    @contextmanager
    def measure_time(self, name: str) -> Iterator[None]:
        self.on_start(name)
        start = time.perf_counter()
        yield
        self.seconds[name] += time.perf_counter() - start

    def run[T](self, stage: Stage[..., T], *args: Any, **kwargs: Any) -> T:
        return stage.function(*args, **kwargs)

    def map[T](self, stage: Stage[..., T], batches: Iterable[Any], *shared_args: Any) -> Iterator[T]:
        with ThreadPoolExecutor(THREAD_COUNT) as pool:
            futures = (pool.submit(stage.function, batch, *shared_args) for batch in batches)
            yield from self._iter_results(stage, futures, THREAD_COUNT + 1)

    def _iter_results[T](self, stage: Stage[..., T], futures: Iterable[Any], max_pending: int) -> Iterator[T]:
        """Yield the results in order. `futures` is lazy, so at most `max_pending` batches are in memory."""
        pending: deque[Future[T]] = deque()

        def wait_for_oldest() -> T:
            with self.measure_time(stage.name):
                return pending.popleft().result()

        for future in futures:
            pending.append(future)
            if len(pending) >= max_pending:
                yield wait_for_oldest()
        while pending:
            yield wait_for_oldest()


_active_stages: ContextVar[Stages | None] = ContextVar("active_stages", default=None)
