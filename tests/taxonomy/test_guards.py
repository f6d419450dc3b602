"""`check_guards` on synthetic results: ten subjects of 1,000 units, where unit `i` is in subject `i // 1000`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from microclust.taxonomy import ASSIGNMENT_DEFAULTS, NO_NODE, DecisionSource, Result, check_guards, record_decisions

ROWS = np.arange(10_000)
SUBJECTS = ROWS // 1000
NEXT_SUBJECTS = (SUBJECTS + 1) % 10


@pytest.fixture
def before():
    units = pd.DataFrame({"key": ROWS, "text_hash": ROWS}).assign(**ASSIGNMENT_DEFAULTS)
    result = Result(units=units.assign(node=SUBJECTS.astype(np.int32)))
    for number in range(10):
        result.tree.add_node(generated_name=f"Subject {number}")
    return result.create_draft()


def decide_units(result, mask, nodes=NEXT_SUBJECTS, source=DecisionSource.MOVE):
    return record_decisions(result, ROWS[mask], np.broadcast_to(nodes, ROWS.shape)[mask], source)


def reassign_units(result, mask, nodes=NEXT_SUBJECTS):
    return replace(result, units=result.units.assign(node=np.where(mask, nodes, result.units["node"])))


def rename_subjects(result, names):
    result = result.create_draft()
    for node_id, name in enumerate(names):
        result.tree[node_id].user_name = name
    return result


@pytest.mark.parametrize(
    ("source", "max_count"), [(DecisionSource.LABEL, 500), (DecisionSource.MOVE, 700), (DecisionSource.ANSWER, 1000)]
)
def test_decided_moves_are_held_above_limit(before, source, max_count):
    assert not check_guards(before, decide_units(before, max_count / 10 > ROWS % 1000, source=source))
    (reason,) = check_guards(before, decide_units(before, max_count / 10 >= ROWS % 1000, source=source))
    assert f"{max_count + 10:,} of the 10,000 known units would change their subject" in reason


@pytest.mark.parametrize("nodes", [NEXT_SUBJECTS, NO_NODE])
def test_reassignment_is_held_above_one_third(before, nodes):
    assert not check_guards(before, reassign_units(before, ROWS % 10 < 3, nodes))
    scrambled = reassign_units(before, ROWS % 10 < 4, nodes)
    assert check_guards(before, scrambled) == ["4,000 of the 10,000 known units would change their subject."]
    assert not check_guards(before, scrambled, allow_moves=True)


def test_emptied_subject_is_held_unless_earlier_decisions_support_it(before):
    for answer_count, is_held in ((0, True), (1, True), (3, False)):
        answered = decide_units(before, answer_count > ROWS, source=DecisionSource.ANSWER)
        reasons = check_guards(answered, reassign_units(answered, SUBJECTS == 0))
        assert ["Subject 0 would be left empty" in reason for reason in reasons] == [True] * is_held


def test_topic_that_a_fit_moves_counts_but_one_that_user_moves_does_not(before):
    topic = before.tree.add_node(0, generated_name="Topic")
    before = reassign_units(before, SUBJECTS == 0, topic.id)
    after = before.create_draft()
    after.tree[topic.id].parent = 1
    assert "Subject 0 would be left empty" in check_guards(before, after)[0]
    after.tree[topic.id].is_manual = True
    assert not check_guards(before, after)


def test_absorption_is_held_even_by_new_subject(before):
    after = before.create_draft()
    after = decide_units(after, SUBJECTS < 7, after.tree.add_user_node("All", NO_NODE).id)
    assert "The subject All would absorb 6,000 of the 9,000 units of the other subjects." in check_guards(before, after)


def test_new_subject_may_replace_old_one(before):
    after = before.create_draft()
    assert not check_guards(before, decide_units(after, SUBJECTS == 0, after.tree.add_user_node("New", NO_NODE).id))


def test_many_new_subjects_are_held(before):
    after = before.create_draft()
    new_ids = np.array([after.tree.add_user_node(f"Course {number}", NO_NODE).id for number in range(100)])
    assert "would be left empty" in check_guards(before, decide_units(after, ROWS >= 0, new_ids[ROWS // 100]))[0]


@pytest.mark.parametrize("attribute", ["merged_into", "parent"])
def test_merges_and_node_moves_are_held_only_in_bulk(before, attribute):
    after = before.create_draft()
    for node_id in range(1, 10):
        setattr(after.tree[node_id], attribute, 0)
        assert bool(check_guards(before, after)) == (node_id >= 5)


def test_renames_are_held_only_if_names_are_swapped_or_most_user_names_are_replaced(before):
    named = rename_subjects(before, "ABCDEFGHIJ")
    assert not check_guards(before, named)
    assert not check_guards(named, rename_subjects(named, "VWXYZfghij"))
    assert "6 of the 10 names" in check_guards(named, rename_subjects(named, "UVWXYZ"))[0]
    assert "the name of another node" in check_guards(named, rename_subjects(named, "BA"))[0]


def test_file_nodes_below_one_root_are_guarded(before):
    root = before.tree.add_node(user_name="Root", source_path=["Root"])
    for node_id in range(10):
        before.tree[node_id].parent, before.tree[node_id].source_path = root.id, ["Root", f"Subject {node_id}"]
    assert "Root > Subject 0 would be left empty" in check_guards(before, reassign_units(before, SUBJECTS == 0))[0]
