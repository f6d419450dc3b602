"""JSON files."""

import json
import math
import re
from typing import Any

from ...common import InputError, format_examples
from ...common.limits import MAX_NESTING_DEPTH
from ..schema.names import is_text_name, is_title_name, to_key
from ._io import check_depth, read_text
from ._records import Record
from ._source import ReadContext, Source
from .video_metadata import is_video_metadata

# Numbers remain strings, so that ids such as 1e5 or twenty digits keep their spelling.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_VALUE_START = re.compile(r"[^\s\ufeff]")  # concatenated files keep their byte-order marks
_LIST_KEYS = ("videos", "lessons", "units", "lectures", "courses", "items", "entries", "results", "records", "data")


def parse_json(text: str, location: object, line_number: int = 1) -> list[Any]:
    """Return the consecutive JSON values in `text`, which starts on `line_number` of its file."""
    values, offset, end = [], 0, len(text.rstrip())
    try:
        while offset < end and (match := _VALUE_START.search(text, offset)):
            value, offset = _DECODER.raw_decode(text, match.start())
            values.append(value)
    except json.JSONDecodeError as error:
        line_number += text.count("\n", 0, min(error.pos, end))
        raise InputError(
            f"{location}, line {line_number} is not valid JSON ({error.msg.removesuffix(' at')} at column "
            f"{error.colno}). Remove comments, code fences and trailing commas, or export it again if it is truncated."
        ) from error
    except RecursionError:
        check_depth(location, math.inf)
    if text.count("{") + text.count("[") > MAX_NESTING_DEPTH:
        level, depth = values, 0
        while containers := [item for item in level if isinstance(item, dict | list)]:
            check_depth(location, depth := depth + 1)
            level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    return values


def _flatten_keys(item: Record, prefix: str = "") -> Record:
    """Replace nested objects with keys of the form `outer.inner`."""
    if dict not in map(type, item.values()) and not prefix:
        return item
    flat: Record = {}
    for key, value in item.items():
        if isinstance(value, dict) and value:
            flat |= _flatten_keys(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def to_record(item: Any, location: object) -> Record:
    if isinstance(item, list):
        raise InputError(f"{location} has a list where a unit is expected. Write each unit as an object.")
    return _flatten_keys(item) if isinstance(item, dict) else {"title": item}


def _has_title(item: Any) -> bool:
    return isinstance(item, dict) and any(map(is_title_name, item))


def _transpose_columns(document: Record) -> list[Record] | None:
    """Return the rows of a column-oriented document, as `DataFrame.to_json` writes it, or None for any other."""
    titles = next((cells for key, cells in document.items() if is_title_name(key)), None)
    if not isinstance(titles, list | dict):
        return None
    if any(type(cells) is not type(titles) or len(cells) != len(titles) for cells in document.values()):
        return None
    if isinstance(titles, list):
        return [dict(zip(document, row, strict=True)) for row in zip(*document.values(), strict=True)]
    if all(map(str.isdigit, titles)):
        return [{key: cells.get(index) for key, cells in document.items()} for index in titles]
    return None


def _find_units(document: Any, source: Source, context: ReadContext) -> list[Any]:
    """Return the units of a list, of columns, of objects keyed by id, of a list in a wrapper, or the single unit."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict) or is_video_metadata(document):
        return [document]
    if (rows := _transpose_columns(document)) is not None:
        return rows
    if document and all(map(_has_title, document.values())):
        return [{"id": key} | item for key, item in document.items()]
    flat = _flatten_keys(document)
    lists = {key: items for key, items in flat.items() if items and isinstance(items, list)}
    lists = {key: items for key, items in lists.items() if isinstance(items[0], dict)}
    # In a document with its own title, only a list with a key such as `lessons` has units, not `authors` or `tags`.
    keys = [key for key in lists if to_key(key).endswith(_LIST_KEYS) and any(map(is_text_name, lists[key][0]))]
    if not keys and not _has_title(flat):
        keys = sorted(lists, key=lambda key: (_has_title(_flatten_keys(lists[key][0])), len(lists[key])))[-1:]
    if not keys:
        return [document]
    if ignored := format_examples(key for key in flat if key not in keys):
        context.add_note(f"Read the list {format_examples(keys)} in {{}}, and ignored {ignored}.", source.path)
    return [item for key in keys for item in lists[key]]


def read_json(source: Source, context: ReadContext) -> tuple[list[Any], bool]:
    """Return the file's units, and whether the file is a single unit as opposed to a collection."""
    values = parse_json(read_text(source.path, context), source)
    if not values:
        raise InputError(f"{source} is empty. Export it again.")
    items = _find_units(values[0], source, context) if len(values) == 1 else values
    return items, len(items) == 1 and items[0] is values[0]
