"""What a job returns to its caller."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import taxonomy
from ..common import HeldError as HeldError  # the documented import path is microclust.flows.HeldError
from ..common import format_count

if TYPE_CHECKING:  # the scheduler imports this module, and does not need pandas
    import pandas as pd


@dataclass
class Outcome:
    """The command line prints it, and a flow publishes each table as an artifact."""

    headline: str
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    change_notes: list[str] = field(default_factory=list)  # the notes that a notification repeats
    is_unchanged: bool = False


def build_outcome(summary: dict[str, Any]) -> Outcome:
    """Describe a result from its run.json."""
    change_notes = [] if summary["changes"] is None else [f"Changes: {format_change_counts(summary['changes'])}."]
    notes = [*summary["notes"], *format_unassigned_notes(summary["unplaced"]), *change_notes]
    if summary.get("estimate"):
        notes.append(str(taxonomy.AccuracyEstimate(**summary["estimate"])))
    if scores := summary["scores"]:
        notes.append("Against the truth: accuracy {accuracy:.1f}, NMI {nmi:.1f}, ARI {ari:.1f}.".format(**scores))
    headline = f"{format_count(summary['units'], 'unit')} in {format_count(summary['subjects'], 'subject')}."
    return Outcome(headline, notes=notes, change_notes=change_notes)


def format_change_counts(counts: dict[str, int]) -> str:
    """Format the number of rows of each kind in changes.csv."""
    parts = []
    for kind, count in counts.items():
        noun, _, verb = kind.partition(" ")
        is_node_change = noun in ("subject", "topic") and verb != "changed"
        parts.append(f"{format_count(count, noun)} {verb}" if is_node_change else f"{count:,} {kind}")
    return ", ".join(parts) or "none"


def format_unassigned_notes(counts: dict[str, int]) -> list[str]:
    return [f"{format_count(count, 'unit')} without a subject: {reason}." for reason, count in counts.items()]
