"""The published tables of units, subjects and topics."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ._result import Result
from ._schema import format_notes
from ._tree import NO_NODE, Tree

TYPICAL_UNIT_COUNT = 3


def build_node_columns(tree: Tree, node_ids: ArrayLike, id_column: str, name_column: str) -> dict[str, ArrayLike]:
    """Return the nodes' public ids and names as two columns, which are empty for NO_NODE."""
    codes, unique_ids = pd.factorize(np.asarray(node_ids))
    nodes = [tree.nodes.get(node_id) for node_id in unique_ids.tolist()]
    public_ids = pd.array([node.public_id if node else None for node in nodes], dtype="Int64")
    names = pd.array([node.name if node else "" for node in nodes], dtype="str")
    return {id_column: public_ids.take(codes), name_column: names.take(codes)}


def build_unit_table(result: Result) -> pd.DataFrame:
    """Return the columns that units.csv adds to the input. Paths and codes are included if the tree has them."""
    units, tree = result.get_assignments(), result.tree
    table = units[["id", "words"]].assign(
        note=format_notes(units["status"]),
        confidence=units["confidence"].astype(np.float64).round(3),
        **build_node_columns(tree, units["cluster"], "cluster", "cluster_name"),
        **build_node_columns(tree, units["topic"], "topic", "topic_name"),
        **build_node_columns(tree, units["second_cluster"], "second_cluster", "second_name"),
    )
    if tree.get_depth() > 2:
        paths = {node_id: tree.format_path(node_id) for node_id in tree.nodes}
        table["cluster_path"] = _look_up_texts(paths, units["node"])
    if any(node.code for node in tree.nodes.values()):
        # The deepest code in each node's path wins.
        codes = {leaf: tree[step].code for leaf in tree.nodes for step in tree.get_path(leaf) if tree[step].code}
        table["cluster_code"] = _look_up_texts(codes, units["node"])
    return table


def build_node_table(result: Result) -> pd.DataFrame:
    """Return a row for each node that has units or that a user defined, indexed by id, the largest first."""
    tree, units = result.tree, result.get_assignments()[["node", "title", "confidence"]]
    leaf_totals = units.groupby("node")["confidence"].agg(units="size", confidence="sum", rated="count")
    pairs = [(ancestor, leaf) for leaf in leaf_totals.index for ancestor in tree.get_path(leaf)]
    ancestry = pd.DataFrame(pairs, columns=["id", "node"], dtype=int)
    totals = ancestry.join(leaf_totals, on="node").groupby("id")[list(leaf_totals)].sum()
    nodes = [node for node in tree.get_live_nodes() if node.id in totals.index or node.source_path or node.is_manual]
    node_ids = pd.Index([node.id for node in nodes], dtype=int)
    table = pd.DataFrame(
        {
            "parent": [tree.resolve(node.parent) for node in nodes],
            "name": [node.name for node in nodes],
            "units": totals["units"].reindex(node_ids, fill_value=0).astype(int),
            "confidence": (totals["confidence"] / totals["rated"]).reindex(node_ids).astype(float).round(2),
            "top_terms": [", ".join(node.terms) for node in nodes],
            "typical_units": _select_typical_titles(units, ancestry).reindex(node_ids, fill_value=""),
            "language": [node.language for node in nodes],
            "description": [node.description for node in nodes],
            "code": [node.code for node in nodes],
            "revision": [node.revision for node in nodes],
        },
        node_ids,
    )
    return table.sort_index().sort_values("units", ascending=False, kind="stable")


def build_subject_table(nodes: pd.DataFrame) -> pd.DataFrame:
    """Return clusters.csv. `nodes` is from `build_node_table`."""
    topics = nodes[nodes["units"] > 0].groupby("parent")["name"].agg(" | ".join)
    table = nodes[nodes["parent"] == NO_NODE].rename(columns={"name": "cluster_name"}).drop(columns="parent")
    table.insert(4, "topics", topics.reindex(table.index, fill_value=""))
    return table.reset_index(names="cluster")


def build_topic_table(tree: Tree, nodes: pd.DataFrame) -> pd.DataFrame:
    """Return topics.csv: each node below the subjects, in the subjects' order. `nodes` is from `build_node_table`."""
    topics = nodes[nodes["parent"] != NO_NODE]
    topics = topics.iloc[np.argsort(nodes.index.get_indexer(tree.get_subjects(topics.index)), kind="stable")]
    names = build_node_columns(tree, topics.index, "topic", "topic_name")
    names |= build_node_columns(tree, tree.get_subjects(topics.index), "cluster", "cluster_name")
    details = topics[["units", "confidence", "top_terms", "typical_units", "description", "code"]]
    paths = [tree.format_path(node_id) for node_id in topics.index]
    table = pd.DataFrame(names).join(details.reset_index(drop=True))
    return table.assign(path=paths, revision=topics["revision"].array)


def _look_up_texts(texts: dict[int, str], node_ids: ArrayLike) -> ArrayLike:
    return pd.Series(texts, dtype="str").reindex(node_ids, fill_value="").array


def _select_typical_titles(units: pd.DataFrame, ancestry: pd.DataFrame) -> pd.Series:
    """Return each node's most confident titles, round robin over its leaves so that they show its breadth."""
    order = units[["node", "confidence"]].sort_values("confidence", ascending=False, kind="stable")
    best = units.loc[order.groupby("node").head(50).index].drop_duplicates(["node", "title"])
    best = best.assign(rank=best.groupby("node").cumcount()).query("rank < @TYPICAL_UNIT_COUNT").merge(ancestry)
    best = best.sort_values("rank", kind="stable").drop_duplicates(["id", "title"])
    titles = best.groupby("id").head(TYPICAL_UNIT_COUNT).astype({"title": object})
    return titles.groupby("id")["title"].agg(" | ".join).astype("str")
