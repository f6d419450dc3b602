from dataclasses import replace

import numpy as np

from microclust.taxonomy import NO_NODE, DecisionSource, Status, get_decided_rows, record_decisions
from tests.taxonomy.helpers import ALGEBRA, ARTS, MATHS, MUSIC, make_result, make_units


def record_moves(result, rows, nodes):
    return record_decisions(result.create_draft(), np.array(rows), np.array(nodes), DecisionSource.MOVE)


def test_decision_moves_only_units_outside_decided_node():
    units = record_moves(make_result([ALGEBRA, ALGEBRA, MUSIC], is_trained=True), [0, 1], [ARTS, MATHS]).units
    assert units["node"].tolist() == [ARTS, ALGEBRA, MUSIC]
    assert units["decided_node"].tolist() == [ARTS, MATHS, NO_NODE]
    assert units["is_pending"].tolist() == [True, False, False]
    assert units["is_trained"].tolist() == [False, False, True]


def test_decision_leaves_input_result_unchanged():
    draft = make_result([ALGEBRA]).create_draft()
    original = draft.units.copy()
    record_decisions(draft, np.array([0]), np.array([ARTS]), DecisionSource.MOVE)
    assert draft.units.equals(original)


def test_second_decision_keeps_original_prediction():
    result = record_moves(record_moves(make_result([ALGEBRA]), [0], [ARTS]), [0], [MUSIC])
    assert result.units.loc[0, ["node", "predicted_subject"]].tolist() == [MUSIC, MATHS]


def test_decision_clears_status_of_unassigned_unit():
    units = record_moves(make_result([NO_NODE], status=Status.NO_FIT), [0], [ARTS]).units
    assert units.loc[0, ["node", "status"]].tolist() == [ARTS, Status.OK]


def test_rows_past_present_units_refer_to_absent_units():
    result = replace(make_result([ALGEBRA]), absent_units=make_units([MUSIC, MUSIC], key=[1, 2]))
    result = record_moves(result, [2], [MATHS])
    assert result.get_known_units()["decided_node"].tolist() == [NO_NODE, NO_NODE, MATHS]
    assert result.get_curated_ids() == {MATHS}


def test_decided_rows_exclude_labels():
    sources = [DecisionSource.NONE, DecisionSource.MOVE, DecisionSource.LABEL, DecisionSource.ANSWER]
    assert get_decided_rows(make_result([ALGEBRA] * 4, decision_source=sources)).tolist() == [1, 3]
