"""Agglomerative merging of micro-clusters."""

import numpy as np

from ._algebra import build_indicator, compute_centroids
from ._features import Features
from ._graph import sum_cluster_edges

SIZE_EXPONENT = 0.4
EDGE_EXPONENT = 0.25
MIN_EDGE_DENSITY = 0.01


def build_hierarchy(features: Features, micro_labels: np.ndarray) -> dict[int, np.ndarray]:
    """Return, for each cluster count, the cluster of every micro-cluster, shape (n_micro_clusters,).

    A merge costs cosine distance * Ward size ** SIZE_EXPONENT / kNN edge density ** EDGE_EXPONENT. Distances use the
    uncentered semantic vectors: the catalog's mean lies inside a dominant subject, so centering would split it.
    """
    members = build_indicator(micro_labels)
    sizes = members.sum(axis=1, dtype=float)
    sums = (members @ features.semantic_vectors).astype(float)
    gram = sums @ sums.T
    edges = sum_cluster_edges(features.transitions, micro_labels)
    edges = (edges + edges.T) / 2
    count = len(sizes)
    clusters, is_absorbed = np.arange(count), np.zeros(count, bool)

    def compute_costs(cluster: int) -> np.ndarray:
        distances = 1 - gram[cluster] / np.sqrt(gram[cluster, cluster] * gram.diagonal() + 1e-12)
        ward_sizes = sizes * sizes[cluster] / (sizes + sizes[cluster])
        edge_densities = edges[cluster] / ward_sizes + MIN_EDGE_DENSITY
        costs = distances * ward_sizes**SIZE_EXPONENT / edge_densities**EDGE_EXPONENT
        costs[is_absorbed] = costs[cluster] = np.inf
        return costs

    costs = np.array([compute_costs(cluster) for cluster in range(count)])
    hierarchy = {count: clusters.copy()}
    for k in range(count - 1, 0, -1):
        target, source = sorted(divmod(int(costs.argmin()), count))
        for array in (gram, gram.T, edges, edges.T, sizes):
            array[target] += array[source]
        is_absorbed[source] = True
        clusters[clusters == source] = target
        costs[target] = costs[:, target] = compute_costs(target)
        costs[source] = costs[:, source] = np.inf
        hierarchy[k] = (np.cumsum(~is_absorbed) - 1)[clusters]
    return hierarchy


def compute_min_separation(vectors: np.ndarray, labels: np.ndarray) -> float:
    """Return the smallest cosine distance, at most 1, between two cluster centroids."""
    centroids = compute_centroids(vectors, labels)
    return float(1 - np.triu(centroids @ centroids.T, 1).max())
