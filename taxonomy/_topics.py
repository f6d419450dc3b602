"""Dividing large subjects into topics."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .. import clustering
from ..clustering import compact_labels, get_topic_count
from ._cluster_matching import assign_cluster_nodes, match_clusters
from ._fit import Fit
from ._tree import NO_NODE, Tree, map_unique


def assign_topics(fit: Fit, seed: int) -> Fit:
    """Add topics to the large subjects, and assign the units that have no topic.

    A previous topic continues in the subject that now has most of its units.
    """
    tree, nodes = fit.tree.copy(), fit.units["node"].to_numpy(copy=True)
    vectors = clustering.compute_topic_vectors(fit.features)
    parents, subjects = tree.get_original_subjects(nodes), tree.get_subjects(nodes)
    has_topic = tree.get_paths(nodes)[:, 1] != NO_NODE
    initial = np.where(has_topic, nodes, _inherit_topics(tree, fit.units["previous_node"].to_numpy(), parents))
    is_occupied = np.isin(initial, nodes[has_topic])  # a topic that keeps units cannot continue in another subject
    initial[is_occupied & (tree.get_original_subjects(initial) != parents)] = NO_NODE
    # The units of a topic that was merged into a subject stay directly in it, so that a refit recognizes them.
    parents = np.where(map_unique(tree.is_in_merged_topic, nodes, bool) & ~has_topic, NO_NODE, parents)
    members = {parent: np.flatnonzero(parents == parent) for parent in np.setdiff1d(parents, NO_NODE).tolist()}
    large_subjects = (subjects[rows[0]] for rows in members.values() if get_topic_count(len(rows)) > 1)
    divided_subjects = {*subjects[has_topic], *large_subjects}
    for parent, rows in members.items():
        if subjects[rows[0]] not in divided_subjects:
            continue
        free_rows = rows[~has_topic[rows]]
        if has_topic[rows].any() and (initial[free_rows] == NO_NODE).all():
            if 2 * len(free_rows) < len(rows):
                nearest = clustering.assign_nearest_topics(vectors[rows], compact_labels(initial[rows]))
                nodes[free_rows] = np.setdiff1d(initial[rows], NO_NODE)[nearest][~has_topic[rows]]
                continue
            rows = free_rows  # a small topic that a user created must not absorb the rest of the subject
        topic_count = get_topic_count(len(rows))
        if topic_count > 1 or len(rows) == len(members[parent]):
            labels = clustering.find_topics(vectors[rows], topic_count, compact_labels(initial[rows]), seed)
            topics = assign_cluster_nodes(tree, parent, labels, initial[rows], match_clusters(labels, initial[rows]))
            for topic in set(topics.tolist()) - set(nodes[has_topic].tolist()):
                tree[topic].parent = parent
            nodes[rows] = np.where(has_topic[rows], nodes[rows], topics)
    return replace(fit, tree=tree, units=fit.units.assign(node=nodes))


def _inherit_topics(tree: Tree, previous_nodes: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Return each unit's previous topic if most of that topic is now in the unit's subject, or else NO_NODE."""
    topics = np.where(tree.get_paths(previous_nodes)[:, 1] != NO_NODE, previous_nodes, NO_NODE)
    units = pd.DataFrame({"topic": topics, "subject": subjects})
    majority_subjects = units.value_counts().reset_index().drop_duplicates("topic").set_index("topic")["subject"]
    return np.where(units["topic"].map(majority_subjects) == subjects, topics, NO_NODE)
