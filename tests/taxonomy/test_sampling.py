from dataclasses import replace

import pytest

from microclust.taxonomy import NO_NODE, DecisionSource, Status, _sampling, draw_sample
from tests.taxonomy.helpers import ALGEBRA, ARTS, MATHS, MUSIC, make_result, make_texts


def sample_units(nodes, tree=None, previous_node=NO_NODE, is_predicted=False, **columns):
    """Draw a sample. By default, text hashes increase with the row number."""
    draft = make_result(nodes, tree, **{"text_hash": range(len(nodes))} | columns).create_draft()
    units = draft.units.assign(previous_node=previous_node, is_predicted=is_predicted)
    return draw_sample(replace(draft, units=units), make_texts(title=[f"Text {row}" for row in units.index]))


def test_sample_has_distinct_texts_in_hash_order_and_prefers_decided_duplicate():
    sample = sample_units([ALGEBRA] * 4, text_hash=[9, 5, 5, 7], decided_node=[NO_NODE, NO_NODE, MATHS, NO_NODE])
    assert sample.index.tolist() == [2, 3, 0]
    assert sample["title"].tolist() == ["Text 2", "Text 3", "Text 0"]


@pytest.mark.parametrize(("text_length", "expected_size"), [(9, 8), (199, 5), (999, 3)])
def test_sample_size_decreases_with_text_length_within_limits(monkeypatch, text_length, expected_size):
    monkeypatch.setattr(_sampling, "MIN_SAMPLE_SIZE", 3)
    monkeypatch.setattr(_sampling, "MAX_SAMPLE_SIZE", 8)
    monkeypatch.setattr(_sampling, "MAX_SAMPLE_CHARACTERS", 1000)
    assert sample_units([NO_NODE] * 10, text_length=text_length).index.tolist() == list(range(expected_size))


def test_quotas_include_small_nodes_new_units_and_decided_units(monkeypatch):
    monkeypatch.setattr(_sampling, "MAX_SAMPLE_SIZE", 8)
    monkeypatch.setattr(_sampling, "MIN_UNITS_PER_NODE", 1)
    sample = sample_units([ALGEBRA] * 20 + [MUSIC, NO_NODE, ALGEBRA], decided_node=[NO_NODE] * 22 + [MATHS])
    assert sample.index.tolist() == [0, 1, 2, 3, 4, 20, 21, 22]


def test_predicted_and_novel_units_are_not_seeds():
    statuses = [Status.OK, Status.OK, Status.NO_FIT]
    sample = sample_units([ALGEBRA, MUSIC, NO_NODE], is_predicted=[False, True, True], status=statuses)
    assert sample["seed_subject"].tolist() == [MATHS, NO_NODE, NO_NODE]
    assert sample["is_novel"].tolist() == [False, False, True]


def test_predicted_units_are_seeds_when_there_are_no_others():
    assert sample_units([ALGEBRA, MUSIC], is_predicted=True)["seed_subject"].tolist() == [MATHS, ARTS]


def test_labels_seed_refit_and_moves_do_not():
    sources = [DecisionSource.LABEL, DecisionSource.MOVE]
    sample = sample_units([MATHS, ARTS], previous_node=ALGEBRA, decided_node=[MATHS, ARTS], decision_source=sources)
    assert sample["seed_subject"].tolist() == [MATHS, NO_NODE]
    assert sample["needs_prediction"].tolist() == [False, True]


def test_curated_topic_protects_its_subject(tree):
    tree[MUSIC].user_name = "Songs"
    sample = sample_units([NO_NODE] * 2, tree, previous_node=[ALGEBRA, ARTS])
    assert sample["is_protected"].tolist() == [False, True]
