"""The guard that holds a bulk change, whether it comes from a run, a taxonomy file, `apply` or `learn`."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..common import format_examples
from ..corpora import normalize_name
from ._result import Result
from ._schema import EDIT_SOURCES, DecisionSource
from ._tree import NO_NODE, Tree, map_unique

MAX_UNGUARDED_COUNT = 3  # changes to this many units or names never hold a change
# Fractions of the known units.
MAX_AFFECTED_FRACTION = 0.05
MAX_REASSIGNED_FRACTION = 1 / 3
# Other fractions.
MIN_REMAINING_FRACTION = 0.2  # of a category's size; below it, the category counts as emptied
MAX_ABSORBED_FRACTION = 0.5  # of the units outside a subject
MAX_RENAMED_FRACTION = 0.5  # of the names that a user gave
#: The number of units that one edit may move in addition to MAX_AFFECTED_FRACTION.
MAX_DECISION_COUNTS = {DecisionSource.MOVE: 200, DecisionSource.ANSWER: 500}


def check_guards(before: Result, after: Result, allow_moves: bool = False) -> list[str]:
    """Return a message for each reason to hold the change from `before` to `after`.

    The guard compares categories: the subjects, and the deeper nodes of a taxonomy file. With `allow_moves`, as for
    a refit, units may be reassigned freely, and only the taxonomy file's nodes are guarded.
    """
    units = _join_units(before, after)
    if allow_moves:
        units = units[units["old"].isin(before.tree.get_taxonomy_file_ids())]
    checks = [_check_removed_names, _check_replaced_names, _check_absorption]
    checks += [] if allow_moves else [_check_emptied_categories, _check_moves]
    return [reason for check in checks if (reason := check(before, after, units))]


def exceeds_limit(count: int, max_fraction: float, total_count: int) -> bool:
    """Return whether `count` is above both `max_fraction` of `total_count` and MAX_UNGUARDED_COUNT."""
    return count > max(max_fraction * total_count, MAX_UNGUARDED_COUNT)


def _get_categories(tree: Tree, node_ids: ArrayLike) -> np.ndarray:
    """Return the deepest taxonomy file node in each node's path, or else its subject. An unknown id has NO_NODE."""

    def get_category(node_id: int) -> int:
        subject, *descendants = tree.get_path(node_id) if node_id in tree.nodes else [NO_NODE]
        return [subject, *(step for step in descendants if tree[step].from_taxonomy_file)][-1]

    return map_unique(get_category, node_ids)


def _get_destinations(old_tree: Tree, new_tree: Tree, node_ids: ArrayLike) -> np.ndarray:
    """Return each old node's category after the user's merges and node moves. A fit's moves of topics are ignored."""
    edited_ids = {node.id for node in new_tree.nodes.values() if node.is_manual or node.is_merged or node.source_path}

    def get_edited_ancestor(node_id: int) -> int:
        subject, *descendants = old_tree.get_path(node_id)
        return [subject, *(step for step in descendants if step in edited_ids)][-1]

    return _get_categories(new_tree, map_unique(get_edited_ancestor, node_ids))


def _join_units(before: Result, after: Result) -> pd.DataFrame:
    """Return the `old` and `new` category of each unit that had one.

    `is_direct` marks a new text or decision, and `is_moved` a change of category that counts against the limits.
    """
    columns = ["node", "decided_node", "decision_source", "predicted_subject", "text_hash"]
    old, new = (result.units.set_index("key")[columns] for result in (before, after))
    units = new.join(old[old["node"] != NO_NODE].add_prefix("old_"), how="inner")
    units["old"] = _get_categories(before.tree, units["old_node"])
    units["new"] = _get_categories(after.tree, units["node"])
    is_decided = (units["decided_node"] != units["old_decided_node"]) & (units["decided_node"] != NO_NODE)
    units["is_direct"] = is_decided | (units["text_hash"] != units["old_text_hash"])
    destinations = _get_destinations(before.tree, after.tree, units["old_node"])
    follows_node = (units["new"] == destinations) & (destinations != NO_NODE)
    moved = units[(units["new"] != units["old"]) & ~follows_node]
    is_expected = _is_move_to_added_node(before.tree, after.tree, moved) | _is_supported(before.tree, units, moved)
    return units.assign(is_moved=units.index.isin(moved.index[~is_expected]))


def _is_move_to_added_node(old_tree: Tree, new_tree: Tree, moved: pd.DataFrame) -> pd.Series:
    """Mark the moves that fill a new entry of the taxonomy file, or by which an edit renames or splits a category."""
    is_added = moved["new"].isin(new_tree.get_taxonomy_file_ids() - old_tree.get_taxonomy_file_ids())
    created = moved[~moved["new"].isin(list(old_tree.nodes)) & moved["decision_source"].isin(EDIT_SOURCES)]
    main_sources = created[["new", "old"]].value_counts().reset_index().drop_duplicates("new")
    return is_added | (moved["old"] == moved["new"].map(main_sources[:MAX_UNGUARDED_COUNT].set_index("new")["old"]))


def _is_supported(old_tree: Tree, units: pd.DataFrame, moved: pd.DataFrame) -> pd.Series:
    """Mark the classifier's moves that generalize earlier corrections from the same subject to the same category.

    Each such correction justifies moving MAX_AFFECTED_FRACTION of the units.
    """
    decided = units[(units["old_decided_node"] != NO_NODE) & (units["old_predicted_subject"] != NO_NODE)]
    decision_counts = decided.groupby([old_tree.get_subjects(decided["old_predicted_subject"]), "old"]).size()
    moves = pd.MultiIndex.from_arrays([old_tree.get_subjects(moved["old"]), moved["new"]])
    max_counts = MAX_AFFECTED_FRACTION * len(units) * decision_counts.reindex(moves, fill_value=0).to_numpy()
    return ~moved["is_direct"] & (moved.groupby(["old", "new"])["new"].transform("size") <= max_counts)


def _format_categories(tree: Tree, node_ids: pd.Series) -> str:
    return format_examples(map(tree.format_path, node_ids.value_counts().index))


def _check_removed_names(before: Result, after: Result, units: pd.DataFrame) -> str | None:
    kept_ids = {before.tree.resolve(node_id) for node_id in after.tree.get_taxonomy_file_ids() & set(before.tree.nodes)}
    removed = units["old"][units["old"].isin(before.tree.get_taxonomy_file_ids() - kept_ids)]
    if not exceeds_limit(len(removed), MAX_AFFECTED_FRACTION, len(before.units)):
        return None
    return (
        f"The taxonomy file no longer lists {_format_categories(before.tree, removed)}, with {len(removed):,} of the "
        f"{len(before.units):,} known units. Check whether it is complete."
    )


def _check_replaced_names(before: Result, after: Result, units: pd.DataFrame) -> str | None:
    """Detect names that moved to other nodes, as after sorting one column, and the replacement of most names."""
    nodes = [before.tree[node_id] for node_id in units["old"].unique().tolist()]
    old_names = {node.id: normalize_name(node.name) for node in nodes}
    kept_nodes = (node for node in after.tree.get_live_nodes() if node.id in old_names)
    renamed = {node.id: name for node in kept_nodes if (name := normalize_name(node.name)) != old_names[node.id]}
    released_names = {old_names[node_id] for node_id in renamed}
    swapped = units["old"][units["old"].isin([node_id for node_id in renamed if renamed[node_id] in released_names])]
    if exceeds_limit(len(swapped), MAX_AFFECTED_FRACTION, len(before.units)):
        return (
            f"{len(swapped):,} units of {_format_categories(before.tree, swapped)} would get the name of another node. "
            "Check whether the names are in the right rows."
        )
    user_ids = {node.id for node in nodes if node.user_name}
    replaced_ids = sorted(user_ids & set(renamed))
    if not exceeds_limit(len(replaced_ids), MAX_RENAMED_FRACTION, len(user_ids)):
        return None
    examples = format_examples(f"{before.tree[node_id].name} by {after.tree[node_id].name}" for node_id in replaced_ids)
    return f"{len(replaced_ids):,} of the {len(user_ids):,} names that you gave would be replaced: {examples}."


def _check_absorption(before: Result, after: Result, units: pd.DataFrame) -> str | None:
    """Detect a subject that takes most units of the subjects other than its largest source."""
    subjects = pd.DataFrame(
        {"old": before.tree.get_subjects(units["old"]), "new": after.tree.get_subjects(units["new"])}
    )
    old_sizes = subjects["old"].value_counts()
    for subject, sources in subjects[subjects["new"] != NO_NODE].groupby("new")["old"]:
        source_sizes = sources.value_counts()
        absorbed_count, outside_count = source_sizes.iloc[1:].sum(), len(units) - old_sizes[source_sizes.index[0]]
        is_large = exceeds_limit(absorbed_count, MAX_AFFECTED_FRACTION, len(before.units))
        if is_large and absorbed_count > MAX_ABSORBED_FRACTION * outside_count:
            return (
                f"The subject {after.tree[subject].name} would absorb {absorbed_count:,} of the {outside_count:,} "
                "units of the other subjects."
            )
    return None


def _check_emptied_categories(before: Result, after: Result, units: pd.DataFrame) -> str | None:
    old_sizes = units["old"].value_counts()
    new_sizes = (
        units["new"].where(units["is_moved"], units["old"]).value_counts().reindex(old_sizes.index, fill_value=0)
    )
    emptied_ids = old_sizes.index[new_sizes < MIN_REMAINING_FRACTION * old_sizes]
    removed_ids = before.tree.get_taxonomy_file_ids() - after.tree.get_taxonomy_file_ids()  # reported separately
    emptied = units["old"][units["is_moved"] & units["old"].isin(set(emptied_ids) - removed_ids)]
    if not exceeds_limit(len(emptied), MAX_AFFECTED_FRACTION, len(before.units)):
        return None
    return f"{_format_categories(before.tree, emptied)} would be left empty or almost empty, by {len(emptied):,} moves."


def _check_moves(before: Result, after: Result, units: pd.DataFrame) -> str | None:
    """Moves by a unit's own text, label or decision have a lower limit than reassignments by the classifier."""
    moved, known_count = units[units["is_moved"]], len(before.units)
    sources = moved["decision_source"][moved["is_direct"]]
    allowed_count = sum(min(limit, (sources == source).sum()) for source, limit in MAX_DECISION_COUNTS.items())
    if exceeds_limit(len(sources) - allowed_count, MAX_AFFECTED_FRACTION, known_count):
        return (
            f"{len(sources):,} of the {known_count:,} known units would change their subject, "
            "because of new text, labels or corrections."
        )
    if exceeds_limit(len(moved), MAX_REASSIGNED_FRACTION, known_count):
        return f"{len(moved):,} of the {known_count:,} known units would change their subject."
    return None
