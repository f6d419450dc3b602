"""The embedder protocol, unit embeddings and embedder fingerprints."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..common import InputError

EMBEDDING_COLUMN = "embedding"  # the unit table's column of precomputed embeddings
MAX_FIELD_LENGTH = 768  # characters; the term counts cover the rest of the text
#: Model-written: three English texts, and their Russian, Chinese and German translations.
PROBE_TEXTS = [
    *("The history of painting", "How to cook rice", "Solving equations"),
    *("История живописи", "如何煮米饭", "Gleichungen lösen"),
]
MIN_FINGERPRINT_COSINE = 0.999  # tolerates differences in hardware and precision
MIN_TRANSLATION_COSINE = 0.6


class Embedder(Protocol):
    """An object that maps texts to vectors, such as a SentenceTransformer."""

    def encode(self, texts: Sequence[str], /) -> np.ndarray:
        """Return an array of shape (n_texts, n_dimensions)."""


def embed_units(units: pd.DataFrame, fields: list[pa.Array], embedder: Embedder | None) -> np.ndarray:
    """Return L2-normalized embeddings, shape (n_units, n_dimensions).

    They are read from EMBEDDING_COLUMN, or else computed from the cleaned `fields`. With neither, n_dimensions is 0.
    """
    if EMBEDDING_COLUMN in units:
        return _normalize(pc.list_flatten(pa.array(units[EMBEDDING_COLUMN])).to_numpy().reshape(len(units), -1))
    if embedder is None:
        return np.empty((len(units), 0), np.float32)
    excerpts = zip(*(pc.utf8_slice_codeunits(field, 0, MAX_FIELD_LENGTH).to_pylist() for field in fields), strict=True)
    return _encode_texts(embedder, [". ".join(filter(None, parts)) for parts in excerpts])


def compute_fingerprint(embedder: Embedder | None) -> np.ndarray:
    """Return the embeddings of PROBE_TEXTS, which identify an embedder's weights, pooling and prompts."""
    return np.empty((0, 0), np.float32) if embedder is None else _encode_texts(embedder, PROBE_TEXTS)


def check_fingerprint(embedder: Embedder | None, expected: np.ndarray) -> None:
    """Raise InputError if the embedder's fingerprint differs from a non-empty `expected` one."""
    if not expected.size:
        return
    actual = compute_fingerprint(embedder)
    if actual.shape != expected.shape or (actual * expected).sum(axis=1).min() < MIN_FINGERPRINT_COSINE:
        raise InputError(
            "The encoder's weights or settings have changed since this result was fitted. "
            "Restore the original encoder, or run with --refit."
        )


def has_multilingual_embeddings(units: pd.DataFrame, embedder: Embedder | None) -> bool:
    """Return whether translations get similar embeddings. Precomputed embeddings are assumed to be multilingual."""
    if embedder is None:
        return EMBEDDING_COLUMN in units
    english, translations = np.split(compute_fingerprint(embedder), 2)
    cosines = english @ translations.T
    is_aligned = (cosines.argmax(axis=0) == np.arange(len(translations))).all()
    return bool(is_aligned and cosines.diagonal().min() > MIN_TRANSLATION_COSINE)


def _encode_texts(embedder: Embedder, texts: list[str]) -> np.ndarray:
    vectors = np.asarray(embedder.encode(texts), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
        raise InputError(
            f"The encoder must return finite numbers of shape ({len(texts)}, n_dimensions); got shape {vectors.shape}."
        )
    return _normalize(vectors)


def _normalize(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
