"""Unit identity: matching a catalog's units to known units."""

from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..textprep import TEXT_FIELDS, clean_fields, normalize_text
from ._fuzzy_matching import match_edited_units

TITLE_LENGTH = 200  # stored characters
OPENING_LENGTH = 160
HASH_BATCH_SIZE = 5000
#: The column sets by which units match exactly, in order of precedence.
EXACT_MATCH_COLUMNS = (["id", "text_hash", "course"], ["id", "text_hash"], ["text_hash", "course"], ["text_hash"])


def compute_identities(texts: pd.DataFrame) -> pd.DataFrame:
    """Return the identity columns, except `key`, of a catalog's units."""
    with ThreadPoolExecutor(1) as pool:  # Arrow truncates while Python hashes
        excerpts = pool.submit(_compute_excerpts, texts)
        return texts[["id", "link", "course", "truth"]].assign(text_hash=_hash_texts(texts), **excerpts.result())


def _compute_excerpts(texts: pd.DataFrame) -> dict[str, pd.Series]:
    title = texts["title"].copy()
    if (is_untitled := title == "").any():
        _, description, transcript = (_truncate(field.to_pandas(), 100) for field in clean_fields(texts[is_untitled]))
        title[is_untitled] = description.where(description != "", transcript).map(normalize_text).str.strip().array
    description, transcript = (_truncate(texts[field], OPENING_LENGTH) for field in ("description", "transcript"))
    return {
        "text_length": sum(texts[field].str.len() for field in TEXT_FIELDS),
        "title": _truncate(title, TITLE_LENGTH),
        "opening": description.where(description != "", transcript),
    }


def _truncate(texts: pd.Series, length: int) -> pd.Series:
    array = pa.array(texts, pa.large_string())
    if (pc.max(pc.binary_length(array)).as_py() or 0) <= length:
        return texts
    prefixes = pc.utf8_slice_codeunits(array, 0, length)
    ellipses = pc.if_else(pc.less(pc.binary_length(prefixes), pc.binary_length(array)), "…", "").cast(array.type)
    return pc.binary_join_element_wise(prefixes, ellipses, pa.scalar("", array.type)).to_pandas().set_axis(texts.index)


def _hash_texts(texts: pd.DataFrame) -> np.ndarray:
    digests, separator = bytearray(), pa.scalar("\x1f", pa.large_string())
    for start in range(0, len(texts), HASH_BATCH_SIZE):
        fields = (pa.array(texts[name].iloc[start : start + HASH_BATCH_SIZE], separator.type) for name in TEXT_FIELDS)
        joined = pc.binary_join_element_wise(*fields, separator).cast(pa.large_binary())
        for text in joined.to_numpy(zero_copy_only=False):
            digests += blake2b(text, digest_size=8).digest()
    return np.frombuffer(digests, "<u8")


def match_units(units: pd.DataFrame, known: pd.DataFrame, trust_ids: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Match units one to one with known units: by equal text, or else by similar text.

    Parameters
    ----------
    units, known : DataFrame
        Identity columns, indexed from 0.
    trust_ids : bool
        Whether an equal id suffices, as it must when other columns are read as text.

    Returns
    -------
    known_rows : ndarray of shape (n_units,)
        Each unit's row in `known`, or -1.
    similarity : ndarray of shape (n_units,)
        The fraction of the shorter text's beginning that the other text contains.
    """
    known_rows, similarity = np.full(len(units), -1), np.ones(len(units))
    # Most hashes are unique on both sides, and these match without comparing other columns.
    hashes, known_hashes = (table["text_hash"].drop_duplicates(keep=False) for table in (units, known))
    known_rows[hashes.index] = np.append(known_hashes.index, -1)[pd.Index(known_hashes).get_indexer(hashes)]
    unmatched = units[EXACT_MATCH_COLUMNS[0]][known_rows < 0]
    candidates = known[EXACT_MATCH_COLUMNS[0]].drop(known_rows[known_rows >= 0])
    for columns in EXACT_MATCH_COLUMNS:
        matches = pd.Index(_hash_rows(candidates[columns])).get_indexer(_hash_rows(unmatched[columns]))
        known_rows[unmatched.index] = np.append(candidates.index, -1)[matches]
        unmatched, candidates = unmatched[matches < 0], candidates.drop(candidates.index[matches[matches >= 0]])
    if len(unmatched) and len(candidates):
        pairs = match_edited_units(units, known, known_rows, trust_ids)
        known_rows[pairs["unit"]], similarity[pairs["unit"]] = pairs["known"], pairs["similarity"]
    return known_rows, similarity


def _hash_rows(table: pd.DataFrame) -> pd.Series:
    """Return a unique hash for each row. Equal rows are numbered, so that they match in order."""
    hashes = pd.util.hash_pandas_object(table, index=False)
    return hashes + hashes.groupby(hashes, sort=False).cumcount().astype(np.uint64)


def find_first_rows(keys: pd.Series, queries: pd.Series) -> np.ndarray:
    """Return the position of the first key that equals each query, or -1, shape (n_queries,)."""
    first_rows = np.flatnonzero(~keys.duplicated())
    return np.append(first_rows, -1)[pd.Index(keys.iloc[first_rows]).get_indexer(queries)]
