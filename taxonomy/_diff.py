"""The differences between two results."""

from collections import Counter

import numpy as np
import pandas as pd

from ..corpora import is_in, take_rows
from ._result import Result
from ._tables import build_node_columns
from ._tree import NO_NODE


def join_common_units(before: Result, after: Result, *extra_columns: str) -> pd.DataFrame:
    """Return, by key, the assignments of the units in both results. The columns of `before` have the prefix old_."""
    columns = ["node", "cluster", "topic", *extra_columns]
    old, new = (result.get_assignments().set_index("key")[columns] for result in (before, after))
    return new.join(old.add_prefix("old_"), how="inner")


def find_changed_rows(before: Result, after: Result) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows in `before` and in `after` of the common units that have another path in the tree."""
    old_rows, new_rows = _match_keys(before, after)
    old_nodes, new_nodes = before.units["node"].to_numpy()[old_rows], after.units["node"].to_numpy()[new_rows]
    common_ids = before.tree.nodes.keys() & after.tree.nodes.keys()
    moved_ids = [node_id for node_id in common_ids if before.tree.get_path(node_id) != after.tree.get_path(node_id)]
    is_changed = (old_nodes != new_nodes) | np.isin(new_nodes, moved_ids)
    return old_rows[is_changed], new_rows[is_changed]


def compute_changes(before: Result, after: Result) -> pd.DataFrame:
    """Return changes.csv: a row for each change of a subject, then of a topic, then of a unit."""
    kinds, old_rows, new_rows = _list_unit_changes(before, after)
    # Row -1, of a new or a removed unit, has no node.
    old_paths, new_paths = (
        result.tree.get_paths(np.append(result.units["node"], NO_NODE)[rows])[:, :2]
        for result, rows in ((before, old_rows), (after, new_rows))
    )
    is_move = np.isin(kinds, ("moved", "topic changed"))
    node_kinds, old_nodes, new_nodes = _list_node_changes(before, after, old_paths[is_move], new_paths[is_move])
    old_paths, new_paths = np.vstack([old_nodes, old_paths]), np.vstack([new_nodes, new_paths])

    is_removed, is_new = new_rows < 0, old_rows < 0
    old_texts = take_rows(before.units[["id", "title"]], old_rows[~is_new]).set_axis(np.flatnonzero(~is_new))
    new_texts = take_rows(after.units[["id", "title"]], new_rows[~is_removed]).set_axis(np.flatnonzero(~is_removed))
    index = np.arange(-len(node_kinds), len(kinds))
    texts = pd.concat([new_texts, old_texts[is_removed[~is_new]]]).reindex(index, fill_value="")
    old_ids = old_texts["id"].reindex(index, fill_value="")
    return pd.DataFrame(
        {
            "change": pd.array([*node_kinds, *kinds], dtype="str"),
            "id": texts["id"].array,
            "title": texts["title"].array,
            **build_node_columns(after.tree, new_paths[:, 0], "cluster", "cluster_name"),
            **build_node_columns(before.tree, old_paths[:, 0], "old_cluster", "old_name"),
            **build_node_columns(after.tree, new_paths[:, 1], "topic", "topic_name"),
            **build_node_columns(before.tree, old_paths[:, 1], "old_topic", "old_topic_name"),
            "old_id": old_ids.mask(old_ids == texts["id"], "").array,
        }
    )


def count_visible_nodes(result: Result) -> Counter[int]:
    """Return the number of units within each node that has units or that a user defined."""
    tree = result.tree
    sizes = Counter({node.id: 0 for node in tree.get_live_nodes() if node.from_taxonomy_file or node.is_manual})
    for leaf, count in result.units["node"].value_counts(sort=False).items():
        for node_id in tree.get_path(leaf):
            sizes[node_id] += count
    return sizes


def _match_keys(before: Result, after: Result) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows in `before` and in `after` of the units that both have."""
    old_keys, new_keys = before.units["key"], after.units["key"]
    if old_keys.equals(new_keys):
        return (rows := np.arange(len(old_keys))), rows
    old_rows = pd.Index(old_keys).get_indexer(new_keys)
    return old_rows[old_rows >= 0], np.flatnonzero(old_rows >= 0)


def _list_unit_changes(before: Result, after: Result) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the kind of each change, and the unit's row in `before` and in `after`, or -1."""
    old, new, common = before.units, after.units, np.array(_match_keys(before, after))
    is_edited = is_renumbered = np.zeros(common.shape[1], bool)
    if not all(old[name].equals(new[name]) for name in ("key", "text_hash", "id")):
        is_edited = old["text_hash"].to_numpy()[common[0]] != new["text_hash"].to_numpy()[common[1]]
        old_ids, new_ids = old["id"].iloc[common[0]], new["id"].iloc[common[1]]
        # Ids that are row numbers shift whenever a row is removed, so a reused id is not reported.
        is_renumbered = ~is_edited & ~is_in(new_ids, old["id"]).to_numpy() & ~is_in(old_ids, new["id"]).to_numpy()
    changed = np.array(find_changed_rows(before, after))
    old_paths = before.tree.get_paths(old["node"].to_numpy()[changed[0]])
    new_paths = after.tree.get_paths(new["node"].to_numpy()[changed[1]])
    is_moved = old_paths[:, 0] != new_paths[:, 0]
    has_new_topic = (old_paths[:, 1] != new_paths[:, 1]) | (new_paths[:, 2:] != NO_NODE).any(axis=1)
    removed, added = np.delete(np.arange(len(old)), common[0]), np.delete(np.arange(len(new)), common[1])
    row_pairs = {
        "new": np.array([np.full_like(added, -1), added]),
        "edited": common[:, is_edited],
        "new id": common[:, is_renumbered],
        "moved": changed[:, is_moved],
        "topic changed": changed[:, ~is_moved & has_new_topic],
        "removed": np.array([removed, np.full_like(removed, -1)]),
    }
    old_rows, new_rows = np.hstack(list(row_pairs.values()))
    kinds = np.repeat(np.array(list(row_pairs), object), [pairs.shape[1] for pairs in row_pairs.values()])
    return kinds, old_rows, new_rows


def _list_node_changes(
    before: Result, after: Result, old_paths: np.ndarray, new_paths: np.ndarray
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the kind of each change, and its old and new subject and topic. The paths are those of moved units."""
    rows, old_sizes, new_sizes = [], count_visible_nodes(before), count_visible_nodes(after)
    for depth, kind in enumerate(("subject", "topic"), start=1):
        old_ids = {node_id for node_id in old_sizes if len(before.tree.get_path(node_id)) == depth}
        new_ids = {node_id for node_id in new_sizes if len(after.tree.get_path(node_id)) == depth}
        sources, targets = old_paths[:, depth - 1], new_paths[:, depth - 1]
        for node_id in sorted(new_ids - old_ids):
            source = _find_majority(sources[targets == node_id], new_sizes[node_id])
            rows.append((kind, "appeared" if source == NO_NODE else "split", node_id, source))
        for node_id in sorted(old_ids - new_ids):
            target = _find_majority(targets[sources == node_id], old_sizes[node_id])
            if node_id in after.tree.nodes and after.tree.resolve(node_id) in new_ids:
                target = after.tree.resolve(node_id)
            rows.append((kind, "went" if target == NO_NODE else "merged", target, node_id))
        for node_id in sorted(old_ids & new_ids):
            if before.tree[node_id].name != after.tree[node_id].name:
                rows.append((kind, "renamed", node_id, node_id))
            if before.tree[node_id].parent != after.tree[node_id].parent:
                rows.append((kind, "moved", node_id, node_id))
    new_nodes, old_nodes = (np.array([row[index] for row in rows], int) for index in (2, 3))
    is_topic = np.array([row[0] == "topic" for row in rows], bool)
    return (
        [f"{kind} {event}" for kind, event, *_ in rows],
        np.c_[before.tree.get_subjects(old_nodes), np.where(is_topic, old_nodes, NO_NODE)],
        np.c_[after.tree.get_subjects(new_nodes), np.where(is_topic, new_nodes, NO_NODE)],
    )


def _find_majority(nodes: np.ndarray, unit_count: int) -> int:
    """Return the node that occurs more than `unit_count` / 2 times, or NO_NODE."""
    node_ids, counts = np.unique(nodes, return_counts=True)
    return int(node_ids[counts.argmax()]) if counts.max(initial=0) > unit_count / 2 else NO_NODE
