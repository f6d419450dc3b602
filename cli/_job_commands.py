"""The commands that run a job, as a Prefect flow or directly."""

from pathlib import Path
from typing import Any

import click

from .. import corpora, flows
from ..flows import AssignSettings, CompareSettings, JobSettings, Outcome, RunSettings, Stages, orchestration
from ._options import PATH, add_settings_options, direct_option
from ._terminal import show_progress

#: The names of each job's function and flow. They are lazy exports, so each job loads only its own libraries.
JOBS = {
    RunSettings: ("run_with_status", "run_flow"),
    AssignSettings: ("assign_units", "assign_flow"),
    CompareSettings: ("run_comparison", "compare_flow"),
}
group = click.Group()


@group.command("demo")
@click.option("--out", metavar="DIR", type=PATH, default="microclust-demo", show_default=True, help="Result directory.")
@direct_option
def run_demo(out: Path, direct: bool) -> Outcome:
    """Cluster a sample catalog of 300 course videos.

    The sample is model-written. Open report.html afterwards.
    """
    return _run_job(RunSettings, direct, inputs=[corpora.SAMPLE], out=out)


@group.command("run")
@add_settings_options(RunSettings)
def run_catalog(**values: Any) -> Outcome:
    """Cluster a catalog into subjects, or update an earlier result.

    INPUTS are tables (CSV, xlsx, JSON, Parquet), video metadata, captions, feeds, course exports, directories of
    them, or a database URL with --sql.
    A later run into the same directory assigns new units, and subjects keep their ids and names.

    \b
    Example:
      microclust run videos.csv --out subjects
    """
    return _run_job(RunSettings, **values)


@group.command("assign")
@add_settings_options(AssignSettings)
def assign_units(**values: Any) -> Outcome:
    """Assign new units with a saved model, without changing it."""
    return _run_job(AssignSettings, **values)


@group.command("compare")
@add_settings_options(CompareSettings)
def compare_selectors(**values: Any) -> Outcome:
    """Compare the feature selectors on a catalog."""
    return _run_job(CompareSettings, **values)


@group.command("serve")
@click.argument("config", metavar="CONFIG.toml", type=PATH)
def serve_catalogs(config: Path) -> None:
    """Run catalogs on cron schedules, until stopped.

    \b
    The config has a table for each catalog, with the settings of `run`:
      [catalogs.videos]
      inputs = ["exports/videos.csv"]
      out = "subjects"
      cron = "0 3 * * *"
      timezone = "Europe/Berlin"
    """
    orchestration.serve_catalogs(config)


def _run_job(settings_class: type[JobSettings], direct: bool, **values: Any) -> Outcome:
    settings = settings_class(**{name: value for name, value in values.items() if value not in (None, ())})
    job_name, flow_name = JOBS[settings_class]
    if direct and settings.dask:
        raise click.UsageError("--dask runs as a Prefect flow, so omit --direct.")
    with show_progress() as on_stage_start:
        if direct:
            with Stages(on_stage_start).activate():
                return getattr(flows, job_name)(settings)
        # Report a mistyped input without waiting for a server, unless the failure must be recorded or notified.
        if not settings.out.exists() and not getattr(settings, "notify", None):
            corpora.list_input_files(settings.inputs)
        return orchestration.execute_flow(getattr(flows, flow_name), settings, on_stage_start)
