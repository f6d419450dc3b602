"""The tree as nested records, for websites."""

from typing import Any

import pandas as pd

from ._result import Result
from ._slugs import generate_slugs
from ._tree import NO_NODE, Tree


def build_node_records(tree: Tree, nodes: pd.DataFrame) -> dict[int, dict[str, Any]]:
    """Return the published fields of each node in `nodes`, which is from `build_node_table`."""
    tree, records = generate_slugs(tree), {}
    for node_id, unit_count in nodes["units"].to_dict().items():
        node = tree[node_id]
        records[node_id] = {
            "id": node.public_id,
            "slug": node.slug,
            "name": node.name,
            "code": node.code,
            "description": node.description,
            "units": unit_count,
        }
    return records


def build_browse_tree(result: Result, nodes: pd.DataFrame) -> dict[str, Any]:
    """Return taxonomy.json. A node's `merged` lists the ids and slugs that now redirect to it."""
    tree, subjects = result.tree, list[dict[str, Any]]()
    records = build_node_records(tree, nodes)
    for record in records.values():
        record.update(merged=[], children=[])
    for node_id, record in records.items():
        ancestors = [ancestor for ancestor in tree.get_path(node_id)[:-1] if ancestor in records]
        (records[ancestors[-1]]["children"] if ancestors else subjects).append(record)
    for node in tree.nodes.values():
        if tree.resolve(node.id) in records:
            slugs = [*node.former_slugs, node.slug] if node.is_merged and node.slug else node.former_slugs
            records[tree.resolve(node.id)]["merged"] += [{"id": node.public_id, "slug": slug} for slug in slugs]
    return {"units": len(result.units), "unplaced": int((result.units["node"] == NO_NODE).sum()), "subjects": subjects}
