"""Classifying the training units into existing nodes, from decisions, node names and previous assignments."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from .. import clustering, textprep
from ..clustering import build_indicator
from ..common import single_threaded
from ..textprep import Documents, Embedder
from ._cluster_matching import assign_cluster_nodes, match_clusters
from ._fit import Clusters, Fit
from ._tree import NO_NODE, Tree, map_unique

CROSS_VALIDATION_FOLDS = 6
SOFTMAX_TEMPERATURE = 0.15


def select_classes(fit: Fit, curated_ids: set[int]) -> list[int]:
    """Return the nodes to classify into: the subjects, or their children where a descendant is curated.

    A generated node counts only if it has units, and no sibling from a taxonomy file.
    """
    tree, used_nodes = fit.tree, np.union1d(fit.units["previous_node"], fit.units["node"])
    expanded_ids = {ancestor for node_id in curated_ids for ancestor in tree.get_path(node_id)[:-1]}
    user_ids = expanded_ids | curated_ids
    used_ids = {ancestor for node_id in used_nodes.tolist() for ancestor in tree.get_path(node_id)}

    def collect_classes(parent: int) -> list[int]:
        children, classes = tree.get_children(parent), []
        allows_generated = not any(child.from_taxonomy_file for child in children)
        for child in children:
            if child.id in user_ids or (allows_generated and child.id in used_ids):
                classes += collect_classes(child.id) if child.id in expanded_ids else [child.id]
        return classes

    classes = collect_classes(NO_NODE)
    # A merged node remains a class, so that its name counts and the merge can be reverted.
    merged_ids = [node.id for node in tree.nodes.values() if node.is_merged and node.name]
    return classes + [node_id for node_id in merged_ids if tree.resolve(node_id) in classes]


def vectorize_names(fit: Fit, classes: list[int], embedder: Embedder | None) -> Documents:
    """Vectorize each node as a unit: its name is the title, and its description and ancestors are the description."""
    tree, rows = fit.tree, []
    for node_id in classes:
        ancestor_names = [tree[ancestor].name for ancestor in tree.get_path(node_id)[:-1]]
        rows.append((tree[node_id].name, ". ".join([tree[node_id].user_description, *ancestor_names]), ""))
    texts = pd.DataFrame(rows, columns=textprep.TEXT_FIELDS)
    return textprep.vectorize_units(fit.features.corpus.vectorizer, texts, embedder)


@single_threaded
def classify_units(
    fit: Fit, classes: list[int], names: Documents, keep_assignments: bool = False, prior_weight: float = 1
) -> Fit:
    """Set each unit's `node` to one of `classes`, with its `uncertainty`. A unit that has a node is a label.

    Only the labels can move a unit out of a generated node, or with `keep_assignments` out of any node.
    A unit with `needs_prediction` also gets its cross-validated `predicted_subject`.
    """
    tree, units, paths = fit.tree, fit.units, fit.tree.get_paths(classes)
    fixed_nodes, previous_nodes = units["node"].to_numpy(), units["previous_node"].to_numpy()
    has_label = fixed_nodes != NO_NODE
    previous = np.where(has_label, -1, _get_class_indices(tree, classes, previous_nodes))
    prior, uses_names = _compute_prior(fit, classes, names, previous)
    classifier = clustering.ResidualClassifier(fit.features, fit.vectors, prior)
    is_anchored = keep_assignments | ~uses_names

    def select_within(scores: np.ndarray, node_ids: np.ndarray) -> np.ndarray:
        """Return the index of the best class within each node, or else of the class that contains the node."""
        indices = clustering.select_leaves(scores, paths, tree.get_paths(node_ids))
        return np.where(indices >= 0, indices, _get_class_indices(tree, classes, node_ids))

    labels = np.where(has_label, select_within(classifier.prior_scores, fixed_nodes), -1)
    predicted_subjects = units["predicted_subject"].to_numpy(copy=True)
    assignments = np.where(has_label, select_within(classifier.prior_scores, predicted_subjects), previous)
    assignments = np.where(is_anchored, assignments, -1)
    scores = classifier.predict_scores(labels, assignments, prior_weight)
    selected = select_within(scores, fixed_nodes)
    # A branch scores the sum of its classes, so even without labels an anchored unit's class may not be selected.
    baseline = select_within(classifier.predict_scores(np.full_like(labels, -1), assignments), fixed_nodes)
    selected = np.where(is_anchored & (previous >= 0) & (selected == baseline), previous, selected)
    nodes = np.append(classes, NO_NODE)[selected]
    nodes = np.where((nodes == NO_NODE) | tree.is_within(fixed_nodes, nodes), fixed_nodes, nodes)
    keeps_topic = tree.is_within(previous_nodes, np.where(has_label & is_anchored, fixed_nodes, nodes))
    nodes = np.where(keeps_topic, previous_nodes, nodes)

    for held_out in filter(len, np.array_split(np.flatnonzero(units["needs_prediction"]), CROSS_VALIDATION_FOLDS)):
        training_labels = labels.copy()
        training_labels[held_out] = -1
        held_out_scores = classifier.predict_scores(training_labels, assignments, prior_weight)[held_out]
        predicted_subjects[held_out] = paths[select_within(held_out_scores, np.full(len(held_out), NO_NODE)), 0]
    uncertainty = 1 - softmax(scores / SOFTMAX_TEMPERATURE, axis=1).max(axis=1)
    return _replace_nodes(fit, units.assign(node=nodes, predicted_subject=predicted_subjects, uncertainty=uncertainty))


@single_threaded
def propose_subjects(fit: Fit, is_free: np.ndarray, names: Documents, count: int | None, seed: int) -> Fit:
    """Add a subject for each cluster of free units that matches no name: `count` subjects, if that is given."""
    tree, nodes = fit.tree.copy(), fit.units["node"].to_numpy(copy=True)
    subjects = tree.get_subjects(nodes)
    is_free = is_free & np.isin(subjects, list(tree.get_taxonomy_file_ids()))
    labels = clustering.find_unmatched_clusters(fit.features, fit.vectors, names, is_free, count, seed)
    if (is_unmatched := labels >= 0).any():
        labels, previous = labels[is_unmatched], tree.get_original_subjects(fit.units["previous_node"][is_unmatched])
        is_reserved = np.isin(previous, subjects[~is_unmatched]) | np.isin(previous, list(tree.get_curated_ids()))
        previous = np.where(is_reserved, NO_NODE, previous)
        nodes[is_unmatched] = assign_cluster_nodes(tree, NO_NODE, labels, previous, match_clusters(labels, previous))
    return _replace_nodes(replace(fit, tree=tree), fit.units.assign(node=nodes))


def fill_empty_nodes(fit: Fit, new_subjects: np.ndarray, embedder: Embedder | None) -> np.ndarray:
    """Return the units' nodes. A new subject is replaced by its most similar taxonomy file node, if that is empty."""
    tree, nodes = fit.tree, fit.units["node"].to_numpy(copy=True)
    classes = select_classes(fit, tree.get_curated_ids())
    classes = [node_id for node_id in classes if tree[node_id].from_taxonomy_file]
    empty_classes = np.setdiff1d(np.arange(len(classes)), _get_class_indices(tree, classes, nodes))
    if len(new_subjects) and len(empty_classes):
        scores = clustering.match_names(fit.features, vectorize_names(fit, classes, embedder))
        for subject in new_subjects:
            if (best := scores[nodes == subject].mean(axis=0).argmax()) in empty_classes:
                nodes[nodes == subject] = classes[best]
    return nodes


def _replace_nodes(fit: Fit, units: pd.DataFrame) -> Fit:
    labels = clustering.compact_labels(fit.tree.get_subjects(units["node"]))
    return replace(fit, units=units, clusters=Clusters(labels))


def _get_class_indices(tree: Tree, classes: list[int], node_ids: np.ndarray) -> np.ndarray:
    """Return the index of the class that contains each node, or -1."""
    indices = {node_id: index for index, node_id in enumerate(classes)} | {NO_NODE: -1}

    def get_index(node_id: int) -> int:
        while node_id not in indices:
            node_id = tree[node_id].merged_into if tree[node_id].is_merged else tree[node_id].parent
        return indices[node_id]

    return map_unique(get_index, node_ids)


def _compute_prior(
    fit: Fit, classes: list[int], names: Documents, previous: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the prior, shape (n_units, n_classes), and a mask of the rows that are from names, not from `previous`."""
    is_from_file = np.array([fit.tree[node_id].from_taxonomy_file for node_id in classes])
    uses_names = (previous < 0) | is_from_file[previous]
    prior = build_indicator(np.where(uses_names, -1, previous), len(classes)).T.toarray()
    if is_from_file.any():
        name_scores = clustering.match_names(fit.features, names.take(np.flatnonzero(is_from_file)))
        prior[np.ix_(uses_names, is_from_file)] = name_scores[uses_names]
    return prior, uses_names
