"""Finding re-uploads and near-duplicates. Blocking keys select the pairs to compare."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy

from ._duplicate_comparison import compare_pairs, remove_copy_markers
from ._identity import find_first_rows
from ._result import Result
from ._tables import build_node_columns

BATCH_SIZE = 100_000
AFFIX_BYTES = 48  # of a text's prefix and suffix keys
MAX_BLOCK_SIZE = 8  # a key that more texts share is boilerplate


def find_duplicates(result: Result, texts: pd.DataFrame, blocking_keys: np.ndarray | None = None) -> np.ndarray:
    """Return each unit's duplicate set, shape (n_units,): 0 for none, or else a number from 1 in row order."""
    units = result.units
    text_codes, _ = pd.factorize(units["text_hash"])
    first_rows = np.flatnonzero(~units["text_hash"].duplicated())
    blocking_keys = compute_blocking_keys(texts) if blocking_keys is None else blocking_keys
    sample = result.sample[result.sample["near_duplicate_hash"] != 0]
    fitted_hashes = pd.concat([sample["text_hash"], sample["near_duplicate_hash"]])
    fitted_pairs = find_first_rows(units["text_hash"], fitted_hashes).reshape(2, -1).T
    pairs = np.vstack([*(_find_block_pairs(keys, first_rows) for keys in blocking_keys), fitted_pairs])
    pairs = np.unique(np.sort(pairs[(pairs >= 0).all(axis=1)]), axis=0)
    edges = text_codes[pairs[compare_pairs(texts, pairs)]]
    graph = scipy.sparse.coo_array((np.ones(len(edges)), edges.T), (len(first_rows),) * 2)
    _, components = scipy.sparse.csgraph.connected_components(graph, directed=False)
    has_terms = (units["confidence"].notna() | (units["second_subject"] >= 0)).to_numpy()
    sets = pd.Series(components[text_codes]).where(has_terms)
    return pd.factorize(sets.where(sets.duplicated(keep=False)))[0] + 1


def compute_blocking_keys(texts: pd.DataFrame) -> np.ndarray:
    """Hash the title's words and each other field's prefix and suffix, shape (n_keys, n_units). Empty text gives 0."""
    fields = [field for field in ("description", "transcript") if (texts[field] != "").any()]
    return np.hstack(
        [_hash_batch(texts[start : start + BATCH_SIZE], fields) for start in range(0, len(texts), BATCH_SIZE)]
    )


def build_duplicate_table(result: Result, sets: np.ndarray) -> pd.DataFrame:
    """Return duplicates.csv, indexed by the units' row numbers. Its `row` column counts from 1."""
    rows = np.flatnonzero(sets)
    rows = rows[np.argsort(sets[rows], kind="stable")]
    units = result.get_assignments(rows).assign(set=sets[rows], row=rows + 1)
    is_exact = units.groupby("set")["text_hash"].transform("nunique") == 1
    units = units.assign(
        match=np.where(is_exact, "same text", "near-copy"),
        **build_node_columns(result.tree, units["cluster"], "cluster", "cluster_name"),
    )
    return units[["set", "match", "id", "title", "cluster", "cluster_name", "link", "row"]]


def _hash_batch(texts: pd.DataFrame, fields: list[str]) -> np.ndarray:
    keys = [_hash_title_words(texts["title"])]
    for field in fields:
        array = pa.array(texts[field]).cast(pa.large_binary())
        for affixes in (pc.binary_slice(array, 0, AFFIX_BYTES), pc.binary_slice(array, -AFFIX_BYTES)):
            values = affixes.to_numpy(zero_copy_only=False)
            keys.append(np.where(values == b"", np.uint64(0), pd.util.hash_array(values, categorize=False)))
    return np.array(keys)


def _hash_title_words(titles: pd.Series) -> np.ndarray:
    """Return the sum of each title's word hashes. Each distinct token is normalized once."""
    token_lists = pc.ascii_split_whitespace(pa.table({"title": titles})["title"].combine_chunks())
    tokens = pc.dictionary_encode(token_lists.flatten())
    normalized = remove_copy_markers(tokens.dictionary.to_pandas()).str.replace(r"^of$|[^\pL\pN]+", " ", regex=True)
    words = normalized.str.split().explode().dropna()
    hashes = np.zeros(len(normalized), np.uint64)
    np.add.at(hashes, words.index, pd.util.hash_array(words.to_numpy(object)))
    totals = np.append(np.uint64(0), hashes[tokens.indices.to_numpy()].cumsum())
    return np.diff(totals[token_lists.offsets.to_numpy()])


def _find_block_pairs(keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the pairs of `rows` that share a nonzero key in a block of at most MAX_BLOCK_SIZE."""
    codes = np.where(keys == 0, 0, pd.factorize(keys)[0] + 1)[rows]
    sizes = np.bincount(codes)[codes]
    blocks = pd.DataFrame({"key": codes, "row": rows})[(codes > 0) & (sizes > 1) & (sizes <= MAX_BLOCK_SIZE)]
    return blocks.merge(blocks, on="key").query("row_x < row_y")[["row_x", "row_y"]].to_numpy()
