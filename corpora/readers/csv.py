"""Delimited text files, such as CSV and TSV."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa

from ...common import InputError
from ...common.limits import MAX_FIELD_LENGTH
from .._results import unescape_table
from ..schema.columns import is_result_table
from ..schema.header import HEADER_SEARCH_ROWS, find_header_index
from ..schema.names import MAX_NAME_LENGTH, is_known_name, is_title_name, to_key
from ._grid import Row, read_grid
from ._io import get_suffix, read_lines, read_prefix
from ._source import ReadContext, Source

_DELIMITERS = ",\t;|"
_DELIMITER_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)  # an optional first line, for Excel


class _Sample(NamedTuple):
    """The first rows of a file, parsed with one delimiter."""

    delimiter: str
    header: list[str]
    last_row: list[str]
    regular_fraction: float  # of the rows below the header that have its width


def _parse_sample(lines: list[str], delimiter: str, context: ReadContext) -> _Sample:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        non_empty_rows = (row for row in csv.reader(lines, delimiter=delimiter) if any(map(str.strip, row)))
        rows.extend(islice(non_empty_rows, HEADER_SEARCH_ROWS))
    rows = rows or [["?"]]
    header, *body = rows[find_header_index(rows, context.expected_keys) :]
    return _Sample(delimiter, header, rows[-1], sum(len(row) == len(header) for row in body) / max(len(body), 1))


def _score_sample(sample: _Sample, context: ReadContext) -> tuple[int, bool, float, int]:
    """Rank a delimiter by the known names in the header, then by the regularity and width of the rows."""
    keys = [to_key(cell[:MAX_NAME_LENGTH]) for cell in sample.header if set(cell).isdisjoint(_DELIMITERS)]
    known_count = sum(is_known_name(key) or key in context.expected_keys for key in keys)
    width = len(sample.header)
    return known_count, known_count == width or width > 1, sample.regular_fraction, width


def _has_literal_quotes(lines: list[str]) -> bool:
    """Return whether tab-separated lines use no quoting, as many tools write them, so that quotes are text."""
    try:
        list(csv.reader(lines, delimiter="\t", strict=True))
    except csv.Error as error:
        return "expected after" in str(error) and not lines[0].startswith('"')
    return False


def _detect_dialect(lines: list[str], delimiters: str, context: ReadContext) -> dict[str, Any]:
    samples = (_parse_sample(lines, delimiter, context) for delimiter in delimiters)
    best = max(samples, key=lambda sample: _score_sample(sample, context))
    return {
        "delimiter": best.delimiter,
        "skipinitialspace": len(best.header) > 1 and all(name.startswith(" ") for name in best.header[1:]),
        "quoting": csv.QUOTE_NONE if best.delimiter == "\t" and _has_literal_quotes(lines) else csv.QUOTE_MINIMAL,
    }


def _parse_rows(lines: Iterable[str], dialect: dict[str, Any], source: Source) -> Iterator[Row]:
    reader, line_number = csv.reader(lines, strict=True, **dialect), 1
    try:
        for cells in reader:
            yield line_number, cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"has a field over the limit of {MAX_FIELD_LENGTH:,} characters. Shorten it, or close its quote"
        elif "end of data" in str(error):
            cause = "has an unclosed quote. Close it, or export the file again if it is truncated"
        else:
            cause = 'has a stray quote. Quote the whole field, and double the quotes inside it ("")'
        raise InputError(f"{source}, line {line_number} {cause}.") from error


def detect_csv(source: Source, context: ReadContext) -> str | None:
    """Recognize a .txt file that starts with a catalog's header, such as Excel's tab-separated export."""
    if get_suffix(source.path) != ".txt":
        return None
    with closing(read_lines(source.path, context)) as lines:
        first_lines = list(islice(lines, HEADER_SEARCH_ROWS))
    for delimiter in _DELIMITERS:
        sample = _parse_sample(first_lines, delimiter, context)
        is_expected = not context.expected_keys.isdisjoint(to_key(cell[:MAX_NAME_LENGTH]) for cell in sample.header)
        if len(sample.header) == len(sample.last_row) > 1 and (is_expected or any(map(is_title_name, sample.header))):
            return "csv" if delimiter == "\t" or sample.regular_fraction > 0.8 else None
    return None


def read_csv(source: Source, context: ReadContext) -> Iterator[pa.Table]:
    csv.field_size_limit(max(MAX_FIELD_LENGTH, csv.field_size_limit()))
    is_escaped = read_prefix(source.path).startswith(codecs.BOM_UTF8 + b'"')  # the signature of `write_csv`
    with closing(read_lines(source.path, context)) as lines:
        first_lines = list(islice(lines, 10 * HEADER_SEARCH_ROWS))
        delimiters = _DELIMITERS
        if first_lines and (hint := _DELIMITER_HINT.fullmatch(first_lines[0])):
            delimiters, first_lines[0] = hint[1], "\n"
        rows = _parse_rows(chain(first_lines, lines), _detect_dialect(first_lines, delimiters, context), source)
        for table in read_grid(rows, str(source), "line", context):
            yield unescape_table(table) if is_escaped or is_result_table(table.column_names) else table
