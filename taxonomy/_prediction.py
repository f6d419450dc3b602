"""Predicting units' nodes with the classifiers, in batches and by language."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .. import textprep
from ..corpora import take_rows
from ..textprep import EMBEDDING_COLUMN, TEXT_FIELDS, Documents, Embedder
from ._identity import find_first_rows
from ._result import Model, Result
from ._tree import NO_NODE, Tree, map_unique

# Batches of twice the size are about 10% faster, but add 0.15 GB to the peak memory for a million units.
BATCH_ROWS = 10_000
BATCH_BYTES = 10_000_000
MIN_FOREIGN_CONFIDENCE = 0.4  # to accept a prediction for a novel unit in a language that has no model
CONSTRAINT_COLUMNS = ["node", "is_rewritten"]  # a unit stays within its node unless it is rewritten


def iter_batches(texts: pd.DataFrame, rows: np.ndarray | None = None) -> Iterator[pd.DataFrame]:
    """Yield the units at the ascending `rows`, or all units, in batches of bounded size."""
    rows = np.arange(len(texts)) if rows is None else rows
    byte_counts = sum(pc.binary_length(pa.array(texts[field])).to_numpy()[rows] for field in TEXT_FIELDS)
    batch_numbers = (np.maximum(byte_counts, BATCH_BYTES // BATCH_ROWS).cumsum() - 1) // BATCH_BYTES
    for batch_rows in filter(len, np.split(rows, np.flatnonzero(np.diff(batch_numbers)) + 1)):
        yield take_rows(texts, batch_rows)


def iter_pending_batches(result: Result, texts: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yield batches of the pending units, with their text and CONSTRAINT_COLUMNS."""
    pending_rows = np.flatnonzero(result.units["is_pending"])
    for batch in iter_batches(texts.filter([*TEXT_FIELDS, EMBEDDING_COLUMN]), pending_rows):
        yield batch.join(result.units[CONSTRAINT_COLUMNS].loc[batch.index])


def vectorize_by_language(
    units: pd.DataFrame, models: dict[str, Model], embedder: Embedder | None
) -> Iterator[tuple[np.ndarray, Model, Documents]]:
    """Yield, for each language, the positions of its units, its model, and the vectorized units."""
    language_codes = textprep.assign_languages(units, list(models))
    for code, model in enumerate(models.values()):
        if len(rows := np.flatnonzero(language_codes == code)):
            yield rows, model, textprep.vectorize_units(model.vectorizer, take_rows(units, rows), embedder)


def predict_batch(batch: pd.DataFrame, models: dict[str, Model], tree: Tree, embedder: Embedder | None) -> pd.DataFrame:
    """Return the predictions for a batch from `iter_pending_batches`, as `record_predictions` takes them."""
    predictions = []
    for rows, model, documents in vectorize_by_language(batch, models, embedder):
        units = take_rows(batch, rows)
        predictions.append(_predict_nodes(model, tree, documents, units, units))
    return pd.concat(predictions)


def predict_sample(result: Result, language: str, documents: Documents, sample: pd.DataFrame) -> pd.DataFrame:
    """Return the predictions for the pending units whose text is in the vectorized sample, once for each text."""
    sample_rows = find_first_rows(sample["text_hash"], result.units["text_hash"])
    units = result.units[CONSTRAINT_COLUMNS].assign(row=sample_rows)[result.units["is_pending"] & (sample_rows >= 0)]
    unique_units = units.drop_duplicates()
    rows = unique_units["row"].to_numpy()
    model, texts = result.models[language], sample[TEXT_FIELDS].iloc[rows]
    predictions = _predict_nodes(model, result.tree, documents.take(rows), unique_units, texts)
    return predictions.iloc[units.groupby(list(units), sort=False).ngroup()].set_axis(units.index)


def predict_subject_probabilities(texts: pd.DataFrame, result: Result, subjects: list[int]) -> np.ndarray:
    """Return the probability of each subject from the text alone, shape (n_units, n_subjects)."""
    probabilities = np.zeros((len(texts), len(subjects)))
    for rows, model, documents in vectorize_by_language(texts, result.models, result.embedder):
        leaf_codes, model_subjects = pd.factorize(result.tree.get_subjects(model.leaves))
        predicted = pd.DataFrame(model.classifier.predict_proba(documents, leaf_codes), columns=model_subjects)
        probabilities[rows] = predicted.reindex(columns=subjects, fill_value=0)
    return probabilities


def _predict_nodes(
    model: Model, tree: Tree, documents: Documents, units: pd.DataFrame, texts: pd.DataFrame
) -> pd.DataFrame:
    current_nodes = units["node"].to_numpy()
    predictions = model.classifier.predict(
        documents, tree.get_paths(model.leaves), tree.get_paths(current_nodes), units["is_rewritten"].to_numpy()
    )
    nodes = np.array([*model.leaves, NO_NODE])[predictions.pop("leaf")]
    is_unchanged = (nodes == NO_NODE) | (map_unique(tree.resolve, nodes) == map_unique(tree.resolve, current_nodes))
    is_uncertain = predictions["is_novel"] & (predictions["confidence"] < MIN_FOREIGN_CONFIDENCE)
    is_foreign = np.array(is_uncertain & (documents.embeddings.size == 0))
    # Language detection is slow, so it runs only on the remaining candidates.
    is_foreign[is_foreign] = textprep.detect_non_english(texts[is_foreign], documents.english_shares[is_foreign])
    predictions = predictions.assign(node=np.where(is_unchanged, current_nodes, nodes), is_foreign=is_foreign)
    return predictions.rename(columns={"second": "second_subject"}).set_axis(units.index)
