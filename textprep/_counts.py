"""Word and term counts, with boilerplate passages counted separately."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from ._words import is_stop_word, lemmatize_word, split_words

SHINGLE_LENGTH = 5  # consecutive tokens that identify a passage
MIN_BOILERPLATE_UNIT_COUNT = 8
TITLE_WEIGHT = 1.5
MAX_TRANSCRIPT_WEIGHT = 100  # a longer transcript is scaled down to this many words


@dataclass(frozen=True)
class Counts:
    """Field-weighted counts of words or terms."""

    vocabulary: np.ndarray  # (n_columns,)
    content: sparse.csr_array  # (n_units, n_columns): counts outside boilerplate
    boilerplate: sparse.csr_array  # (n_units, n_columns): counts inside boilerplate
    title_counts: np.ndarray  # (n_columns,): unweighted counts over all titles
    boilerplate_hashes: np.ndarray  # of the shingles that many units repeat


def tokenize_fields(fields: list[pa.Array], boilerplate_hashes: np.ndarray | None = None) -> Counts:
    """Count the words of the cleaned TEXT_FIELDS. Without `boilerplate_hashes`, detect boilerplate in these units.

    Arrow first splits the text at whitespace, so that NLTK processes each distinct token only once.
    """
    n_units = len(fields[0])
    cells = pc.utf8_split_whitespace(pa.concat_arrays(fields))  # titles, then descriptions, then transcripts
    lengths = pc.list_value_length(cells).to_numpy()
    raw_tokens = pc.dictionary_encode(cells.flatten())
    trimmed = pc.dictionary_encode(pc.utf8_rtrim(pc.utf8_ltrim(raw_tokens.dictionary, "\"'“‘(["), ".,;:!?\"'”’)]"))
    tokens = trimmed.dictionary.to_numpy(zero_copy_only=False)
    token_ids = trimmed.indices.to_numpy()[raw_tokens.indices.to_numpy()]
    cell_ids = np.repeat(np.arange(len(cells), dtype=np.int32), lengths)

    hashes = pd.util.hash_array(tokens, categorize=False)[token_ids]
    is_boilerplate, boilerplate_hashes = _find_boilerplate(hashes, cell_ids, n_units, boilerplate_hashes)
    transcript_weights = MAX_TRANSCRIPT_WEIGHT / lengths[2 * n_units :].clip(MAX_TRANSCRIPT_WEIGHT)
    cell_weights = np.r_[np.full(n_units, TITLE_WEIGHT), np.ones(n_units), transcript_weights].astype(np.float32)

    # CountVectorizer rejects an empty vocabulary, so it gets a placeholder token.
    vectorizer = CountVectorizer(analyzer=split_words, dtype=np.float32)
    token_words = sparse.csr_array(vectorizer.fit_transform([*tokens, "a"]))[:-1]

    def count_words(mask: np.ndarray) -> sparse.csr_array:
        indptr = np.r_[0, np.bincount(cell_ids[mask], minlength=len(cells)).cumsum()]
        cell_tokens = (cell_weights[cell_ids[mask]], token_ids[mask], indptr)
        counts = sparse.csr_array(cell_tokens, shape=(len(cells), len(tokens))) @ token_words
        return counts[:n_units] + counts[n_units : 2 * n_units] + counts[2 * n_units :]

    title_counts = np.bincount(token_ids[cell_ids < n_units], minlength=len(tokens)) @ token_words
    content, boilerplate = count_words(~is_boilerplate), count_words(is_boilerplate)
    return Counts(vectorizer.get_feature_names_out(), content, boilerplate, title_counts, boilerplate_hashes)


def remove_stop_words(words: Counts, language: str) -> Counts:
    """Drop the columns of stop words, filler and numbers."""
    kept = np.flatnonzero([not is_stop_word(word, language) for word in words.vocabulary])
    content, boilerplate = words.content[:, kept], words.boilerplate[:, kept]
    return Counts(words.vocabulary[kept], content, boilerplate, words.title_counts[kept], words.boilerplate_hashes)


def lemmatize_words(words: Counts, language: str) -> np.ndarray:
    """Return the lemma or stem of each column, shape (n_words,). It is "" if the lemma is a stop word."""
    return np.array([lemmatize_word(word, language) for word in words.vocabulary], object)


def count_terms(words: Counts, lemmas: np.ndarray) -> Counts:
    """Sum the counts of the words that share one of `lemmas`, shape (n_words,). The terms are sorted."""
    kept = np.flatnonzero(lemmas != "")
    columns, terms = pd.factorize(lemmas[kept], sort=True)
    coordinates = (kept.astype(np.int32), columns.astype(np.int32))
    word_terms = sparse.csr_array((np.ones(len(kept), np.float32), coordinates), shape=(len(lemmas), len(terms)))
    content, boilerplate = words.content @ word_terms, words.boilerplate @ word_terms
    return Counts(terms, content, boilerplate, words.title_counts @ word_terms, words.boilerplate_hashes)


def _find_boilerplate(
    token_hashes: np.ndarray, cell_ids: np.ndarray, n_units: int, boilerplate_hashes: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return a mask of the tokens, outside titles, in shingles that many units repeat, and those shingles' hashes."""
    shingle_count = max(len(token_hashes) - SHINGLE_LENGTH + 1, 0)
    shingles = np.zeros(shingle_count, np.uint64)
    for offset in range(SHINGLE_LENGTH):
        shingles = shingles * np.uint64(1_000_003) + token_hashes[offset : offset + shingle_count]
    first_cells, last_cells = cell_ids[:shingle_count], cell_ids[SHINGLE_LENGTH - 1 :]
    starts = np.flatnonzero((first_cells >= n_units) & (first_cells == last_cells))
    shingles = shingles[starts]
    if boilerplate_hashes is None:
        min_count = max(MIN_BOILERPLATE_UNIT_COUNT, int(n_units**0.5 / 4))
        # Prefilter by total occurrences, which is faster than counting distinct units.
        ordered = np.sort(shingles)
        run_ends = ordered[min_count - 1 :]
        is_frequent = _is_in(shingles, run_ends[run_ends == ordered[: 1 - min_count]])
        occurrences = pd.DataFrame({"hash": shingles[is_frequent], "unit": cell_ids[starts[is_frequent]] % n_units})
        unit_counts = occurrences.drop_duplicates()["hash"].value_counts()
        boilerplate_hashes = np.sort(unit_counts.index[unit_counts >= min_count].to_numpy())
    starts = starts[_is_in(shingles, boilerplate_hashes)]
    is_boilerplate = np.zeros(len(token_hashes), bool)
    for offset in range(SHINGLE_LENGTH):
        is_boilerplate[starts + offset] = True
    return is_boilerplate, boilerplate_hashes


def _is_in(values: np.ndarray, value_set: np.ndarray) -> np.ndarray:
    return pc.is_in(values, pa.array(value_set)).to_numpy(zero_copy_only=False)
