"""The learner: prior class scores, corrected by a regression on the labels of some units."""

import numpy as np

from ..common import single_threaded
from ._algebra import encode_one_hot
from ._features import Features
from ._fold import UnitVectors
from ._graph import propagate_values
from ._ridge import fit_ridge

PRIOR_PENALTY = 1.5
LABEL_PENALTY = 0.3
MIN_ASSIGNMENT_MARGIN = 0.03  # hysteresis: the lead of a unit's current class in the prior scores
# The total sample weight of a class's unlabeled units, in labels. See `_compute_anchor_weights`.
BASE_ANCHOR_WEIGHT = 4
ANCHOR_WEIGHT_PER_LABEL = 2
MAX_UNIT_ANCHOR_WEIGHT = 0.5
EMPTY_CLASS_LABEL_ALLOWANCE = 8


class ResidualClassifier:
    """Scores each unit for each class, from a prior and from labels that may be a biased sample.

    `prior`, shape (n_units, n_classes), has class probabilities, or a zero row where they are unknown.
    `prior_scores` is its regression on the features, for all units.
    """

    def __init__(self, features: Features, vectors: UnitVectors, prior: np.ndarray) -> None:
        self.features = features
        self.dense = np.hstack([vectors.reduced, features.components])
        with_intercept = np.hstack([self.dense, np.ones((len(prior), 1), np.float32)])
        self.prior_scores = self._fit_predict(with_intercept, prior, prior.sum(axis=1), PRIOR_PENALTY)

    def predict_scores(
        self, labels: np.ndarray, assignments: np.ndarray | None = None, prior_weight: float = 1
    ) -> np.ndarray:
        """Return the prior scores plus their predicted residuals, shape (n_units, n_classes).

        `labels` has each unit's true class or -1. `assignments` has its class before it was labeled, or -1 for the
        best prior class; without labels, that class has the highest score. Unlabeled units are anchors: they enter
        the regression with a residual of 0, so that a label affects only similar units. A `prior_weight` below 1
        weakens the prior scores and the anchors, for a prior that is known to be mostly wrong.
        """
        scores, class_count = self.prior_scores, self.prior_scores.shape[1]
        if assignments is not None:
            is_assigned = encode_one_hot(assignments, class_count) > 0
            best_other = np.where(is_assigned, -np.inf, scores).max(axis=1, keepdims=True)
            scores = np.where(is_assigned, np.maximum(scores, best_other + MIN_ASSIGNMENT_MARGIN), scores)
        if not (is_labeled := labels >= 0).any():
            return scores
        scores = prior_weight * scores
        residuals = (encode_one_hot(labels, class_count) - scores) * is_labeled[:, None]
        weights = np.where(is_labeled, 1, prior_weight * _compute_anchor_weights(scores.argmax(axis=1), labels))
        # There is no intercept: the labels' class frequencies say nothing about those of the unlabeled units.
        return scores + self._fit_predict(self.dense, residuals, weights, LABEL_PENALTY)

    @single_threaded
    def _fit_predict(self, dense: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float) -> np.ndarray:
        """Return the predictions of a weighted ridge regression for all units, smoothed over the kNN graph."""
        rows = np.flatnonzero(weights > 0)
        if not rows.size:
            return np.zeros_like(targets)
        tfidf, scale = self.features.corpus.tfidf, np.sqrt(weights[rows, None], dtype=np.float32)
        model = fit_ridge((tfidf[rows] * scale).tocsr(), dense[rows] * scale, targets[rows] * scale, penalty)
        return propagate_values(model.predict(tfidf, dense), self.features.transitions, damping=0.5, steps=8)


def _compute_anchor_weights(prior_classes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each unit's sample weight as an anchor of its prior class, shape (n_units,).

    Anchors substitute for the confirmations that a biased sample lacks. Their total weight in a class grows with the
    most frequent label, which could absorb the class, and falls with each label that confirms the class. The first
    labels of an empty class do not count: they are typical of it, whereas corrections lie at their class's border.
    """
    sizes = np.bincount(prior_classes)
    confirmation_counts = np.bincount(prior_classes, labels == prior_classes)
    classes, label_counts = np.unique(labels[labels >= 0], return_counts=True)
    is_empty = ~np.isin(classes, prior_classes[labels < 0])
    max_label_count = (label_counts - EMPTY_CLASS_LABEL_ALLOWANCE * is_empty).max(initial=0)
    totals = (BASE_ANCHOR_WEIGHT + ANCHOR_WEIGHT_PER_LABEL * max_label_count) / (1 + 2 * confirmation_counts)
    return np.minimum(totals / sizes.clip(1), MAX_UNIT_ANCHOR_WEIGHT)[prior_classes]
