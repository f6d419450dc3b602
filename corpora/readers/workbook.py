"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ...common import InputError
from ...common.limits import MAX_IN_MEMORY_BYTES, MAX_SHEET_CELL_COUNT
from .._results import unescape_table
from .._text_arrays import to_text
from ..schema.columns import is_result_table
from ..schema.header import HEADER_SEARCH_ROWS, find_header_index
from ..schema.names import Scope, is_title_name, parse_name, to_key
from ._grid import read_grid
from ._io import check_size, read_bytes, wrap_read_errors
from ._source import ReadContext, Source


def _is_catalog_sheet(rows: list[list[str]], expected_keys: frozenset[str]) -> bool:
    rows = [row for row in rows if any(map(str.strip, row))][:HEADER_SEARCH_ROWS]
    header = rows[find_header_index(rows, expected_keys)]
    names = {to_key(cell): parse_name(cell) for cell in header if len(cell.split()) < 5}
    has_title = any(name.role in ("title", "name", "noun") and name.scope != Scope.FOREIGN for name in names.values())
    is_table = len(rows) > 1 and (len(names) > 1 or any(map(is_title_name, names)))
    return not expected_keys.isdisjoint(names) or (has_title and is_table)


def _measure_extent(references: Iterable[tuple[bytes, bytes]]) -> tuple[int, str]:
    """Return the cell count and the last cell of the range from A1 that covers the (column, row) `references`."""
    last_column, last_row = b"A", 1
    for column, row in references:
        last_column = max(last_column, column, key=lambda letters: letters.rjust(3))
        last_row = max(last_row, int(row))
    width = sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(last_column)))
    return width * last_row, f"{last_column.decode()}{last_row}"


def _check_archive(data: bytes, source: Source) -> None:
    """Check the size limits. A sheet is loaded as a dense grid, so one distant cell could exhaust the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(source, sum(member.file_size for member in archive.infolist()), len(data), MAX_IN_MEMORY_BYTES)
        for sheet in (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/")):
            declared = re.findall(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', sheet[:2000])
            if declared and _measure_extent(declared)[0] <= MAX_SHEET_CELL_COUNT:
                continue
            # The declared extent includes cells that are only formatted, so measure the cells with values.
            cell_count, last_cell = _measure_extent(re.findall(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>/]*>', sheet))
            if cell_count > MAX_SHEET_CELL_COUNT:
                raise InputError(
                    f"{source} has a sheet that extends to {last_cell}, over the limit of {MAX_SHEET_CELL_COUNT:,} "
                    "cells. Delete the stray cells, or save it as CSV."
                )


def _read_sheets(data: bytes, source: Source, context: ReadContext) -> Iterator[tuple[str, list[list[str]]]]:
    """Yield the name and rows of each visible, non-empty sheet."""
    with wrap_read_errors(source, CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        if data.startswith(b"PK"):
            _check_archive(data, source)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            for sheet in book.sheets_metadata:
                if sheet.visible == SheetVisibleEnum.Hidden:  # VeryHidden sheets belong to programs, and need no note
                    context.add_note(f"Skipped the hidden sheet '{sheet.name}' of {source}.")
                elif sheet.visible == SheetVisibleEnum.Visible:
                    grid = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
                    rows = [[to_text(cell) for cell in row] for row in grid]
                    if any(cell.strip() for row in rows for cell in row):
                        yield sheet.name, rows


def read_workbook(source: Source, context: ReadContext) -> Iterator[pa.Table]:
    """Read every visible sheet that has a title column, or else the longest sheet."""
    data = read_bytes(source.path)
    sheets = dict(_read_sheets(data, source, context)) if data else {}
    if not sheets:
        raise InputError(f"{source} is empty. Export it again.")
    selected = [name for name, rows in sheets.items() if _is_catalog_sheet(rows, context.expected_keys)]
    selected = selected or [max(sheets, key=lambda name: len(sheets[name]))]
    for name, rows in sheets.items():
        if name not in selected:
            context.add_note(f"Skipped the sheet '{name}' of {source}, which has no title column.")
            continue
        if len(sheets) > 1:
            context.add_note(f"Read the sheet '{name}' of {source}.")
        for table in read_grid(enumerate(rows, 1), f"{source}, sheet '{name}'", "row", context):
            yield unescape_table(table) if is_result_table(table.column_names) else table  # units.csv saved by Excel
