from dataclasses import replace

import pandas as pd
import pytest

from microclust.common import InputError
from microclust.common.limits import MAX_SUBJECT_COUNT
from microclust.taxonomy import NO_NODE, DecisionSource, apply_labels
from tests.taxonomy.helpers import ALGEBRA, ARTS, MATHS, MUSIC, make_result

NEW_NODE = MUSIC + 1


def label_units(result, labels, previous_nodes=NO_NODE):
    draft = result.create_draft()
    draft = replace(draft, units=draft.units.assign(previous_node=previous_nodes))
    return apply_labels(draft, pd.Series(labels))


def test_label_selects_subject_by_name_or_creates_one():
    result = label_units(make_result([ALGEBRA] * 4), ["ARTS", "History", "history", ""])
    assert result.units["node"].tolist() == [ARTS, NEW_NODE, NEW_NODE, ALGEBRA]
    assert result.units["decision_source"].tolist() == [DecisionSource.LABEL] * 3 + [DecisionSource.NONE]
    assert result.tree.format_path(NEW_NODE) == "History"


def test_numeric_label_is_not_node_id():
    assert label_units(make_result([ALGEBRA]), [str(ARTS)]).units["node"][0] == NEW_NODE


@pytest.mark.parametrize(("user_name", "expected"), [("", NEW_NODE), ("Music", MUSIC)])
def test_label_selects_topic_only_if_user_named_it(tree, user_name, expected):
    tree[MUSIC].user_name = user_name
    assert label_units(make_result([ALGEBRA], tree), ["Music"]).units["node"][0] == expected


def test_label_follows_renamed_subject():
    result = label_units(make_result([ALGEBRA]), ["History"])
    result.tree[NEW_NODE].user_name = "The past"
    result = label_units(result, ["History"])
    assert result.tree.format_path(result.units["node"][0]) == "The past"


@pytest.mark.parametrize(("user_name", "expected"), [("", MATHS), ("Numbers", NEW_NODE)])
def test_new_label_inherits_previous_subject_unless_user_named_it(tree, user_name, expected):
    tree[MATHS].user_name = user_name
    result = label_units(make_result([NO_NODE] * 2, tree), ["Sums"] * 2, previous_nodes=ALGEBRA)
    assert result.units["node"].tolist() == [expected] * 2
    assert result.tree[expected].name == "Sums"


def test_edit_takes_precedence_over_label():
    result = make_result([ALGEBRA], decided_node=MATHS, decision_source=DecisionSource.MOVE)
    assert label_units(result, ["Arts"]).units.loc[0, ["node", "decided_node"]].tolist() == [ALGEBRA, MATHS]


def test_removed_label_removes_decision_but_keeps_node():
    units = label_units(label_units(make_result([ALGEBRA]), ["Arts"]), [""]).units
    assert units.loc[0, ["node", "decided_node", "decision_source"]].tolist() == [ARTS, NO_NODE, DecisionSource.NONE]


def test_too_many_distinct_labels_are_rejected():
    labels = [f"Label {number}" for number in range(MAX_SUBJECT_COUNT + 1)]
    with pytest.raises(InputError, match=f"limit of {MAX_SUBJECT_COUNT}"):
        label_units(make_result([NO_NODE] * len(labels)), labels)
