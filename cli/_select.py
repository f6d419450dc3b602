"""The command that selects the columns of a plain table."""

from pathlib import Path

import click

from .. import corpora, selection, storage
from ..common import InputError, format_count
from ..flows import Outcome
from ._options import PATH, encoding_option

SELECTOR_NAMES = [name for name in selection.SELECTOR_NAMES if name != "none"]


@click.command("select")
@click.argument("path", metavar="TABLE", type=PATH)
@click.option(
    "--selector",
    type=click.Choice(SELECTOR_NAMES),
    metavar="NAME",
    default="abbpso",
    show_default=True,
    help=f"One of {', '.join(SELECTOR_NAMES)}.",
)
@click.option("--out", metavar="FILE", type=PATH, required=True, help="Output .csv or .parquet file.")
@click.option("--labels", metavar="COL", help="Column of classes. It may be mostly empty, and is never a feature.")
@click.option(
    "--features", metavar="N", type=click.IntRange(1), help="Number of columns to keep. Default: usually half."
)
@click.option("--seed", metavar="N", type=click.IntRange(0, 2**32 - 1), default=0, help="Random seed.")
@encoding_option
def select_columns(
    path: Path, out: Path, selector: str, labels: str | None, features: int | None, seed: int, encoding: str | None
) -> Outcome:
    """Score and select the columns of a plain table."""
    table, classes = corpora.read_table(path, encoding=encoding), None
    notes = table.attrs["notes"]
    if labels:
        if not (column := corpora.find_column("labels", labels, list(table))):
            raise InputError(f"{path.name} has no column {labels!r}. Its columns are: {', '.join(table.columns[:50])}.")
        classes = table.pop(column)
    estimator = selection.make_selector(selector, features, seed=seed)
    if estimator.needs_labels and classes is None:
        raise InputError(f"The selector {selector} needs labels. Give --labels a column, which may be mostly empty.")
    with storage.open_table_writer(out, corpora.list_input_files(path), ["feature", "selected"]) as write_rows:
        try:
            scores = selection.score_columns(table, estimator, classes)
        except ValueError as error:
            raise InputError(f"{path.name}: {error}") from error
        write_rows(scores)
    selected = scores[scores["selected"]].sort_values("score", ascending=False).drop(columns="selected")
    headline = f"Selected {len(selected):,} of {format_count(len(scores), 'feature')}."
    return Outcome(headline, {"selected": selected}, notes, [out])
