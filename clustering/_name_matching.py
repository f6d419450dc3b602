"""Zero-shot classification of units by the names of a taxonomy's nodes."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..common import single_threaded
from ..textprep import Documents, load_subject_list
from ._algebra import build_indicator, center_rows, compact_labels, compute_centroids, encode_one_hot, normalize_rows
from ._features import Features
from ._fold import UnitVectors
from ._graph import propagate_values
from ._kmeans import run_kmeans
from ._listed_subjects import is_subject_list_applicable
from ._seeded import MIN_NEW_CLUSTER_SIZE

TERM_OVERLAP_WEIGHT = 0.7  # relative to the word vectors
EMBEDDING_WEIGHT = 0.5  # low, because an encoder reads only the start of a transcript
EXPANSION_TEMPERATURE = 0.1
# A cluster's match is its cosine to the nearest name, divided by its cosine to the nearest listed subject.
UNMATCHED_THRESHOLD = 0.1
SAME_FIELD_THRESHOLD = 0.5  # for other clusters in the field of an unmatched cluster
MAX_MENTION_FRACTION = 0.15  # of an unmatched cluster's units that contain a term of a name


@single_threaded
def match_names(features: Features, names: Documents) -> np.ndarray:
    """Return one-hot labels, shape (n_units, n_names), for the half of each name's units with the largest margin."""
    scores = center_rows(features.word_vector_view) @ center_rows(_embed_names(names)).T
    scores += TERM_OVERLAP_WEIGHT * _compute_term_overlap(features, names)
    if names.embeddings.size:
        scores += EMBEDDING_WEIGHT * center_rows(features.corpus.embeddings) @ center_rows(names.embeddings).T
    scores = propagate_values(scores, features.transitions, damping=0.9, steps=10)
    nearest, top_two = scores.argmax(axis=1), np.sort(scores, axis=1)[:, -2:]
    margins = pd.Series(top_two[:, -1] - top_two[:, 0])
    is_confident = margins >= margins.groupby(nearest).transform("median")
    return encode_one_hot(np.where(is_confident, nearest, -1), scores.shape[1])


@single_threaded
def find_unmatched_clusters(
    features: Features, vectors: UnitVectors, names: Documents, is_free: np.ndarray, count: int | None, seed: int
) -> np.ndarray:
    """Find clusters of `is_free` units that match a field of the subject list but none of the names.

    Return one label per such field, and -1 for other units, shape (n_units,). With `count`, take that many of the
    fields with the lowest match instead of applying UNMATCHED_THRESHOLD.
    """
    if count == 0 or not (is_subject_list_applicable(features) and is_free.any()):
        return np.full(len(is_free), -1)
    subjects, name_vectors = load_subject_list(), _embed_names(names)
    clusters = run_kmeans(vectors.reduced, min(max(1, len(is_free) // 15), 2 * len(name_vectors) + 10), seed)
    members, centroids = build_indicator(clusters), compute_centroids(features.word_vector_view, clusters)
    sizes, listed_cosines = members.sum(axis=1), subjects.compute_cosines(centroids)
    name_cosines = normalize_rows(centroids - subjects.mean) @ normalize_rows(name_vectors - subjects.mean).T
    match = name_cosines.max(axis=1) / listed_cosines.max(axis=1).clip(0.1)
    match[members @ _compute_term_overlap(features, names).any(axis=1) > MAX_MENTION_FRACTION * sizes] += 1
    match[members @ is_free < sizes * (1 - 1 / MIN_NEW_CLUSTER_SIZE)] = np.inf  # too many units have user decisions

    fields = subjects.fields[listed_cosines.argmax(axis=1)]
    field_match = pd.Series(match).groupby(fields).min().sort_values(kind="stable")
    if count:
        selected = field_match[:count]
    else:
        named_fields = subjects.fields[subjects.compute_cosines(name_vectors).argmax(axis=1)]
        selected = field_match[field_match < UNMATCHED_THRESHOLD].drop(named_fields, errors="ignore")
    thresholds = pd.Series(fields).map(selected).clip(lower=SAME_FIELD_THRESHOLD)  # NaN for other fields
    labels = np.where(is_free, np.where(match <= thresholds, fields, -1)[clusters], -1)
    return compact_labels(np.where(np.bincount(labels + 1)[labels + 1] >= MIN_NEW_CLUSTER_SIZE, labels, -1))


def _embed_names(names: Documents) -> np.ndarray:
    """Return name vectors, shape (n_names, 256), expanded with the keywords of similarly named listed subjects."""
    vectors, subjects = normalize_rows(names.pool_word_vectors()), load_subject_list()
    cosines = vectors @ subjects.name_vectors.T
    weights = softmax(cosines / EXPANSION_TEMPERATURE, axis=1) * cosines.max(axis=1, keepdims=True).clip(0) ** 2
    return normalize_rows(vectors + weights @ subjects.keyword_vectors)


def _compute_term_overlap(features: Features, names: Documents) -> np.ndarray:
    """Return the TF-IDF dot products, shape (n_units, n_names)."""
    known = np.flatnonzero(names.vocabulary_indices >= 0)
    return (features.corpus.tfidf[:, names.vocabulary_indices[known]] @ names.tfidf[:, known].T).toarray()
