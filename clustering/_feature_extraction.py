"""Computation of `Features` from a corpus."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from .. import selection
from ..common import single_threaded
from ..textprep import UNSPACED_LANGUAGES, Corpus
from ._algebra import center_rows, normalize_rows, project_pca
from ._features import Features
from ._knn_graph import add_course_edges, build_knn_graph, compute_contexts

COMPONENT_COUNT = 256
COURSE_COMPONENT_COUNT = 32
PROFILE_COMPONENT_COUNT = 64
PROFILE_WORD_VECTOR_WEIGHT = 0.5
LSA_DIMENSIONS = 100
UNSPACED_LSA_DIMENSIONS = 40  # character unigrams and bigrams are redundant
# View weights are relative to the word vectors. The LSA weight grows with the mean count of recurring terms per unit.
RECURRING_TERM_RANGE = (3, 30)
LSA_WEIGHT_RANGE = (0.25, 1.1)
EMBEDDING_COMPONENT_WEIGHT = 1.5
EMBEDDING_SEMANTIC_WEIGHT = 2
# The word vectors of non-English terms mostly encode the script. As the English share falls through this range,
# up to FOREIGN_MEAN_FRACTION of their mean is subtracted, and the LSA weight grows by up to FOREIGN_LSA_FACTOR.
ENGLISH_SHARE_RANGE = (0.1, 0.8)
FOREIGN_MEAN_FRACTION = 0.8
FOREIGN_LSA_FACTOR = 1.5


def build_features(corpus: Corpus, courses: np.ndarray) -> Features:
    """Compute unit vectors, kNN graph and term profiles. `courses` has a course index or -1, shape (n_units,)."""
    semantic_vectors, components = _combine_views(corpus)
    transitions, near_duplicates = build_knn_graph(components)
    transitions = add_course_edges(transitions, components[:, :COURSE_COMPONENT_COUNT], courses)
    profiles, topicality = _compute_term_profiles(corpus, components[:, :PROFILE_COMPONENT_COUNT], transitions)
    return Features(corpus, semantic_vectors, components, transitions, near_duplicates, profiles, topicality)


def project_lsa(matrix: sparse.csr_array, n_components: int) -> np.ndarray:
    """Project sparse rows on at most `n_components` right singular vectors (latent semantic analysis)."""
    _, _, axes = randomized_svd(matrix, min(n_components, *matrix.shape), n_iter=2, random_state=0)
    return matrix @ axes.T


@single_threaded
def _combine_views(corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """Return the `semantic_vectors` and `components` of Features."""
    tfidf, word_vectors = corpus.tfidf, corpus.documents.word_vectors
    foreign_weight = float(np.interp(corpus.english_share, ENGLISH_SHARE_RANGE, (1, 0)))
    term_mass = tfidf.sum(axis=0)
    offset = FOREIGN_MEAN_FRACTION * foreign_weight * (term_mass @ word_vectors) / term_mass.sum()
    word_view = normalize_rows(tfidf @ (word_vectors - offset))

    recurring = tfidf[:, np.flatnonzero(corpus.frequency > min(1, corpus.frequency.max() - 1))]
    dimensions = UNSPACED_LSA_DIMENSIONS if corpus.language in UNSPACED_LANGUAGES else LSA_DIMENSIONS
    lsa_view = normalize_rows(project_lsa(normalize(recurring), dimensions))
    terms_per_unit = recurring.nnz / tfidf.shape[0]
    lsa_weight = float(np.interp(np.log(terms_per_unit), np.log(RECURRING_TERM_RANGE), LSA_WEIGHT_RANGE))
    lsa_weight *= 1 + (FOREIGN_LSA_FACTOR - 1) * foreign_weight

    uncentered = [word_view, EMBEDDING_SEMANTIC_WEIGHT * corpus.embeddings]
    if foreign_weight > 0:
        uncentered.append(foreign_weight * min(lsa_weight, 1) * lsa_view)
    embedding_view = EMBEDDING_COMPONENT_WEIGHT * center_rows(corpus.embeddings)
    centered = normalize_rows(np.hstack([center_rows(word_view), lsa_weight * center_rows(lsa_view), embedding_view]))
    return normalize_rows(np.hstack(uncentered)), normalize_rows(project_pca(centered, COMPONENT_COUNT))


@single_threaded
def _compute_term_profiles(
    corpus: Corpus, components: np.ndarray, transitions: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """Return each term's profile and topicality, from the contexts of the units that contain it."""
    # Partial whitening emphasizes the minor components, which separate related subjects.
    whitened = normalize_rows(components / np.sqrt(np.linalg.norm(components, axis=0) + 1e-3))
    profiles, topicality = selection.feature_profiles(corpus.tfidf, compute_contexts(whitened, transitions))
    profiles = np.hstack([profiles, PROFILE_WORD_VECTOR_WEIGHT * center_rows(corpus.documents.word_vectors)])
    return normalize_rows(profiles), np.maximum(topicality, 1e-3).astype(np.float32)
