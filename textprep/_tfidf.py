"""TF-IDF weighting, and vectorization of units with a fitted vectorizer."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from ._cleaning import clean_fields
from ._counts import Counts, count_terms, lemmatize_words, remove_stop_words, tokenize_fields
from ._embedders import Embedder, check_fingerprint, embed_units
from ._vectorizer import Documents, Vectorizer
from ._word_vectors import embed_foreign_terms, embed_terms, is_english

BOILERPLATE_WEIGHT = 0.05  # just enough to classify a unit that has no other text


def vectorize_units(vectorizer: Vectorizer, units: pd.DataFrame, embedder: Embedder | None) -> Documents:
    """Vectorize units, which have the columns TEXT_FIELDS, with a fitted vectorizer."""
    check_fingerprint(embedder, vectorizer.probe)
    fields = clean_fields(units, vectorizer.affixes)
    words = remove_stop_words(tokenize_fields(fields, vectorizer.boilerplate), vectorizer.language)
    terms = count_terms(words, lemmatize_words(words, vectorizer.language))
    return build_documents(vectorizer, terms, embed_units(units, fields, embedder))


def build_documents(vectorizer: Vectorizer, terms: Counts, embeddings: np.ndarray) -> Documents:
    """Vectorize units from their term counts and their embeddings, shape (n_units, n_dimensions)."""
    vocabulary, language = terms.vocabulary, vectorizer.language
    indices = vectorizer.term_index.get_indexer(vocabulary)
    tfidf = compute_tfidf(terms.content + BOILERPLATE_WEIGHT * terms.boilerplate, vectorizer.idf[indices])
    surface_forms = np.where(indices >= 0, vectorizer.surface_forms[indices], vocabulary)
    vectors = embed_foreign_terms(vocabulary, language) if vectorizer.whole_words else embed_terms(vocabulary)
    return Documents(tfidf, indices, surface_forms, vectors, embeddings, compute_english_shares(terms, language))


def fit_idf(counts: sparse.csr_array) -> np.ndarray:
    """Return the IDF weights, shape (n_terms + 1,). Unseen terms, and the last entry, get document frequency 1."""
    max_idf = np.float32(1 + np.log((1 + counts.shape[0]) / 2))
    return np.append(np.minimum(TfidfTransformer().fit(counts).idf_, max_idf), max_idf)


def compute_tfidf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """Return L2-normalized TF-IDF rows. TF is log(1 + count), since 1 + log(count) fails for fractional counts."""
    term_frequencies = counts.sorted_indices().log1p()
    term_frequencies.indices, term_frequencies.indptr = sparse.safely_cast_index_arrays(term_frequencies)
    if not term_frequencies.nnz:
        return term_frequencies
    transformer = TfidfTransformer()
    transformer.idf_ = idf
    return sparse.csr_array(transformer.transform(term_frequencies, copy=False))


def compute_english_shares(terms: Counts, language: str) -> np.ndarray:
    """Return the English fraction of each unit's term counts, shape (n_units,); NaN unless `language` is English."""
    totals = terms.content.sum(axis=1)
    if language != "english":
        return np.full(len(totals), np.nan)
    return np.where(totals > 0, terms.content @ is_english(terms.vocabulary) / totals.clip(1e-9), 1)
