"""The scenarios that test_prefect.py runs in subprocesses. Each returns its observations, which are printed as JSON."""

import gc
import json
import os
import signal
import socket
import subprocess
import sys
import time
import weakref
from collections import Counter
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import httpx
import numpy as np
import pandas as pd

from microclust import flows  # before Prefect, which reads the telemetry settings on import
from microclust.common import InputError
from microclust.corpora import SAMPLE
from microclust.flows import AssignSettings, Outcome, RunSettings, stage
from microclust.flows._stages import RETRY_DELAY_SECONDS, retrying_stage
from microclust.flows.orchestration import _dask, execute_flow

# isort: split
from prefect.artifacts import Artifact
from prefect.runtime import flow_run
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

STUB_SETTINGS = RunSettings(inputs=["unread.csv"], out="My results", seed=0)


def execute_run_flow(settings, on_stage_start=lambda name: None):
    return execute_flow(flows.run_flow, settings, on_stage_start)


def execute_stub_job(job, settings=STUB_SETTINGS):
    """Execute `run_flow` with `job(settings)` in place of the real job."""
    with patch("microclust.flows._flows.run_with_status", lambda settings, on_status: job(settings)):
        return execute_run_flow(settings)


def capture_error(function, *args):
    try:
        function(*args)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None


@stage
def reject_batch_2(number):
    if number == 2:
        raise InputError("batch 2")


def observe_temporary_server():
    observed = {"stages": []}

    def on_stage_start(name):
        server_url = get_current_settings().api.url.removesuffix("/api")
        response = httpx.post(f"{server_url}/api/artifacts/filter", trust_env=False)
        observed["stages"].append(name)
        observed.update(flow_run_id=flow_run.id, server_url=server_url, unauthenticated_status=response.status_code)

    outcome = execute_run_flow(RunSettings(inputs=[SAMPLE], out="flow", clusters=6), on_stage_start)
    observed["row_counts"] = [len(table) for table in outcome.tables.values()]
    flows.run_catalog(RunSettings(inputs=[SAMPLE], out="direct", clusters=6))

    pd.read_csv(SAMPLE)[:100].to_csv("truncated.csv", index=False)
    observed["held_error"] = capture_error(execute_run_flow, RunSettings(inputs=["truncated.csv"], out="flow"))

    unvalidated = {"inputs": ["nothing://me:s3cr@127.0.0.1/db"], "out": "flow", "notify": "json://127.0.0.1/t0ken"}
    capture_error(execute_run_flow, unvalidated | {"notify_on": []})

    oversized = RunSettings(inputs=[f"{'урок ' * 12}{number}.txt" for number in range(1800)], out="out")
    observed["input_count"] = execute_stub_job(lambda settings: Outcome(str(len(settings.inputs))), oversized).headline
    return observed


def observe_tasks():
    attempts = Counter()
    observed = {"attempts": attempts}
    RETRY_DELAY_SECONDS[:] = [0.01] * 3

    def fail_twice(name, error):
        attempts[name] += 1
        if attempts[name] <= 2:
            raise error

    @stage
    def return_argument(value):
        return value

    @stage
    def add_with_delay(number, offset):
        time.sleep(0.05 if number % 2 == 0 else 0)  # so that batches finish out of order
        return number + offset

    def run_job(settings):
        observed["fields_set"] = sorted(settings.model_fields_set)
        retrying_stage(fail_twice)("transient read error", OSError("transient"))
        batches = iter(range(12))
        with patch("os.cpu_count", lambda: 2):
            results = add_with_delay.map(batches, 100)
            first_result = next(results)
        observed["consumed_before_first_result"] = 12 - batches.__length_hint__()
        observed["mapped"] = [first_result, *results]
        reference = weakref.ref(return_argument(np.zeros(3)))
        deadline = time.monotonic() + 30  # Prefect references the argument until the task's events are sent
        while reference() is not None and time.monotonic() < deadline:
            time.sleep(0.1)
            gc.collect()
        observed["is_argument_freed"] = reference() is None
        table = pd.DataFrame({"name": "<b>*x*</b>", "units": np.arange(1500), "score": np.nan})
        return Outcome(headline="100%s", tables={"Subjects": table, "Changes": table[:0]})

    execute_stub_job(run_job)
    artifact = Artifact.get("my-results-subjects")
    rows = json.loads(artifact.data)
    observed |= {"artifact": {"key": artifact.key, "first_row": rows[0]}, "artifact_row_count": len(rows)}
    failing_jobs = [
        lambda _: retrying_stage(fail_twice)("input error", InputError("invalid")),
        lambda _: stage(fail_twice)("write error", OSError("transient")),
        lambda _: list(reject_batch_2.map(range(9))),
    ]
    observed["errors"] = [capture_error(execute_stub_job, job) for job in failing_jobs]
    return observed | observe_connection_errors(run_job)


def observe_connection_errors(job):
    """Return the first four words of each error."""
    errors = {}
    with socket.socket() as reserved, patch.object(_dask, "TIMEOUT_SECONDS", 0.5):
        reserved.bind(("127.0.0.1", 0))  # bound so that no other process has the port, but not listening
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        dask_settings = STUB_SETTINGS.model_copy(update={"dask": f"tcp://{address}"})
        with temporary_settings({PREFECT_API_URL: f"http://{address}/api"}):
            errors["unreachable_server"] = capture_error(execute_stub_job, job)
        errors["unreachable_scheduler"] = capture_error(execute_stub_job, job, dask_settings)
        with patch.dict(sys.modules, prefect_dask=None):
            errors["missing_extra"] = capture_error(execute_stub_job, job, dask_settings)
    return {name: " ".join(error.split()[:4]) for name, error in errors.items()}


def start_dask_cluster(stack):
    """Return the scheduler's address and two worker processes, which no supervisor restarts."""
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    address = stack.enter_context(import_module("distributed").LocalCluster(n_workers=0, **options)).scheduler_address
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
    command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    env = os.environ | {"PREFECT_HOME": "worker-home", "PREFECT_API_URL": ""}
    workers = [stack.enter_context(subprocess.Popen(command, env=env)) for _ in range(2)]
    for worker in workers:
        stack.callback(worker.kill)
    return address, workers


def observe_dask():
    observed, marker_path = {}, Path("worker-killed").absolute()

    @stage
    def assign_or_kill_worker(texts, *shared_args):
        """Kill the first worker that calls this. Workers import the stage, because it is patched in the client."""
        with suppress(FileExistsError):
            marker_path.touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        return import_module("microclust.flows._tasks").assign_batch.function(texts, *shared_args)

    def run_job(settings):
        observed["mapped"] = list(stage(lambda number, offset: number + offset).map(range(12), 100))
        observed["task_pids"] = list(set(stage(lambda _: os.getpid()).map(range(3))))
        list(reject_batch_2.map(range(4)))

    with ExitStack() as stack:
        address, workers = start_dask_cluster(stack)
        flows.run_catalog(RunSettings(inputs=[SAMPLE], out="model", clusters=6))
        catalog, inputs = pd.read_csv(SAMPLE, dtype=str), [f"new{index}.csv" for index in range(6)]
        for index, path in enumerate(inputs):
            catalog.assign(title=catalog["title"] + " revisited")[index::6].to_csv(path, index=False)
        flows.assign_units(AssignSettings(inputs=inputs, model="model", out="local.csv"))
        client = stack.enter_context(import_module("distributed").Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=300)

        settings = AssignSettings(inputs=inputs, model="model", out="dask.csv", dask=address)
        with patch("microclust.flows._tasks.assign_batch", assign_or_kill_worker):
            execute_flow(flows.assign_flow, settings, lambda name: None)
        observed["error"] = capture_error(execute_stub_job, run_job, STUB_SETTINGS.model_copy(update={"dask": address}))
        observed["exit_codes"] = [worker.poll() for worker in workers if worker.poll() is not None]
        observed["live_worker_pids"] = [worker.pid for worker in workers if worker.poll() is None]
    return observed


SCENARIOS = {"temporary_server": observe_temporary_server, "tasks": observe_tasks, "dask": observe_dask}

if __name__ == "__main__":
    print(json.dumps(SCENARIOS[sys.argv[1]]()))
