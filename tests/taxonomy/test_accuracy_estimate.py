import numpy as np
import pytest
from scipy import stats

from microclust.taxonomy import NO_NODE, DecisionSource, estimate_accuracy
from microclust.taxonomy._accuracy_estimate import MIN_ANSWER_COUNT, calibrate_confidence
from tests.taxonomy.helpers import ARTS, MATHS, make_result

UNIT_COUNT = 100


def make_answered_result(correct_rows, incorrect_rows=(), source=DecisionSource.ANSWER):
    """Return a result in which every prediction is MATHS, and the random order is the row order."""
    decided_nodes = np.full(UNIT_COUNT, NO_NODE)
    decided_nodes[list(correct_rows)], decided_nodes[list(incorrect_rows)] = MATHS, ARTS
    is_decided = decided_nodes != NO_NODE
    return make_result(
        np.where(is_decided, decided_nodes, MATHS),
        text_hash=range(UNIT_COUNT),
        confidence=np.linspace(0.2, 0.9, UNIT_COUNT),
        decided_node=decided_nodes,
        decision_source=np.where(is_decided, source, DecisionSource.NONE),
        predicted_subject=np.where(is_decided, MATHS, NO_NODE),
    )


def test_estimate_is_jeffreys_interval_over_undecided_units():
    estimate = estimate_accuracy(make_answered_result(range(15), range(15, 20)))
    posterior = stats.beta(15.5, 5.5)
    expected = (np.array([posterior.mean(), *posterior.interval(0.95)]) * UNIT_COUNT - 15) / (UNIT_COUNT - 20)
    assert [estimate.accuracy, estimate.low, estimate.high] == pytest.approx(expected)
    assert estimate.answers == 20


def test_non_random_corrections_raise_estimate_for_remaining_units():
    baseline = estimate_accuracy(make_answered_result(range(15), range(15, 20)))
    corrected = estimate_accuracy(make_answered_result(range(15), [*range(15, 20), *range(90, 100)]))
    assert corrected.answers == baseline.answers
    assert corrected.accuracy == pytest.approx(baseline.accuracy * 80 / 70)


@pytest.mark.parametrize(
    ("rows", "source"),
    [
        pytest.param(range(MIN_ANSWER_COUNT - 1), DecisionSource.ANSWER, id="too few answers"),
        pytest.param(range(0, UNIT_COUNT, 2), DecisionSource.ANSWER, id="half skipped"),
        pytest.param(range(UNIT_COUNT), DecisionSource.ANSWER, id="no undecided units"),
        pytest.param(range(20), DecisionSource.LABEL, id="labels"),
    ],
)
def test_estimate_requires_random_answers_and_undecided_units(rows, source):
    result = make_answered_result(rows, source=source)
    assert estimate_accuracy(result) is None
    assert calibrate_confidence(result).calibration is None


def test_one_skipped_question_in_ten_is_tolerated():
    assert estimate_accuracy(make_answered_result(set(range(20)) - {3, 7})).answers == 18


@pytest.mark.parametrize("rows", [(range(MIN_ANSWER_COUNT), ()), ((), range(MIN_ANSWER_COUNT))], ids=str)
def test_unanimous_answers_leave_uncertainty(rows):
    estimate = estimate_accuracy(make_answered_result(*rows))
    assert 0 <= estimate.low < estimate.accuracy < estimate.high <= 1


def test_calibration_matches_mean_confidence_to_estimate_and_keeps_order():
    result = calibrate_confidence(make_answered_result(range(18), range(18, 20)))
    confidence = result.get_assignments()["confidence"]
    assert confidence[:20].eq(1).all()
    assert confidence[20:].mean() == pytest.approx(estimate_accuracy(result).accuracy, abs=0.005)
    assert confidence[20:].is_monotonic_increasing
