"""Conversion of values to Arrow string arrays, and batched operations on them."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

TEXT_TYPE = pa.large_string()  # the storage type of pandas strings, so that conversion does not copy
BATCH_ROWS = 20_000
BATCH_CHARACTERS = 50_000_000  # bounds the memory of a batch with long transcripts


def to_text(value: Any) -> str:
    """Format a cell: "" for a missing value, "101" for 101.0, comma-separated items for a flat list."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | np.ndarray) and not any(isinstance(item, dict | list) for item in value):
        return ", ".join(filter(None, map(to_text, value)))
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if pd.isna(value) is True:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value).removesuffix(".0")


def make_text_array(values: Sequence[str]) -> pa.Array:
    try:
        return pa.array(values, TEXT_TYPE)
    except UnicodeEncodeError:  # a lone surrogate, typically from a truncated emoji
        return pa.array([value.encode(errors="replace") for value in values], TEXT_TYPE)


def to_text_array(column: pd.Series | pa.ChunkedArray) -> pa.Array:
    """Convert a pandas or Arrow column of any type to strings without nulls."""
    if isinstance(column, pd.Series):
        if not isinstance(column.dtype, pd.StringDtype):
            return make_text_array([to_text(value) for value in column.tolist()])
        column = pa.array(column)
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.type in (TEXT_TYPE, pa.string(), pa.string_view()) or pa.types.is_integer(column.type):
        return pc.fill_null(column.cast(TEXT_TYPE), "")
    return make_text_array([to_text(value) for value in column.to_pylist()])


def make_blank_array(row_count: int) -> pa.Array:
    return pa.repeat(pa.scalar("", TEXT_TYPE), row_count)


def make_unique_names(header: Iterable[object]) -> list[str]:
    """Return column names, with the 1-based column number added to those that are empty or duplicated."""
    names: dict[str, None] = {}
    for column_number, cell in enumerate(header, 1):
        name = to_text(cell).strip() or f"column_{column_number}"
        while name in names:
            name += f"_{column_number}"
        names[name] = None
    return list(names)


def unwrap_json_lists(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Replace cells such as [{"start": 0, "text": "Hello"}] or [{"name": "algebra"}] with their text or first URL."""

    def unwrap_cell(cell: str) -> str:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            items = json.loads(cell)
            if key := next((key for key in ("text", "name", "value") if key in items[0]), None):
                return " ".join(item[key] for item in items) or cell
            return to_text(items[0]["url"])
        return cell

    if not pc.any(pc.starts_with(column, '[{"')).as_py():
        return column
    return make_text_array([unwrap_cell(cell) if cell.startswith('[{"') else cell for cell in column.to_pylist()])


def split_batches[T](rows: Iterable[T], count_characters: Callable[[T], int]) -> Iterator[list[T]]:
    """Yield non-empty lists of rows, each ending at BATCH_ROWS rows or once it exceeds BATCH_CHARACTERS."""
    batch, character_count = [], 0
    for row in rows:
        batch.append(row)
        character_count += count_characters(row)
        if len(batch) == BATCH_ROWS or character_count > BATCH_CHARACTERS:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch


def is_in(cells: pd.Series, others: pd.Series) -> pd.Series:
    """Return `cells.isin(others)` for strings, without the memory of a Python object for each of `others`."""
    mask = pc.is_in(pa.array(cells, TEXT_TYPE), pa.array(others if len(cells) else [], TEXT_TYPE))
    return pd.Series(mask.to_numpy(zero_copy_only=False), cells.index)


def take_rows(table: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """Return `table.iloc[rows]`, slice by slice, because Arrow would first copy each chunked column into one array."""
    if not len(rows):
        return table[:0]
    sorted_rows, order = np.unique(rows, return_inverse=True)
    boundaries = np.flatnonzero(np.diff(sorted_rows // BATCH_ROWS)) + 1
    slices = []
    for indices in np.split(sorted_rows, boundaries):
        span = table.iloc[indices[0] : indices[-1] + 1]
        slices.append(span if len(span) == len(indices) else span.iloc[indices - indices[0]])
    return pd.concat(slices) if np.array_equal(sorted_rows, rows) else pd.concat(slices).iloc[order]
