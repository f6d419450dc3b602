"""Reassigning undecided units among the nodes that have units, from the user's decisions."""

from dataclasses import replace

import numpy as np

from .. import clustering
from ._accuracy_estimate import estimate_accuracy
from ._classification import classify_units, vectorize_names
from ._fit import Fit
from ._result import Result
from ._schema import Status
from ._tree import NO_NODE

MIN_TRUSTED_ACCURACY = 0.5  # the prior loses weight if the upper bound of the accuracy estimate is lower


def release_undecided_units(result: Result) -> Result:
    """Move each assigned unit up to its decided node, if any, and mark it pending. Unassigned units stay so."""
    units = result.units
    is_assigned = units["node"] != NO_NODE
    units = units.assign(
        previous_node=units["node"],
        node=units["decided_node"],
        is_pending=is_assigned,
        status=units["status"].mask(is_assigned, Status.OK),
    )
    return replace(result, units=units)


def reclassify_units(fit: Fit, result: Result) -> Fit:
    """Classify the released units. A unit keeps its node unless the decisions change its prediction."""
    # The sample lacks the previous nodes of the units whose language is a minority in their subject.
    previous_nodes = result.units["previous_node"][fit.units.index]
    fit = replace(fit, units=fit.units.assign(previous_node=previous_nodes))
    classes = _select_used_classes(fit, result.get_curated_ids())
    names = vectorize_names(fit, classes, result.embedder)
    # Only random answers can show that the assignments are wrong as a whole: other decisions may be just the errors.
    estimate = estimate_accuracy(result)
    prior_weight = min(1, estimate.high / MIN_TRUSTED_ACCURACY) ** 3 if estimate else 1
    fit = classify_units(fit, classes, names, keep_assignments=True, prior_weight=prior_weight)
    return replace(fit, units=fit.units.assign(node=fit.units["node"].mask(previous_nodes == NO_NODE, NO_NODE)))


def assign_existing_topics(fit: Fit) -> Fit:
    """Assign each unit that was classified into another node to the nearest topic that had units in that node."""
    nodes, previous_nodes = fit.units["node"].to_numpy(copy=True), fit.units["previous_node"].to_numpy()
    vectors = clustering.compute_topic_vectors(fit.features)
    for node_id in np.setdiff1d(nodes, [NO_NODE, *previous_nodes]).tolist():
        topics = np.where(fit.tree.is_within(previous_nodes, node_id), previous_nodes, NO_NODE)
        if len(topic_ids := np.setdiff1d(topics, NO_NODE)):
            nearest = clustering.assign_nearest_topics(vectors, clustering.compact_labels(topics))
            nodes = np.where(nodes == node_id, topic_ids[nearest], nodes)
    return replace(fit, units=fit.units.assign(node=nodes))


def _select_used_classes(fit: Fit, curated_ids: set[int]) -> list[int]:
    """Return the subjects that have units, or their children where a descendant is curated. Merged nodes count."""
    tree = fit.tree
    expanded_ids = {NO_NODE, *(ancestor for node_id in curated_ids for ancestor in tree.get_path(node_id)[:-1])}

    def get_class(node_id: int) -> int:
        node = tree[node_id]
        return node_id if node.is_merged or tree.resolve(node.parent) in expanded_ids else get_class(node.parent)

    return sorted(set(map(get_class, np.setdiff1d(fit.units["previous_node"], NO_NODE).tolist())))
