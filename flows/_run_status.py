"""A run with what follows it: exports, status.json and notifications."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum, auto
from pathlib import Path
from typing import Any

from .. import corpora, flows
from ..common import HeldError, InputError, redact_secrets
from ..storage import Provenance, ResultStore, exports, write_status
from . import orchestration
from ._outcome import Outcome
from ._settings import RunSettings

StatusListener = Callable[[dict[str, Any]], object]


class RunStatus(StrEnum):
    PUBLISHED = auto()
    UNCHANGED = auto()
    HELD = auto()
    FAILED = auto()


def run_with_status(settings: RunSettings, on_status: StatusListener = lambda status: None) -> Outcome:
    """Run and export, and report the status however the run ends. A dry run reports nothing."""
    for url in settings.notify:
        orchestration.create_notifier(url)  # rejects an invalid URL before any work
    if settings.dry_run:
        return flows.run_catalog(settings)
    try:
        for target in settings.export:
            exports.check_export_target(target, _iter_input_files(settings))
        is_first_run = not ResultStore(settings.out).get_revision()
        outcome = flows.run_catalog(settings)
        Provenance(settings.out).record_run(_iter_input_files(settings), is_first_run)
        # An unchanged run exports too: the last export may have failed, or the user may have made edits since.
        for target in settings.export:
            outcome.notes.append(_export_published(settings, target, outcome))
    except Exception as error:
        message = str(error) if isinstance(error, InputError) else redact_secrets(f"{type(error).__name__}: {error}")
        on_status(
            report_status(settings, RunStatus.HELD if isinstance(error, HeldError) else RunStatus.FAILED, message)
        )
        raise
    message = " ".join([outcome.headline, *outcome.change_notes])
    record = report_status(settings, RunStatus.UNCHANGED if outcome.is_unchanged else RunStatus.PUBLISHED, message)
    outcome.notes += [f"The notification to {url} was not delivered." for url in record.get("not_notified", [])]
    on_status(record)
    return outcome


def report_status(settings: RunSettings, status: RunStatus, message: str) -> dict[str, Any]:
    """Send notifications, write status.json, and return its content. Failures here never mask the run's outcome."""
    record: dict[str, Any] = {
        "status": status.value,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "message": message.encode(errors="replace").decode(),
        "result": None,
    }
    if status in settings.notify_on:
        title = f"microclust: {settings.out.resolve().name} {status}"
        record["not_notified"] = [
            url for url in settings.notify if not orchestration.send_notification(url, title, record)
        ]
    with suppress(OSError, ValueError, LookupError):
        write_status(ResultStore(settings.out), record)
    return record


def _iter_input_files(settings: RunSettings) -> Iterator[Path]:
    yield from corpora.list_input_files(settings.inputs)
    if settings.taxonomy:
        yield Path(settings.taxonomy)


def _export_published(settings: RunSettings, target: str, outcome: Outcome) -> str:
    try:
        return exports.export_result(settings.out, target, settings.export_prefix)
    except InputError as error:
        raise InputError(f"The result is published ({outcome.headline}), but its export failed. {error}") from None
