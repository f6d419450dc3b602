"""Describing an edit's changes in a few sentences."""

from collections import Counter
from typing import Any

import pandas as pd

from ..common import format_count
from ..taxonomy import NO_NODE, NodeChange, Result, Tree
from ._edit import MOVE_KINDS, Edit

MAX_LINES_PER_SECTION = 12
DETAIL_LABELS = {"user_description": "custom description", "code": "code", "slug": "slug"}
NODE_EVENT_TEMPLATES = {
    "appeared": "{id}, {name}, is new",
    "split": "{id}, {name}, is new, out of {old_name}",
    "went": "{old_id}, {old_name}, is removed",
    "merged": "{old_id}, {old_name}, is now part of {name}",
    "renamed": "{id}, {old_name}, is now called {name}",
    "moved": "{id}, {name}, is now in {subject}",
}


def format_edit_summary(
    edit: Edit,
    before: Result,
    after: Result,
    changes: pd.DataFrame,
    node_changes: list[NodeChange],
    unit_changes: pd.DataFrame,
) -> list[str]:
    """Return sentences for all that an edit changed. They are empty exactly if it changed nothing."""
    lines = list(filter(None, [edit.format_headline(after, changes)]))
    lines += _describe_node_changes(before.tree, after.tree, changes)
    lines += _truncate_lines(_describe_node_details(before.tree, after.tree, node_changes, bool(lines)), "node")
    lines += _describe_moves(changes, edit.summarized_moves if lines else MOVE_KINDS)
    is_absent = unit_changes["key"].isin(after.absent_units["key"])
    is_decided = unit_changes["new_decided_node"] != NO_NODE
    has_stayed = (unit_changes["new_node"] == unit_changes["node"]) & ~is_absent
    if confirmed_count := (has_stayed & is_decided).sum():
        lines.append(f"{format_count(confirmed_count, 'unit')} confirmed.")
    if cleared_count := (has_stayed & ~is_decided).sum():
        lines.append(f"{format_count(cleared_count, 'decision')} removed.")
    if (is_absent & is_decided).any():
        lines.append("Decisions on absent units are kept for their return.")
    if not lines and (node_changes or len(unit_changes) or edit.get_reverted_version() is not None):
        lines.append(f"The {edit.command} is recorded. No visible name or assignment has changed.")
    return lines


def _describe_node_details(before: Tree, after: Tree, node_changes: list[NodeChange], has_lines: bool) -> list[str]:
    """Describe what changes.csv does not list: other fields than the name, and the nodes below the topics."""
    lines = []
    for node_id, old, new in node_changes:
        tree = after if new else before
        node, path = tree[node_id], tree.format_path(node_id)
        if max(len(tree.get_path(node_id)), len(before.get_path(node_id)) if old else 0) > 2 and not has_lines:
            if not (old and new):
                lines.append(f"{path} is {'new' if new else 'removed'}.")
            elif path != before.format_path(node_id):
                lines.append(f"{before.format_path(node_id)} is now {'part of ' if node.is_merged else ''}{path}.")
        for name, label in DETAIL_LABELS.items():
            if name in old and name in new:
                lines.append(
                    f"{node.name} has the {label} {new[name]!r}." if new[name] else f"{node.name} has no {label}."
                )
    return lines


def _describe_node_changes(before: Tree, after: Tree, changes: pd.DataFrame) -> list[str]:
    # A node that changes level has two rows in changes.csv, which one sentence replaces.
    lines, described_ids = [], set()
    for node in after.get_live_nodes():
        if node.id in before.nodes and (node.parent == NO_NODE) != (before[node.id].parent == NO_NODE):
            role = "a subject" if node.parent == NO_NODE else f"a topic of {after.format_path(node.parent)}"
            lines.append(f"{node.name} is now {role}.")
            described_ids |= {node.public_id, before[node.id].public_id}
    sentences = []
    for row in changes[changes["change"].str.startswith(("subject ", "topic ")) & (changes["id"] == "")].to_dict(
        "records"
    ):
        kind, event = row["change"].split()
        columns = ["cluster", "cluster_name", "old_cluster", "old_name"]
        if kind == "topic":
            columns = ["topic", "topic_name", "old_topic", "old_topic_name"]
        fields: dict[str, Any] = dict(zip(("id", "name", "old_id", "old_name"), map(row.get, columns), strict=True))
        if fields["id"] not in described_ids and not (
            fields["old_id"] in described_ids and event in ("went", "merged")
        ):
            sentences.append(
                f"{kind.capitalize()} {NODE_EVENT_TEMPLATES[event].format(subject=row['cluster_name'], **fields)}."
            )
    return lines + _truncate_lines(sentences, "node")


def _describe_moves(changes: pd.DataFrame, kinds: tuple[str, ...]) -> list[str]:
    columns = ("change", "old_name", "old_topic_name", "cluster_name", "topic_name")
    counts = Counter[tuple[str, str]]()
    for row, count in Counter(zip(*(changes[name].tolist() for name in columns), strict=True)).items():
        kind, *names = row
        if kind in kinds:
            depth = 1 if kind == "moved" else 2
            source, target = (" > ".join(filter(None, path[:depth])) or "no subject" for path in (names[:2], names[2:]))
            counts[source, target] += count
    sentences = [
        f"{format_count(count, 'unit')} moved from {source} to {target}."
        for (source, target), count in counts.most_common()
    ]
    return _truncate_lines(sentences, "such move")


def _truncate_lines(lines: list[str], noun: str) -> list[str]:
    if (omitted_count := len(lines) - MAX_LINES_PER_SECTION) <= 0:
        return lines
    return [*lines[:MAX_LINES_PER_SECTION], f"And {format_count(omitted_count, f'more {noun}')}."]
