"""The intermediate state of fitting one language."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from .. import clustering, textprep
from ..clustering import Features, KeyTerms, UnitVectors
from ._result import Model
from ._tree import NO_NODE, Tree


@dataclass(frozen=True)
class ClusterCount:
    """The number of subjects: `fixed` by the user, or else the best by `scores`. Both are empty when seeds decide."""

    fixed: int | None = None
    scores: dict[int, float] = field(default_factory=dict)

    @property
    def value(self) -> int | None:
        return self.fixed or (clustering.select_cluster_count(self.scores) if self.scores else None)


@dataclass(frozen=True)
class Clusters:
    """Cluster labels, shape (n_units,). The first labels correspond to `seeded_subjects`."""

    labels: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    seeded_subjects: list[int] = field(default_factory=list)
    count_scores: dict[int, float] = field(default_factory=dict)  # `ClusterCount.scores`, if they chose the count


@dataclass(frozen=True)
class Fit:
    """The outputs of the pipeline's stages for one language."""

    tree: Tree
    units: pd.DataFrame  # the training units that have terms, in the row order of `features`
    features: Features
    cluster_count: ClusterCount
    key_terms: KeyTerms
    vectors: UnitVectors
    clusters: Clusters = field(default_factory=Clusters)


def train_model(fit: Fit) -> Model:
    """Train a classifier that predicts the node of each fitted unit."""
    nodes = fit.units["node"].to_numpy()
    leaf_labels, subject_labels = map(clustering.compact_labels, (nodes, fit.tree.get_subjects(nodes)))
    subject_list = textprep.load_subject_list() if clustering.is_subject_list_applicable(fit.features) else None
    classifier = clustering.fit_classifier(fit.features, leaf_labels, subject_labels, subject_list)
    return Model(fit.features.corpus.vectorizer, classifier, np.setdiff1d(nodes, NO_NODE).tolist())
