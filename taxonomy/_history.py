"""Earlier assignments and names, which distinguish an outdated spreadsheet cell from a correction."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..corpora import normalize_name
from ._diff import find_changed_rows
from ._result import Result
from ._schema import HISTORY_COLUMNS
from ._slugs import generate_slugs
from ._tree import NO_NODE, NodeState, Tree

MIN_HISTORY_CAPACITY = 100_000  # rows; a larger catalog keeps as many rows as it has units
MAX_FORMER_STATES = 50  # of one node


def create_next_version(before: Result, after: Result) -> Result:
    """Return `after` as the version that follows `before`, with slugs, and with the states that it replaces.

    `after` may be an earlier result that an undo restores: history and counters always continue from `before`.
    """
    version, tree = max(before.version, after.version) + 1, generate_slugs(after.tree)
    tree.next_id, tree.former_states = max(before.tree.next_id, tree.next_id), dict(before.tree.former_states)
    for old in before.tree.nodes.values():
        new = tree.nodes.get(old.id)
        if not new or new.state != old.state:
            tree.former_states[old.id] = [*tree.former_states.get(old.id, []), old.state][-MAX_FORMER_STATES:]
            if new and new.revision == old.revision:
                new.revision = version

    old_rows, new_rows = find_changed_rows(before, after)
    old_paths = before.tree.get_paths(before.units["node"].to_numpy()[old_rows])[:, :2]
    has_moved = (old_paths != tree.get_paths(after.units["node"].to_numpy()[new_rows])[:, :2]).any(axis=1)
    rows = np.c_[before.units["key"].to_numpy()[old_rows], old_paths, np.full(len(old_rows), before.version)]
    history = pd.concat([before.history, pd.DataFrame(rows[has_moved], columns=HISTORY_COLUMNS)], ignore_index=True)
    keys = (table["key"].to_numpy() for table in (before.units, before.absent_units, after.units))
    return replace(
        after,
        tree=tree,
        history=history.tail(max(len(after.units), MIN_HISTORY_CAPACITY)),
        version=version,
        next_key=max(before.next_key, *(int(column.max(initial=-1)) + 1 for column in keys)),
    )


def get_node_states(tree: Tree, node_id: int) -> list[NodeState]:
    """Return the node's former states, followed by its current state if it still exists."""
    return tree.former_states.get(node_id, []) + ([tree[node_id].state] if node_id in tree.nodes else [])


def had_text(tree: Tree, node_id: int, text: str) -> bool:
    """Return whether the node has or had this name or description. The empty text belongs to NO_NODE."""
    if node_id == NO_NODE or not text:
        return node_id == NO_NODE and not text
    known_texts = (known for state in get_node_states(tree, node_id) for known in (state.name, state.description))
    return normalize_name(text) in map(normalize_name, known_texts)


def get_assignment_intervals(result: Result, units: pd.DataFrame) -> pd.DataFrame:
    """Return each `cluster` and `topic` of the units, with the versions `since` and `until`, under their index."""
    paths = result.tree.get_paths(units["node"])
    current = pd.DataFrame({"cluster": paths[:, 0], "topic": paths[:, 1], "until": result.version}, units.index)
    past = units[["key"]].reset_index(names="row").merge(result.history).set_index("row").drop(columns="key")
    intervals = pd.concat([past, current]).sort_values("until", kind="stable")
    return intervals.assign(since=intervals.groupby(level=0)["until"].shift(fill_value=-1) + 1)


def infer_base_version(intervals: pd.DataFrame, agreement: np.ndarray) -> int:
    """Return the latest version with the highest total `agreement`, which has a score for each interval."""
    length = intervals["until"].max() + 2
    starts = np.bincount(intervals["since"], agreement, length)
    totals = (starts - np.bincount(intervals["until"] + 1, agreement, length)).cumsum()[:-1]
    return int(np.flatnonzero(totals >= totals.max() - 1e-9)[-1])
