"""Matching clusters to their units' previous nodes, so that ids and names are stable."""

from collections.abc import Collection

import numpy as np
import scipy

from ..clustering import build_indicator, compact_labels
from ._tree import NO_NODE, Tree

MIN_OVERLAP_FRACTION = 0.25  # of the cluster or of the node
MIN_JACCARD_TO_KEEP_NAME = 0.5


def match_clusters(
    labels: np.ndarray, previous_nodes: np.ndarray, preferred_nodes: Collection[int] = ()
) -> dict[int, int]:
    """Return the one-to-one mapping from cluster to previous node that maximizes the overlap in units.

    Both arrays have shape (n_units,). The units of `preferred_nodes` count double.
    """
    nodes = np.setdiff1d(previous_nodes, NO_NODE)
    overlap = (build_indicator(labels) @ build_indicator(compact_labels(previous_nodes)).T).toarray()
    cluster_fractions = overlap / overlap.sum(axis=1, keepdims=True).clip(1)
    node_fractions = overlap / overlap.sum(axis=0).clip(1)
    is_eligible = np.maximum(cluster_fractions, node_fractions) >= MIN_OVERLAP_FRACTION
    weights = overlap * (1 + np.isin(nodes, list(preferred_nodes))) * is_eligible
    pairs = zip(*scipy.optimize.linear_sum_assignment(weights, maximize=True), strict=True)
    return {int(cluster): int(nodes[index]) for cluster, index in pairs if weights[cluster, index]}


def assign_cluster_nodes(
    tree: Tree, parent: int, labels: np.ndarray, previous_nodes: np.ndarray, matches: dict[int, int]
) -> np.ndarray:
    """Return each unit's node: its cluster's match, or a new child of `parent`. This modifies `tree`."""
    nodes = np.zeros(labels.max() + 1, np.int32)
    for cluster in np.argsort(-np.bincount(labels), kind="stable").tolist():
        node = tree[matches[cluster]] if cluster in matches else tree.add_node(parent)
        is_member, was_member = (labels == cluster) & (previous_nodes != NO_NODE), previous_nodes == node.id
        union_size = (is_member | was_member).sum()
        if was_member.any() and (is_member & was_member).sum() < MIN_JACCARD_TO_KEEP_NAME * union_size:
            node.generated_name = ""
        nodes[cluster] = node.id
    return nodes[labels]
