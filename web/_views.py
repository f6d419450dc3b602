"""The JSON that the review page displays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from .. import taxonomy
from ..editing import Transaction
from ..reporting import COLOURS, strip_markup, truncate_text
from ..storage import Snapshot
from ..taxonomy import NO_NODE, JournalEntry, Result, count_visible_nodes

QUESTION_COUNT = 100
SIMILAR_UNIT_COUNT = 6
EXAMPLE_TITLE_COUNT = 3
MAX_FIELD_LENGTH = 3000  # characters


def build_overview(snapshot: Snapshot) -> dict[str, Any]:
    """Return the tree, the open questions and the accuracy estimate."""
    result, tree = snapshot.result, snapshot.result.tree
    estimate = taxonomy.estimate_accuracy(result)
    return {
        "name": snapshot.store.path.resolve().name,
        "revision": snapshot.revision,
        "version": result.version,
        "unit_count": len(result.units),
        "unassigned_count": int((result.units["node"] == NO_NODE).sum()),
        "decided_count": len(taxonomy.get_decided_rows(result)),
        "edit_count": len(_list_revertible_entries(result)),
        "nodes": [
            {
                "id": node_id,
                "parent": tree.resolve(tree[node_id].parent),
                "name": tree[node_id].name,
                "size": size,
                "terms": ", ".join(tree[node_id].terms),
                "colour": COLOURS[tree.get_path(node_id)[0] % len(COLOURS)],
            }
            for node_id, size in count_visible_nodes(result).items()
        ],
        "questions": _build_unit_records(result, taxonomy.build_question_table(result).index[:QUESTION_COUNT]),
        "estimate": estimate and vars(estimate),
    }


def has_other_changes(result: Result, known_version: int, client_id: str) -> bool:
    """Return whether a run or another client produced any version after `known_version`."""
    entries = result.journal.entries
    own_count = sum(entry.version > known_version and entry.client_id == client_id for entry in entries)
    return not own_count or own_count != result.version - known_version


def get_member_mask(result: Result, node_id: int | None) -> np.ndarray:
    """Return which units are within a node, or unassigned for NO_NODE. None selects all units."""
    nodes = result.units["node"].to_numpy()
    if node_id is None:
        return np.ones(len(nodes), bool)
    if node_id in result.tree.nodes:
        return result.tree.is_within(nodes, node_id)
    return nodes == node_id


def sort_by_confidence(result: Result, rows: np.ndarray) -> np.ndarray:
    """Return `rows` with the least confident units first, and the decided units last."""
    is_decided = result.units["decided_node"].to_numpy()[rows] != NO_NODE
    confidence = np.nan_to_num(result.units["confidence"].to_numpy()[rows], nan=1)
    return rows[np.argsort(np.where(is_decided, np.inf, confidence), kind="stable")]


def build_unit_page(result: Result, rows: np.ndarray, limit: int) -> dict[str, Any]:
    return {"total": len(rows), "items": _build_unit_records(result, rows[:limit])}


def build_unit_details(result: Result, texts: pd.DataFrame, row: int) -> dict[str, Any]:
    description, transcript = strip_markup(texts[["description", "transcript"]].iloc[row].str[: 2 * MAX_FIELD_LENGTH])
    return _build_unit_records(result, [row])[0] | {
        "description": truncate_text(description, MAX_FIELD_LENGTH),
        "transcript": truncate_text(transcript, MAX_FIELD_LENGTH),
        "similar": _build_unit_records(result, taxonomy.find_neighbour_rows(result, texts, row, SIMILAR_UNIT_COUNT)),
    }


def build_decision_pages(result: Result, limit: int) -> dict[str, Any]:
    """Return the edits, each with the titles of the first units that it decided, and the decided units."""
    entries, rows = _list_revertible_entries(result), result.journal.units
    rows = rows[rows["new_decided_node"] != rows["decided_node"]].groupby("version").head(EXAMPLE_TITLE_COUNT)
    titles = rows.merge(result.units[["key", "title"]]).groupby("version")["title"].agg(" · ".join)
    edits = [build_entry_record(entry) | {"titles": titles.get(entry.version, "")} for entry in entries[:limit]]
    return {
        "edits": {"total": len(entries), "items": edits},
        "units": build_unit_page(result, taxonomy.get_decided_rows(result), limit),
    }


def build_entry_record(entry: JournalEntry) -> dict[str, Any]:
    return {"version": entry.version, "command": entry.command, "messages": entry.messages}


def build_preview(transaction: Transaction) -> dict[str, Any]:
    """Return a transaction's summary, and each node whose size or path it changes. Emptied nodes come first."""
    before, after = transaction.before, transaction.after
    old_sizes, new_sizes = count_visible_nodes(before), count_visible_nodes(after)
    nodes = []
    for node_id in old_sizes | new_sizes:
        old_path = before.tree.format_path(node_id) if node_id in old_sizes else ""
        new_path = after.tree.format_path(node_id) if node_id in new_sizes else ""
        old_size, new_size = old_sizes.get(node_id), new_sizes.get(node_id)
        if (old_path, old_size) != (new_path, new_size):
            path = " → ".join(dict.fromkeys(filter(None, (old_path, new_path))))
            nodes.append({"path": path, "size_before": old_size, "size_after": new_size})
    return {
        "version": before.version,
        "messages": transaction.messages,
        "hold_reasons": transaction.hold_reasons,
        "nodes": sorted(nodes, key=lambda node: (bool(node["size_after"]), node["path"])),
    }


def build_move_page(changes: pd.DataFrame, limit: int) -> dict[str, Any]:
    """Return the units that change subject or topic. `changes` is changes.csv."""
    moves = changes[changes["change"].isin(["moved", "topic changed"])]

    def format_path(*names: str) -> str:
        return " > ".join(filter(None, names)) or "No subject"

    items = [
        {
            "title": move.title or move.id,
            "source": format_path(move.old_name, move.old_topic_name),
            "target": format_path(move.cluster_name, move.topic_name),
        }
        for move in moves.head(limit).itertuples()
    ]
    return {"total": len(moves), "items": items}


def _list_revertible_entries(result: Result) -> list[JournalEntry]:
    """Return the edits that are in effect, the latest first."""
    return [entry for entry in reversed(result.journal.entries) if not entry.is_reverted and entry.reverts is None]


def _build_unit_records(result: Result, rows: Iterable[int]) -> list[dict[str, Any]]:
    units = result.get_assignments(np.fromiter(rows, int))
    table = units[["key", "id", "title", "link", "course", "words"]].assign(
        note=taxonomy.format_notes(units["status"]),
        opening=strip_markup(units["opening"]),
        node=list(map(result.tree.resolve, units["node"])),
        subject=units["cluster"],
        second_subject=units["second_cluster"],
        confidence=units["confidence"].fillna(-1).astype(float).round(2),
        is_decided=units["decided_node"] != NO_NODE,
    )
    return table.to_dict("records")
