import pytest

from microclust.taxonomy import generate_slugs, slugify
from microclust.taxonomy._slugs import MAX_SLUG_LENGTH
from tests.taxonomy.helpers import ARTS, MATHS


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("  Data_science & AI!", "data-science-ai"),
        ("Café Straße", "cafe-strasse"),
        ("Newton’s laws", "newtons-laws"),
        ("C++", "c-plus-plus"),
        ("C# tips #1", "c-sharp-tips-1"),
        ("Русский язык", "русский-язык"),
        ("हिन्दी", "हिन्दी"),
        ("!!!", ""),
        ("a" * (MAX_SLUG_LENGTH - 1) + " b", "a" * (MAX_SLUG_LENGTH - 1)),
    ],
)
def test_slugify_returns_url_segment(name, expected):
    assert slugify(name) == expected


def test_collision_is_resolved_by_depth_then_parent_then_number(tree):
    nodes = [tree.add_node(MATHS, user_name="Basics"), tree.add_node(MATHS, user_name="Basics!")]
    nodes.append(tree.add_node(user_name="Basics"))
    slugged = generate_slugs(tree)
    assert [slugged[node.id].slug for node in nodes] == ["maths-basics", "basics-2", "basics"]
    assert tree[MATHS].slug == ""


def test_slug_survives_rename_and_stays_reserved_after_merge(tree):
    tree = generate_slugs(tree)
    tree[MATHS].user_name, tree[ARTS].merged_into = "Mathematics", MATHS
    node = tree.add_node(user_name="Arts")
    tree = generate_slugs(tree)
    assert (tree[MATHS].slug, tree[node.id].slug) == ("maths", "arts-2")


def test_name_without_words_gets_id_as_slug(tree):
    tree[ARTS].user_name = "???"
    assert generate_slugs(tree)[ARTS].slug == str(ARTS)
