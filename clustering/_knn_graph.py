"""Construction of the units' kNN graph."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from .. import selection
from ..common import single_threaded
from ._algebra import build_indicator, center_rows, dot_rows, normalize_rows
from ._graph import propagate_values

MAX_NEIGHBOR_COUNT = 25
NEAR_DUPLICATE_DISTANCE = 0.05
COURSE_EDGE_WEIGHT = 0.4
COURSE_PATH_COUNT = 8
COURSE_COHESION_RANGE = (0.1, 0.35)  # from the cohesion of unrelated units to the cohesion that gets full weight


def build_knn_graph(vectors: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the transition matrix of UMAP's fuzzy kNN graph, and the near-duplicate pairs, shape (n_pairs, 2)."""
    n_units = len(vectors)
    if n_units == 1:
        return sparse.csr_array(np.ones((1, 1), np.float32)), np.empty((0, 2), int)
    k = max(1, min(n_units // 10, 10 + n_units // 40, MAX_NEIGHBOR_COUNT))
    neighbors, distances = selection.nearest_neighbours(vectors, k, "cosine")
    near_duplicates = np.c_[np.arange(n_units), neighbors[:, 0]][distances[:, 0] < NEAR_DUPLICATE_DISTANCE]
    edges = (_compute_edge_weights(distances).ravel(), neighbors.ravel(), np.arange(n_units + 1) * k)
    directed = sparse.csr_array(edges, shape=(n_units, n_units))
    graph = directed + directed.T - directed * directed.T
    graph = graph @ sparse.diags_array(1 / graph.sum(axis=0))  # down-weight hubs
    return normalize(graph, "l1"), np.unique(np.sort(near_duplicates), axis=0)


def compute_contexts(vectors: np.ndarray, transitions: sparse.csr_array) -> np.ndarray:
    """Return the centered mean of `vectors` over each unit's wider neighborhood, in the shape of `vectors`."""
    return center_rows(normalize_rows(propagate_values(vectors, transitions, damping=0.97, steps=15)))


@single_threaded
def add_course_edges(transitions: sparse.csr_array, vectors: np.ndarray, courses: np.ndarray) -> sparse.csr_array:
    """Link the units of each course, weighted by the course's cohesion (the mean cosine of its units' contexts)."""
    if courses.max() < 0:
        return transitions
    contexts, members = compute_contexts(vectors, transitions), build_indicator(courses)
    sizes, sums = members.sum(axis=1), members @ contexts
    cohesion = (dot_rows(sums, sums) - sizes) / np.maximum(sizes * (sizes - 1), 1)
    course_weights = np.append(np.interp(cohesion, COURSE_COHESION_RANGE, [0, 1]), 0).astype(np.float32)

    # A few random paths through each course keep the edge count linear in its size.
    rng = np.random.default_rng(0)
    paths = np.array([np.lexsort((rng.random(len(courses)), courses)) for _ in range(COURSE_PATH_COUNT)])
    sources, targets = paths[:, :-1].ravel(), paths[:, 1:].ravel()
    weights = COURSE_EDGE_WEIGHT * course_weights[courses[sources]] * (courses[sources] == courses[targets])
    weights *= dot_rows(contexts[sources], contexts[targets]).clip(0)  # no edge between dissimilar units
    edges = sparse.csr_array((weights, (sources, targets)), shape=transitions.shape)
    return normalize(transitions + edges + edges.T, "l1")


def _compute_edge_weights(distances: np.ndarray) -> np.ndarray:
    """Apply an exponential kernel. Bisection finds each row's bandwidth, so that its weights sum to log2(k + 1)."""
    offsets = distances - distances[:, :1]
    bandwidths, factor = np.full((len(offsets), 1), 0.05, np.float32), 16.0
    for _ in range(10):
        is_too_wide = np.exp(-offsets / bandwidths).sum(axis=1, keepdims=True) > np.log2(offsets.shape[1] + 1)
        bandwidths = np.where(is_too_wide, bandwidths / factor, bandwidths * factor)
        factor **= 0.5
    return np.exp(-offsets / bandwidths)
