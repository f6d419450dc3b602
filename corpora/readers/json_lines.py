"""JSON Lines files."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import pyarrow as pa

from .._text_arrays import split_batches
from ._io import read_lines
from ._records import Record, build_table, collect_keys
from ._source import ReadContext, Source
from .json import parse_json, to_record
from .video_metadata import is_video_metadata


def read_items(source: Source, context: ReadContext) -> tuple[Iterator[Any], bool]:
    """Return a stream of the parsed values, and False because the file is a collection."""
    lines = enumerate(read_lines(source.path, context), 1)
    return (item for line_number, line in lines for item in parse_json(line, source, line_number)), False


def detect_format(source: Source, context: ReadContext) -> str | None:
    """Recognize a JSON document with the wrong suffix, or video metadata."""
    first_line = next(filter(None, map(str.strip, read_lines(source.path, context))), "[")
    if first_line.startswith("[") or first_line == "{":
        return "json"
    items, _ = read_items(source, context)
    return "metadata_lines" if is_video_metadata(next(items, None)) else None


def _read_records(source: Source, context: ReadContext) -> Iterator[tuple[Record, int]]:
    """Yield each record with the length of its line."""
    location = str(source)
    for line_number, line in enumerate(read_lines(source.path, context), 1):
        for item in parse_json(line, location, line_number):
            yield to_record(item, f"{location}, line {line_number}"), len(line)


def read_rows(source: Source, context: ReadContext) -> Iterator[pa.Table]:
    """Stream the file twice, because all tables have the same columns and a key may first occur on the last line."""
    keys = collect_keys((record for record, _ in _read_records(source, context)), source)
    for batch in split_batches(_read_records(source, context), itemgetter(1)):
        yield build_table([record for record, _ in batch], source, keys)
