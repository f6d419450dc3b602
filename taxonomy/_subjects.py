"""Clustering units into subjects while preserving the curated ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .. import clustering
from ..clustering import Features, compact_labels
from ..common import InputError, single_threaded
from ._cluster_matching import assign_cluster_nodes, match_clusters
from ._fit import ClusterCount, Clusters, Fit
from ._tree import NO_NODE, map_unique

MIN_SEPARATION_GAIN = 1.05  # the factor by which a fresh fit must beat the existing subjects
# A fit preserves a curated subject if its cluster reaches this precision and recall.
MIN_OVERLAP = 0.7
MIN_MERGED_RECALL = 0.8


@single_threaded
def find_subjects(fit: Fit, seed: int, warm_start: bool) -> Clusters:
    """Cluster the units around their seeds. If that would lose a curated subject, all curated subjects become seeds.

    With `warm_start`, the previous subjects stay, with refined borders, unless a fresh fit is clearly better.
    """
    tree, units, count = fit.tree, fit.units, fit.cluster_count.fixed
    seeds, previous = units["seed_subject"].to_numpy(), tree.get_original_subjects(units["previous_node"])
    known_subjects = np.setdiff1d(np.union1d(seeds, previous), NO_NODE)
    if count:  # a merged subject needs a cluster for each of its parts
        count += len(known_subjects) - tree.count_subjects(known_subjects)
    clusters = _cluster_units(fit, seeds, count or fit.cluster_count.value, seed)
    clusters = replace(clusters, count_scores=fit.cluster_count.scores)
    if warm_start and len(known_subjects) and not clusters.seeded_subjects and count in (None, len(known_subjects)):
        labels = clustering.cluster_with_seeds(fit.features, fit.vectors, compact_labels(previous), count, seed)
        refined = Clusters(clustering.refine_clusters(fit.vectors.reduced, labels, steps=1))
        if _score_separation(fit, clusters) <= MIN_SEPARATION_GAIN * _score_separation(fit, refined):
            clusters = refined

    has_previous = previous != NO_NODE
    is_protected = units["is_protected"].to_numpy() & has_previous & ~np.isin(previous, clusters.seeded_subjects)
    matches = _match_subjects(fit, clusters)
    found_count = clusters.labels.max() + 1
    if is_protected.any() and not _preserves_subjects(fit, clusters, matches, is_protected):
        seeds = np.where(is_protected & (seeds == NO_NODE), previous, seeds)
        kept, is_free = np.setdiff1d(seeds, NO_NODE).tolist(), seeds == NO_NODE
        other_count = sum(matches.get(cluster) not in kept for cluster in range(found_count))
        min_count = len(kept) + (has_previous & is_free & ~np.isin(previous, kept)).any()
        count = min(max(count or len(kept) + other_count, min_count), len(kept) + is_free.sum())
        return _cluster_units(fit, seeds, count, seed)

    if count and found_count < count:
        cause = f"only {found_count} of the {fit.features.corpus.language.capitalize()} texts are distinguishable"
        if clusters.seeded_subjects:
            cause = f"the labels name {len(clusters.seeded_subjects)} subjects, and too few texts are unlabelled"
        raise InputError(f"Cannot make {count} clusters: {cause}. Reduce --clusters, or omit it.")
    return clusters


def estimate_cluster_count(features: Features, units: pd.DataFrame, seed: int) -> ClusterCount:
    """Score each number of subjects on all terms. With seeds, seeded clustering determines the number instead."""
    if (units["seed_subject"] != NO_NODE).any():
        return ClusterCount()
    return ClusterCount(scores=clustering.score_cluster_counts(features, clustering.fold_terms(features, None), seed))


def assign_subjects(fit: Fit) -> Fit:
    """Map each of `fit.clusters` to a previous or new subject, and assign the units that have no node.

    Only a new subject overrides the classifier's assignment or rejection of a unit.
    """
    tree, units, clusters = fit.tree.copy(), fit.units, fit.clusters
    previous = tree.get_original_subjects(units["previous_node"])
    subjects = assign_cluster_nodes(tree, NO_NODE, clusters.labels, previous, _match_subjects(fit, clusters))
    is_classified = units["is_predicted"] | units["is_novel"]
    takes_subject = np.where(is_classified, subjects >= fit.tree.next_id, units["node"] == NO_NODE)
    has_prediction = units["needs_prediction"] & (clusters.labels >= len(clusters.seeded_subjects))
    units = units.assign(
        node=np.where(takes_subject, subjects, units["node"]),
        predicted_subject=np.where(has_prediction, subjects, units["predicted_subject"]),
    )
    return replace(fit, tree=tree, units=units)


@single_threaded
def suggest_refit(fit: Fit, keep_count: bool, seed: int) -> list[str]:
    """Return a note if a refit would separate the subjects clearly better than `fit.clusters`."""
    tree, nodes = fit.tree, fit.units["node"]
    is_protected = np.isin(tree.get_subjects(nodes), tree.get_subjects(list(tree.get_curated_ids())))
    units = fit.units.assign(previous_node=nodes, seed_subject=NO_NODE, is_novel=False, is_protected=is_protected)
    count = (
        ClusterCount(tree.count_subjects(nodes)) if keep_count else estimate_cluster_count(fit.features, units, seed)
    )
    clusters = find_subjects(replace(fit, units=units, cluster_count=count), seed, warm_start=True)
    refitted, current = _score_separation(fit, clusters), _score_separation(fit, fit.clusters)
    if refitted <= MIN_SEPARATION_GAIN * current:
        return []
    return [f"A fresh fit separates the subjects better ({refitted:.2f} against {current:.2f}). Consider --refit."]


def _score_separation(fit: Fit, clusters: Clusters) -> float:
    return clustering.score_separation(fit.features, fit.vectors, clusters.labels)


def _cluster_units(fit: Fit, seeds: np.ndarray, count: int | None, seed: int) -> Clusters:
    if seeded_subjects := np.setdiff1d(seeds, NO_NODE).tolist():
        is_novel = fit.units["is_novel"].to_numpy()
        labels = clustering.cluster_with_seeds(fit.features, fit.vectors, compact_labels(seeds), count, seed, is_novel)
        return Clusters(labels, seeded_subjects)
    return Clusters(clustering.cluster_units(fit.features, fit.vectors, count or 1, seed))


def _match_subjects(fit: Fit, clusters: Clusters) -> dict[int, int]:
    """Return the subject that each cluster continues, if any. Only a merged subject can match several clusters."""
    labels, seeded = clusters.labels, clusters.seeded_subjects
    previous = fit.tree.get_original_subjects(fit.units["previous_node"])
    matches = dict(enumerate(seeded)) | match_clusters(
        np.where(labels < len(seeded), -1, labels),
        np.where(np.isin(previous, seeded), NO_NODE, previous),
        preferred_nodes=set(previous[fit.units["is_protected"]]),
    )
    subjects = fit.tree.get_subjects(previous)
    merged_subjects = set(subjects[subjects != previous].tolist())
    for cluster in set(labels.tolist()) - set(matches):
        for subject in merged_subjects:
            if (subjects[labels == cluster] == subject).mean() > 0.5:
                matches[cluster] = subject
    return matches


def _preserves_subjects(fit: Fit, clusters: Clusters, matches: dict[int, int], is_protected: np.ndarray) -> bool:
    """Return whether each protected subject keeps its units. With more clusters, an unmerged one may be divided."""
    previous = fit.tree.get_original_subjects(fit.units["previous_node"])
    old_subjects = fit.tree.get_subjects(previous)
    new_subjects = fit.tree.get_subjects(map_unique(lambda cluster: matches.get(cluster, NO_NODE), clusters.labels))
    growth = max(1, (clusters.labels.max() + 1) / len(set(previous) - {NO_NODE}))
    for subject in np.unique(old_subjects[is_protected]):
        was_member, is_member = old_subjects == subject, (new_subjects == subject) & (previous != NO_NODE)
        min_recall = MIN_MERGED_RECALL if (previous[was_member] != subject).any() else MIN_OVERLAP / growth
        if (was_member & is_member).sum() < max(min_recall * was_member.sum(), MIN_OVERLAP * is_member.sum()):
            return False
    return True
