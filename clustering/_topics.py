"""Division of a subject into topics."""

import numpy as np

from ..common import single_threaded
from ._algebra import compute_centroids, normalize_rows
from ._features import Features
from ._graph import propagate_values
from ._kmeans import run_kmeans, run_kmeans_from

MIN_DIVIDED_SUBJECT_SIZE = 40  # distinct texts
MAX_TOPIC_COUNT = 12
DIMENSIONS = 48


@single_threaded
def compute_topic_vectors(features: Features) -> np.ndarray:
    """Return vectors, shape (n_units, at most DIMENSIONS), finer than the key terms, which only separate subjects."""
    smoothed = propagate_values(features.components[:, :DIMENSIONS], features.transitions, damping=0.7, steps=3)
    return normalize_rows(smoothed)


def get_topic_count(n_units: int) -> int:
    """Return the number of topics for a subject of this size; 1 means that it is not divided."""
    return min(round((n_units / 10) ** 0.5), MAX_TOPIC_COUNT) if n_units >= MIN_DIVIDED_SUBJECT_SIZE else 1


def assign_nearest_topics(vectors: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """Replace each -1 in `topics`, shape (n_units,), with the topic of the nearest centroid."""
    return np.where(topics >= 0, topics, (vectors @ compute_centroids(vectors, topics).T).argmax(axis=1))


@single_threaded
def find_topics(vectors: np.ndarray, count: int, initial_topics: np.ndarray, seed: int) -> np.ndarray:
    """Return k-means labels, shape (n_units,). Start from any `initial_topics`, and bisect the largest to `count`."""
    if initial_topics.max() < 0:
        return run_kmeans(vectors, count, seed)
    topics = run_kmeans_from(vectors, np.unique(compute_centroids(vectors, initial_topics), axis=0))
    for new_topic in range(topics.max() + 1, count):
        rows = np.flatnonzero(topics == np.bincount(topics).argmax())
        topics[rows[run_kmeans(vectors[rows], 2, seed) == 1]] = new_topic
    return topics
