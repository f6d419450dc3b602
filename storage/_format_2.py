"""Migration from format 2, which had other column names, statuses as text, and no journal."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..taxonomy import NO_NODE, STATUS_NOTES, Journal, JournalEntry, Node, NodeChange, NodeState, Result, Tree
from ._classifier_file import load_models

NODE_FIELDS = {
    "made_name": "generated_name",
    "given_name": "user_name",
    "made_description": "generated_description",
    "description": "user_description",
    "listed": "source_path",
    "by_hand": "is_manual",
}
DECISION_FIELDS = ("created", "moved_from", "split_from")  # the journal replaces them
COLUMNS = {
    "text": "text_hash",
    "length": "text_length",
    "decided": "decided_node",
    "decided_by": "decision_source",
    "guess": "predicted_subject",
    "second": "second_subject",
    "note": "status",
    "learnt": "is_trained",
    "twin": "near_duplicate_hash",
    "doubt": "uncertainty",
}
ENUM_TEXTS = {"status": STATUS_NOTES, "decision_source": ("", "move", "answer", "label")}


def load_format_2(paths: dict[str, Path], metadata: dict[str, Any]) -> Result:
    """Load the result from the files of its model directory. Its model.json contains `metadata`."""
    units, history = read_legacy_table(paths["units.parquet"]), pd.read_parquet(paths["history.parquet"])
    for name in sorted(name for name in paths if name.startswith("places-")):  # reverse patches of later edits
        for column, values in read_legacy_table(paths[name]).items():
            units.loc[values.index, column] = values
    tree = Tree(next_id=metadata["next_id"])
    for record in metadata["nodes"]:
        attributes = {NODE_FIELDS.get(name, name): record[name] for name in record if name not in DECISION_FIELDS}
        tree.nodes[record["id"]] = Node(**attributes)
    for key, texts in metadata["wordings"].items():  # names and descriptions were not distinguished
        parent = tree[int(key)].parent if int(key) in tree.nodes else NO_NODE
        tree.former_states[int(key)] = [NodeState(-1, text, text, "", parent) for text in texts]
    return Result(
        tree,
        load_models(paths, metadata["leaves"]),
        units=units,
        absent_units=read_legacy_table(paths["absent.parquet"]),
        sample=read_legacy_table(paths["sample.parquet"]),
        history=history[history["until"] < metadata["version"]],
        journal=_reconstruct_journal(tree, metadata["nodes"]),
        **{name: metadata[name] for name in ("encoder", "closed", "notes", "questions", "calibration", "version")},
    )


def read_legacy_table(path: Path) -> pd.DataFrame:
    table = pd.read_parquet(path).rename(columns=COLUMNS)
    for name in table.columns.intersection(list(ENUM_TEXTS)):
        codes, texts = pd.factorize(table[name])
        table[name] = np.array([ENUM_TEXTS[name].index(text) for text in texts], np.int8)[codes]
    return table


def _reconstruct_journal(tree: Tree, records: list[dict[str, Any]]) -> Journal:
    """Return an entry, with a negative version, for each decision on a node, so that it stays revertible."""
    edits: list[tuple[str, str, Node, dict[str, Any]]] = []
    for record in records:
        node, original_name = tree[record["id"]], [record["made_name"], *record["listed"]][-1]
        if node.is_merged:
            if node.merged_into != node.parent and node.name:
                edits.append(("merge", f"is merged into {tree.format_path(node.id)}", node, {"merged_into": NO_NODE}))
            continue
        if record.get("created") or record.get("split_from") in tree.nodes:
            edits.append(("move" if record["created"] else "split", "is new", node, {}))
        elif node.user_name and original_name not in ("", node.user_name):
            old_name = original_name if node.source_path else ""
            edits.append(("rename", f"is the new name of {original_name}", node, {"user_name": old_name}))
        if record.get("moved_from") in (NO_NODE, *tree.nodes):
            target = tree.format_path(node.parent) or "the top"
            edits.append(("move", f"is moved to {target}", node, {"parent": record["moved_from"]}))
    entries = []
    for version, (command, event, node, old) in enumerate(edits, start=-len(edits)):
        change = NodeChange(node.id, old, {name: getattr(node, name) for name in old or vars(node)})
        entries.append(JournalEntry(version, command, [f"{node.name} {event}."], [change]))
    return Journal(entries)
