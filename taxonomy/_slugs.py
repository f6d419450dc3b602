"""The nodes' URL slugs."""

import re
from itertools import chain, count
from unicodedata import normalize

from ._tree import Tree

MAX_SLUG_LENGTH = 60


def slugify(name: str) -> str:
    """Return the slug of a name. Latin letters lose their accents, and other scripts are kept."""
    text = re.sub("(?<=[a-z])[\u0300-\u036f]+|['’]", "", normalize("NFKD", name.casefold()))
    text = re.sub(r"(?<=\w)#", " sharp ", text.replace("+", " plus "))
    words = re.findall(r"(?:[^\W_]|[\u0900-\u0eff])+", normalize("NFC", text))
    return "-".join(words)[:MAX_SLUG_LENGTH].strip("-")


def generate_slugs(tree: Tree) -> Tree:
    """Return the tree with a slug for each named node, from the top down. Other nodes' redirects stay reserved."""
    tree = tree.copy()
    used_slugs = {slug for node in tree.nodes.values() for slug in (node.slug, *node.former_slugs)}
    nodes = [node for node in tree.get_live_nodes() if node.name and not node.slug]
    for node in sorted(nodes, key=lambda node: len(tree.get_path(node.id))):
        own_slug = slugify(node.name) or str(node.id)
        qualified = [f"{tree[parent].slug}-{own_slug}" for parent in tree.get_path(node.id)[-2:-1]]
        candidates = chain([own_slug], qualified, (f"{own_slug}-{number}" for number in count(2)))
        node.slug = next(slug for slug in candidates if slug not in used_slugs or slug in node.former_slugs)
        node.former_slugs = [slug for slug in node.former_slugs if slug != node.slug]
        used_slugs.add(node.slug)
    return tree
