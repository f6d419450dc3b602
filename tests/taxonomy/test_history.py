from functools import reduce

import numpy as np
import pandas as pd
import pytest

from microclust.taxonomy import NO_NODE, _history, create_next_version, had_text
from microclust.taxonomy._history import get_assignment_intervals, infer_base_version
from tests.taxonomy.helpers import ALGEBRA, ARTS, GEOMETRY, MATHS, MUSIC, make_result


def make_versions(first_unit_nodes):
    """Return the last of a series of versions, in which the first unit moves and the second stays."""
    return reduce(create_next_version, (make_result([node, MUSIC]) for node in first_unit_nodes))


def test_history_has_row_for_each_replaced_assignment():
    result = make_versions([ALGEBRA, ALGEBRA, GEOMETRY, MUSIC])
    assert result.version == 3
    assert result.history.to_dict("records") == [
        {"key": 0, "cluster": MATHS, "topic": ALGEBRA, "until": 1},
        {"key": 0, "cluster": MATHS, "topic": GEOMETRY, "until": 2},
    ]


def test_full_history_drops_oldest_rows(monkeypatch):
    monkeypatch.setattr(_history, "MIN_HISTORY_CAPACITY", 3)
    assert make_versions([ALGEBRA, GEOMETRY] * 3).history["until"].tolist() == [2, 3, 4]


def test_intervals_cover_every_version():
    result = make_versions([ALGEBRA, ALGEBRA, MUSIC, MUSIC])
    intervals = get_assignment_intervals(result, result.units)[["cluster", "since", "until"]]
    assert intervals.loc[[0]].to_numpy().tolist() == [[MATHS, 0, 1], [ARTS, 2, 3]]
    assert intervals.loc[[1]].to_numpy().tolist() == [[ARTS, 0, 3]]


@pytest.mark.parametrize(("agreement", "expected"), [([1, 0, 1], 1), ([0, 1, 1], 3), ([0, 0, 0], 3)])
def test_base_version_is_latest_with_highest_agreement(agreement, expected):
    intervals = pd.DataFrame({"since": [0, 2, 0], "until": [1, 3, 3]})
    assert infer_base_version(intervals, np.array(agreement)) == expected


def test_had_text_matches_current_and_replaced_texts(tree):
    before = make_result([ALGEBRA])
    before.tree[MATHS].generated_description = "About numbers"
    tree[MATHS].user_name = "Mathematics"
    versioned = create_next_version(before, make_result([ALGEBRA], tree)).tree
    assert all(had_text(versioned, MATHS, text) for text in ("mathematics", "MATHS", "About  numbers"))
    assert not any(had_text(versioned, MATHS, text) for text in ("Arts", ""))
    assert tree.former_states == {}


def test_had_text_matches_name_of_deleted_node(tree):
    del tree.nodes[MUSIC]
    result = create_next_version(make_result([ALGEBRA]), make_result([ALGEBRA], tree))
    assert had_text(result.tree, MUSIC, "Music")


def test_no_node_has_only_empty_text(tree):
    assert had_text(tree, NO_NODE, "")
    assert not had_text(tree, NO_NODE, "Maths")
