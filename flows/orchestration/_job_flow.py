"""Running a job as a Prefect flow: recorded parameters, logs and artifacts."""

import json
import logging
import re
import time
from collections.abc import Callable
from contextvars import ContextVar
from importlib import import_module
from typing import Any

from prefect import Flow, get_client, get_run_logger
from prefect.artifacts import create_table_artifact
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.runtime import flow_run
from prefect.settings import get_current_settings
from prefect.utilities.collections import visit_collection

from ...common import InputError, is_connection_string, is_url, redact_secrets
from .._outcome import Outcome
from .._settings import JobSettings
from ._dask import connect_cluster
from ._server import connect_server
from ._task_runner import PrefectStages

MAX_ARTIFACT_ROWS = 1000
MAX_PARAMETER_BYTES = 500_000  # Prefect's limit is 512 KiB
MAX_RECORDED_INPUTS = 100
RECORD_TIMEOUT_SECONDS = 30

_on_stage_start: ContextVar[Callable[[str], object]] = ContextVar("on_stage_start", default=lambda name: None)
_is_server_temporary = ContextVar("is_server_temporary", default=False)


def _suppress_expected_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], InputError | KeyboardInterrupt):
        record.exc_info = None
    return True


for _logger_name in ("prefect.engine", "prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_logger_name).addFilter(_suppress_expected_traceback)


class JobFlow(Flow[[Any], Outcome]):
    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """Redact secrets from the recorded parameters, and truncate the inputs if Prefect would reject their size."""
        recorded = visit_collection(super().serialize_parameters(parameters), _redact_url, return_data=True)
        if isinstance(settings := parameters.get("settings"), dict) and "notify" in settings:  # not yet redacted
            recorded["settings"]["notify"] = []
        if exceeds_parameter_limit(recorded):
            recorded["settings"]["inputs"][MAX_RECORDED_INPUTS:] = ["…"]
        return recorded


def job_flow(function: Callable[[Any], Outcome]) -> JobFlow:
    return JobFlow(function, name=f"microclust-{function.__name__.removesuffix('_flow')}", persist_result=False)


def exceeds_parameter_limit(parameters: dict[str, Any]) -> bool:
    return len(json.dumps(parameters)) > MAX_PARAMETER_BYTES


def execute_flow(flow: JobFlow, settings: JobSettings, on_stage_start: Callable[[str], object]) -> Outcome:
    """Run a flow on the configured server or a temporary one. Console logging stays off for the rest of the process."""
    for name in ("", "prefect._internal"):
        logging.getLogger(name).handlers = [logging.NullHandler()]
    _on_stage_start.set(on_stage_start)
    _is_server_temporary.set(not get_current_settings().api.url)
    with connect_server(is_temporary=True, during_startup=lambda: import_module(".._modes", __package__)):
        return flow(settings)


def run_job(job: Callable[[Any], Outcome], settings: JobSettings) -> Outcome:
    """Run a job inside a flow run, with each of its stages as a task."""
    with connect_cluster(settings.dask) as cluster, PrefectStages(_on_stage_start.get(), cluster).activate() as stages:
        try:
            outcome = job(settings)
            _record_outcome(outcome, settings.out.resolve().name)
        finally:
            if _is_server_temporary.get() or not get_current_settings().api.url:
                _wait_until_recorded(stages.task_run_count)
    return outcome


def _redact_url(value: Any) -> Any:
    return redact_secrets(value) if is_url(value) or is_connection_string(value) else value


def _record_outcome(outcome: Outcome, output_name: str) -> None:
    """Users' text goes into table cells and the log, never into a description, which is rendered as Markdown."""
    for line in (outcome.headline, *outcome.notes):
        get_run_logger().info("%s", line)
    for title, table in outcome.tables.items():
        is_truncated = len(table) > MAX_ARTIFACT_ROWS
        create_table_artifact(
            json.loads(table.head(MAX_ARTIFACT_ROWS).to_json(orient="records", date_format="iso")),
            key="-".join(re.findall("[a-z0-9]+", f"{output_name} {title}".lower())) or None,
            description=f"The first {MAX_ARTIFACT_ROWS:,} of {len(table):,} rows." if is_truncated else None,
        )


def _wait_until_recorded(task_run_count: int) -> None:
    """The server records task runs asynchronously, and a temporary server discards its backlog when it stops."""
    flow_filter = FlowRunFilter.model_validate({"id": {"any_": [flow_run.id]}})
    task_filter = TaskRunFilter.model_validate({"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}})
    deadline = time.monotonic() + RECORD_TIMEOUT_SECONDS
    with get_client(sync_client=True) as client:
        while task_run_count and time.monotonic() < deadline:
            if client.read_task_runs(
                flow_run_filter=flow_filter, task_run_filter=task_filter, offset=task_run_count - 1, limit=1
            ):
                return
            time.sleep(0.05)
