"""Taxonomy files: a table of node names, or a text file with one name per line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pandas as pd

from ..common import InputError, format_examples
from ..common.limits import MAX_TREE_DEPTH
from ._loading import read_table
from .readers._io import get_suffix, read_text
from .readers._source import ReadContext
from .schema.names import to_key

MAX_NODE_COUNT = 2000
_LIMIT_MESSAGE = f"exceeds the limit of {MAX_NODE_COUNT:,} names on {MAX_TREE_DEPTH} levels."
_COLUMN_KEYS = {  # in order of preference
    "name": ("name", "clustername", "subject", "category", "title", "label"),
    "description": ("description", "definition"),
    "parent": ("parent", "parentname", "parentcode", "parentid"),
    "code": ("code", "id"),
}


@dataclass(frozen=True)
class TaxonomyEntry:
    """A node of a taxonomy file. `path` has the names from the top level down to the node."""

    path: tuple[str, ...]
    description: str = ""
    code: str = ""


def normalize_name(name: str) -> str:
    """Return the comparison key of a node name, which ignores case, spacing and Unicode composition."""
    return " ".join(normalize("NFKC", name).casefold().replace("’", "'").split())


def read_taxonomy(
    source: str | Path | pd.DataFrame | Iterable[str], encoding: str | None = None, notes: list[str] | None = None
) -> list[TaxonomyEntry]:
    """Return each node of a taxonomy once, after its parent.

    `source` is a table with `name` and optionally `description`, `parent` and `code`, or names nested by indentation
    or ">", or the path of either. `encoding` applies to a non-Unicode file. The reader's notes are added to `notes`.
    """
    location = "The taxonomy"
    if isinstance(source, str | Path):
        location, context = str(source), ReadContext(encoding=encoding)
        source = _read_file(Path(source), context)
        if notes is not None:
            notes += source.attrs["notes"] if isinstance(source, pd.DataFrame) else context.pop_notes()
    entries: dict[tuple[str, ...], TaxonomyEntry] = {}
    for entry in _parse_table(source, location) if isinstance(source, pd.DataFrame) else _parse_lines(source):
        if len(entry.path) > MAX_TREE_DEPTH or len(entries) >= MAX_NODE_COUNT:
            raise InputError(f"{location} {_LIMIT_MESSAGE}")
        key = tuple(map(normalize_name, entry.path))
        for depth in range(1, len(key)):
            entries.setdefault(key[:depth], TaxonomyEntry(entry.path[:depth]))
        previous = entries.setdefault(key, entry)
        if previous.code and entry.code not in ("", previous.code):
            raise InputError(f"{location} has two codes for {entry.path[-1]!r}: {previous.code} and {entry.code}.")
        if entry.description or entry.code:
            entries[key] = entry
    codes = pd.Series([entry.code for entry in entries.values() if entry.code])
    if codes.duplicated().any():
        raise InputError(f"{location} assigns the code {codes[codes.duplicated()].iloc[0]} to several names. Keep one.")
    if not entries:
        raise InputError(f"{location} has no names.")
    return list(entries.values())


def _read_file(path: Path, context: ReadContext) -> pd.DataFrame | list[str]:
    if not path.is_file():
        raise InputError(f"The taxonomy {path} does not exist. Check the path.")
    if get_suffix(path) not in ("", ".txt", ".md"):
        return read_table(path, [key for keys in _COLUMN_KEYS.values() for key in keys], context.encoding)
    lines = [line for line in read_text(path, context).splitlines() if line.strip()]
    header = [to_key(cell) for cell in re.split("[\t,;|]", lines[0])] if lines else []
    if "name" in header:
        return read_table(path, _COLUMN_KEYS, context.encoding) if len(header) > 1 else lines[1:]
    return lines


def _split_path(text: str) -> tuple[str, ...]:
    return tuple(filter(None, (" ".join(name.split()) for name in text.split(">"))))


def _parse_lines(lines: Iterable[str]) -> Iterator[TaxonomyEntry]:
    stack: list[tuple[int, tuple[str, ...]]] = [(-1, ())]  # the indentation and path of each open ancestor
    for line in (str(line).expandtabs(4) for line in lines):
        indentation = len(line) - len(line.lstrip())
        if names := _split_path(re.sub(r"^[-*•]\s+", "", line.lstrip()).partition("\n")[0]):
            while stack[-1][0] >= indentation:
                stack.pop()
            stack.append((indentation, stack[-1][1] + names))
            yield TaxonomyEntry(stack[-1][1])


def _parse_table(table: pd.DataFrame, location: str) -> Iterator[TaxonomyEntry]:
    names = {to_key(str(name)): name for name in table}
    columns = {field: names[key] for field, keys in _COLUMN_KEYS.items() for key in reversed(keys) if key in names}
    if "name" not in columns:
        raise InputError(f"{location} has no column 'name', only {format_examples(table.columns)}. Add that header.")
    if len(table) > MAX_NODE_COUNT:
        raise InputError(f"{location} {_LIMIT_MESSAGE}")
    cells = {key: table[name].astype("string").fillna("").str.split().str.join(" ") for key, name in columns.items()}
    frame = pd.DataFrame(cells).reindex(columns=list(_COLUMN_KEYS), fill_value="")
    rows = [row for row in frame.itertuples(index=False) if any(row)]
    rows_by_key: dict[str, list[Any]] = {}
    for row in rows:
        if not _split_path(row.name):
            raise InputError(f"{location} has a row without a name: {format_examples(filter(None, row))}. Add one.")
        rows_by_key.setdefault(normalize_name(row.name), []).append(row)
    rows_by_key |= {normalize_name(row.code): [row] for row in rows if row.code}

    def resolve_path(row: Any, depth: int = 0) -> tuple[str, ...]:
        if depth > MAX_TREE_DEPTH:
            raise InputError(
                f"{location}: the ancestors of {row.name!r} form a cycle or exceed {MAX_TREE_DEPTH} levels."
            )
        parent_key = normalize_name(row.parent)
        parents = [other for other in rows_by_key.get(parent_key, []) if other is not row]
        if len(parents) > 1:
            raise InputError(f"{location}: {row.name!r} has the ambiguous parent {row.parent!r}. Use a code or path.")
        if parents:
            return resolve_path(parents[0], depth + 1) + _split_path(row.name)
        other_keys = rows_by_key.keys() - {normalize_name(row.name)} if row.parent else ()
        if matches := get_close_matches(parent_key, other_keys, n=1, cutoff=0.85):
            suggestion = rows_by_key[matches[0]][0].name
            raise InputError(f"{location}: {row.name!r} has the unknown parent {row.parent!r}. Is it {suggestion!r}?")
        return _split_path(row.parent) + _split_path(row.name)

    return (TaxonomyEntry(resolve_path(row), row.description, row.code) for row in rows)
