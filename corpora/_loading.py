"""Loading of files, directories and databases as catalogs or plain tables."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ..common import InputError, pause_gc
from ._catalog import Catalog, drop_empty_columns
from ._table_union import TableUnion
from .readers._batches import read_batches
from .readers._discovery import Paths, find_sources
from .readers._registry import FORMATS
from .readers._source import ReadContext
from .schema.columns import DEFAULT_COLUMNS, Columns
from .schema.names import to_key


def read_catalog(
    paths: Paths, columns: Columns = DEFAULT_COLUMNS, encoding: str | None = None, sql: str | None = None
) -> Catalog:
    """Read one or several paths and database URLs as one catalog.

    `encoding` applies to non-Unicode files; by default it is detected, with a note. `sql` is the database query.
    """
    context = ReadContext(columns.get_keys(), encoding, sql)
    sources = find_sources(paths, context)
    with pause_gc():
        batches = list(read_batches(sources, context))
    union = TableUnion(sources, batches, columns, context)
    table, units = map(pa.concat_tables, zip(*union.align_batches(batches), strict=True))
    return Catalog(table.to_pandas(), units.to_pandas(), drop_empty_columns(union.roles, table), context.pop_notes())


def stream_catalog(
    paths: Paths, columns: Columns = DEFAULT_COLUMNS, encoding: str | None = None, sql: str | None = None
) -> Iterator[Catalog]:
    """Yield the rows of `read_catalog` in batches of up to 20,000 with equal columns. The last batch has the notes."""
    context = ReadContext(columns.get_keys(), encoding, sql)
    sources = find_sources(paths, context)
    batches = read_batches(sources, context)
    if len(sources) == 1 and FORMATS[sources[0].format].is_streamed and (first_batch := next(batches, None)):
        union = TableUnion(sources, [first_batch], columns, context)
        batches = chain([first_batch], batches)
    else:  # a separate pass finds the columns
        union = TableUnion(sources, read_batches(sources, context), columns, context)
    for (table, units), following in pairwise(chain(union.align_batches(batches), [()])):
        yield Catalog(table.to_pandas(), units.to_pandas(), union.roles, [] if following else context.pop_notes())


def read_table(path: str | Path, expected: Iterable[str] = (), encoding: str | None = None) -> pd.DataFrame:
    """Read any table as strings, without role inference. The `expected` column names help to find the header.

    The frame's `attrs["notes"]` reports what was skipped or guessed.
    """
    context = ReadContext(frozenset(map(to_key, expected)), encoding)
    sources = find_sources(path, context)
    sources = [replace(source, format="csv") if source.format == "document" else source for source in sources]
    tables = [batch.table for batch in read_batches(sources, context)]
    if not any(map(len, tables)):
        raise InputError(f"{path} has no rows. Export it again.")
    frame = pa.concat_tables(tables, promote_options="default").to_pandas().fillna("")
    frame.attrs["notes"] = context.pop_notes()
    return frame
