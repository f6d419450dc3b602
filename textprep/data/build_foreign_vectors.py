"""Rebuild foreign_vectors.npz: python build_foreign_vectors.py. Requires sentence-transformers and wordfreq.

A multilingual model encodes the most frequent form of each common term. The vectors are partially whitened, aligned
with the English ones by orthogonal Procrustes, and stored as sign bits.
"""

from pathlib import Path

import numpy as np
from scipy.linalg import orthogonal_procrustes
from sentence_transformers import SentenceTransformer
from sklearn.preprocessing import normalize
from wordfreq import top_n_list

from microclust.textprep import MULTILINGUAL_ENCODER
from microclust.textprep._languages import LANGUAGES, UNSPACED_LANGUAGES, is_unspaced
from microclust.textprep._word_vectors import WORD_VECTOR_DIMENSIONS, embed_terms, load_english_table
from microclust.textprep._words import get_term, split_words

LANGUAGE_CODES = ("de", "es", "fr", "it", "ja", "ko", "nl", "pl", "pt", "ru", "tr", "zh")
TERM_COUNT = 15_000


def get_common_terms(code: str) -> dict[str, str]:
    """Return a language's common terms, each with the word that is encoded for it."""
    language, forms = LANGUAGES[code], dict[str, str]()
    for word in filter(str.isalpha, top_n_list(code, 100_000)):
        if language not in UNSPACED_LANGUAGES:
            forms.setdefault(get_term(word, language), word)
            continue
        for ngram in filter(is_unspaced, split_words(word)):
            forms.setdefault(ngram, ngram if len(ngram) == 1 else word)
    forms.pop("", None)
    return dict(list(forms.items())[:TERM_COUNT])


if __name__ == "__main__":
    model, english = SentenceTransformer(MULTILINGUAL_ENCODER), list(load_english_table()[0][:25_000])
    anchors = model.encode(english, batch_size=512)
    mean = anchors.mean(axis=0)
    _, singular_values, axes = np.linalg.svd(anchors - mean, full_matrices=False)
    whitening = axes[:WORD_VECTOR_DIMENSIONS].T / np.sqrt(singular_values[:WORD_VECTOR_DIMENSIONS])
    rotation, _ = orthogonal_procrustes(normalize((anchors - mean) @ whitening), normalize(embed_terms(english)))
    tables: dict = {}
    for code in LANGUAGE_CODES:
        forms = get_common_terms(code)
        vectors = (model.encode(list(forms.values()), batch_size=512) - mean) @ whitening @ rotation
        tables[LANGUAGES[code]] = np.packbits(vectors > 0, axis=1)
        tables[f"{LANGUAGES[code]} terms"] = " ".join(forms).encode()
    np.savez_compressed(Path(__file__).with_name("foreign_vectors.npz"), **tables)
