"""The journal of edits: what each one changed, so that it can be reverted and conflicts can be detected."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import pandas as pd

from ._schema import JOURNAL_COLUMNS, create_unit_table

MAX_UNIT_ENTRIES = 2000  # of the entries that change no node, only the latest are kept


class NodeChange(NamedTuple):
    """The changed fields of a `Node`. `old` is empty for a created node, and `new` for a removed one."""

    node_id: int
    old: dict[str, Any]
    new: dict[str, Any]


@dataclass(frozen=True)
class JournalEntry:
    version: int  # of the result that the edit produced
    command: str
    messages: list[str]
    node_changes: list[NodeChange]
    changes_scores: bool = False  # it also changed classifiers or confidences, which the journal does not record
    reverts: int | None = None  # the version of the entry that it reverts
    is_reverted: bool = False
    request_id: str = ""
    client_id: str = ""

    @property
    def changes_nodes(self) -> bool:
        return bool(self.node_changes)

    def __str__(self) -> str:
        return f"the {self.command} of version {self.version} ({self.messages[0].rstrip('.')})"


def _create_journal_table() -> pd.DataFrame:
    units = create_unit_table()
    return units.assign(version=0, new_node=units["node"], new_decided_node=units["node"])[JOURNAL_COLUMNS]


@dataclass(frozen=True)
class Journal:
    """The entries in order, and a row in `units` for each unit whose node or decision an entry changed."""

    entries: list[JournalEntry] = field(default_factory=list)
    units: pd.DataFrame = field(default_factory=_create_journal_table)

    def append(self, entry: JournalEntry, units: pd.DataFrame) -> Self:
        """Return the journal with a further entry. Reverting a revert reinstates the entry that it reverted."""
        entries, target, is_reverted = {old.version: old for old in self.entries}, entry.reverts, True
        while target in entries:
            entries[target] = replace(entries[target], is_reverted=is_reverted)
            target, is_reverted = entries[target].reverts, not is_reverted
        expired = [old.version for old in self.entries if not old.changes_nodes][:-MAX_UNIT_ENTRIES]
        for version in expired:
            del entries[version]
        rows = self.units[~self.units["version"].isin(expired)] if expired else self.units
        if len(units):
            rows = pd.concat([rows, units.assign(version=entry.version)[JOURNAL_COLUMNS]], ignore_index=True)
        return replace(self, entries=[*entries.values(), entry], units=rows)

    def get_units(self, version: int) -> pd.DataFrame:
        return self.units[self.units["version"] == version]

    def find_later_entries(self, version: int, node_ids: Collection[int], keys: Collection[int]) -> list[JournalEntry]:
        """Return the entries after `version` that changed one of these nodes, or decided on one of these units."""
        rows = self.units[(self.units["version"] > version) & self.units["key"].isin(keys)]
        versions = set(rows["version"][rows["new_decided_node"] != rows["decided_node"]])
        return [
            entry
            for entry in self.entries
            if entry.version in versions
            or (entry.version > version and any(change.node_id in node_ids for change in entry.node_changes))
        ]
