"""Progress and outcomes on the terminal."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..flows import Outcome

if TYPE_CHECKING:
    import pandas as pd

MAX_ROW_COUNT = 60
#: The displayed columns of each outcome table. Other tables are displayed whole.
DISPLAYED_COLUMNS = {
    "subjects": ["cluster", "cluster_name", "units", "top_terms"],
    "changes": [],
    "would change": ["change", "id", "title", "old_name", "cluster_name", "old_topic_name", "topic_name"],
    "similar": ["similarity", "id", "title", "cluster_name"],
    "comparison": ["selector", "fold", "features", "accuracy", "accuracy_sd", "nmi", "clarity", "seconds"],
}


def sanitize_text(text: object) -> str:
    """Replace control characters, and characters that the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(text)).encode(encoding, "replace").decode(encoding)


@contextmanager
def show_progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that displays the name of the running stage, if standard error is a terminal."""
    with Console(stderr=True).status("starting") as status:
        yield lambda stage_name: status.update(Text(stage_name))


def print_outcome(outcome: Outcome) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = max(console.width, 120)
    for title, frame in outcome.tables.items():
        if not (frame := frame.filter(DISPLAYED_COLUMNS.get(title, frame.columns))).empty:
            console.print(_build_table(frame, console.width))
    console.print(sanitize_text(outcome.headline), style="bold", soft_wrap=True)
    for line in (*outcome.notes, *(f"  {path}" for path in outcome.files)):
        console.print(sanitize_text(line), soft_wrap=True)


def _build_table(frame: pd.DataFrame, width: int) -> Table:
    caption = f"and {len(frame) - MAX_ROW_COUNT:,} more" if len(frame) > MAX_ROW_COUNT else None
    table, frame = Table(box=box.SIMPLE_HEAD, caption=caption), frame.head(MAX_ROW_COUNT).dropna(axis=1, how="all")
    if "top_terms" in frame:
        terms_width = max(20, width - 28 - int(frame["cluster_name"].str.len().max()))
        frame["top_terms"] = [f"{terms},"[: terms_width + 1].rpartition(",")[0] for terms in frame["top_terms"]]
    for name, column in frame.items():
        header = str(name).removeprefix("cluster_").replace("_", " ")
        table.add_column(header, justify="right" if column.dtype.kind in "biuf" else "left")
    for row in frame.astype(object).where(frame.notna(), "").itertuples(index=False):
        table.add_row(*(Text(f"{cell:.3g}" if isinstance(cell, float) else sanitize_text(cell)) for cell in row))
    return table
