"""The edits that take back earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np
import pandas as pd

from .. import taxonomy
from ..common import InputError
from ..taxonomy import ASSIGNMENT_DEFAULTS, NO_NODE, DecisionSource, JournalEntry, Node, Result
from ._edit import Edit, EditContext
from ._move import find_rows_by_key
from ._tree_operations import find_dependent_ids, finish_restructuring, remove_nodes

#: The node fields that record a decision. The others are restored only if nothing has changed them since.
DECISION_FIELDS = {"parent", "merged_into", "user_name", "user_description", "code", "slug"}


@dataclass(frozen=True)
class ClearDecisions(Edit):
    """Remove the decisions on units. Each unit returns to its predicted subject."""

    command = "clear"
    unit_keys: Sequence[int]

    def apply(self, draft: Result, context: EditContext) -> Result:
        units = draft.units.copy(deep=False)
        rows = np.intersect1d(find_rows_by_key(draft, self.unit_keys), taxonomy.get_decided_rows(draft))
        moved_rows = rows[~draft.tree.is_within(units["node"].iloc[rows], units["predicted_subject"].iloc[rows])]
        units.loc[moved_rows, "node"] = units.loc[moved_rows, "predicted_subject"]
        units.loc[rows, ["decided_node", "predicted_subject", "decision_source"]] = [NO_NODE] * 2 + [
            DecisionSource.NONE
        ]
        units.loc[rows, ["is_pending", "is_trained"]] = [True, False]
        return replace(draft, units=units)


@dataclass(frozen=True)
class RevertEdit(Edit):
    """Restore what the edit of a version changed, unless a later edit depends on it."""

    command = "revert"
    version: int

    def apply(self, draft: Result, context: EditContext) -> Result:
        entry = next((entry for entry in draft.journal.entries if entry.version == self.version), None)
        if not entry or entry.is_reverted:
            raise InputError(f"Version {self.version} is not an edit that can be reverted, or it is reverted already.")
        if entry.changes_scores and entry.version == draft.version and (previous := context.load_previous()):
            return replace(previous.create_draft(), journal=draft.journal)
        rows = draft.journal.get_units(entry.version)
        _restore_nodes(draft, entry)
        draft = _restore_units(draft, entry, rows)
        for change in entry.node_changes:
            if not change.old and change.node_id in draft.tree.nodes:
                draft = _remove_created_node(draft, entry, change.node_id, rows)
        _check_tree(draft, entry)
        return finish_restructuring(draft)

    def get_reverted_version(self) -> int:
        return self.version


def _refuse(
    draft: Result, entry: JournalEntry, reason: str, node_ids: Sequence[int], keys: Sequence[int] = ()
) -> NoReturn:
    later = [
        other for other in draft.journal.find_later_entries(entry.version, node_ids, keys) if not other.is_reverted
    ]
    cause = f" Revert {later[-1]} first." if later else ""
    raise InputError(f"Cannot revert {entry}: {reason}.{cause}")


def _restore_nodes(draft: Result, entry: JournalEntry) -> None:
    tree = draft.tree
    for node_id, old, new in entry.node_changes:
        if not new:
            tree.nodes[node_id] = Node(**old)
            continue
        if node_id not in tree.nodes:
            if old and DECISION_FIELDS & new.keys():
                _refuse(draft, entry, f"node {node_id} no longer exists", [node_id])
            continue
        unchanged = {name for name, value in new.items() if getattr(tree[node_id], name) == value}
        if DECISION_FIELDS & new.keys() - unchanged:
            _refuse(draft, entry, f"{tree[node_id].name!r} has changed since", [node_id])
        vars(tree[node_id]).update({name: value for name, value in old.items() if name in unchanged})

    for node in tree.nodes.values():
        visited_ids = [node.id]
        while (node_id := node.merged_into if node.is_merged else node.parent) != NO_NODE:
            if node_id not in tree.nodes or node_id in visited_ids:
                _refuse(draft, entry, f"the former parent of {node.name!r} was removed or moved", [node_id, node.id])
            visited_ids.append((node := tree[node_id]).id)


def _restore_units(draft: Result, entry: JournalEntry, rows: pd.DataFrame) -> Result:
    """Restore the journaled rows. A unit that the edit only predicted keeps a later decision."""
    tables, node_ids = [], [NO_NODE, *draft.tree.nodes]
    for table in (draft.units.copy(deep=False), draft.absent_units.copy(deep=False)):
        current = table[table["key"].isin(rows["key"])]
        old = rows.set_index("key").loc[current["key"]].set_axis(current.index)
        is_superseded = current["decided_node"] != old["new_decided_node"]
        if len(conflicts := current[is_superseded & (old["decided_node"] != old["new_decided_node"])]):
            reason = f"unit {conflicts['id'].iloc[0]!r} has another decision now"
            _refuse(draft, entry, reason, [], conflicts["key"].tolist())
        old = old[~is_superseded]
        if missing_ids := np.setdiff1d(old[["node", "decided_node"]], node_ids).tolist():
            _refuse(draft, entry, "its units' former node no longer exists", missing_ids)
        for name in ("predicted_subject", "second_subject"):
            old[name] = old[name].where(old[name].isin(node_ids), NO_NODE)
        tables.append(taxonomy.update_rows(table, old[list(ASSIGNMENT_DEFAULTS)]))
    return replace(draft, units=tables[0], absent_units=tables[1])


def _remove_created_node(draft: Result, entry: JournalEntry, node_id: int, rows: pd.DataFrame) -> Result:
    """Units and topics that later runs added to the node go to the node that most of its units came from."""
    tree, node_ids = draft.tree, find_dependent_ids(draft.tree, [node_id])
    created_ids = {change.node_id for change in entry.node_changes if not change.old}
    curated = [tree[other] for other in node_ids - created_ids]
    curated_ids = [node.id for node in curated if node.user_name or node.is_manual or node.is_merged]
    known = pd.concat([table[["key", "decided_node"]] for table in (draft.units, draft.absent_units)])
    keys = known["key"][known["decided_node"].isin(node_ids)].tolist()
    if curated_ids or keys:
        _refuse(draft, entry, f"{tree[node_id].name!r} has later decisions", curated_ids, keys)
    sources = rows["node"][rows["new_node"].isin(node_ids) & ~rows["node"].isin(node_ids)]
    depth = len(tree.get_path(node_id))
    successors = [tree[node_id].parent, *(tree.get_path(sources.mode()[0])[:depth] if len(sources) else [])]
    return remove_nodes(draft, node_ids, successors[-1])


def _check_tree(draft: Result, entry: JournalEntry) -> None:
    """Refuse to revert a merge whose target was split since, and any revert that duplicates a name."""
    tree = draft.tree
    target_ids = [change.new.get("merged_into", NO_NODE) for change in entry.node_changes]
    for later in draft.journal.find_later_entries(entry.version, target_ids, []):
        if later.command == "split" and not later.is_reverted:
            raise InputError(f"Cannot revert {entry}: its units were split since. Revert {later} first.")
    for change in entry.node_changes:
        if (node := tree.nodes.get(change.node_id)) and not node.is_merged:
            siblings = tree.find_children_named(node.name, node.parent, excluded_id=node.id)
            if siblings:
                _refuse(draft, entry, f"another node is named {node.name!r} now", [siblings[0].id])
