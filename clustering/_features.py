"""The representation of units and terms that all clustering stages share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

if TYPE_CHECKING:
    from ..textprep import Corpus  # imports scikit-learn, which loading a saved model must not


@dataclass(frozen=True)
class Features:
    """The vectors and kNN graph of a corpus's training units, and its term profiles. No selector affects them."""

    corpus: Corpus
    semantic_vectors: np.ndarray  # (n_units, n_dimensions): the uncentered views, starting with the word vectors
    components: np.ndarray  # (n_units, n_components): PCA of the centered views (word vectors, LSA, embeddings)
    transitions: sparse.csr_array  # (n_units, n_units): the kNN graph
    near_duplicates: np.ndarray  # (n_pairs, 2)
    profiles: np.ndarray  # (n_terms, n_dimensions)
    topicality: np.ndarray  # (n_terms,): how concentrated each term is in one region of the graph

    def __len__(self) -> int:
        return len(self.semantic_vectors)

    @property
    def word_vector_view(self) -> np.ndarray:
        """The columns of `semantic_vectors` that come from word vectors, shape (n_units, 256)."""
        return self.semantic_vectors[:, : self.corpus.documents.word_vectors.shape[1]]

    @property
    def term_weights(self) -> np.ndarray:
        """Each term's topicality times its TF-IDF mass, shape (n_terms,)."""
        return self.topicality * self.corpus.tfidf.sum(axis=0)
