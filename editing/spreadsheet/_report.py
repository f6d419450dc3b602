"""The rows of a spreadsheet that were not applied, and why."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from ...common import format_examples

FIRST_ROW_NUMBER = 2  # the header is row 1
MAX_LISTED_ROWS = 20  # for one reason
MAX_LINES = 200

DAMAGED = "the name was probably changed by a spreadsheet program, to a date, a number or another encoding"
OUTDATED = "the cells show an earlier version of the result. To go back to it, use `move` or `rename`"


class SheetReport:
    """Groups the rows by reason. `labels` identifies each row for the user."""

    def __init__(self, labels: pd.Series) -> None:
        self._labels = labels
        self._rows: dict[tuple[str, str], dict[int, None]] = defaultdict(dict)

    def add_conflict(self, rows: Iterable[int], reason: str) -> None:
        self._rows["Conflict", reason].update(dict.fromkeys(rows))

    def add_ignored(self, rows: Iterable[int], reason: str) -> None:
        self._rows["Ignored", reason].update(dict.fromkeys(rows))

    def format_lines(self) -> list[str]:
        lines = []
        for (kind, reason), rows in sorted(self._rows.items(), key=lambda item: item[0][0]):
            labels = [f"{row + FIRST_ROW_NUMBER} ({label})" for row, label in self._labels[sorted(rows)].items()]
            if labels:
                noun = "row" if len(labels) == 1 else "rows"
                lines.append(f"{kind} in {noun} {format_examples(labels, MAX_LISTED_ROWS)}: {reason}.")
        omitted = [f"And {len(lines) - MAX_LINES:,} more."] if len(lines) > MAX_LINES else []
        return lines[:MAX_LINES] + omitted
