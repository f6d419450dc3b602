"""Running batches on a Dask cluster.

The Prefect task stays in this process and waits for its batch. A worker therefore needs no route to the Prefect
server, which is often on the loopback address, and a batch that Dask retries is still one task run.
"""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from ...common import InputError
from .._stages import Stage

TIMEOUT_SECONDS = 10


class DaskCluster:
    """A connected Dask client."""

    def __init__(self, client: Any) -> None:
        self.client = client

    def count_threads(self) -> int:
        """Return the number of worker threads. Raise InputError if no worker appears."""
        try:
            self.client.wait_for_workers(1, timeout=6 * TIMEOUT_SECONDS)
        except TimeoutError:
            address = self.client.scheduler.address
            raise InputError(f"The Dask cluster has no workers. Start one with: dask worker {address}") from None
        return max(1, sum(self.client.nthreads().values()))

    @contextmanager
    def bind_stage(self, stage: Stage, shared_args: tuple[Any, ...]) -> Iterator[Callable[[Any], Any]]:
        """Yield a function that computes `stage(batch, *shared_args)` on a worker.

        `shared_args` is sent once, as a task result: unlike scattered data, Dask can recompute that if a worker dies.
        Values are pickled, because Dask would otherwise search them for its own keys.
        """
        shared_future = self.client.submit(pickle.loads, pickle.dumps(shared_args), pure=False)

        def compute_batch(batch: Any) -> Any:
            future = self.client.submit(_call_unpickled, stage.function, pickle.dumps(batch), shared_future, pure=False)
            while not future.done():
                try:
                    future.exception(timeout=TIMEOUT_SECONDS)
                except TimeoutError:
                    self.count_threads()
            return future.result()

        try:
            yield compute_batch
        finally:
            shared_future.release()


def _call_unpickled(function: Callable[..., Any], batch: bytes, shared_args: tuple[Any, ...]) -> Any:
    return function(pickle.loads(batch), *shared_args)


@contextmanager
def connect_cluster(address: str | None) -> Iterator[DaskCluster | None]:
    """Yield the cluster whose scheduler is at `address`, or None without an address."""
    if address is None:
        yield None
        return
    try:
        client = import_module("prefect_dask").PrefectDaskClient(address, timeout=TIMEOUT_SECONDS, set_as_default=False)
    except ImportError as error:
        raise InputError(
            "--dask needs the dask extra. In microclust's directory, run: pip install '.[dask]'"
        ) from error
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler responds at {address!r}. Give its address, as tcp://HOST:PORT.") from error
    with client:
        yield DaskCluster(client)
