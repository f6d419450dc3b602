"""Estimating the accuracy of a result from the answers to randomly drawn questions."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from ._result import Result, compute_log_odds
from ._schema import DecisionSource
from ._tree import NO_NODE

RANDOM_POOL_SIZE = 10_000
MIN_ANSWER_COUNT = 10
MIN_ANSWERED_FRACTION = 0.9  # of the random questions up to the last counted one; fewer suggests selection bias
SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class AccuracyEstimate:
    """The fraction of undecided units in the correct subject, its 95% interval, and the number of random answers."""

    accuracy: float
    low: float
    high: float
    answers: int

    def __str__(self) -> str:
        return (
            f"About {self.accuracy:.0%} of the unchecked units are in the right subject: between {self.low:.0%} and "
            f"{self.high:.0%}, from {self.answers} answers to randomly drawn questions."
        )


def get_random_rows(units: pd.DataFrame) -> np.ndarray:
    """Return the first eligible rows in the order of their text hashes, which is a fixed random permutation.

    Each text has one row: that of a decided unit, if there is one.
    """
    rows, hashes = _get_eligible_rows(units), units["text_hash"].to_numpy()
    if len(rows) > RANDOM_POOL_SIZE:
        rows = rows[hashes[rows] <= np.partition(hashes[rows], RANDOM_POOL_SIZE)[RANDOM_POOL_SIZE]]
    rows = rows[np.argsort(-units["decided_node"].to_numpy()[rows], kind="stable")]
    return rows[np.unique(hashes[rows], return_index=True)[1]]


def estimate_accuracy(result: Result) -> AccuracyEstimate | None:
    """Return the estimate with a Jeffreys interval, or None if there are too few random answers.

    The random answers estimate the accuracy over all units. The other questions select uncertain units, so the known
    outcomes of all decided units are subtracted, which leaves the accuracy over the undecided units.
    """
    units, is_decided = result.units, result.units["decided_node"].to_numpy() != NO_NODE
    if is_decided.sum() < MIN_ANSWER_COUNT:
        return None
    random_rows = get_random_rows(units)
    is_complete = is_decided[random_rows].cumsum() >= MIN_ANSWERED_FRACTION * np.arange(1, len(random_rows) + 1)
    answers = random_rows[: np.flatnonzero(is_complete).max(initial=-1) + 1]
    if len(answers := answers[is_decided[answers]]) < MIN_ANSWER_COUNT:
        return None
    eligible, hashes = _get_eligible_rows(units), units["text_hash"].to_numpy()
    decided = eligible[is_decided[eligible]]
    decided = decided[np.unique(hashes[decided], return_index=True)[1]]
    if len(decided) == (total := len(pd.unique(hashes[eligible]))):
        return None

    def count_correct(rows: np.ndarray) -> int:
        predicted, actual = (units[name].to_numpy()[rows] for name in ("predicted_subject", "decided_node"))
        return (result.tree.get_subjects(predicted) == result.tree.get_subjects(actual)).sum()

    alpha, beta = count_correct(answers) + 0.5, len(answers) - count_correct(answers) + 0.5
    bounds = scipy.special.betaincinv(alpha, beta, [SIGNIFICANCE_LEVEL / 2, 1 - SIGNIFICANCE_LEVEL / 2])
    overall = np.array([alpha / (alpha + beta), *bounds])
    accuracy, low, high = ((overall * total - count_correct(decided)) / (total - len(decided))).clip(0, 1).tolist()
    margin = float(0.5 / (alpha + beta))  # a finite sample cannot show an accuracy of exactly 0 or 1
    accuracy = min(max(accuracy, margin), 1 - margin)
    return AccuracyEstimate(accuracy, min(low, accuracy - margin), max(high, accuracy + margin), len(answers))


def calibrate_confidence(result: Result) -> Result:
    """Set the log-odds offset for which the mean confidence equals the estimated accuracy."""
    if not (estimate := estimate_accuracy(result)):
        return replace(result, calibration=None)
    confidence = result.units["confidence"][result.units["decided_node"] == NO_NODE].dropna()
    if confidence.empty:
        return replace(result, calibration=None)
    log_odds = compute_log_odds(confidence.quantile(np.linspace(0.0025, 0.9975, 200)).to_numpy())

    def compute_error(offset: float) -> float:
        return scipy.special.expit(log_odds + offset).mean() - estimate.accuracy

    return replace(result, calibration=scipy.optimize.brentq(compute_error, -50, 50))


def _get_eligible_rows(units: pd.DataFrame) -> np.ndarray:
    has_prediction = ~np.isnan(units["confidence"].to_numpy()) | (units["predicted_subject"].to_numpy() != NO_NODE)
    return np.flatnonzero(has_prediction & (units["decision_source"].to_numpy() != DecisionSource.LABEL))
