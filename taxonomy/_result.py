"""A clustered catalog: the tree, its units, and the models that assign further units."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ..clustering import Classifier, FitDiagnostics
from ..corpora import take_rows
from ..textprep import Embedder, Encoder, Vectorizer
from ._journal import Journal
from ._schema import EDIT_SOURCES, HISTORY_COLUMNS, STATUS_NOTES, WORK_DEFAULTS, create_unit_table
from ._tree import NO_NODE, Tree

LOG_ODDS_SLOPE = 1.5


@dataclass(frozen=True)
class Model:
    """The vectorizer and classifier of one language. The classifier has an output for each node in `leaves`."""

    vectorizer: Vectorizer
    classifier: Classifier
    leaves: list[int]


@dataclass(frozen=True)
class Result:
    """A clustered catalog. It is immutable: runs and edits return a new one. _schema.py declares its tables."""

    tree: Tree = field(default_factory=Tree)
    models: dict[str, Model] = field(default_factory=dict)  # by language, the main one first
    encoder: str | Embedder | None = None
    closed: bool = False  # every unit must be assigned to an existing node
    units: pd.DataFrame = field(default_factory=create_unit_table)  # a row for each input row
    absent_units: pd.DataFrame = field(default_factory=create_unit_table)  # units that only earlier inputs had
    sample: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row for each fitted text
    diagnostics: list[FitDiagnostics] = field(default_factory=list)  # by language
    notes: list[str] = field(default_factory=list)
    questions: list[int] = field(default_factory=list)  # unit keys, the most informative first
    calibration: float | None = None  # an offset to the log-odds of every confidence, estimated from answers
    version: int = 0  # increases with every run, edit and undo
    next_key: int = 0  # no unit key is issued twice
    journal: Journal = field(default_factory=Journal)
    history: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=HISTORY_COLUMNS, dtype=int))

    @property
    def embedder(self) -> Embedder | None:
        return Encoder(self.encoder) if isinstance(self.encoder, str) else self.encoder

    def create_draft(self) -> Self:
        """Return a copy to edit, with a tree of its own and the work columns."""
        return replace(self, tree=self.tree.copy(), units=self.units.assign(**WORK_DEFAULTS), notes=[])

    def get_assignments(self, rows: np.ndarray | None = None) -> pd.DataFrame:
        """Return the units at `rows`, or all units, with `cluster`, `topic` and `second_cluster`.

        `confidence` is calibrated, and is 1 for a decided unit.
        """
        units = self.units if rows is None else take_rows(self.units, rows)
        paths, second_subjects = self.tree.get_paths(units["node"]), self.tree.get_subjects(units["second_subject"])
        confidence = units["confidence"]
        if self.calibration is not None:
            confidence = expit(compute_log_odds(confidence) + self.calibration)
        return units.assign(
            cluster=paths[:, 0],
            topic=paths[:, 1],
            second_cluster=np.where(second_subjects == paths[:, 0], NO_NODE, second_subjects),
            confidence=confidence.mask(units["decided_node"] != NO_NODE, 1),
        )

    def get_known_units(self) -> pd.DataFrame:
        """Return the present units followed by the absent units."""
        return pd.concat([self.units, self.absent_units], ignore_index=True)

    def get_map_vectors(self, sample_rows: np.ndarray) -> np.ndarray:
        """Return map coordinates, shape (n_rows, n_languages * n_axes). Row -1 maps to the origin."""
        coordinates = self.sample.filter(regex=r"^v\d+$").fillna(0).to_numpy(np.float32)
        language_codes, languages = pd.factorize(self.sample["language"])
        vectors = np.zeros((len(coordinates) + 1, len(languages), coordinates.shape[1]), np.float32)
        vectors[np.arange(len(coordinates)), language_codes] = coordinates
        return vectors.reshape(len(vectors), -1)[sample_rows]

    def get_leaves(self) -> list[int]:
        """Return the nodes that the classifiers can predict."""
        return [leaf for model in self.models.values() for leaf in model.leaves]

    def get_curated_ids(self) -> set[int]:
        """Return the nodes that a user edited or moved a unit to."""
        curated_ids = self.tree.get_curated_ids()
        for units in (self.units, self.absent_units):
            decided_nodes = units["decided_node"][units["decision_source"].isin(EDIT_SOURCES)]
            curated_ids.update(map(self.tree.resolve, decided_nodes.unique().tolist()))
        return curated_ids

    def count_unassigned(self) -> dict[str, int]:
        """Return the number of units without a subject, by note."""
        counts = self.units["status"][self.units["node"] == NO_NODE].value_counts()
        return {STATUS_NOTES[status]: count for status, count in counts.to_dict().items()}


def compute_log_odds(confidence: Any) -> Any:
    """Return the log-odds that an assignment is correct, up to a constant that depends on the catalog."""
    return LOG_ODDS_SLOPE * logit(confidence.clip(0.01, 0.99))
