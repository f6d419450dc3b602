"""Rebuild word_vectors.npz: python build_word_vectors.py. Requires sentence-transformers and wordfreq.

Each common English term is encoded on its own. The vectors are centered, partially whitened, aligned with
wordllama's by orthogonal Procrustes, and quantized to 4 bits per dimension.
"""

from pathlib import Path

import numpy as np
from scipy.linalg import orthogonal_procrustes
from sentence_transformers import SentenceTransformer
from sklearn.preprocessing import normalize
from wordfreq import top_n_list

from microclust.textprep._word_vectors import QUANTIZATION_STEP, WORD_VECTOR_DIMENSIONS, embed_subwords
from microclust.textprep._words import get_term

MODEL = "sentence-transformers/all-mpnet-base-v2"
TERM_COUNT = 50_000
WHITENING_TERM_COUNT = 20_000
ALIGNMENT_TERM_COUNT = 10_000

if __name__ == "__main__":
    words = (word for word in top_n_list("en", 120_000, "large") if word.isalpha() and word.isascii())
    terms = list(dict.fromkeys(filter(None, (get_term(word, "english") for word in words))))[:TERM_COUNT]
    vectors = SentenceTransformer(MODEL).encode(terms, batch_size=512)
    vectors = vectors - vectors[:WHITENING_TERM_COUNT].mean(axis=0)
    _, singular_values, axes = np.linalg.svd(vectors[:WHITENING_TERM_COUNT], full_matrices=False)
    vectors = normalize(vectors @ axes[:WORD_VECTOR_DIMENSIONS].T / np.sqrt(singular_values[:WORD_VECTOR_DIMENSIONS]))
    targets = normalize(embed_subwords(terms[:ALIGNMENT_TERM_COUNT]))
    rotation, _ = orthogonal_procrustes(vectors[:ALIGNMENT_TERM_COUNT], targets)
    high, low = np.hsplit(np.floor(vectors @ rotation / QUANTIZATION_STEP + 8).clip(0, 15).astype(np.uint8), 2)
    np.savez(Path(__file__).with_name("word_vectors.npz"), terms=" ".join(terms).encode(), vectors=high << 4 | low)
