import pytest

from microclust.common import InputError
from microclust.common.limits import MAX_NAME_LENGTH
from microclust.taxonomy import NO_NODE, Node, validate_name
from tests.taxonomy.helpers import ALGEBRA, ARTS, GEOMETRY, MATHS, MUSIC


def test_user_texts_override_generated_texts():
    node = Node(0, generated_name="a", generated_description="b")
    assert (node.name, node.description) == ("a", "b")
    node.user_name, node.user_description = "c", "d"
    assert (node.name, node.description) == ("c", "d")


def test_id_of_deleted_node_is_not_reused(tree):
    del tree.nodes[MUSIC]
    assert tree.add_node().id == MUSIC + 1


def test_edits_of_copy_leave_original_unchanged(tree):
    copy = tree.copy()
    copy[MATHS].user_name = "Mathematics"
    copy.add_node()
    copy.former_states[MATHS] = [tree[MATHS].state]
    assert (tree[MATHS].name, len(tree.nodes), tree.next_id, tree.former_states) == ("Maths", 5, 5, {})


def test_paths_are_padded_to_tree_depth(tree):
    assert tree.get_paths([MUSIC, MATHS, NO_NODE]).tolist() == [[ARTS, MUSIC], [MATHS, -1], [-1, -1]]
    leaf = tree.add_node(ALGEBRA, user_name="Groups")
    assert tree.get_paths([leaf.id, MUSIC]).tolist() == [[MATHS, ALGEBRA, leaf.id], [ARTS, MUSIC, -1]]
    assert tree.format_path(leaf.id) == "Maths > Algebra > Groups"
    assert tree.get_paths([]).shape == (0, 3)


def test_subjects_exclude_unassigned_units(tree):
    nodes = [ALGEBRA, NO_NODE, ARTS, GEOMETRY]
    assert tree.get_subjects(nodes).tolist() == [MATHS, NO_NODE, ARTS, MATHS]
    assert tree.count_subjects(nodes) == 2


def test_chained_merges_resolve_to_last_target(tree):
    target = tree.add_node(user_name="All")
    tree[ARTS].merged_into, tree[MATHS].merged_into = MATHS, target.id
    assert tree.resolve(ARTS) == target.id
    assert tree.get_path(MUSIC) == [target.id, MUSIC]
    assert [node.id for node in tree.get_children(target.id)] == [ALGEBRA, GEOMETRY, MUSIC]
    assert tree.get_children(NO_NODE) == [target]
    assert tree.find_node(ARTS) is target


def test_original_subject_ignores_subject_merges_but_follows_topic_merges(tree):
    tree[ARTS].merged_into, tree[GEOMETRY].merged_into = MATHS, MUSIC
    assert tree.get_original_subjects([MUSIC, ALGEBRA, GEOMETRY, NO_NODE]).tolist() == [ARTS, MATHS, ARTS, NO_NODE]


def test_is_within_accepts_scalar_or_array_of_ancestors(tree):
    assert tree.is_within([ALGEBRA, MATHS, MUSIC, NO_NODE], MATHS).tolist() == [True, True, False, False]
    assert tree.is_within([ALGEBRA, MATHS, MATHS], [ALGEBRA, ALGEBRA, NO_NODE]).tolist() == [True, False, False]


def test_curated_ids_are_named_manual_and_merge_target_nodes(tree):
    assert tree.get_curated_ids() == set()
    tree[ARTS].user_name, tree[MUSIC].is_manual, tree[GEOMETRY].merged_into = "Art", True, ALGEBRA
    assert tree.get_curated_ids() == {ARTS, MUSIC, ALGEBRA}


@pytest.mark.parametrize("reference", [ALGEBRA, str(ALGEBRA), " ALGEBRA ", "m-1", "maths>algebra"])
def test_node_is_found_by_id_name_code_or_path(tree, reference):
    tree[ALGEBRA].code = "M-1"
    assert tree.find_node(reference).id == ALGEBRA


def test_id_takes_precedence_over_name_unless_disabled(tree):
    tree[ARTS].user_name = str(MATHS)
    assert tree.match_nodes(str(MATHS)) == [tree[MATHS]]
    assert tree.match_nodes(str(MATHS), match_ids=False) == [tree[ARTS]]


def test_subject_takes_precedence_over_topic_of_same_name(tree):
    tree[ALGEBRA].user_name = "Arts"
    assert tree.find_node("Arts").id == ARTS


def test_ambiguous_reference_error_lists_paths(tree):
    tree.add_node(ARTS, generated_name="Geometry")
    with pytest.raises(InputError, match="Maths > Geometry; Arts > Geometry"):
        tree.find_node("Geometry")


def test_unknown_reference_error_lists_subjects(tree):
    with pytest.raises(InputError, match=r"'History'.*0 Maths; 1 Arts"):
        tree.find_node("History")


def test_user_node_name_must_be_unique_among_siblings(tree):
    with pytest.raises(InputError, match="Maths > Algebra"):
        tree.add_user_node("algebra", MATHS)
    node = tree.add_user_node("Algebra", ARTS)
    assert (node.parent, node.is_manual) == (ARTS, True)


def test_validate_name_normalizes_white_space():
    assert validate_name(" Linear\n algebra\t") == "Linear algebra"
    assert validate_name("x" * MAX_NAME_LENGTH) == "x" * MAX_NAME_LENGTH


@pytest.mark.parametrize("name", ["", " ", "x" * (MAX_NAME_LENGTH + 1), "a\0b", "a\ud800"], ids=range(5))
def test_validate_name_rejects_empty_long_or_unprintable_name(name):
    with pytest.raises(InputError, match="A name must be"):
        validate_name(name)
