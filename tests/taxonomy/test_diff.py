import pytest

from microclust.taxonomy import NO_NODE, compute_changes
from tests.taxonomy.helpers import ALGEBRA, ARTS, GEOMETRY, MATHS, MUSIC, make_result

NODES = [ALGEBRA, ALGEBRA, GEOMETRY, GEOMETRY, MUSIC, MUSIC]


def list_changes(after, *columns, before=None):
    """Return `change` and `columns` for each change since `before`, which defaults to a unit in each of NODES."""
    changes = compute_changes(before or make_result(NODES), after)
    return list(changes[["change", *columns]].itertuples(index=False, name=None))


def test_row_order_is_no_change():
    changes = compute_changes(make_result(NODES), make_result(NODES[::-1], key=[5, 4, 3, 2, 1, 0]))
    assert changes.empty
    assert list(changes) == [
        *("change", "id", "title", "cluster", "cluster_name", "old_cluster", "old_name"),
        *("topic", "topic_name", "old_topic", "old_topic_name", "old_id"),
    ]


def test_added_and_removed_units_are_listed():
    changes = list_changes(make_result(NODES, key=[0, 1, 2, 3, 4, 9]), "id", "cluster_name", "old_name")
    assert changes == [("new", "u9", "Arts", ""), ("removed", "u5", "", "Arts")]


def test_subject_change_is_distinguished_from_topic_change():
    after = make_result([MUSIC, ALGEBRA, ALGEBRA, GEOMETRY, MUSIC, MUSIC])
    assert list_changes(after, "id", "old_topic_name", "topic_name") == [
        ("moved", "u0", "Algebra", "Music"),
        ("topic changed", "u2", "Geometry", "Algebra"),
    ]


def test_move_below_topic_level_is_topic_change(tree):
    leaf = tree.add_node(ALGEBRA)
    assert list_changes(make_result([leaf.id, *NODES[1:]], tree), "id") == [("topic changed", "u0")]


def test_changed_text_and_changed_id_are_listed():
    before = make_result([ALGEBRA] * 2, id=["a", "b"], text_hash=[1, 2])
    after = make_result([ALGEBRA] * 2, id=["a", "c"], text_hash=[3, 2])
    assert list_changes(after, "id", "old_id", before=before) == [("edited", "a", ""), ("new id", "c", "b")]


def test_shifted_row_number_ids_are_not_listed():
    before = make_result([ALGEBRA] * 3, id=["0", "1", "2"])
    after = make_result([ALGEBRA] * 2, key=[1, 2], id=["0", "1"])
    assert list_changes(after, "id", before=before) == [("removed", "0")]


@pytest.mark.parametrize(
    ("node_id", "columns", "expected"),
    [
        (ARTS, ("old_name", "cluster_name"), ("subject renamed", "Arts", "Renamed")),
        (MUSIC, ("old_topic_name", "topic_name"), ("topic renamed", "Music", "Renamed")),
    ],
)
def test_rename_lists_no_units(tree, node_id, columns, expected):
    tree[node_id].user_name = "Renamed"
    assert list_changes(make_result(NODES, tree), *columns) == [expected]


def test_subject_merge_lists_subject_then_its_units(tree):
    tree[ARTS].merged_into = MATHS
    changes = list_changes(make_result(NODES, tree), "old_cluster", "cluster")
    assert changes == [("subject merged", ARTS, MATHS), ("moved", ARTS, MATHS), ("moved", ARTS, MATHS)]


def test_topic_move_lists_topic_then_its_units(tree):
    tree[GEOMETRY].parent = ARTS
    changes = list_changes(make_result(NODES, tree), "id", "cluster_name")
    assert changes == [("topic moved", "", "Arts"), ("moved", "u2", "Arts"), ("moved", "u3", "Arts")]


@pytest.mark.parametrize(
    ("keys", "expected"), [([0, 2], ("subject split", "Maths")), ([0, 9], ("subject appeared", ""))]
)
def test_new_subject_is_split_only_if_majority_has_one_source(tree, keys, expected):
    subject = tree.add_node()
    after = make_result([ALGEBRA, GEOMETRY, MUSIC, subject.id, subject.id], tree, key=[1, 3, 4, *keys])
    assert list_changes(after, "old_name")[0] == expected


def test_empty_node_is_listed_only_if_user_created_it(tree):
    tree.add_node(generated_name="Unused")
    tree.add_user_node("History", NO_NODE)
    assert list_changes(make_result(NODES, tree), "cluster_name") == [("subject appeared", "History")]


def test_nodes_that_lose_all_units_are_listed():
    changes = list_changes(make_result(NODES[:4]), "old_name")
    assert changes == [("subject went", "Arts"), ("topic went", "Arts"), ("removed", "Arts"), ("removed", "Arts")]
