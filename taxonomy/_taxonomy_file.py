"""Synchronizing the tree with the entries of a taxonomy file."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from ..corpora import TaxonomyEntry, normalize_name
from ._entry_matching import match_entries, normalize_path
from ._result import Result
from ._slugs import slugify
from ._tree import NO_NODE, Node, Tree, map_unique, validate_name


def apply_taxonomy_entries(result: Result, entries: list[TaxonomyEntry], classify: Callable[[], Result]) -> Result:
    """Update the tree from the entries. Only what changed in the file since the last run overrides an edit.

    `classify` is passed to `match_entries`.
    """
    tree, curated_ids = result.tree.copy(), result.get_curated_ids()
    matches = match_entries(result, entries, classify)
    for node_id in tree.get_taxonomy_file_ids() - {node.id for node in matches.values()}:
        node = tree[node_id]
        if node.name == node.source_path[-1]:
            node.generated_name, node.user_name = node.name, ""
        node.source_path, node.source_description, node.code = [], "", ""
    old_ids_by_path = {tuple(node.source_path): node.id for node in result.tree.nodes.values()} | {(): NO_NODE}
    paths, ids_by_path = {normalize_path(entry.path) for entry in entries}, {"": NO_NODE}
    for entry in entries:
        node = tree[matches[entry].id] if entry in matches else tree.add_node()
        parent = ids_by_path[normalize_path(entry.path[:-1])]
        is_newly_listed = not node.from_taxonomy_file
        if is_newly_listed:
            _adopt_node(tree, node, entry, curated_ids)
        has_new_parent = is_newly_listed or old_ids_by_path.get(tuple(node.source_path[:-1])) != parent
        if (has_new_parent or not node.is_manual) and node.id not in tree.get_path(parent):
            node.parent, node.alias = parent, None if parent == NO_NODE else node.alias
        has_name_conflict = has_new_parent and normalize_path([*entry.path[:-1], node.name]) in paths
        if node.source_path[-1:] != [name := validate_name(entry.path[-1])] or has_name_conflict:
            node.user_name = name
        if entry.description != node.source_description:
            node.user_description = entry.description or node.user_description
        node.source_path, node.source_description, node.code = list(entry.path), entry.description, entry.code
        ids_by_path[normalize_path(entry.path)] = node.id
    _merge_same_named_siblings(tree)
    return replace(result, tree=tree)


def _adopt_node(tree: Tree, node: Node, entry: TaxonomyEntry, curated_ids: set[int]) -> None:
    """Prepare a node that the file lists for the first time. The entry's slug takes precedence over generated ones."""
    node.merged_into, slug = NO_NODE, slugify(entry.path[-1])
    if node.slug and len(entry.path) > 1:  # only subjects have generated topics
        for child in tree.get_children(node.id):
            if child.id not in curated_ids and not tree.get_children(child.id):
                child.merged_into, child.generated_name = node.id, ""
    if node.slug and not node.user_name:  # `generate_slugs` derives another from the entry's name
        node.former_slugs, node.slug = [*node.former_slugs, node.slug], ""
    for topic in tree.nodes.values():
        is_generated = topic.parent != NO_NODE and not (topic.user_name or topic.is_merged)
        if is_generated and topic.slug == slug and len(entry.path) == 1:
            topic.slug = ""


def _merge_same_named_siblings(tree: Tree) -> None:
    """Merge each node into the sibling of the same name that is from the file, or else that a user named."""
    survivors: dict[tuple[int, str], Node] = {}
    nodes = [node for node in tree.get_live_nodes() if node.name]
    nodes.sort(key=lambda node: (len(tree.get_path(node.id)), not node.from_taxonomy_file, not node.user_name))
    for node in nodes:
        if (survivor := survivors.setdefault((tree.resolve(node.parent), normalize_name(node.name)), node)) is not node:
            node.merged_into = survivor.id


def redirect_emptied_nodes(result: Result) -> Result:
    """Merge each generated or removed node that lost all its units into the file's node that has most of them."""
    tree, units = result.tree.copy(), result.units
    kept_ids = {
        step for node_id in {*units["node"].unique(), *result.get_curated_ids()} for step in tree.get_path(node_id)
    }
    counts = units[["previous_node", "node"]].value_counts()
    moves = [
        (source, target, count)
        for (previous_node, node_id), count in counts.to_dict().items()
        for source in set(tree.get_path(previous_node)) - kept_ids
        for target in [step for step in tree.get_path(node_id) if tree[step].from_taxonomy_file][-1:]
    ]
    totals = pd.DataFrame(moves, columns=["source", "target", "count"]).groupby(["source", "target"])["count"].sum()
    for source, target in totals.groupby("source").idxmax():
        # Without a name, it neither attracts units nor counts as a user's merge.
        tree[source].merged_into, tree[source].generated_name = int(target), ""
    return replace(result, tree=tree)


def restore_previous_nodes(previous_tree: Tree, result: Result) -> Result:
    """After the taxonomy file changed, move units back unless their node was removed or a new node took them."""
    tree, units = result.tree, result.units
    old_ids, new_ids = previous_tree.get_taxonomy_file_ids(), tree.get_taxonomy_file_ids()
    added_ids, removed_ids = new_ids - old_ids, old_ids - new_ids
    is_in_added = map_unique(lambda node_id: not added_ids.isdisjoint(tree.get_path(node_id)), units["node"], bool)
    previous_nodes = units["previous_node"]
    was_in_kept = map_unique(
        lambda node_id: (
            removed_ids.isdisjoint(previous_tree.get_path(node_id))
            and added_ids.isdisjoint(tree.get_path(node_id)[-1:])
        ),
        previous_nodes,
        bool,
    )
    has_moved = (previous_nodes != NO_NODE) & (units["node"] != previous_nodes) & (units["decided_node"] == NO_NODE)
    is_restored = has_moved & was_in_kept & ~is_in_added
    units = units.assign(node=np.where(is_restored, previous_nodes, units["node"]), is_pending=is_restored)
    return replace(result, units=units)
