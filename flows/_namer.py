"""The stage that replaces generated names with those of an LLM."""

from dataclasses import replace

from .. import llm
from ..taxonomy import Result, Tree, build_node_table
from ._stages import stage


@stage
def request_node_names(result: Result, named_tree: Tree, url: str, model: str) -> Result:
    """Rename the nodes whose generated name differs from that in `named_tree`. The first failure stops the stage."""
    tree, nodes = result.tree.copy(), build_node_table(result)
    with llm.create_client() as client:
        for row in nodes[nodes["units"] > 0].itertuples():
            node = tree[row.Index]
            is_named = node.id in named_tree.nodes and named_tree[node.id].generated_name == node.generated_name
            if node.user_name or is_named:
                continue
            try:
                name, description = llm.request_name(client, url, model, row.top_terms, row.typical_units)
            except llm.LLMError as error:
                note = f"A --namer request failed with {error}; the remaining nodes keep their generated names."
                return replace(result, tree=tree, notes=[*result.notes, note])
            if name and not tree.find_children_named(name, node.parent, excluded_id=node.id):
                node.generated_name, node.generated_description = name, description or node.generated_description
    return replace(result, tree=tree)
