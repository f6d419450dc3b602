"""Active learning: the units to ask the user about."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .. import clustering
from ._accuracy_estimate import get_random_rows
from ._identity import find_first_rows
from ._result import Result
from ._tables import build_node_columns
from ._tree import NO_NODE

MAX_QUESTION_COUNT = 500
RANDOM_QUESTION_INTERVAL = 4  # every fourth question is random, for the accuracy estimate


def select_questions(result: Result) -> Result:
    """Set `questions` to the most informative units, interleaved with random units."""
    units, sample = result.units, result.sample
    rows = find_first_rows(units["text_hash"], sample["text_hash"])
    sample, candidates = sample[rows >= 0], units[["key", "text_hash", "confidence"]].iloc[rows[rows >= 0]]
    is_answered = candidates["text_hash"].isin(units["text_hash"][units["decided_node"] != NO_NODE]).to_numpy()
    vectors = result.get_map_vectors(sample.index.to_numpy())
    uncertainty = np.where(sample["uncertainty"].isna(), 1 - candidates["confidence"].fillna(0), sample["uncertainty"])
    informative_rows = clustering.select_questions(vectors, uncertainty, is_answered, MAX_QUESTION_COUNT)
    informative_keys = candidates["key"].iloc[informative_rows]
    random_units = units[["key", "decided_node"]].iloc[get_random_rows(units)]
    random_keys = random_units["key"][random_units["decided_node"] == NO_NODE][:MAX_QUESTION_COUNT]
    positions = np.r_[
        np.arange(len(informative_keys)) / (RANDOM_QUESTION_INTERVAL - 1), np.arange(len(random_keys)) + 0.5
    ]
    keys = pd.unique(np.r_[informative_keys, random_keys][np.argsort(positions, kind="stable")])
    return replace(result, questions=keys[:MAX_QUESTION_COUNT].tolist())


def build_question_table(result: Result) -> pd.DataFrame:
    """Return questions.csv: the unanswered questions, indexed by their units' row numbers."""
    rows = find_first_rows(result.units["key"], pd.Series(result.questions, dtype=int))
    units = result.get_assignments(rows[rows >= 0]).query("decided_node == @NO_NODE")
    table = units.assign(
        answer="",
        **build_node_columns(result.tree, units["cluster"], "cluster", "cluster_name"),
        **build_node_columns(result.tree, units["second_cluster"], "second_cluster", "second_name"),
    )
    return table[["id", "title", "cluster_name", "second_name", "answer", "opening", "link"]]
