"""The three jobs as Prefect flows. The jobs are lazy exports, so that the scheduler never loads their libraries."""

from functools import partial
from typing import Any

from prefect import Flow
from prefect.events import emit_event

from .. import flows
from ._outcome import Outcome
from ._run_status import RunStatus, report_status, run_with_status
from ._settings import AssignSettings, CompareSettings, RunSettings
from .orchestration import job_flow, run_job


@job_flow
def run_flow(settings: RunSettings) -> Outcome:
    """Cluster a catalog into subjects, or update an earlier result."""
    return run_job(partial(run_with_status, on_status=partial(_emit_status_event, settings)), settings)


@job_flow
def assign_flow(settings: AssignSettings) -> Outcome:
    """Assign units with a saved model."""
    return run_job(flows.assign_units, settings)


@job_flow
def compare_flow(settings: CompareSettings) -> Outcome:
    """Compare the selectors on a catalog."""
    return run_job(flows.run_comparison, settings)


@run_flow.on_crashed
def _report_crash(flow: Flow, flow_run: Any, state: Any) -> None:
    """A killed run, such as one that ran out of memory, cannot report its status. Its parent process calls this."""
    settings = RunSettings(**flow_run.parameters["settings"])
    if not settings.dry_run:
        _emit_status_event(settings, report_status(settings, RunStatus.FAILED, f"The run crashed. {state.message}"))


def _emit_status_event(settings: RunSettings, status: dict[str, Any]) -> None:
    out = settings.out.resolve()
    resource = {"prefect.resource.id": f"microclust.folder.{out}", "prefect.resource.name": out.name}
    emit_event(f"microclust.run.{status['status']}", resource, payload=status)
