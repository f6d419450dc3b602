"""The schemas of the tables in a `Result`."""

from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ._tree import NO_NODE


class Status(IntEnum):
    """Why a unit has no subject, or has one that is not from its own text."""

    OK = 0
    NO_TEXT = 1
    NO_TERMS = 2
    NO_FIT = 3
    BY_COURSE = 4


class DecisionSource(IntEnum):
    """How a user decided a unit's node."""

    NONE = 0
    MOVE = 1
    ANSWER = 2
    LABEL = 3


#: The value of the `note` column of units.csv for each `Status`.
STATUS_NOTES = ("", "no text", "only stop words, filler or punctuation", "fits no subject", "placed with its course")
#: The sources of the decisions that edits make. Labels come from the catalog instead.
EDIT_SOURCES = [DecisionSource.MOVE, DecisionSource.ANSWER]

#: The columns that identify a unit, with their types.
IDENTITY_DTYPES = {
    "key": "int64",  # stable for the unit's lifetime, even if its id or text changes
    "id": "str",
    "text_hash": "uint64",
    "text_length": "int64",  # characters
    "title": "str",
    "opening": "str",  # the start of the description or transcript
    "link": "str",
    "course": "str",
    "truth": "str",
}
#: The columns of a unit's assignment, with the values of a new unit.
ASSIGNMENT_DEFAULTS: dict[str, Any] = {
    "node": np.int32(NO_NODE),
    "decided_node": np.int32(NO_NODE),  # the user's decision; `node` is this node or a descendant
    "decision_source": np.int8(DecisionSource.NONE),
    "predicted_subject": np.int32(NO_NODE),  # of a decided unit: its subject without the decision
    "confidence": np.float32("nan"),  # NaN for a unit without terms
    "second_subject": np.int32(NO_NODE),
    "words": "",  # the words that contributed most to the prediction
    "status": np.int8(Status.OK),
    "is_trained": False,  # the models were trained after the unit was added or changed
}
#: The columns that exist only during a run or an edit, with their initial values.
WORK_DEFAULTS: dict[str, Any] = {
    "is_pending": False,  # it needs a prediction
    "is_rewritten": False,  # its text changed so much that it may be reassigned
    "is_predicted": False,  # the classifier chose its subject in this run
    "previous_node": np.int32(NO_NODE),  # its node before a refit
}
#: The columns that a training sample has in addition, with their initial values.
TRAINING_DEFAULTS: dict[str, Any] = {
    "seed_subject": NO_NODE,  # the subject that the unit seeds
    "is_protected": False,  # its previous subject is curated
    "is_novel": False,  # the saved classifier rejected it
    "needs_prediction": False,  # it is decided and being refitted, so `predicted_subject` is recomputed
    "uncertainty": np.nan,  # 1 less the highest class probability, after classification into existing nodes
}
STORED_COLUMNS = [*IDENTITY_DTYPES, *ASSIGNMENT_DEFAULTS]
#: The columns of `Result.sample`. Map coordinates v0, v1, ... follow. `near_duplicate_hash` is 0 if there is none.
SAMPLE_COLUMNS = ["text_hash", "language", "near_duplicate_hash", "uncertainty"]
#: The columns of `Result.history`: the subject and topic that a unit had until a version.
HISTORY_COLUMNS = ["key", "cluster", "topic", "until"]
#: The columns of `Journal.units`: a unit's assignment before the edit of a version, and its decision after it.
JOURNAL_COLUMNS = ["version", "key", *ASSIGNMENT_DEFAULTS, "new_node", "new_decided_node"]


def create_unit_table() -> pd.DataFrame:
    """Return an empty table with the STORED_COLUMNS."""
    return pd.DataFrame(columns=list(IDENTITY_DTYPES)).astype(IDENTITY_DTYPES).assign(**ASSIGNMENT_DEFAULTS)


def format_notes(statuses: ArrayLike) -> pd.api.extensions.ExtensionArray:
    """Return the text of each `Status`."""
    return pd.array(STATUS_NOTES, dtype="str").take(np.asarray(statuses))


def update_rows(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the table with the cells of `rows`, whose index has row numbers. The column types stay."""
    table = table.copy(deep=False)
    for name, column in rows.items():
        if table[name].dtype == "str":  # assigning to it would create a Python object for each string
            positions = np.arange(len(table))
            positions[rows.index] = len(table) + np.arange(len(rows))
            values = pd.concat([table[name], column.astype("str")]).array.take(positions)
        else:
            values = table[name].to_numpy(copy=True)
            values[rows.index] = column
        table[name] = values
    return table
