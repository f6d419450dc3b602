"""Merging a copy of clusters.csv or topics.csv. A row's `revision` identifies the node's base state."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...common import InputError
from ...corpora import normalize_name
from ...taxonomy import NO_NODE, Node, NodeState, Result, Tree, get_node_states
from .._tree_operations import merge_nodes, reparent_node
from ._damage import is_damaged
from ._lookup import compare_name, find_or_create_node, parse_node_ids
from ._report import DAMAGED, OUTDATED, SheetReport


@dataclass(frozen=True)
class NodeRow:
    """A row of the sheet. Without a known revision, any of the node's states may be its base."""

    index: int
    node: Node | None  # None if it was merged or removed since
    base_states: list[NodeState]
    later_states: list[NodeState]
    report: SheetReport

    def is_change(self, field: str, value: Any, is_user_value: bool) -> bool:
        """Return whether to apply a cell, and report one that differs from the result but is not applied."""
        if self.node and value == getattr(self.node.state, field):
            return False
        base_values = [getattr(state, field) for state in self.base_states]
        if self._is_base_value(value, base_values, getattr(self.node.state, field) if self.node else None):
            if field == "name" or (self.node and field != "description"):  # runs keep changing generated descriptions
                self.report.add_ignored([self.index], OUTDATED)
        elif isinstance(value, str) and any(is_damaged(value, base_value) for base_value in base_values):
            self.report.add_ignored([self.index], DAMAGED.replace("name", field, 1))
        elif not self.node:
            self.report.add_conflict([self.index], "the node was merged or removed after this copy was made")
        elif is_user_value and any(getattr(state, field) not in base_values for state in self.later_states):
            reason = f"the {field} of {self.node.name!r} was changed after this copy was made, and stays"
            self.report.add_conflict([self.index], f"{reason}. To change it, edit a new copy")
        else:
            return True
        return False

    def _is_base_value(self, value: Any, base_values: list[Any], current_value: Any) -> bool:
        """Former texts of format 2 are normalized. A change of letter case in the current text is an edit."""
        if isinstance(value, str) and normalize_name(value) != normalize_name(current_value or ""):
            return value in base_values or normalize_name(value) in base_values
        return value in base_values


def merge_node_sheet(draft: Result, sheet: pd.DataFrame, level: str, report: SheetReport) -> Result:
    """Apply new names, descriptions, codes and subjects. A row without an id creates a node."""
    tree, new_parents, new_names = draft.tree, {}, {}
    cells = sheet.map(lambda cell: " ".join(cell.split()))
    cells = cells.assign(**{name: parse_node_ids(tree, sheet[name], name) for name in {level, "cluster"} & set(sheet)})
    for index, values in cells.to_dict("index").items():
        node_id, name = values[level], values[f"{level}_name"]
        subject_name = values.get("cluster_name", "") if level == "topic" else ""
        if node_id == NO_NODE and name:
            parent = find_or_create_node(tree, subject_name).id if subject_name else NO_NODE
            node_id = find_or_create_node(tree, name, parent).id
        elif node_id == NO_NODE:
            continue
        if not (states := get_node_states(tree, node_id)):
            raise InputError(f"There is no {level} {node_id}. Leave the id empty to create {name!r}.")
        row = _create_row(tree, index, node_id, states, values.get("revision", ""), report)
        node = row.node or Node(node_id)
        if not name:
            report.add_ignored([index], "a name cannot be empty")
        elif values[level] != NO_NODE and row.is_change("name", name, bool(node.user_name)):
            new_names[node_id] = name
        if "description" in values and row.is_change("description", values["description"], bool(node.user_description)):
            node.user_description = values["description"]
        if "code" in values and row.is_change("code", values["code"], is_user_value=True):
            if node.from_taxonomy_file:
                report.add_ignored([index], "the taxonomy file sets this code, so change it there")
            else:
                node.code = values["code"]
        if subject_name and row.node and (parent := _find_new_subject(tree, row, values)) != NO_NODE:
            new_parents[node_id] = parent
    return _restructure_nodes(draft, new_names, new_parents)


def _restructure_nodes(draft: Result, new_names: dict[int, str], new_parents: dict[int, int]) -> Result:
    """Siblings that end up with one name merge into the one that had it, or else into the first."""
    tree = draft.tree
    for node_id, name in new_names.items():
        tree[node_id].rename(name)
    for node_id in new_names | new_parents:
        if (node := tree[node_id]).is_merged:
            continue
        parent = new_parents.get(node_id, node.parent)
        if siblings := tree.find_children_named(node.name, parent, excluded_id=node_id):
            node_ids = [node_id, *(sibling.id for sibling in siblings)]
            draft = merge_nodes(draft, sorted(node_ids, key=lambda other: (other in new_parents, other in new_names)))
        elif node_id in new_parents:
            draft = reparent_node(draft, node_id, parent)
    return draft


def _create_row(
    tree: Tree, index: int, node_id: int, states: list[NodeState], revision: str, report: SheetReport
) -> NodeRow:
    node = tree[node_id] if node_id in tree.nodes and not tree[node_id].is_merged else None
    number = pd.to_numeric(revision.replace(",", "."), errors="coerce")
    if positions := [position for position, state in enumerate(states) if state.revision == number]:
        return NodeRow(index, node, [states[positions[-1]]], states[positions[-1] + 1 :], report)
    return NodeRow(index, node, states, [], report)


def _find_new_subject(tree: Tree, row: NodeRow, values: dict[str, Any]) -> int:
    """Return the subject that a topic's row moves it to, or NO_NODE."""
    path = tree.get_path(row.node.id) if row.node else []
    subject, name = values.get("cluster", path[0]), values["cluster_name"]
    if compare_name(tree, subject, name) == "different":
        subject = find_or_create_node(tree, name).id
    elif len(path) > 2 or subject not in tree.nodes:  # an ancestor may have moved, or the subject is removed
        return NO_NODE
    is_moved = tree.resolve(subject) not in path and row.is_change("parent", subject, is_user_value=True)
    return tree.resolve(subject) if is_moved else NO_NODE
