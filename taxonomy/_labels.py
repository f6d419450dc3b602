"""Converting a labels column to decisions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..common import InputError
from ..common.limits import MAX_SUBJECT_COUNT
from ..corpora import normalize_name
from ._cluster_matching import match_clusters
from ._decisions import apply_constraints
from ._result import Result
from ._schema import EDIT_SOURCES, DecisionSource
from ._tree import NO_NODE, Tree


def apply_labels(result: Result, labels: pd.Series) -> Result:
    """Record each label as a decision, unless an edit decided the unit. A removed label removes its decision."""
    codes, names = pd.factorize(labels.replace("", None), sort=True)
    if len(names) > MAX_SUBJECT_COUNT:
        raise InputError(f"The labels have {len(names):,} distinct values, over the limit of {MAX_SUBJECT_COUNT}.")
    tree, units = result.tree.copy(), result.units
    label_nodes = _resolve_labels(tree, names, codes, tree.get_subjects(units["previous_node"]))
    nodes = np.array([*label_nodes, NO_NODE], np.int32)[codes]
    is_edited = units["decision_source"].isin(EDIT_SOURCES)
    sources = np.where(nodes == NO_NODE, DecisionSource.NONE, DecisionSource.LABEL).astype(np.int8)
    units = units.assign(
        decided_node=np.where(is_edited, units["decided_node"], nodes),
        decision_source=np.where(is_edited, units["decision_source"], sources),
        is_rewritten=units["is_rewritten"] & (nodes == NO_NODE),
    )
    return apply_constraints(replace(result, tree=tree, units=units))


def _resolve_labels(tree: Tree, names: pd.Index, codes: np.ndarray, previous_subjects: np.ndarray) -> list[int]:
    """Return each label's node: by earlier use, by name, by its units' previous subject, or else a new subject."""
    keys = [normalize_name(name) for name in names]
    nodes_by_key = {}
    for key, name in zip(keys, names, strict=True):
        # A label can name a subject, or a deeper node that a user named. A number is not an id here.
        matches = [node for node in tree.match_nodes(name, match_ids=False) if node.parent == NO_NODE or node.user_name]
        if len(matches) == 1:
            nodes_by_key[key] = matches[0].id
    nodes_by_key |= {key: node.id for node in tree.nodes.values() for key in node.labels}
    reserved_ids = [node.id for node in tree.get_live_nodes() if node.user_name]
    reserved_ids += [nodes_by_key[key] for key in keys if key in nodes_by_key]
    inherited = match_clusters(codes, np.where(np.isin(previous_subjects, reserved_ids), NO_NODE, previous_subjects))
    for code, (key, name) in enumerate(zip(keys, names, strict=True)):
        if key not in nodes_by_key:
            nodes_by_key[key] = inherited[code] if code in inherited else tree.add_node().id
        node = tree[nodes_by_key[key]]
        node.user_name = node.user_name or name
        node.labels = sorted({*node.labels, key})
    return [nodes_by_key[key] for key in keys]
