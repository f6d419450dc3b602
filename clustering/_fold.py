"""Representation of the units by their key terms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from .. import selection
from ..common import single_threaded
from ._algebra import normalize_rows, project_pca
from ._feature_extraction import project_lsa
from ._features import Features
from ._graph import propagate_values

REDUCED_DIMENSIONS = 64


@dataclass(frozen=True)
class UnitVectors:
    """The input of k-means."""

    values: np.ndarray | sparse.csr_array  # (n_units, n_dimensions): dense with the fold, and sparse without it

    @cached_property
    @single_threaded
    def reduced(self) -> np.ndarray:
        """An L2-normalized projection for fast distances, shape (n_units, at most REDUCED_DIMENSIONS)."""
        project = project_lsa if sparse.issparse(self.values) else project_pca
        return normalize_rows(project(self.values, REDUCED_DIMENSIONS))


@single_threaded
def fold_terms(features: Features, columns: np.ndarray | None, fold: bool = True) -> UnitVectors:
    """Fold all terms into the key terms `columns` (None for all terms), and smooth over the kNN graph.

    With `fold=False`, return plain TF-IDF on the key terms, as in the selectors' papers.
    """
    tfidf, transitions = features.corpus.tfidf, features.transitions
    if not fold:
        return UnitVectors(normalize(tfidf if columns is None else tfidf[:, columns]))
    if columns is None:
        weights = features.profiles * features.topicality[:, None] ** 0.25
    else:
        weights = selection.fold_matrix(features.profiles, features.topicality, columns)
    folded = normalize_rows(propagate_values(normalize_rows(tfidf @ weights), transitions, damping=0.7, steps=4))
    if not features.corpus.documents.embeddings.size:
        return UnitVectors(folded)
    # The components include the embeddings, which carry information that the terms lack.
    components = propagate_values(features.components[:, :REDUCED_DIMENSIONS], transitions, damping=0.9, steps=10)
    return UnitVectors(normalize_rows(np.hstack([folded, normalize_rows(components)])))
