"""Finding the units that are most similar to a unit or a text."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from .. import taxonomy
from ..clustering import SimilarityVectors, find_most_similar
from ..common import InputError, format_count
from ..common.limits import MAX_SIMILAR_PAIR_COUNT
from ..corpora import Catalog, unescape_formulas
from ..storage import Provenance, ResultStore, Snapshot, open_table_writer
from ..taxonomy import NO_NODE, Result
from ..textprep import EMBEDDING_COLUMN
from ._outcome import Outcome
from ._stages import stage

ID_PATTERN = re.compile(r"(?=.*\d)[!-~]+")
MAX_SEARCHED_CHARACTERS = 30_000_000  # in a larger catalog, only the most probable subjects are searched


def report_similar_units(directory: Path, query: str, top: int, out: Path | None) -> Outcome:
    """Show or write the `top` units most similar to `query`, a unit id or a text. Without it, do so for every unit."""
    if not (query or out):
        raise InputError("Give a unit id or some text. For a table of every unit, give --out similar.csv.")
    snapshot = Snapshot.read(ResultStore(directory))
    if query:
        table, description = find_similar_units(snapshot.result, snapshot.texts, query, top)
    else:
        table, description = _find_similar_pairs(snapshot.result, snapshot.texts, top), "each unit"
    if not out:
        return Outcome(f"The {format_count(len(table), 'unit')} most like {description}.", {"similar": table})
    with open_table_writer(out, Provenance(directory).list_inputs(), ["id", "similarity"]) as write_rows:
        write_rows(table)
    return Outcome(f"Wrote {format_count(len(table), 'row')}: the units most like {description}.", files=[out])


def find_similar_units(result: Result, texts: pd.DataFrame, query: str, top: int) -> tuple[pd.DataFrame, str]:
    """Return the units most similar to the unit with the id `query`, or else to that text, and the query's label."""
    query_rows = np.flatnonzero(result.units["id"].isin([query, unescape_formulas(pd.Series([query])).iloc[0]]))[:1]
    if len(query_rows):
        query_unit, description = texts.iloc[query_rows], repr(result.units["title"].iloc[query_rows[0]])
    else:
        query_unit, description = Catalog.from_data([query]).units, f"the text {query[:80]!r}"
        if ID_PATTERN.fullmatch(query) and not texts["title"].str.contains(query, case=False, regex=False).any():
            raise InputError(f"No unit has the id {query!r}, and no title has that word.")
    query_vector = taxonomy.compute_similarity_vectors(query_unit, result.models, result.embedder)
    if not query_vector.terms.nnz:
        raise InputError(f"There are no words to compare in {description}: only stop words, filler or punctuation.")
    # A text query has no precomputed embedding, so its subject cannot be predicted and only words are compared.
    is_predictable = (EMBEDDING_COLUMN in query_unit) == (EMBEDDING_COLUMN in texts)
    candidates = _select_candidates(result, query_unit) if is_predictable else np.arange(len(texts))
    batches, similarity = _iter_vectors(result, texts[list(query_unit)], candidates), np.zeros(len(texts))
    similarity[candidates] = np.concatenate([batch.compute_similarity(query_vector)[:, 0] for batch in batches])
    similarity[query_rows] = 0
    rows = taxonomy.select_top_rows(similarity, top)
    units = result.get_assignments(rows).reset_index(drop=True)
    names = taxonomy.build_node_columns(result.tree, units["cluster"], "cluster", "cluster_name")
    table = units.assign(similarity=similarity[rows].round(3), **names)
    return table[["id", "title", "similarity", "cluster_name", "link"]], description


def _find_similar_pairs(result: Result, texts: pd.DataFrame, top: int) -> pd.DataFrame:
    if len(texts) * top > MAX_SIMILAR_PAIR_COUNT:
        raise InputError(f"The table would exceed the limit of {MAX_SIMILAR_PAIR_COUNT:,} rows. Give a smaller --top.")
    pairs = find_most_similar(SimilarityVectors.concatenate(list(_iter_vectors(result, texts))), top)
    units, others = (
        result.units[["id", "title"]].iloc[pairs[name]].reset_index(drop=True) for name in ("row", "other")
    )
    table = units.assign(rank=pairs.groupby("row").cumcount() + 1).join(others.add_prefix("similar_"))
    return table.assign(similarity=pairs["similarity"].to_numpy(float).round(3))


def _select_candidates(result: Result, query_unit: pd.DataFrame) -> np.ndarray:
    lengths = result.units["text_length"]
    if lengths.sum() <= MAX_SEARCHED_CHARACTERS:
        return np.arange(len(lengths))
    subjects = result.tree.get_subjects(result.units["node"])
    sizes = lengths.groupby(subjects).sum()
    probabilities = taxonomy.predict_subject_probabilities(query_unit, result, sizes.index.tolist())[0]
    sizes = sizes.iloc[np.argsort(-np.where(sizes.index == NO_NODE, 1, probabilities), kind="stable")]
    return np.flatnonzero(np.isin(subjects, sizes.index[sizes.cumsum() - sizes < MAX_SEARCHED_CHARACTERS]))


def _iter_vectors(result: Result, texts: pd.DataFrame, rows: np.ndarray | None = None) -> Iterator[SimilarityVectors]:
    batches = taxonomy.iter_batches(texts, rows)
    return stage(taxonomy.compute_similarity_vectors).map(batches, result.models, result.embedder)
