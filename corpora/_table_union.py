"""The union of an input's tables: removal of side tables, and one set of columns for the others."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from ..common import InputError, format_examples
from ._catalog import build_units
from ._results import add_input_suffix
from ._text_arrays import TEXT_TYPE, make_blank_array, make_text_array
from .readers._batches import Batch, Origin
from .readers._source import ReadContext, Source
from .schema.columns import OPTION_ROLES, RESULT_COLUMNS, ROLES, SOURCE_COLUMN, TEXT_ROLES, Columns, is_result_table
from .schema.names import get_role, to_key
from .schema.profile import SAMPLE_ROWS
from .schema.roles import NoTextError, infer_roles, report_unused_prose

type Header = tuple[str, ...]


class _TableGroup:
    """The tables with one header: the roles inferred from the first rows, and the ids and titles of all rows."""

    def __init__(self, batch: Batch, columns: Columns) -> None:
        self.head = batch.table.take(list(range(min(len(batch.table), SAMPLE_ROWS))))  # a copy, to free the batch
        self.location = batch.location
        self.is_from_directory = True
        self.chunks: dict[str, list[pa.Array]] = {"id": [], "title": []}
        self.origins: dict[Origin, None] = {}
        self.error: InputError | None = None
        try:
            self.roles = infer_roles(self.head, columns, self.location)
        except InputError as error:  # deferred, because the group may be a side table
            self.error = error
            self.roles = {"id": [name for name in self.head.column_names if get_role(name) == "id"]}

    def add_batch(self, batch: Batch) -> None:
        self.is_from_directory &= all(source.input_directory for source in batch.sources)
        self.origins |= dict.fromkeys(batch.origins)
        for role, chunks in self.chunks.items():
            chunks.extend(chunk for name in self.roles.get(role, [])[:1] for chunk in batch.table[name].chunks)

    @cached_property
    def text_role_count(self) -> int:
        return sum(any(any(self.head[name].to_pylist()) for name in self.roles.get(role, [])) for role in TEXT_ROLES)

    def compute_priority(self) -> tuple[int, int, int]:
        """Rank by more text roles, then more distinct titles, then fewer rows."""
        titles = pa.chunked_array(self.chunks["title"], TEXT_TYPE)
        return self.text_role_count, len(titles.unique()), -len(titles)

    def _is_subset(self, other: _TableGroup, role: str) -> bool:
        values, other_values = (pa.chunked_array(group.chunks[role], TEXT_TYPE) for group in (self, other))
        is_covered = pc.or_(pc.is_in(values, other_values.combine_chunks()), pc.equal(values, ""))
        return len(values) > 0 and pc.all(is_covered).as_py()

    def is_redundant(self, other: _TableGroup) -> bool:
        """Return whether it only refers to units of `other`, as an index, daily statistics or comments do."""
        if self.text_role_count > other.text_role_count:
            return False
        if self.roles.get("title"):
            both_have_ids = self.chunks["id"] and other.chunks["id"]
            return self._is_subset(other, "title") and (not both_have_ids or self._is_subset(other, "id"))
        is_numbered = all(cell.isdigit() for chunk in self.chunks["id"][:1] for cell in chunk[:SAMPLE_ROWS].to_pylist())
        return bool(other.roles.get("title")) and not is_numbered and self._is_subset(other, "id")


def _drop_side_tables(groups: dict[Header, _TableGroup]) -> None:
    """Remove the groups found in a directory that have no text, or that are redundant with another group."""
    candidates = [header for header in reversed(groups) if groups[header].is_from_directory and len(groups) > 1]
    for header in sorted(candidates, key=lambda header: groups[header].compute_priority()):
        group = groups[header]
        others = [other for other in groups.values() if other is not group and not other.error]
        if any(map(group.is_redundant, others)) or (others and isinstance(group.error, NoTextError)):
            del groups[header]


def _label_origins(origins: Iterable[Origin]) -> dict[Origin, str]:
    """Return each origin's value in SOURCE_COLUMN: its name if unique, or else its path. One origin needs none."""
    origins = dict.fromkeys(origins)
    counts = Counter(name for name, _ in origins)
    labels = {(name, path): name if counts[name] == 1 else path for name, path in origins}
    return {origin: os.fsencode(label).decode(errors="replace") for origin, label in labels.items() if len(labels) > 1}


class TableUnion:
    """The shared columns of an input, inferred from a first pass over its `batches`.

    `roles` maps each role in use to its shared columns, so that the union yields the same units as its tables.
    """

    def __init__(self, sources: list[Source], batches: Iterable[Batch], columns: Columns, context: ReadContext) -> None:
        self._context = context
        self._groups = self._group_batches(batches, columns, format_examples(sources))
        self._source_labels = _label_origins(origin for group in self._groups.values() for origin in group.origins)
        self._shared_names: dict[str, None] = {}
        self._renames: dict[Header, dict[str, str]] = {}
        for header, group in self._groups.items():
            self._renames[header] = self._rename_columns(header, group)
            self._shared_names |= dict.fromkeys(self._renames[header].values())
            for note in report_unused_prose(group.head, group.roles, columns, group.location):
                context.add_note(note)
            for option, role in OPTION_ROLES.items():
                if (name := getattr(columns, option)) and not group.roles[role]:
                    context.add_note(f"{group.location} has no column '{name}' for --{option}.")
        renames = {old: new for mapping in self._renames.values() for old, new in mapping.items()}
        roles = {role: list(dict.fromkeys(renames[name] for name in self._list_columns(role))) for role in ROLES}
        self.roles = {role: names for role, names in roles.items() if names}
        if self._source_labels or any(is_result_table(header) and SOURCE_COLUMN in header for header in self._groups):
            self._shared_names[SOURCE_COLUMN] = None
            self.roles[SOURCE_COLUMN] = [SOURCE_COLUMN]

    def _group_batches(self, batches: Iterable[Batch], columns: Columns, location: str) -> dict[Header, _TableGroup]:
        groups: dict[Header, _TableGroup] = {}
        for batch in (batch for batch in batches if len(batch.table)):
            if (header := tuple(batch.table.column_names)) not in groups:
                groups[header] = _TableGroup(batch, columns)
            groups[header].add_batch(batch)
        if not groups:
            notes = self._context.pop_notes()[:3]
            raise InputError(" ".join([f"Found no rows in {location}. Export it again.", *notes]))
        columns.check_present([name for header in groups for name in header], location)
        _drop_side_tables(groups)
        for group in groups.values():
            if group.error:
                raise group.error
        return groups

    def _list_columns(self, role: str) -> list[str]:
        return [name for group in self._groups.values() for name in group.roles[role]]

    def _rename_columns(self, header: Header, group: _TableGroup) -> dict[str, str]:
        """Map each column to the name that an earlier table uses for it, avoiding reserved and duplicate names."""
        earlier_spellings = {name.casefold(): name for name in self._shared_names}
        renames = {name: earlier_spellings.get(name.casefold(), name) for name in header}
        for role in ("id", "title", "transcript", "link"):
            earlier_names = [name for name in self._list_columns(role) if name in self._shared_names]
            if group.roles[role] and earlier_names:
                renames[group.roles[role][0]] = earlier_names[0]
        reserved_names = {SOURCE_COLUMN} if self._source_labels else set()
        if any(map(is_result_table, self._groups)):
            reserved_names.update(RESULT_COLUMNS[1:])
        used_names = set(header)
        for old, new in renames.items():
            if new in reserved_names and not is_result_table(header):
                new = add_input_suffix(new, [new, *header])
            renames[old] = old if new in used_names else new
            used_names.add(new)
        if changes := [f"'{old}' to '{new}'" for old, new in renames.items() if to_key(old) != to_key(new)]:
            self._context.add_note(f"Renamed columns of {group.location}: {format_examples(changes)}.")
        return renames

    def align_batches(self, batches: Iterable[Batch]) -> Iterator[tuple[pa.Table, pa.Table]]:
        """Yield each batch's rows under the shared columns, and its units."""
        label_spellings: dict[tuple[str, str], str] = {}
        for batch in batches:
            table, header = batch.table, tuple(batch.table.column_names)
            if not len(table):
                self._context.add_note("Found no rows in {}.", batch.location)
            elif header not in self._groups:
                self._context.add_note("Skipped side tables, which add no units: {}.", batch.location)
            else:
                arrays = {new: table[old] for old, new in self._renames[header].items()}
                if self._source_labels and SOURCE_COLUMN not in arrays:
                    labels = [self._source_labels[origin] for origin in batch.origins]
                    arrays[SOURCE_COLUMN] = make_text_array(labels if batch.is_merged else labels * len(table))
                blank = make_blank_array(len(table))
                aligned = pa.table({name: arrays.get(name, blank) for name in self._shared_names})
                yield aligned, build_units(table, self._groups[header].roles, label_spellings)
