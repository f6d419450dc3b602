"""Unit similarity: the mean of the cosines of TF-IDF rows, pooled word vectors and any embeddings."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..common import single_threaded
from ..textprep import Documents
from ._algebra import compute_centroids, normalize_rows

HASH_SIZE = 1 << 22  # terms are hashed, so that batches need no common vocabulary
MAX_EXACT_UNIT_COUNT = 5000
CANDIDATE_COUNT = 1500  # approximate comparisons per unit in a larger catalog
CELLS_PER_UNIT = 3
BLOCK_SIZE = 2500


@dataclass(frozen=True)
class SimilarityVectors:
    """Vectors whose dot product is the units' similarity, at most 1. A unit without terms is a zero vector."""

    terms: sparse.csr_array  # (n_units, HASH_SIZE)
    dense: np.ndarray  # (n_units, n_dimensions)

    @classmethod
    def from_documents(cls, documents: Documents, center: np.ndarray) -> Self:
        """Convert documents. `center`, shape (256,), is the catalog's mean pooled word vector."""
        tfidf = documents.tfidf
        pooled = normalize_rows(normalize_rows(documents.pool_word_vectors()) - center)
        scale = np.float32((3 if documents.embeddings.shape[1] else 2) ** -0.5)
        hashes = (pd.util.hash_array(documents.surface_forms.astype(object)) % HASH_SIZE).astype(np.int32)
        terms = sparse.csr_array((tfidf.data * scale, hashes[tfidf.indices], tfidf.indptr), (len(pooled), HASH_SIZE))
        dense = np.hstack([pooled, documents.embeddings]) * scale * documents.has_terms[:, None]
        return cls(terms, dense.astype(np.float32))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Stack the rows of several batches."""
        return cls(sparse.vstack([part.terms for part in parts], "csr"), np.vstack([part.dense for part in parts]))

    def take(self, rows: np.ndarray) -> Self:
        """Return the vectors at the indices `rows`."""
        return type(self)(self.terms[rows], self.dense[rows])

    def compute_similarity(self, other: Self) -> np.ndarray:
        """Return the pairwise similarities, shape (n_units, n_other_units)."""
        indices, hashes = pd.factorize(np.r_[self.terms.indices, other.terms.indices])  # drops the empty columns
        left, right = (
            sparse.csr_array((terms.data, columns, terms.indptr), (terms.shape[0], len(hashes)))
            for terms, columns in zip((self.terms, other.terms), np.split(indices, [self.terms.nnz]), strict=True)
        )
        return self.dense @ other.dense.T + (left @ right.T).toarray()


@single_threaded
def find_most_similar(vectors: SimilarityVectors, count: int) -> pd.DataFrame:
    """Return up to `count` neighbors of each unit, nearest first, in the columns `row`, `other` and `similarity`."""

    def search_block(block: tuple[np.ndarray, np.ndarray]) -> pd.DataFrame:
        rows, candidates = block
        similarity = vectors.take(rows).compute_similarity(vectors.take(candidates))
        similarity[rows[:, None] == candidates] = 0
        nearest = np.argpartition(-similarity, min(count, len(candidates)) - 1, axis=1)[:, :count]
        pairs = pd.DataFrame({"row": rows.repeat(nearest.shape[1]), "other": candidates[nearest].ravel()})
        return pairs.assign(similarity=np.take_along_axis(similarity, nearest, 1).ravel())

    with ThreadPoolExecutor(2) as pool:
        pairs = pd.concat(pool.map(search_block, _generate_blocks(vectors.dense)), ignore_index=True)
    pairs = pairs[pairs["similarity"] > 0].sort_values(["row", "similarity", "other"], ascending=[True, False, True])
    return pairs.groupby("row").head(count).reset_index(drop=True)


def _generate_blocks(dense: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield query rows with their candidates: all rows, or in a large catalog those of an inverted-file cell."""
    rows = np.arange(len(dense))
    if len(dense) <= MAX_EXACT_UNIT_COUNT:
        yield from ((block, rows) for block in np.array_split(rows, 1 + len(rows) // 500))
        return
    cell_count = int(min(CELLS_PER_UNIT * len(dense) / CANDIDATE_COUNT, 2 * len(dense) ** 0.5))
    sample = dense[np.random.default_rng(0).permutation(len(dense))[: 40 * cell_count]]
    centers = sample[:cell_count]
    for _ in range(3):
        centers = compute_centroids(sample, (sample @ centers.T).argmax(axis=1))
    ranks, batches = range(min(CELLS_PER_UNIT, len(centers))), np.array_split(dense, 1 + len(dense) // BLOCK_SIZE)
    cells = np.vstack([np.argpartition(-(batch @ centers.T), ranks)[:, :CELLS_PER_UNIT] for batch in batches])
    for cell, members in pd.Series(rows.repeat(cells.shape[1])).groupby(cells.ravel()):
        # Many duplicates can overfill a cell, so it is split to bound memory.
        for candidates in np.array_split(members.to_numpy(), 1 + len(members) // (2 * BLOCK_SIZE)):
            yield candidates[cells[candidates, 0] == cell], candidates
