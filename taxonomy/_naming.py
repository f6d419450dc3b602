"""Generating the nodes' top terms, names and descriptions."""

from dataclasses import replace
from itertools import chain, count

import numpy as np
import pandas as pd

from ..clustering import ClusterNamer
from ..textprep import format_description, get_name_terms, get_parent_field, has_common_stem
from ._fit import Fit
from ._tree import NO_NODE, Tree

DESCRIPTION_TERM_COUNT = 5
SIZE_EXPONENT = 0.1  # if a name fits two nodes equally well, the larger node gets it


def name_nodes(fit: Fit) -> Fit:
    """Generate the missing names and descriptions. Subjects' top terms are always recomputed."""
    tree, namer = fit.tree.copy(), ClusterNamer(fit.features)
    parents = np.full(len(fit.units), NO_NODE)
    for nodes in tree.get_paths(fit.units["node"]).T:
        for parent in np.unique(parents[nodes != NO_NODE]).tolist():
            parent_rows = np.flatnonzero(parents == parent if parent != NO_NODE else nodes != NO_NODE)
            children = nodes[parent_rows]
            child_ids = pd.Series(children[children != NO_NODE]).value_counts().index.tolist()
            members = {child_id: parent_rows[children == child_id] for child_id in child_ids}
            _name_children(tree, namer, parent, parent_rows, members)
        parents = nodes
    return replace(fit, tree=tree)


def _name_children(
    tree: Tree, namer: ClusterNamer, parent: int, parent_rows: np.ndarray, members: dict[int, np.ndarray]
) -> None:
    language = namer.corpus.language
    ancestors = [tree[node_id] for node_id in tree.get_path(parent)]
    used_names = {get_name_terms(node.name, language) for node in tree.get_children(parent) + ancestors if node.name}

    def try_name(node_id: int, name: str) -> bool:
        if tree[node_id].name or get_name_terms(name, language) in used_names:
            return False
        tree[node_id].generated_name = name
        used_names.add(get_name_terms(name, language))
        return True

    unnamed = {node_id: rows for node_id, rows in members.items() if not tree[node_id].name}
    candidates = [
        (score * len(rows) ** SIZE_EXPONENT, node_id, name)
        for node_id, rows in unnamed.items()
        for score, name in namer.score_listed_names(rows, parent_rows)
    ]
    ancestor_fields = {get_parent_field(node.name) for node in ancestors}
    for _, node_id, name in sorted(candidates, key=lambda candidate: -candidate[0]):
        if name not in ancestor_fields:
            try_name(node_id, name)

    frequency = namer.compute_background_frequency(parent_rows)
    for node_id, rows in members.items():
        node = tree[node_id]
        if node.terms and node_id not in unnamed and (parent != NO_NODE or node.language != language):
            continue
        ranked_terms = namer.rank_terms(rows, frequency)
        node.terms, node.language = namer.select_top_terms(ranked_terms), language
        if node_id in unnamed or not node.generated_description:
            node.generated_description = format_description(node.terms[:DESCRIPTION_TERM_COUNT], language)
        if not node.name:
            phrases = namer.generate_names(rows, ranked_terms)
            if parent == NO_NODE and (broader := namer.find_broader_name(rows)):
                phrases = (f"{broader}: {phrase}" for phrase in phrases if not has_common_stem(broader, phrase))
            numbered = (f"{node.terms[0]} ({number})" for number in count(2))
            for name in chain(phrases, namer.generate_names(rows, ranked_terms), numbered):
                if try_name(node_id, name):
                    break
