"""Names and top terms of clusters, from the subject list or from the clusters' text."""

from collections.abc import Iterator
from functools import cache, cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import textprep
from ..common import single_threaded
from ._algebra import center_rows, normalize_rows
from ._features import Features
from ._listed_subjects import assign_listed_subjects

PHRASE_SAMPLE_SIZE = 100  # the units of a cluster whose text is searched for phrases
MAX_FIELD_LENGTH = 400  # characters
FIELD_NAME_WEIGHT = 2.5
TOP_TERM_COUNT = 10
HEAD_TERM_COUNT = 12  # the terms that are tried as the head of a name
MAX_NAME_WORD_COUNT = 4
SYNONYM_COSINE = 0.6
MIN_LISTED_F1 = 0.45  # between a cluster and the units that are nearest to a listed subject
MIN_LISTED_COSINE = 0.45
MIN_SUBFIELD_FRACTION = 0.1  # of a cluster, for a subject of a matching field to name it
MIN_BROADER_FRACTION = 0.5  # of a cluster, for a listed subject to prefix its name
MIN_BROADER_COSINE = 0.35
MIN_KEYWORD_FRACTION = 0.3  # of a cluster's units that contain a keyword of the listed subject


class ClusterNamer:
    """Describes clusters, each given as `rows`: the indices of its units in the features."""

    def __init__(self, features: Features) -> None:
        self.corpus = corpus = features.corpus
        self._terms, self._surface_forms = corpus.vectorizer.terms.tolist(), corpus.vectorizer.surface_forms
        self._term_vectors = center_rows(corpus.documents.word_vectors)
        self._unit_vectors = normalize_rows(features.word_vector_view)
        self._is_native = ~corpus.is_foreign[corpus.rows]
        self._listed_subjects = assign_listed_subjects(features, damping=0.6)

        # Terms that occur in titles, and names of fields, make better names.
        title_ratios = (corpus.title_counts / (corpus.frequency + 1)).clip(0, 1) + 0.15
        is_field_name = [textprep.is_field_name(term) for term in self._terms]
        self._term_priors = title_ratios**0.35 * np.where(is_field_name, FIELD_NAME_WEIGHT, 1)

        excerpts = (pc.utf8_slice_codeunits(field, 0, MAX_FIELD_LENGTH) for field in corpus.fields)
        texts = pc.binary_join_element_wise(*excerpts, pa.scalar(" | ", pa.large_string()))
        self._texts = texts.take(corpus.rows).to_numpy(zero_copy_only=False)
        is_title_cased = np.average(np.char.istitle(self._surface_forms), weights=corpus.frequency) > 0.4
        self._fix_case = textprep.remove_title_case if corpus.language == "english" and is_title_cased else str
        catalog_text = " | ".join(self._texts[: 10 * PHRASE_SAMPLE_SIZE])
        self._complete_word = cache(partial(textprep.expand_phrase, text=catalog_text, language=corpus.language))
        self._is_name_candidate = cache(partial(textprep.is_name_candidate, language=corpus.language))
        self._keyword_masks: dict[int, np.ndarray] = {}

    def score_listed_names(self, rows: np.ndarray, parent_rows: np.ndarray) -> list[tuple[float, str]]:
        """Return the cosine and name of each listed subject that matches `rows` and few other `parent_rows`."""
        if self._listed_subjects is None:
            return []
        subjects, rows = textprep.load_subject_list(), self._drop_foreign(rows)
        votes, parent_votes = self._count_votes(rows), self._count_votes(self._drop_foreign(parent_rows))
        matches = 2 * votes / (len(rows) + np.sqrt(parent_votes * self._catalog_votes)) >= MIN_LISTED_F1
        # A subject of a matching field also qualifies, if most of its units are in this cluster.
        matches |= matches[subjects.fields] & (votes > parent_votes / 2) & (votes > MIN_SUBFIELD_FRACTION * len(rows))
        cosines = self._compute_cosines(rows)
        candidates = np.flatnonzero(matches & (cosines >= MIN_LISTED_COSINE)).tolist()
        return [(cosines[index], subjects.names[index]) for index in candidates if self._has_keywords(rows, index)]

    def find_broader_name(self, rows: np.ndarray) -> str:
        """Return the listed subject that contains the cluster; "" if there is none or it covers half the catalog."""
        if self._listed_subjects is None:
            return ""
        subjects, rows = textprep.load_subject_list(), self._drop_foreign(rows)
        cosines, field_votes = self._compute_cosines(rows), self._count_votes(rows)[subjects.fields]
        candidates = np.flatnonzero((field_votes > MIN_BROADER_FRACTION * len(rows)) & (cosines >= MIN_BROADER_COSINE))
        for index in sorted(candidates.tolist(), key=lambda index: -cosines[index])[:2]:
            if self._has_keywords(rows, index):
                return subjects.names[index] if self._catalog_votes[index] < self._is_native.sum() / 2 else ""
        return ""

    def compute_background_frequency(self, parent_rows: np.ndarray) -> np.ndarray:
        """Return the geometric mean of the document frequencies in the catalog and `parent_rows`, shape (n_terms,)."""
        parent_frequency = np.bincount(self.corpus.tfidf[parent_rows].indices, minlength=len(self._terms))
        return np.sqrt(self.corpus.frequency * parent_frequency)

    @single_threaded
    def rank_terms(self, rows: np.ndarray, background_frequency: np.ndarray) -> np.ndarray:
        """Return up to 40 TF-IDF columns, best first: frequent in `rows`, rare elsewhere, and semantically central."""
        tfidf = self.corpus.tfidf[self._drop_foreign(rows)]
        columns, inverse, counts = np.unique(tfidf.indices, return_inverse=True, return_counts=True)
        mass, precision = np.bincount(inverse, tfidf.data), counts / (background_frequency[columns] + 2)
        scores = (mass * counts) ** 0.3 * precision * self._term_priors[columns] * np.where(counts > 1, 1, 0.3)
        top = np.argsort(-scores, kind="stable")[:200]
        vectors = self._term_vectors[columns[top]]
        centrality = vectors @ normalize_rows((np.sqrt(mass) * precision)[top].astype(np.float32) @ vectors)
        return columns[top[np.argsort(-scores[top] * (0.1 + centrality.clip(0)) ** 1.5, kind="stable")[:40]]]

    def select_top_terms(self, ranked: np.ndarray) -> list[str]:
        """Return up to TOP_TERM_COUNT surface forms with distinct stems, from the result of `rank_terms`."""
        terms: list[str] = []
        for column in self._filter_name_candidates(ranked):
            word = str(self._surface_forms[column])
            if self.corpus.language in textprep.UNSPACED_LANGUAGES:  # a character bigram is often part of a word
                word = self._complete_word(word)
            if not any(textprep.has_common_stem(word, term) for term in terms):
                terms.append(self._fix_case(word))
            if len(terms) == TOP_TERM_COUNT:
                break
        return terms

    def generate_names(self, rows: np.ndarray, ranked: np.ndarray) -> Iterator[str]:
        """Yield names from the cluster's text, best first: one phrase, or two if most units lack the first."""
        rows, language = self._drop_foreign(rows), self.corpus.language
        text = textprep.normalize_text(" | ".join(self._texts[rows[:PHRASE_SAMPLE_SIZE]]))
        heads = self._filter_name_candidates(ranked)[:HEAD_TERM_COUNT]
        heads[:3] = sorted(heads[:3], key=lambda column: not textprep.is_field_name(self._terms[column]))
        has_head = self.corpus.tfidf[rows[: 5 * PHRASE_SAMPLE_SIZE]][:, heads].toarray() > 0

        @cache
        def get_phrase(index: int) -> str:
            return self._fix_case(textprep.expand_phrase(str(self._surface_forms[heads[index]]), text, language))

        for first in range(len(heads)):
            # The second term should cover the units that lack the first, and not be its synonym.
            gains = has_head[~has_head[:, first]].sum(axis=0) ** 0.5 / (1 + np.arange(len(heads)))
            gains *= self._term_vectors[heads] @ self._term_vectors[heads[first]] < SYNONYM_COSINE
            second_count = min(3, np.count_nonzero(gains)) if has_head[:, first].mean() < 0.5 else 0
            phrases = [get_phrase(first)]
            for second in np.argsort(-gains, kind="stable")[:second_count]:
                pair = [get_phrase(first), get_phrase(second)]
                if len(" ".join(pair).split()) <= MAX_NAME_WORD_COUNT and not textprep.has_common_stem(*pair):
                    phrases = pair
                    break
            yield textprep.format_name(phrases, language)

    def _drop_foreign(self, rows: np.ndarray) -> np.ndarray:
        """Return the rows in the corpus's language, or all rows if there is none."""
        return rows[self._is_native[rows]] if self._is_native[rows].any() else rows

    def _filter_name_candidates(self, columns: np.ndarray) -> list[int]:
        """Return the columns that can be the head of a name, or all columns if there is none."""
        candidates = [column for column in columns if self._is_name_candidate(str(self._surface_forms[column]))]
        return candidates or columns.tolist()

    @cached_property
    def _catalog_votes(self) -> np.ndarray:
        return self._count_votes(np.flatnonzero(self._is_native))

    def _count_votes(self, rows: np.ndarray) -> np.ndarray:
        """Count the rows that are nearest to each listed subject. A field also counts the rows of its subjects."""
        fields = textprep.load_subject_list().fields
        votes = np.bincount(np.asarray(self._listed_subjects)[rows], minlength=len(fields))
        return np.maximum(votes, np.bincount(fields, votes, len(votes)))

    def _compute_cosines(self, rows: np.ndarray) -> np.ndarray:
        return textprep.load_subject_list().compute_cosines(normalize_rows(self._unit_vectors[rows].sum(axis=0)))

    def _has_keywords(self, rows: np.ndarray, subject: int) -> bool:
        """Return whether enough rows contain a keyword of a listed subject, or of any subject in that field."""
        if subject not in self._keyword_masks:
            subjects = textprep.load_subject_list()
            included = [subject, *np.flatnonzero(subjects.fields == subject)]
            keywords = [keyword for index in included for keyword in subjects.keywords[index]]
            columns = self.corpus.vectorizer.term_index.get_indexer(keywords)
            is_keyword = np.bincount(columns[columns >= 0], minlength=len(self._terms)).astype(np.float32)
            self._keyword_masks[subject] = self.corpus.tfidf @ is_keyword > 0
        return bool(self._keyword_masks[subject][rows].mean() >= MIN_KEYWORD_FRACTION)
