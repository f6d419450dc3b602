"""Consensus clustering into a given number of clusters.

k-means favors clusters of equal size, but subjects vary in size. Each trial therefore finds many micro-clusters,
merges them, and refines the boundaries. The result is the consensus of the trials.
"""

import numpy as np
from scipy import sparse

from .. import selection
from ..common import single_threaded
from ._algebra import build_indicator, dot_rows
from ._features import Features
from ._fold import UnitVectors
from ._graph import sum_cluster_edges
from ._kmeans import refine_clusters, run_kmeans
from ._merging import build_hierarchy, compute_min_separation

TRIALS = 4 * [(2, 4), (3, 10), (4, 30)]  # (factor, offset): a trial has factor * k + offset micro-clusters
MIN_MEAN_MICRO_CLUSTER_SIZE = 4
MAX_VOTING_ITERATIONS = 5
MIN_DOMINANT_FRACTION = 0.62  # of the units
MIN_COHESION = 0.55  # the fraction of a cluster's edge weight that stays inside it


@single_threaded
def cluster_units(features: Features, vectors: UnitVectors, k: int, seed: int) -> np.ndarray:
    """Return consecutive labels, shape (n_units,). There are fewer than `k` if there are fewer distinct vectors.

    Without the fold this is plain k-means, as in the selectors' papers.
    """
    if sparse.issparse(vectors.values):
        return selection.kmeans_labels(vectors.values, k, seed, n_init=10)
    trials = []
    trial_seeds = np.random.default_rng(seed).integers(2**31, size=len(TRIALS)).tolist()
    for (factor, offset), trial_seed in zip(TRIALS, trial_seeds, strict=True):
        micro_count = max(k, min(factor * k + offset, len(vectors.reduced) // MIN_MEAN_MICRO_CLUSTER_SIZE))
        micro_labels = run_kmeans(vectors.reduced, micro_count, trial_seed)
        clusters = build_hierarchy(features, micro_labels)[min(k, micro_labels.max() + 1)]
        trials.append(refine_clusters(vectors.reduced, clusters[micro_labels]))
    labels = find_consensus(trials)

    # Most trials split a dominant subject and miss the small ones. Prefer those that keep it, if better separated.
    separation = compute_min_separation(features.semantic_vectors, labels)
    preferred = [
        trial
        for trial in trials
        if _has_dominant_cluster(features, trial)
        and compute_min_separation(features.semantic_vectors, trial) > separation
    ]
    return find_consensus(preferred) if preferred else labels


def find_consensus(trials: list[np.ndarray]) -> np.ndarray:
    """Run k-means on the one-hot labels of all trials, starting from each trial; return the lowest-inertia labels."""
    signatures, inverse, counts = np.unique(np.array(trials).T, axis=0, return_inverse=True, return_counts=True)
    votes = sparse.hstack([build_indicator(labels).T for labels in signatures.T], format="csr")
    weighted_votes = votes * counts[:, None].astype(np.float32)
    candidates = []
    for labels in signatures.T:
        for _ in range(MAX_VOTING_ITERATIONS):
            sizes = np.bincount(labels, counts).astype(np.float32)
            means = (build_indicator(labels) @ weighted_votes).toarray() / sizes[:, None]
            new_labels = (votes @ means.T - dot_rows(means, means) / 2).argmax(axis=1)
            if (new_labels == labels).all() or len(np.unique(new_labels)) < len(sizes):
                break
            labels = new_labels
        candidates.append((sizes @ dot_rows(means, means), labels))
    _, best_labels = max(candidates, key=lambda candidate: candidate[0])
    return best_labels[inverse.ravel()]


def _has_dominant_cluster(features: Features, labels: np.ndarray) -> bool:
    """Return whether one cluster has most units, and the others are cohesive rather than sets of outliers."""
    sizes = np.bincount(labels)
    if sizes.max() < MIN_DOMINANT_FRACTION * len(labels):
        return False
    return bool(np.median(sum_cluster_edges(features.transitions, labels).diagonal() / sizes) >= MIN_COHESION)
