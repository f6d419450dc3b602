"""The vectorized texts that a model is fitted on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from ..common import InputError
from ._affixes import find_title_affixes
from ._cleaning import clean_fields
from ._counts import Counts
from ._embedders import Embedder, compute_fingerprint, has_multilingual_embeddings
from ._language_detection import detect_non_english
from ._phrases import is_field_name
from ._tfidf import build_documents, compute_english_shares, compute_tfidf, fit_idf
from ._vectorizer import Documents, Vectorizer
from ._word_vectors import is_english
from ._words import get_term

MAX_EXCLUDED_FOREIGN_FRACTION = 0.1
LOWER_CASE_WEIGHT = 10  # titles capitalize all words, so lower case is preferred unless it is rare
PLURAL_WEIGHT = 4  # "Vectors" is a better English name than "Vector"


@dataclass(frozen=True)
class CleanedTexts:
    """Distinct units of one language, with their cleaned TEXT_FIELDS and the title affix regex that was removed."""

    units: pd.DataFrame
    language: str
    embedder: Embedder | None
    fields: list[pa.Array]
    affixes: str


@dataclass(frozen=True)
class Corpus:
    """Distinct texts in one language. The training units are the texts that have terms outside boilerplate."""

    fields: list[pa.Array]  # the cleaned TEXT_FIELDS, each (n_texts,)
    vectorizer: Vectorizer
    documents: Documents  # all texts, as the classifier's input
    rows: np.ndarray  # (n_units,): indices of the training units among the texts
    tfidf: sparse.csr_array  # (n_units, n_terms): without boilerplate
    title_counts: np.ndarray  # (n_terms,)
    is_foreign: np.ndarray  # (n_texts,): marks the non-English texts of an English corpus

    @property
    def language(self) -> str:
        return self.vectorizer.language

    @property
    def embeddings(self) -> np.ndarray:
        """The embeddings of the training units, shape (n_units, n_dimensions)."""
        return self.documents.embeddings[self.rows]

    @cached_property
    def english_share(self) -> float:
        """The fraction of the TF-IDF mass in terms of the English word vector table."""
        return float(np.average(is_english(self.vectorizer.terms), weights=self.tfidf.sum(axis=0)))

    @cached_property
    def frequency(self) -> np.ndarray:
        """The document frequency of each term, shape (n_terms,)."""
        return np.bincount(self.tfidf.indices, minlength=self.tfidf.shape[1])


def clean_texts(units: pd.DataFrame, language: str, embedder: Embedder | None) -> CleanedTexts:
    """Remove markup, credits, and the prefix and suffix that most titles share."""
    affixes = find_title_affixes(units["title"].tolist())
    return CleanedTexts(units, language, embedder, clean_fields(units, affixes), affixes)


def build_corpus(texts: CleanedTexts, words: Counts, terms: Counts, embeddings: np.ndarray) -> Corpus:
    """Fit a vectorizer and apply it. A small minority of foreign units is excluded, as it would form a cluster."""
    is_usable = np.diff(terms.content.indptr) > 0
    is_foreign = detect_non_english(texts.units, compute_english_shares(terms, texts.language))
    is_minority = is_foreign.sum() < MAX_EXCLUDED_FOREIGN_FRACTION * is_usable.sum()
    if is_minority and not has_multilingual_embeddings(texts.units, texts.embedder):
        is_usable &= ~is_foreign
    if not is_usable.any():
        raise InputError("No unit has words that can be clustered. Specify the text columns with --text.")
    rows = np.flatnonzero(is_usable)
    counts = terms.content[rows]
    vectorizer = Vectorizer(
        language=texts.language,
        terms=terms.vocabulary.astype(str),
        surface_forms=_select_surface_forms(words, terms, texts.language),
        idf=fit_idf(counts),
        boilerplate=terms.boilerplate_hashes,
        probe=compute_fingerprint(texts.embedder),
        affixes=texts.affixes,
        whole_words=texts.language != "english",
    )
    documents, tfidf = build_documents(vectorizer, terms, embeddings), compute_tfidf(counts, vectorizer.idf[:-1])
    return Corpus(texts.fields, vectorizer, documents, rows, tfidf, terms.title_counts, is_foreign)


def _select_surface_forms(words: Counts, terms: Counts, language: str) -> np.ndarray:
    """Return the word with the highest weighted count for each term, shape (n_terms,)."""
    forms = words.vocabulary.tolist()
    is_plural = [language == "english" and form[-1] == "s" and not is_field_name(form[:-1].lower()) for form in forms]
    scores = words.content.sum(axis=0) * np.where([form.islower() for form in forms], LOWER_CASE_WEIGHT, 1)
    order = np.argsort(scores * np.where(is_plural, PLURAL_WEIGHT, 1), kind="stable")
    best_forms = {get_term(forms[index], language): forms[index] for index in order.tolist()}
    return np.array([best_forms[term] for term in terms.vocabulary])
