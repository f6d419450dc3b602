"""The published tables and the browse tree."""

import numpy as np
import pandas as pd

from microclust.taxonomy import (
    NO_NODE,
    Status,
    build_browse_tree,
    build_node_columns,
    build_node_table,
    build_subject_table,
    build_topic_table,
    build_unit_table,
    generate_slugs,
)
from tests.taxonomy.helpers import ALGEBRA, ARTS, GEOMETRY, MATHS, MUSIC, make_result


def test_node_columns_have_public_ids_and_are_empty_for_no_node(tree):
    tree[MUSIC].alias = 0
    columns = build_node_columns(tree, [MUSIC, NO_NODE], "id", "name")
    assert columns["id"].tolist() == [0, pd.NA]
    assert columns["name"].tolist() == ["Music", ""]


def test_unit_table_has_names_confidence_and_notes():
    result = make_result(
        [ALGEBRA, MUSIC, NO_NODE],
        confidence=[0.12345, 0.2, np.nan],
        decided_node=[NO_NODE, ARTS, NO_NODE],
        second_subject=[ARTS, ARTS, NO_NODE],
        status=[Status.OK, Status.OK, Status.NO_TEXT],
    )
    table = build_unit_table(result)
    assert table[["cluster_name", "topic_name", "second_name", "note"]].to_numpy().tolist() == [
        ["Maths", "Algebra", "Arts", ""],
        ["Arts", "Music", "", ""],
        ["", "", "", "no text"],
    ]
    np.testing.assert_array_equal(table["confidence"], [0.123, 1, np.nan])
    assert {"cluster_path", "cluster_code"}.isdisjoint(table)


def test_unit_table_has_path_and_deepest_code_when_tree_has_them(tree):
    leaf = tree.add_node(ALGEBRA, user_name="Groups")
    tree[MATHS].code, tree[ALGEBRA].code = "M", "M1"
    table = build_unit_table(make_result([leaf.id, GEOMETRY, ARTS], tree))
    assert table["cluster_path"].tolist() == ["Maths > Algebra > Groups", "Maths > Geometry", "Arts"]
    assert table["cluster_code"].tolist() == ["M1", "M", ""]


def test_node_table_aggregates_descendants_and_sorts_by_size():
    table = build_node_table(make_result([ALGEBRA, GEOMETRY, GEOMETRY, NO_NODE], confidence=[0.2, 0.8, np.nan, 0.9]))
    assert table.index.tolist() == [MATHS, GEOMETRY, ALGEBRA]
    assert table["units"].tolist() == [3, 2, 1]
    assert table["confidence"].tolist() == [0.5, 0.8, 0.2]


def test_node_table_has_empty_nodes_only_if_user_defined_them(tree):
    tree[ARTS].source_path, tree[GEOMETRY].is_manual = ["Arts"], True
    table = build_node_table(make_result([ALGEBRA], tree))
    assert table["units"].to_dict() == {MATHS: 1, ALGEBRA: 1, ARTS: 0, GEOMETRY: 0}


def test_typical_units_are_distinct_and_alternate_between_topics():
    result = make_result([ALGEBRA] * 4 + [GEOMETRY], title=list("aabcd"), confidence=[0.9, 0.9, 0.7, 0.8, 0.1])
    titles = build_node_table(result)["typical_units"]
    assert titles[[ALGEBRA, MATHS]].tolist() == ["a | c | b", "a | d | c"]


def test_subject_and_topic_tables_follow_subject_size(tree):
    nodes = build_node_table(make_result([MUSIC] * 4 + [ALGEBRA] * 2 + [GEOMETRY] * 3, tree))
    subjects = build_subject_table(nodes)[["cluster", "units", "topics"]]
    assert subjects.to_numpy().tolist() == [[MATHS, 5, "Geometry | Algebra"], [ARTS, 4, "Music"]]
    assert build_topic_table(tree, nodes)[["topic", "units", "path"]].to_numpy().tolist() == [
        [GEOMETRY, 3, "Maths > Geometry"],
        [ALGEBRA, 2, "Maths > Algebra"],
        [MUSIC, 4, "Arts > Music"],
    ]


def test_browse_tree_nests_topics_and_redirects_merged_nodes(tree):
    tree = generate_slugs(tree)
    tree[ARTS].merged_into = MATHS
    result = make_result([ALGEBRA, MUSIC, NO_NODE], tree)
    browse_tree = build_browse_tree(result, build_node_table(result))
    (subject,) = browse_tree["subjects"]
    assert (browse_tree["units"], browse_tree["unplaced"], subject["units"]) == (3, 1, 2)
    assert [child["slug"] for child in subject["children"]] == ["algebra", "music"]
    assert subject["merged"] == [{"id": ARTS, "slug": "arts"}]
