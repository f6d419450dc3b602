"""Units as dictionaries, and their conversion to tables."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from ...common import InputError
from ...common.limits import MAX_JSON_KEY_COUNT
from .._text_arrays import make_text_array, make_unique_names, to_text
from ..schema.columns import COURSE_COLUMN

type Record = dict[str, Any]


def make_record(**fields: Any) -> Record:
    """Return a record with the standard columns of the non-tabular formats. `course` becomes COURSE_COLUMN."""
    record = dict.fromkeys(("id", "title", "description", "tags", "transcript", "url", "course")) | fields
    record[COURSE_COLUMN] = record.pop("course")
    return record


def collect_keys(records: Iterable[Record], location: object) -> list[str]:
    merged: Record = {}
    for record in records:
        merged |= record
        if len(merged) > MAX_JSON_KEY_COUNT:
            raise InputError(f"{location} exceeds the limit of {MAX_JSON_KEY_COUNT:,} keys. Export fewer fields.")
    return list(merged)


def build_table(records: list[Record], location: object, keys: Iterable[str] = ()) -> pa.Table:
    """Return a table of strings with a column for each of `keys`, by default all keys of the records."""
    keys = list(keys) or collect_keys(records, location)
    columns = [make_text_array([to_text(record.get(key, "")) for record in records]) for key in keys]
    return pa.table(columns, names=make_unique_names(make_text_array(keys).to_pylist()))
