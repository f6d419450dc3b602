"""Conversion of CSV and spreadsheet rows to tables, without the preamble, totals and repeated headers."""

from collections.abc import Iterator
from itertools import chain, islice, pairwise
from operator import itemgetter

import pyarrow as pa

from ...common import InputError, format_count, format_examples
from .._text_arrays import make_text_array, make_unique_names, split_batches
from ..schema.header import HEADER_SEARCH_ROWS, find_header_index, find_totals_label
from ..schema.names import MAX_NAME_LENGTH, to_key
from ._source import ReadContext

type Row = tuple[int, list[str]]  # the 1-based line or row number, and the cells

_END_OF_ROWS: Row = (0, [])


def _skip_empty_rows(rows: Iterator[Row], location: str, context: ReadContext) -> Iterator[Row]:
    empty_count = 0
    for row in rows:
        if any(map(str.strip, row[1])):
            yield row
        else:
            empty_count += 1
    if empty_count:
        context.add_note(f"Skipped {format_count(empty_count, 'empty row')} in {location}.")


def _skip_layout_rows(rows: Iterator[Row], header: list[str], prefix: str, context: ReadContext) -> Iterator[Row]:
    """Skip repeated headers, and a totals row among the first two rows or at the end."""
    repeats = []
    has_letters = any(map(str.isalpha, "".join(header)))  # a numeric row may equal the header 0, 1, 2
    first_key, other_names = to_key(header[0]), header[1:]
    for index, (row, following) in enumerate(pairwise(chain(rows, [_END_OF_ROWS]))):
        (number, cells), is_last = row, following is _END_OF_ROWS
        if (index < 2 or is_last) and (label := find_totals_label(cells, header, index == 0 or is_last)):
            context.add_note(f"Skipped the {label} row in {prefix} {number}.")
        elif has_letters and cells[1:] == other_names and to_key(cells[0][:MAX_NAME_LENGTH]) == first_key:
            repeats.append(number)
        else:
            yield row
    if repeats:
        context.add_note(f"Skipped a repeated header in {prefix} {format_examples(repeats)}.")


def _resize_row(row: Row, header: list[str], prefix: str) -> Row:
    """Pad or trim a row to the header's width, if the surplus cells or the missing columns' names are empty."""
    (number, cells), width = row, len(header)
    if any(map(str.strip, cells[width:] + header[len(cells) :])):
        remedy = "Quote the fields that contain the delimiter" if len(cells) > width else "Complete the row"
        raise InputError(
            f"{prefix} {number} has {format_count(len(cells), 'field')}, but the header has {width}. "
            f"{remedy}, or export the file again if it is truncated."
        )
    return number, (cells + [""] * width)[:width]


def read_grid(rows: Iterator[Row], location: str, row_noun: str, context: ReadContext) -> Iterator[pa.Table]:
    """Yield at least one table, all with the same columns. Messages call a row `row_noun`: "line" or "row"."""
    prefix = f"{location}, {row_noun}"
    rows = _skip_empty_rows(rows, location, context)
    first_rows = list(islice(rows, HEADER_SEARCH_ROWS))
    if not first_rows:
        raise InputError(f"{location} is empty. Export it again.")
    header_index = find_header_index([cells for _, cells in first_rows], context.expected_keys)
    header_number, header = first_rows[header_index]
    if preamble := [f"'{next(filter(str.strip, cells)).strip()}'" for _, cells in first_rows[:header_index]]:
        context.add_note(f"Skipped the rows above the header in {prefix} {header_number}: {format_examples(preamble)}.")
    rows = chain(first_rows[header_index + 1 :], rows)
    if len(header) > 1:
        rows = _skip_layout_rows(rows, header, prefix, context)
    rows = (row if len(row[1]) == len(header) else _resize_row(row, header, prefix) for row in rows)

    batches = split_batches(rows, lambda row: sum(map(len, row[1])))
    batch = next(batches, [])
    # A column without a name or a value in the first batch comes from a stray delimiter.
    unnamed = [index for index, name in enumerate(header) if not name.strip()]
    dropped = [index for index in unnamed if not any(cells[index].strip() for _, cells in batch)]
    names = {index: name for index, name in enumerate(make_unique_names(header)) if index not in dropped}
    while True:
        for index in dropped:
            if number := next((number for number, cells in batch if cells[index].strip()), 0):
                raise InputError(f"{prefix} {number} has a value in the unnamed column {index + 1}. Name the column.")
        grid = [cells for _, cells in batch]
        yield pa.table({name: make_text_array(list(map(itemgetter(index), grid))) for index, name in names.items()})
        if not (batch := next(batches, [])):
            return
