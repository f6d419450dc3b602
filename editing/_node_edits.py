"""Edits of nodes: rename, merge, delete, and new slugs."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..common import InputError, format_count
from ..taxonomy import NO_NODE, Node, Result, count_visible_nodes, slugify, validate_name
from ._edit import Edit, EditContext, NodeReference
from ._tree_operations import find_dependent_ids, merge_nodes, remove_nodes


@dataclass(frozen=True)
class RenameNode(Edit):
    """Give a node a name that later runs keep. A sibling of that name whose units are all absent is merged into it."""

    command = "rename"
    node: NodeReference
    name: str
    slug: str | None = None

    def apply(self, draft: Result, context: EditContext) -> Result:
        tree, name = draft.tree, validate_name(self.name)
        node = tree.find_node(self.node)
        if self.slug is not None:
            slug, others = slugify(self.slug), [other for other in tree.nodes.values() if other is not node]
            if not slug or any(slug in (other.slug, *other.former_slugs) for other in others):
                raise InputError(f"The slug {slug!r} is empty or in use. Choose another.")
            _replace_slug(node, slug)
        for sibling in tree.find_children_named(name, node.parent, excluded_id=node.id):
            if sibling.id in count_visible_nodes(draft):
                kind = "Subject" if sibling.parent == NO_NODE else "Topic"
                raise InputError(
                    f"{kind} {sibling.public_id} is named {sibling.name!r} already. Merge them, or choose another name."
                )
            draft = merge_nodes(draft, [node.id, sibling.id])
        node.rename(name)
        return draft


@dataclass(frozen=True)
class MergeNodes(Edit):
    """Merge nodes into the first one, which keeps its name."""

    command = "merge"
    summarized_moves = ()
    nodes: Sequence[NodeReference]

    def apply(self, draft: Result, context: EditContext) -> Result:
        return merge_nodes(draft, [draft.tree.find_node(node).id for node in self.nodes])


@dataclass(frozen=True)
class DeleteNode(Edit):
    """Delete a node that has no units, with its descendants."""

    command = "delete"
    node: NodeReference

    def apply(self, draft: Result, context: EditContext) -> Result:
        tree, node = draft.tree, draft.tree.find_node(self.node)
        node_ids = {node_id for node_id in tree.nodes if node.id in tree.get_path(node_id)}
        if unit_count := draft.units["node"].isin(node_ids).sum():
            raise InputError(f"{node.name!r} has {format_count(unit_count, 'unit')}. Move them, or merge the node.")
        if unit_count := draft.absent_units["decided_node"].isin(node_ids).sum():
            units = format_count(unit_count, "unit")
            raise InputError(
                f"{node.name!r} has your decisions on {units} that the last input lacked. Merge it instead."
            )
        if any(tree[node_id].from_taxonomy_file for node_id in node_ids):
            raise InputError(f"{node.name!r} is in the taxonomy file, so the next run would add it. Remove it there.")
        for survivor in find_dependent_ids(tree, node_ids) - node_ids:  # former children that were merged elsewhere
            if tree[survivor].parent in node_ids:
                tree[survivor].parent = node.parent
        return remove_nodes(draft, node_ids)


@dataclass(frozen=True)
class RegenerateSlugs(Edit):
    """Derive every slug from the node's current name. The old slugs become redirects."""

    command = "slugs"

    def apply(self, draft: Result, context: EditContext) -> Result:
        for node in draft.tree.get_live_nodes():
            _replace_slug(node, "")
        return draft


def _replace_slug(node: Node, slug: str) -> None:
    node.former_slugs = [former for former in (*node.former_slugs, node.slug) if former not in ("", slug)]
    node.slug = slug
