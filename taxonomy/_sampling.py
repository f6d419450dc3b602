"""The training sample."""

import numpy as np
import pandas as pd

from .. import clustering
from ..corpora import take_rows
from ..textprep import EMBEDDING_COLUMN, TEXT_FIELDS
from ._result import Result
from ._schema import EDIT_SOURCES, SAMPLE_COLUMNS, TRAINING_DEFAULTS, DecisionSource, Status
from ._tree import NO_NODE

MAX_SAMPLE_SIZE = 20_000
MIN_SAMPLE_SIZE = 2000  # regardless of MAX_SAMPLE_CHARACTERS
MAX_SAMPLE_CHARACTERS = 60_000_000
MIN_UNITS_PER_NODE = 20


def draw_sample(result: Result, texts: pd.DataFrame) -> pd.DataFrame:
    """Return rows of `result.units` with their text and the training columns.

    The texts are distinct and sorted by hash, so that neither duplicates nor the row order affect a fit.
    """
    tree, rows = result.tree, _select_rows(result.units)
    sample_texts = take_rows(texts.filter([*TEXT_FIELDS, EMBEDDING_COLUMN]), rows)
    sample = take_rows(result.units, rows).assign(**sample_texts, **TRAINING_DEFAULTS)
    is_novel, is_refitted = sample["status"] == Status.NO_FIT, sample["previous_node"] != NO_NODE
    # Labels seed a refit. Moves do not, because a few moved units would then represent the whole subject.
    is_seed = ~sample["is_predicted"] & (~is_refitted | (sample["decision_source"] == DecisionSource.LABEL))
    if not (is_seed & (sample["node"] != NO_NODE)).any() and is_novel.mean() < 0.5:
        is_seed |= sample["is_predicted"]  # every unit was replaced by similar ones
    curated_subjects = tree.get_subjects(list(result.get_curated_ids()))
    return sample.assign(
        seed_subject=np.where(is_seed, tree.get_original_subjects(sample["node"]), NO_NODE),
        is_protected=np.isin(tree.get_subjects(sample["previous_node"]), curated_subjects),
        is_novel=is_novel,
        needs_prediction=sample["decision_source"].isin(EDIT_SOURCES) & is_refitted,
    )


def _select_rows(units: pd.DataFrame) -> np.ndarray:
    """Select the lowest hashes, with a quota for decided units, for new units and for each node."""
    keys = units[["text_hash", "decided_node", "node", "previous_node", "course"]]
    is_duplicate = keys["text_hash"].duplicated(keep=False)
    representatives = keys[is_duplicate].sort_values(list(keys), ascending=False).drop_duplicates("text_hash")
    distinct = pd.concat([keys[~is_duplicate], representatives]).sort_values("text_hash")
    size = min(max(int(MAX_SAMPLE_CHARACTERS / (units["text_length"].mean() + 1)), MIN_SAMPLE_SIZE), MAX_SAMPLE_SIZE)
    strata = np.maximum(distinct["node"], distinct["previous_node"]).mask(units["is_predicted"], NO_NODE)
    strata = strata.mask(distinct["decided_node"] != NO_NODE, NO_NODE - 1)
    is_in_quota = strata.groupby(strata).cumcount() < np.where(strata < 0, size // 4, MIN_UNITS_PER_NODE)
    is_in_quota |= distinct.groupby("decided_node").cumcount() < MIN_UNITS_PER_NODE
    return distinct.index.to_numpy()[np.sort(np.argsort(~is_in_quota.to_numpy(), kind="stable")[:size])]


def build_sample_table(features: clustering.Features, fitted: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `Result.sample` for the fitted units of one language."""
    hashes, near_duplicate_hashes = fitted["text_hash"].to_numpy(), np.zeros(len(fitted), np.uint64)
    near_duplicate_hashes[features.near_duplicates[:, 1]] = hashes[features.near_duplicates[:, 0]]
    table = fitted.assign(language=features.corpus.language, near_duplicate_hash=near_duplicate_hashes)
    coordinates = pd.DataFrame(clustering.compute_map_vectors(features)).add_prefix("v")
    return table[SAMPLE_COLUMNS].reset_index(drop=True).join(coordinates)
