"""Static word vectors: wordllama's subword vectors, refined by the bundled whole-word tables."""

from collections.abc import Collection
from functools import cache
from importlib.metadata import distribution

import numpy as np
import pandas as pd
from safetensors.numpy import load_file
from scipy import sparse
from tokenizers import Tokenizer

from ._word_lists import DATA_DIRECTORY

WORD_VECTOR_DIMENSIONS = 256
QUANTIZATION_STEP = 0.335 / WORD_VECTOR_DIMENSIONS**0.5  # optimal for 16 levels of normally distributed values
TYPICAL_NORM = 16  # of a word vector
FOREIGN_SUBWORD_WEIGHT = 0.45  # relative to the whole-word vector


def embed_subwords(words: Collection[str]) -> np.ndarray:
    """Return each word's sum of subword vectors, shape (n_words, 256). Informative words have larger norms."""
    tokenizer, weights = _load_subword_model()
    tokenize = tokenizer.model.tokenize
    subwords = [[token.id for token in tokenize("▁" + word.replace(" ", "▁"))] for word in words]
    ids, columns = np.unique(np.array([token_id for word in subwords for token_id in word], int), return_inverse=True)
    indptr = np.cumsum([0, *map(len, subwords)])
    counts = sparse.csr_array((np.ones(len(columns), np.float32), columns, indptr), shape=(len(words), len(ids)))
    return counts @ weights[ids].astype(np.float32)


def embed_terms(terms: Collection[str]) -> np.ndarray:
    """Return word vectors, shape (n_terms, 256).

    Subwords represent long technical words poorly, so each vector is rotated halfway to its whole-word vector.
    """
    vectors = embed_subwords(terms)
    index, table = load_english_table()
    rows = index.get_indexer(terms)
    is_known = rows >= 0
    packed = table[rows[is_known]]
    whole_word_vectors = (np.hstack([packed >> 4, packed & 15]).astype(np.float32) - 7.5) * QUANTIZATION_STEP
    norms = np.linalg.norm(vectors[is_known], axis=1, keepdims=True)
    combined = vectors[is_known] + norms * whole_word_vectors
    vectors[is_known] = combined * (norms / np.linalg.norm(combined, axis=1, keepdims=True))
    return vectors


def embed_foreign_terms(terms: Collection[str], language: str) -> np.ndarray:
    """Return non-English word vectors, shape (n_terms, 256). Their subwords are less informative and weigh less."""
    vectors = embed_terms(terms)
    index, table = _load_foreign_table(language)
    rows = index.get_indexer(terms)
    is_known = rows >= 0
    signs = np.unpackbits(table[rows[is_known]], axis=1) * np.float32(2) - 1
    whole_word_vectors = signs * (TYPICAL_NORM / WORD_VECTOR_DIMENSIONS**0.5)
    vectors[is_known] = whole_word_vectors + FOREIGN_SUBWORD_WEIGHT * vectors[is_known]
    return vectors


def is_english(terms: Collection[str]) -> np.ndarray:
    """Return a mask of the terms in the English table, shape (n_terms,)."""
    return load_english_table()[0].get_indexer(terms) >= 0


def is_proper_noun(word: str) -> bool:
    """Return whether a capitalized word is usually capitalized: the usual form has fewer, more frequent subwords."""
    tokenize = _load_subword_model()[0].model.tokenize
    lower, capitalized = ([token.id for token in tokenize(f"▁{form}")] for form in (word.lower(), word))
    return (len(capitalized), max(capitalized)) < (len(lower), max(lower))


@cache
def load_english_table() -> tuple[pd.Index, np.ndarray]:
    """Return the common English terms and their vectors at 4 bits per dimension, shape (n_terms, 128)."""
    with (DATA_DIRECTORY / "word_vectors.npz").open("rb") as file, np.load(file) as arrays:
        return pd.Index(arrays["terms"].item().decode().split(), dtype=object), arrays["vectors"]


@cache
def _load_foreign_table(language: str) -> tuple[pd.Index, np.ndarray]:
    """Return a language's common terms, if any, and the sign bits of their vectors, shape (n_terms, 32)."""
    with (DATA_DIRECTORY / "foreign_vectors.npz").open("rb") as file, np.load(file) as arrays:
        if language not in arrays:
            return pd.Index([], dtype=object), np.empty((0, WORD_VECTOR_DIMENSIONS // 8), np.uint8)
        return pd.Index(arrays[f"{language} terms"].item().decode().split(" "), dtype=object), arrays[language]


@cache
def _load_subword_model() -> tuple[Tokenizer, np.ndarray]:
    # Read the files directly: importing wordllama reconfigures logging, and its loader attempts downloads.
    directory = distribution("wordllama").locate_file("wordllama")
    (weights,) = load_file(str(directory / "weights/l2_supercat_256.safetensors")).values()
    return Tokenizer.from_file(str(directory / "tokenizers/l2_supercat_tokenizer_config.json")), weights
