"""Matching the entries of a taxonomy file to nodes, as one scored assignment."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher, get_close_matches

import numpy as np
import pandas as pd
import scipy

from ..corpora import TaxonomyEntry, normalize_name
from ._history import had_text
from ._result import Result
from ._tree import NO_NODE, Node, Tree

# The score of a pair is the sum of its evidence. Shared units add their Jaccard index, up to 1.
PATH_SCORE = 4
FILE_NAME_SCORE = 4  # the name of a node that is from the file
CODE_SCORE = 3
NAME_SCORE = 2.5  # the name of another subject, or of a node that a user named
FORMER_NAME_SCORE = 2
MISSPELLING_SCORE = 0.5
FILE_NODE_SCORE = 0.2  # a name that has left the file makes a rename more likely
MIN_SCORE = 0.5
MIN_SPELLING_SIMILARITY = 0.8


def match_entries(
    result: Result, entries: list[TaxonomyEntry], classify: Callable[[], Result]
) -> dict[TaxonomyEntry, Node]:
    """Match entries to nodes one to one, by path, name, code, former names and shared units.

    `classify` returns the classification of a sample of the units by the entries alone, under the index of
    `result.units`. It is called only if an entry is not in the tree under the same path, name or code.
    """
    tree = result.tree
    matches = _match_unchanged_entries(tree, entries)
    free_entries, matched_nodes = [entry for entry in entries if entry not in matches], set(matches.values())
    nodes = [node for node in tree.nodes.values() if node not in matched_nodes]
    if not (free_entries and nodes):
        return matches
    scores = _score_identifiers(tree, free_entries, nodes)
    is_certain = scores > FORMER_NAME_SCORE
    is_unique = is_certain & (is_certain.sum(axis=0) == 1) & (is_certain.sum(axis=1, keepdims=True) == 1)
    if not is_unique.any(axis=1).all():
        scores += MISSPELLING_SCORE * _find_misspellings(free_entries, nodes)
        scores += [FILE_NODE_SCORE * node.from_taxonomy_file for node in nodes]
        scores += _compute_overlap(result, classify(), free_entries, nodes)
    scores[scores < MIN_SCORE] = 0
    pairs = zip(*scipy.optimize.linear_sum_assignment(scores, maximize=True), strict=True)
    return matches | {free_entries[row]: nodes[column] for row, column in pairs if scores[row, column]}


def normalize_path(path: Sequence[str]) -> str:
    """Return the comparison key of a path of names."""
    return normalize_name(" > ".join(path))


def _match_unchanged_entries(tree: Tree, entries: list[TaxonomyEntry]) -> dict[TaxonomyEntry, Node]:
    """Match the paths that the file already had, unless the file now also lists the name that a user gave the node."""
    nodes = {normalize_path(node.source_path): node for node in tree.nodes.values()}
    matches = {entry: nodes[path] for entry in entries if (path := normalize_path(entry.path)) in nodes}
    new_paths = {normalize_path(entry.path) for entry in entries if entry not in matches}
    return {
        entry: node for entry, node in matches.items() if normalize_path([*entry.path[:-1], node.name]) not in new_paths
    }


def _score_identifiers(tree: Tree, entries: list[TaxonomyEntry], nodes: list[Node]) -> np.ndarray:
    """Return the scores for equal paths, names, codes and former names, shape (n_entries, n_nodes)."""

    def compare(entry_texts: list[str], node_texts: list[str]) -> np.ndarray:
        keys = pd.Series([normalize_name(text) or None for text in entry_texts + node_texts])
        entry_keys, node_keys = np.split(pd.factorize(keys)[0], [len(entries)])
        return (entry_keys[:, None] == node_keys) & (node_keys >= 0)

    names, paths = [entry.path[-1] for entry in entries], [" > ".join(entry.path) for entry in entries]
    has_path = compare(paths, ["" if node.is_merged else tree.format_path(node.id) for node in nodes])
    has_name = compare(names, [node.name if node.user_name or node.parent == NO_NODE else "" for node in nodes])
    has_file_name = compare(names, ["".join(node.source_path[-1:]) for node in nodes])
    has_code = compare([entry.code for entry in entries], [node.code for node in nodes])
    # If an entry has one node's code and another node's name, the rows were renumbered, and no code is evidence.
    is_confirmed = has_code & has_file_name
    is_unconfirmed = ~is_confirmed.any(axis=0) & ~is_confirmed.any(axis=1, keepdims=True)
    if ((has_code & is_unconfirmed).any(axis=1) & (has_file_name & is_unconfirmed).any(axis=1)).any():
        has_code[:] = False
    name_scores = np.where([node.from_taxonomy_file for node in nodes], FILE_NAME_SCORE, NAME_SCORE)
    scores = PATH_SCORE * has_path + name_scores * (has_name | has_file_name) + CODE_SCORE * has_code
    for column, node in enumerate(nodes):
        if node.user_name or not node.name:  # a redirect has no name
            for row in np.flatnonzero(scores.max(axis=1) <= FORMER_NAME_SCORE):
                scores[row, column] = FORMER_NAME_SCORE * had_text(tree, node.id, names[row])
    return scores


def _find_misspellings(entries: list[TaxonomyEntry], nodes: list[Node]) -> np.ndarray:
    """Return whether an entry's name and a user's name differ only in spelling, shape (n_entries, n_nodes)."""
    node_names = np.array([normalize_name(node.user_name) for node in nodes])
    candidates, is_misspelt = set(node_names.tolist()), np.zeros((len(entries), len(nodes)), bool)
    for row, name in enumerate(normalize_name(entry.path[-1]) for entry in entries):
        for candidate in get_close_matches(name, candidates, cutoff=MIN_SPELLING_SIMILARITY):
            # Common words would make "Chemical engineering" resemble "Mechanical engineering".
            common_words = set(name.split()) & set(candidate.split())
            left, right = (
                "".join(word for word in text.split() if word not in common_words) for text in (name, candidate)
            )
            is_misspelt[row, node_names == candidate] = (
                SequenceMatcher(None, left, right).ratio() >= MIN_SPELLING_SIMILARITY
            )
    return is_misspelt


def _compute_overlap(result: Result, classified: Result, entries: list[TaxonomyEntry], nodes: list[Node]) -> np.ndarray:
    """Return the Jaccard index of each entry's and each node's units, shape (n_entries, n_nodes)."""
    units = pd.DataFrame({"old": result.units["node"], "new": classified.units["node"]}).dropna().astype(int)
    units = units[units["old"] != NO_NODE]
    ids_by_path = {tuple(node.source_path): node.id for node in classified.tree.nodes.values()}
    entry_units = _build_membership(classified.tree, units["new"], [ids_by_path[entry.path] for entry in entries])
    node_units = _build_membership(result.tree, units["old"], [node.id for node in nodes])
    shared_counts = (entry_units.T @ node_units).toarray()
    union_counts = entry_units.sum(axis=0)[:, None] + node_units.sum(axis=0) - shared_counts
    return shared_counts / union_counts.clip(1)


def _build_membership(tree: Tree, unit_nodes: pd.Series, node_ids: list[int]) -> scipy.sparse.csr_array:
    """Return the indicator of each unit being within each node, shape (n_units, n_nodes)."""
    paths = tree.get_paths(unit_nodes)
    columns = pd.Index(node_ids).get_indexer(paths.ravel()).reshape(paths.shape)
    rows, levels = np.nonzero(columns >= 0)
    return scipy.sparse.csr_array((np.ones(len(rows)), (rows, columns[rows, levels])), (len(paths), len(node_ids)))
