"""Structural changes that several edits share. Each modifies `draft.tree`."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain, permutations, zip_longest

import numpy as np
import pandas as pd

from ..common import InputError
from ..common.limits import MAX_TREE_DEPTH
from ..corpora import normalize_name
from ..taxonomy import NO_NODE, DecisionSource, Model, Node, Result, Tree

TOP_TERM_COUNT = 10


def merge_nodes(draft: Result, node_ids: list[int]) -> Result:
    """Merge the nodes into the first one, which keeps its name. Children of the same name merge too."""
    tree = draft.tree
    target, *sources = nodes = [tree[node_id] for node_id in dict.fromkeys(map(tree.resolve, node_ids))]
    if not sources:
        raise InputError("A merge needs at least two different subjects or topics.")
    for outer, inner in permutations(nodes, 2):
        if outer.id in tree.get_path(inner.id):
            raise InputError(f"{inner.name!r} is part of {outer.name!r} already.")
    interleaved_terms = chain.from_iterable(zip_longest(*(node.terms for node in nodes)))
    target.terms = list(filter(None, dict.fromkeys(interleaved_terms)))[:TOP_TERM_COUNT]
    for node in sources:
        node.merged_into = target.id
    _merge_same_named_children(tree, target.id)
    return finish_restructuring(draft)


def reparent_node(draft: Result, node_id: int, parent: int) -> Result:
    """Move a node with its units and its children."""
    tree = draft.tree
    node = tree[tree.resolve(node_id)]
    if node.id in tree.get_path(parent):
        raise InputError(f"{node.name!r} cannot be moved into itself.")
    tree.check_name_is_free(node.name, parent, excluded_id=node.id)
    if parent == NO_NODE:
        node.alias = None
    node.parent, node.is_manual = parent, True
    return finish_restructuring(draft)


def finish_restructuring(draft: Result) -> Result:
    """Check the tree's depth. A decided unit whose node has left its decided node follows, as the later decision."""
    if draft.tree.get_depth() > MAX_TREE_DEPTH:
        raise InputError(f"The tree would have more than {MAX_TREE_DEPTH} levels.")

    def update_decisions(units: pd.DataFrame) -> pd.DataFrame:
        decided = units[["node", "decided_node"]][units["decided_node"] != NO_NODE]
        rows = decided.index[~draft.tree.is_within(decided["node"], decided["decided_node"])]
        units = units.copy(deep=False)
        if len(rows):
            units.loc[rows, "decided_node"] = units.loc[rows, "node"]
            units.loc[rows, "decision_source"] = DecisionSource.MOVE
        return units

    return replace(draft, units=update_decisions(draft.units), absent_units=update_decisions(draft.absent_units))


def find_dependent_ids(tree: Tree, node_ids: Collection[int]) -> set[int]:
    """Return the nodes, with their descendants and with all nodes that were merged into these."""
    found = set(node_ids)
    while added := {node.id for node in tree.nodes.values() if {node.parent, node.merged_into} & found} - found:
        found |= added
    return found


def remove_nodes(draft: Result, node_ids: Collection[int], successor: int = NO_NODE) -> Result:
    """Remove nodes, and replace each reference to them by `successor`. Their units become pending."""
    removed_ids, models = list(node_ids), {}
    for language, model in draft.models.items():
        models[language] = _replace_leaves(model, np.isin(model.leaves, removed_ids), successor)
    tables = [draft.units.assign(is_pending=draft.units["is_pending"] | draft.units["node"].isin(removed_ids))]
    tables.append(draft.absent_units.copy(deep=False))
    for table in tables:
        for name in ("node", "predicted_subject", "second_subject"):
            table[name] = table[name].mask(table[name].isin(removed_ids), successor)
    for node_id in removed_ids:
        del draft.tree.nodes[node_id]
    return replace(draft, models=models, units=tables[0], absent_units=tables[1])


def _replace_leaves(model: Model, is_removed: np.ndarray, successor: int) -> Model:
    if successor != NO_NODE or not is_removed.any():
        return replace(model, leaves=np.where(is_removed, successor, model.leaves).tolist())
    if is_removed.all():
        raise InputError("The classifier would have no node left to predict. Run `microclust learn` first.")
    return Model(
        model.vectorizer, model.classifier.keep_leaves(~is_removed), np.array(model.leaves)[~is_removed].tolist()
    )


def _merge_same_named_children(tree: Tree, parent: int) -> None:
    nodes_by_name: dict[str, Node] = {}
    for child in sorted(tree.get_children(parent), key=lambda child: (not child.user_name, child.parent != parent)):
        if (first := nodes_by_name.setdefault(normalize_name(child.name), child)) is not child:
            child.merged_into = first.id
            _merge_same_named_children(tree, first.id)
