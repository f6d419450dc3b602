"""Similarity between units."""

import numpy as np
import pandas as pd

from .. import clustering, textprep
from ..clustering import normalize_rows
from ..textprep import Embedder
from ._identity import find_first_rows
from ._prediction import vectorize_by_language
from ._result import Model, Result

NEIGHBOUR_CANDIDATE_COUNT = 150


def compute_similarity_vectors(
    texts: pd.DataFrame, models: dict[str, Model], embedder: Embedder | None
) -> clustering.SimilarityVectors:
    """Return a vector for each unit, from the model of its language."""
    positions, parts = [], []
    for rows, model, documents in vectorize_by_language(texts, models, embedder):
        prototypes = model.classifier.prototypes
        centre = prototypes.sum(axis=0) / (len(prototypes) + 1)  # shrunk, so that a single subject does not cancel out
        positions.append(rows)
        parts.append(clustering.SimilarityVectors.from_documents(documents, centre))
    return clustering.SimilarityVectors.concatenate(parts).take(np.argsort(np.concatenate(positions)))


def compute_embeddings(texts: pd.DataFrame, result: Result) -> np.ndarray:
    """Return centred word-vector embeddings, shape (n_units, n_dimensions), which hardly depend on the subjects."""
    main_model = next(iter(result.models.values()))
    documents = textprep.vectorize_units(main_model.vectorizer, texts, result.embedder)
    embeddings = normalize_rows(documents.tfidf @ documents.word_vectors)
    return embeddings - embeddings.mean(axis=0)


def select_top_rows(similarity: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of up to `count` positive values, the highest first."""
    order = np.argsort(-similarity, kind="stable")[:count]
    return order[similarity[order] > 0]


def find_neighbour_rows(result: Result, texts: pd.DataFrame, row: int, count: int) -> np.ndarray:
    """Return the rows of the units most similar to `row`. For speed, only its map neighbours or node are searched."""
    units, hashes = result.units, result.sample["text_hash"]
    if (sample_row := find_first_rows(hashes, units["text_hash"].iloc[[row]])[0]) >= 0:
        coordinates = normalize_rows(result.get_map_vectors(np.arange(len(hashes))))
        nearest = np.argsort(-(coordinates @ coordinates[sample_row]))[:NEIGHBOUR_CANDIDATE_COUNT]
        candidates = find_first_rows(units["text_hash"], hashes.iloc[nearest])
    else:
        candidates = np.flatnonzero(units["node"] == units["node"].iloc[row])[: 4 * NEIGHBOUR_CANDIDATE_COUNT]
    candidates = candidates[(candidates >= 0) & (candidates != row)]
    vectors = compute_similarity_vectors(texts.iloc[np.r_[row, candidates]], result.models, result.embedder)
    return candidates[select_top_rows(vectors.compute_similarity(vectors.take(np.array([0])))[1:, 0], count)]
