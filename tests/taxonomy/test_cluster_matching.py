import numpy as np
import pytest

from microclust.taxonomy import NO_NODE
from microclust.taxonomy._cluster_matching import assign_cluster_nodes, match_clusters
from tests.taxonomy.helpers import ALGEBRA, GEOMETRY, MATHS


def match_overlaps(overlaps, preferred_nodes=()):
    """Match clusters, given the unit count of each pair of a cluster and a previous node."""
    labels, previous_nodes = np.repeat(list(overlaps), list(overlaps.values()), axis=0).T
    return match_clusters(labels, previous_nodes, preferred_nodes)


@pytest.mark.parametrize(
    ("overlaps", "expected"),
    [
        pytest.param({(0, 9): 2, (1, 7): 2}, {0: 9, 1: 7}, id="permuted"),
        pytest.param({(0, 7): 2, (1, 7): 3}, {1: 7}, id="split"),
        pytest.param({(0, 7): 2, (0, 9): 3}, {0: 9}, id="merged"),
        pytest.param({(0, 7): 5, (0, 9): 4, (1, 7): 4}, {0: 9, 1: 7}, id="optimal, not greedy"),
        pytest.param({(0, NO_NODE): 5, (1, 7): 1}, {1: 7}, id="new units"),
        pytest.param({(0, NO_NODE): 2}, {}, id="no previous nodes"),
        pytest.param({(0, 7): 20, (0, 9): 4, (1, 7): 4, (1, 9): 1}, {0: 7}, id="overlap below threshold"),
        pytest.param({(0, 7): 20, (0, 9): 4, (1, 7): 3, (1, 9): 1}, {0: 7, 1: 9}, id="overlap at threshold"),
    ],
)
def test_matching_maximizes_total_overlap(overlaps, expected):
    assert match_overlaps(overlaps) == expected


def test_preferred_node_counts_double():
    assert match_overlaps({(0, 7): 2, (0, 9): 3}, preferred_nodes={7}) == {0: 7}
    assert match_overlaps({(0, 7): 2, (0, 9): 5}, preferred_nodes={7}) == {0: 9}


def test_unmatched_clusters_get_new_nodes_in_order_of_size(tree):
    labels, previous_nodes = np.array([0, 1, 1, 2]), np.array([NO_NODE, NO_NODE, NO_NODE, ALGEBRA])
    assert assign_cluster_nodes(tree, MATHS, labels, previous_nodes, {2: ALGEBRA}).tolist() == [6, 5, 5, ALGEBRA]
    assert tree[5].parent == tree[6].parent == MATHS


@pytest.mark.parametrize(
    ("other_nodes", "expected_name"), [([GEOMETRY], "Algebra"), ([GEOMETRY] * 2, ""), ([NO_NODE] * 5, "Algebra")]
)
def test_generated_name_is_cleared_when_most_known_members_change(tree, other_nodes, expected_name):
    previous_nodes = np.array([ALGEBRA, *other_nodes])
    assign_cluster_nodes(tree, MATHS, np.zeros_like(previous_nodes), previous_nodes, {0: ALGEBRA})
    assert tree[ALGEBRA].name == expected_name
