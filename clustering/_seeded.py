"""Seeded clustering: unlabeled units join the classes of the labeled units, or form new clusters."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment

from ..common import single_threaded
from ._algebra import build_indicator, compact_labels, compute_centroids, count_overlaps, encode_one_hot
from ._consensus import cluster_units
from ._features import Features
from ._fold import UnitVectors
from ._graph import propagate_values
from ._kmeans import run_kmeans
from ._ridge import fit_ridge

MIN_NEW_CLUSTER_SIZE = 8
MAX_MICRO_CLUSTER_COUNT = 150
MAX_NEW_CLUSTER_LABEL_RATIO = 0.25  # observed over expected count of labeled units in a micro-cluster
PENALTY = 0.5
SELF_TRAINING_THRESHOLD = 0.2  # a smaller labeled fraction cannot determine the class boundaries
SELF_TRAINING_PENALTY = 10
SELF_TRAINING_WEIGHT = 2


@single_threaded
def cluster_with_seeds(
    features: Features,
    vectors: UnitVectors,
    labels: np.ndarray,
    k: int | None,
    seed: int,
    is_novel: np.ndarray | None = None,
) -> np.ndarray:
    """Return each unit's class, or a new cluster numbered after the classes, shape (n_units,).

    `labels` has consecutive classes, and -1 for unlabeled units. `k` includes the classes; None estimates it.
    `is_novel` marks the units that are known to match no class.
    """
    is_unlabeled, class_count = labels < 0, labels.max() + 1
    if not is_unlabeled.any():
        return labels
    points, new_clusters = vectors.reduced, np.full(len(labels), -1)
    if k is None:
        is_novel = np.zeros(len(labels), bool) if is_novel is None else is_novel
        new_clusters = _find_new_clusters(features, points, labels, is_novel, seed)
    elif k > class_count:
        new_clusters = _find_unmatched_cores(points, cluster_units(features, vectors, k, seed), labels)
        if new_clusters.max() + 1 < k - class_count:  # an unmatched cluster has only labeled units
            new_clusters[is_unlabeled] = run_kmeans(points[is_unlabeled], k - class_count, seed)
    labels = np.where(is_unlabeled & (new_clusters >= 0), class_count + new_clusters, labels)
    return _predict_unlabeled(features, points, labels)


def _predict_unlabeled(features: Features, points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Fill in -1 by ridge classification and label propagation. More labels give the classifier more weight."""
    tfidf, is_labeled, targets = features.corpus.tfidf, labels >= 0, encode_one_hot(labels)
    components = np.hstack([features.components, np.ones((len(points), 1), np.float32)])
    dense = np.hstack([points, components])
    model = fit_ridge(tfidf[is_labeled], dense[is_labeled], targets[is_labeled], PENALTY)
    scores = np.where(is_labeled[:, None], targets, model.predict(tfidf, dense))
    scores = propagate_values(scores, features.transitions, damping=0.9 - 0.7 * is_labeled.mean() ** 0.5, steps=8)
    if is_labeled.mean() < SELF_TRAINING_THRESHOLD:  # learn the terms that the few labeled units lack
        pseudo_labels = encode_one_hot(np.where(is_labeled, labels, scores.argmax(axis=1)))
        model = fit_ridge(tfidf, components, pseudo_labels, SELF_TRAINING_PENALTY)
        scores += SELF_TRAINING_WEIGHT * model.predict(tfidf, components)
    return np.where(is_labeled, labels, scores.argmax(axis=1))


def _find_unmatched_cores(points: np.ndarray, clusters: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Match classes to clusters, and number the central half of each remaining cluster. Other units get -1."""
    _, matched = linear_sum_assignment(count_overlaps(labels, clusters), maximize=True)
    cores = np.full(len(labels), -1)
    for index, cluster in enumerate(np.setdiff1d(clusters[labels < 0], matched)):
        rows = np.flatnonzero((clusters == cluster) & (labels < 0))
        centrality = points[rows] @ points[rows].mean(axis=0)
        cores[rows[centrality >= np.median(centrality)]] = index
    return cores


def _find_new_clusters(
    features: Features, points: np.ndarray, labels: np.ndarray, is_novel: np.ndarray, seed: int
) -> np.ndarray:
    """Number the clusters that have fewer labeled units than expected and are far from all classes; -1 elsewhere."""
    micro_count = max(1, min(int(1.6 * len(points) ** 0.5), len(points) // 4, MAX_MICRO_CLUSTER_COUNT))
    micro_labels, is_labeled = run_kmeans(points, micro_count, seed), labels >= 0
    centroids, class_centroids = compute_centroids(points, micro_labels), compute_centroids(points, labels)
    distances = 1 - centroids @ class_centroids.T
    # Clusters that are closer than the typical pair of neighboring classes belong to one subject.
    radius = np.clip(_compute_median_separation(class_centroids), 0.1, 0.4)
    members = build_indicator(micro_labels)
    sizes = members.sum(axis=1)
    lacks_labels = members @ is_labeled <= MAX_NEW_CLUSTER_LABEL_RATIO * is_labeled.mean() * sizes
    is_candidate = lacks_labels & ((distances.min(axis=1) > radius) | (members @ is_novel > sizes / 2))
    if not is_candidate.any():
        return np.full(len(labels), -1)
    merged = np.full(len(centroids), -1)
    merged[is_candidate] = _merge_by_linkage(centroids[is_candidate], radius)
    clusters = compact_labels(np.where(is_labeled, -1, merged[micro_labels]))
    nearest_classes = np.where(is_labeled, labels, distances.argmin(axis=1)[micro_labels])
    classes = np.where(clusters < 0, nearest_classes, -1)
    return _filter_new_clusters(features.semantic_vectors, clusters, classes, is_labeled)


def _filter_new_clusters(
    vectors: np.ndarray, clusters: np.ndarray, classes: np.ndarray, is_labeled: np.ndarray
) -> np.ndarray:
    """Merge similar clusters, and keep those that are large enough and distant from every class.

    A few labels can miss parts of a broad subject, so the required distance grows as the labels per class decrease.
    """
    class_centroids = compute_centroids(vectors, classes)
    separation = _compute_median_separation(class_centroids)
    reliability = 1 - min(1, MIN_NEW_CLUSTER_SIZE * len(class_centroids) / is_labeled.sum())
    merged = _merge_by_linkage(compute_centroids(vectors, clusters), reliability * min(1.2 * separation, 0.8))
    clusters = np.append(merged, -1)[clusters]
    distances = 1 - (compute_centroids(vectors, clusters) @ class_centroids.T).max(axis=1)
    min_distance = (1 - reliability) * min(separation, 0.15 + 0.025 * len(class_centroids))
    min_size = max(MIN_NEW_CLUSTER_SIZE, min(2 / is_labeled.mean(), 0.07 * len(clusters)))
    is_kept = (distances >= min_distance) & (np.bincount(clusters[clusters >= 0]) >= min_size)
    return compact_labels(np.where(np.append(is_kept, False)[clusters], clusters, -1))


def _compute_median_separation(centroids: np.ndarray) -> float:
    """Return the median cosine distance from a centroid to its nearest neighbor."""
    return float(np.median(1 - (centroids @ centroids.T - 2 * np.eye(len(centroids))).max(axis=1)))


def _merge_by_linkage(centroids: np.ndarray, max_distance: float) -> np.ndarray:
    """Return labels from 0 by average linkage, cut at the cosine distance `max_distance`."""
    if len(centroids) == 1:
        return np.zeros(1, int)
    return fcluster(linkage(centroids, "average", "sqeuclidean"), 2 * max_distance, "distance") - 1
