"""The TOML config of `microclust serve`."""

import tomllib
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError
from prefect.client.schemas.schedules import CronSchedule
from pydantic import field_validator

from ...common import InputError, is_url
from .. import orchestration
from .._settings import RunSettings
from ._job_flow import exceeds_parameter_limit


class ScheduledRun(RunSettings):
    """One table of the config file."""

    cron: str
    timezone: str = "UTC"

    @field_validator("cron")
    @classmethod
    def _validate_cron(cls, cron: str) -> str:
        try:
            CronSchedule(cron=cron)
            if not cron.startswith("@"):
                minute, hour, day, month, weekday = cron.split()  # Prefect would read a sixth field as seconds
                next(CronSim(f"{minute} {hour} {day} {month} {weekday}", datetime.now(UTC)))
        except ValueError, CronSimError, StopIteration:
            message = "it should give a minute, hour, day, month and weekday that occur, as in '0 3 * * *'"
            raise ValueError(message) from None
        return cron

    @field_validator("timezone")
    @classmethod
    def _validate_timezone(cls, timezone: str) -> str:
        if timezone not in available_timezones():
            raise ValueError("it should be a name such as 'Europe/Berlin'")
        return timezone

    def get_flow_parameters(self) -> dict[str, Any]:
        return {"settings": {name: value for name, value in self.given().items() if name in RunSettings.model_fields}}

    def get_export_destinations(self) -> set[tuple[str, str]]:
        return {(target, self.export_prefix if is_url(target) else "") for target in self.export}


def read_config(path: Path) -> dict[str, ScheduledRun]:
    """Return the catalogs by name, with absolute paths."""
    try:
        config = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as TOML: {error}") from error
    tables = config.pop("catalogs", None)
    if config or not tables or not isinstance(tables, dict):
        problem = f"has the unknown key {next(iter(config))!r}" if config else "names no catalog"
        raise InputError(f"{path} {problem}. Give each catalog a table [catalogs.NAME] with cron, inputs and out.")
    catalogs: dict[str, ScheduledRun] = {}
    for name, table in tables.items():
        try:
            catalog = _parse_catalog(name, table, path.absolute().parent)
            for other in catalogs.values():
                if catalog.out == other.out:
                    raise InputError(f"Another catalog writes to {catalog.out} too. Give each its own directory.")
                if catalog.get_export_destinations() & other.get_export_destinations():
                    raise InputError("Another catalog exports to the same target. Change export or export_prefix.")
        except InputError as error:
            raise InputError(f"{path}, [catalogs.{name}]: {error}") from None
        catalogs[name] = catalog
    return catalogs


def _parse_catalog(name: str, table: object, directory: Path) -> ScheduledRun:
    if not isinstance(table, dict):
        raise InputError("This should be a table of settings, with cron, inputs and out.")
    if not name or set(name) & set("/%&><"):
        raise InputError("A catalog needs a name, without any of / % & > <.")
    catalog = ScheduledRun(**table)
    for url in catalog.notify:
        orchestration.create_notifier(url)
    paths: dict[str, Any] = {
        "inputs": [_resolve_location(location, directory) for location in catalog.inputs],
        "out": (directory / catalog.out.expanduser()).resolve(),
    }
    if catalog.export:
        paths["export"] = [str(_resolve_location(target, directory)) for target in catalog.export]
    if catalog.taxonomy:
        paths["taxonomy"] = str(_resolve_location(catalog.taxonomy, directory))
    if str(catalog.embeddings).lower().endswith(".npy"):
        paths["embeddings"] = str(directory / str(catalog.embeddings))
    if catalog.encoder and (directory / catalog.encoder).exists():
        paths["encoder"] = str(directory / catalog.encoder)
    catalog = catalog.model_copy(update=paths)
    if exceeds_parameter_limit(catalog.get_flow_parameters()):
        raise InputError(f"{len(catalog.inputs):,} inputs are too many for a Prefect deployment. Give their directory.")
    return catalog


def _resolve_location(location: Path | str, directory: Path) -> Path | str:
    """Make a path or an SQLite URL absolute. Symbolic links are kept, because their targets may change."""
    if not is_url(location):
        return directory / Path(location).expanduser()
    prefix, url = "sqlite:///", str(location)
    return f"{prefix}{directory / url.removeprefix(prefix)}" if url.startswith(prefix) else url
