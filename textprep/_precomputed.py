"""Precomputed embeddings that the user supplies."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..common import InputError
from ..common.limits import MAX_EMBEDDING_DIMENSIONS
from ..corpora import find_column
from ._embedders import EMBEDDING_COLUMN


def read_embeddings(source: str, table: pd.DataFrame, start_row: int | None = None) -> np.ndarray:
    """Return embeddings, shape (n_rows, n_dimensions), from a .npy file or from the table's column `source`.

    If the table is a batch of the input, `start_row` is its offset in the file.
    """
    if source.lower().endswith(".npy"):
        try:
            vectors = np.load(Path(source), mmap_mode="r", allow_pickle=False)
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"Cannot read the embeddings in {source}: {error}") from error
        return vectors if start_row is None else vectors[start_row : start_row + len(table)]
    if not (column := find_column("embeddings", source, list(table))):
        raise InputError(f"There is no column {source!r}. Give --embeddings a column of vectors, or a .npy file.")
    numbers = pc.split_pattern_regex(pc.utf8_trim(pa.array(table[column]), "[]{}() \n"), r"[,;\s]+")
    try:
        return pc.list_flatten(numbers).cast(pa.float32()).to_numpy().reshape(len(table), len(numbers[0]))
    except ValueError as error:
        raise InputError(f"Every cell of the column {column!r} must be a list of numbers of one length.") from error


def attach_embeddings(texts: pd.DataFrame, vectors: Any) -> pd.DataFrame:
    """Return the units with `vectors`, shape (n_units, n_dimensions), as their EMBEDDING_COLUMN."""
    vectors = np.asarray(vectors)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not 0 < vectors.shape[1] <= MAX_EMBEDDING_DIMENSIONS:
        raise InputError(
            f"The embeddings must have a row of up to {MAX_EMBEDDING_DIMENSIONS:,} numbers for each of the "
            f"{len(texts):,} units, in their order. Their shape is {vectors.shape}."
        )
    if vectors.dtype.kind not in "fiu" or not np.isfinite(vectors).all():
        raise InputError("The embeddings must be finite numbers.")
    lists = pa.FixedSizeListArray.from_arrays(vectors.astype(np.float32).ravel(), vectors.shape[1])
    return texts.assign(**{EMBEDDING_COLUMN: pd.arrays.ArrowExtensionArray(lists)})
