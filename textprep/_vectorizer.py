"""The stored state of a fitted vectorizer, and the documents that it produces."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass(frozen=True)
class Vectorizer:
    """The vocabulary, weights and preprocessing state that were fitted on one language of a catalog."""

    language: str
    terms: np.ndarray  # (n_terms,)
    surface_forms: np.ndarray  # (n_terms,): each term's usual spelling in the catalog
    idf: np.ndarray  # (n_terms + 1,): the last entry is for unknown terms
    boilerplate: np.ndarray  # hashes of the shingles that many units repeat
    probe: np.ndarray  # the embedder's fingerprint; empty without an embedder
    affixes: str = ""  # regex for the common title prefix and suffix
    whole_words: bool = False  # use the non-English word vectors; a model must keep the vectors it was trained on

    @cached_property
    def term_index(self) -> pd.Index:
        return pd.Index(self.terms, dtype=object)


@dataclass(frozen=True)
class Documents:
    """Vectorized units. The columns are all terms of these units, including those unknown to the vectorizer."""

    tfidf: sparse.csr_array  # (n_units, n_terms)
    vocabulary_indices: np.ndarray  # (n_terms,): index in the vectorizer's terms, or -1
    surface_forms: np.ndarray  # (n_terms,)
    word_vectors: np.ndarray  # (n_terms, 256)
    embeddings: np.ndarray  # (n_units, n_dimensions): no columns without an embedder
    english_shares: np.ndarray  # (n_units,): fraction of English terms; NaN unless the language is English

    @property
    def has_terms(self) -> np.ndarray:
        """A mask of the units with at least one term, shape (n_units,)."""
        return np.diff(self.tfidf.indptr) > 0

    def pool_word_vectors(self) -> np.ndarray:
        """Return each unit's TF-IDF-weighted sum of word vectors, shape (n_units, 256)."""
        return self.tfidf @ self.word_vectors

    def take(self, rows: np.ndarray) -> Self:
        """Return the documents at the indices `rows`, with the same columns."""
        return replace(
            self, tfidf=self.tfidf[rows], embeddings=self.embeddings[rows], english_shares=self.english_shares[rows]
        )
