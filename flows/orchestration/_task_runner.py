"""Running stages as Prefect tasks."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any

from prefect import State, Task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner

from .._stages import Stage, Stages
from ._dask import DaskCluster


class PrefectStages(Stages):
    """Runs each stage as a task. `map` uses threads, which delegate to the Dask `cluster` if there is one."""

    def __init__(self, on_start: Callable[[str], object], cluster: DaskCluster | None = None) -> None:
        super().__init__(on_start)
        self.cluster = cluster
        self.task_run_count = 0

    def run[T](self, stage: Stage[..., T], *args: Any, **kwargs: Any) -> T:
        self.task_run_count += 1
        return _create_task(stage, stage.function)(*args, **kwargs)

    def map[T](self, stage: Stage[..., T], batches: Iterable[Any], *shared_args: Any) -> Iterator[T]:
        with ExitStack() as stack:
            worker_count, compute_remotely = os.cpu_count() or 1, None
            if self.cluster:
                worker_count = self.cluster.count_threads()
                compute_remotely = stack.enter_context(self.cluster.bind_stage(stage, shared_args))
            runner: ThreadPoolTaskRunner = stack.enter_context(ThreadPoolTaskRunner(max_workers=worker_count))

            def compute_batch(batch: Any, shared_args: tuple[Any, ...]) -> T:
                self.task_run_count += 1
                return compute_remotely(batch) if compute_remotely else stage.function(batch, *shared_args)

            task = _create_task(stage, compute_batch)
            futures = (runner.submit(task, {"batch": batch, "shared_args": shared_args}) for batch in batches)
            yield from self._iter_results(stage, futures, 2 * worker_count)


def _is_transient_error(task: Task, task_run: object, state: State) -> bool:
    return isinstance(state.data, OSError)


def _create_task(stage: Stage, function: Callable[..., Any]) -> Task:
    """Results are neither cached nor persisted, because they contain the catalog's text."""
    return Task(
        function,
        name=stage.name,
        task_run_name=stage.name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(stage.retry_delays),
        retry_delay_seconds=stage.retry_delays or None,
        retry_condition_fn=_is_transient_error,
    )
