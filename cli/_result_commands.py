"""The commands that open, search and export a result."""

from pathlib import Path

import click

from .. import flows, web
from ..flows import Outcome
from ..storage import exports
from ._options import ID_CONTEXT_SETTINGS, PATH, directory_argument

group = click.Group()


@group.command("review")
@directory_argument
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=0, help="TCP port. Default: a free one.")
@click.option("--browser/--no-browser", default=True, help="Open the page in a browser. Default: on.")
def review_result(directory: Path, port: int, browser: bool) -> None:
    """Review and correct a result in the browser."""
    web.serve_review(directory, port, browser)


@group.command("similar", context_settings=ID_CONTEXT_SETTINGS)
@directory_argument
@click.argument("words", metavar="[UNIT_ID|TEXT]", nargs=-1)
@click.option("--top", metavar="N", type=click.IntRange(1, 1000), default=10, show_default=True, help="Result count.")
@click.option("--out", metavar="FILE", type=PATH, help="Write a .csv or .parquet file; without a query, for all units.")
def find_similar_units(directory: Path, words: tuple[str, ...], top: int, out: Path | None) -> Outcome:
    """Find the units that are most similar to a unit or a text."""
    return flows.report_similar_units(directory, " ".join(words).strip(), top, out)


@group.command("export")
@directory_argument
@click.option("--to", "target", metavar="FILE|URL", required=True, help="A .json or .xlsx file, or a database URL.")
@click.option(
    "--prefix", metavar="TEXT", default=exports.DEFAULT_TABLE_PREFIX, show_default=True, help="Database table prefix."
)
@click.option("--overwrite", is_flag=True, help="Replace an edited or foreign file, or another result's tables.")
def export_result(directory: Path, target: str, prefix: str, overwrite: bool) -> Outcome:
    """Export a result for a website, a database or Excel."""
    return Outcome(exports.export_result(directory, target, prefix, overwrite))
