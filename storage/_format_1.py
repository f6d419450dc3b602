"""Migration from format 1, which had a classifier for subjects, centroids for topics, and moves by unit id."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..clustering import Classifier
from ..taxonomy import (
    ASSIGNMENT_DEFAULTS,
    IDENTITY_DTYPES,
    NO_NODE,
    OPENING_LENGTH,
    DecisionSource,
    Model,
    Node,
    Result,
    Tree,
    create_unit_table,
)
from ..textprep import Vectorizer, get_language_name
from ._format_2 import read_legacy_table

CENTROID_WEIGHT = 0.1  # arbitrary: the centred centroids of a subject sum to zero


def load_format_1(paths: dict[str, Path], metadata: dict[str, Any]) -> Result:
    """Load the result from the files of its model directory. Its model.json contains `metadata`."""
    topic_offset = metadata["next_subject"]  # topics were numbered separately; their numbers become aliases
    tree, models = _convert_tree(metadata, topic_offset), {}
    for index, stored_language in enumerate(metadata["languages"]):
        with paths[f"placer-{index}.npz"].open("rb") as file, np.load(file, allow_pickle=False) as archive:
            language = get_language_name(stored_language) or stored_language
            models[language] = _convert_model(dict(archive), language, topic_offset)
    stored, sample = (read_legacy_table(paths[f"{name}.parquet"]) for name in ("units", "sample"))

    descriptions = stored["text_hash"].map(sample.set_index("text_hash")["description"])
    opening = descriptions.fillna("").astype("str").str[:OPENING_LENGTH]
    is_moved = stored["id"].map(metadata["pins"]).notna()
    labelled_ids = [node.id for node in tree.nodes.values() if node.labels]
    is_labelled = (stored["confidence"] == 1) & stored["cluster"].isin(labelled_ids)
    units = stored.assign(
        key=np.arange(len(stored)),
        text_length=stored["title"].str.len() + opening.str.len(),
        opening=opening,
        node=np.where(stored["topic"] == NO_NODE, stored["cluster"], stored["topic"] + topic_offset),
        decided_node=np.where(is_moved | is_labelled, stored["cluster"], NO_NODE),
        decision_source=np.select([is_moved, is_labelled], [DecisionSource.MOVE, DecisionSource.LABEL]),
        second_subject=stored["second_cluster"].where(stored["second_cluster"].isin(tree.nodes), NO_NODE),
        predicted_subject=NO_NODE,
        is_trained=True,
    )
    absent_moves = pd.Series(metadata["pins"], dtype=int).drop(stored["id"], errors="ignore")
    absent = pd.DataFrame(dict.fromkeys(IDENTITY_DTYPES, "") | ASSIGNMENT_DEFAULTS | {"id": absent_moves.index})
    absent = absent.assign(
        key=len(stored) + absent.index,
        text_hash=0,
        text_length=0,
        node=absent_moves.array,
        decided_node=absent_moves.array,
        decision_source=DecisionSource.MOVE,
    )
    dtypes = create_unit_table().dtypes
    return Result(
        tree,
        models,
        metadata["encoder"],
        units=units[dtypes.index].astype(dtypes),
        absent_units=absent[dtypes.index].astype(dtypes),
        sample=sample.drop(columns="description").assign(uncertainty=np.nan),
        notes=metadata["notes"],
    )


def _convert_tree(metadata: dict[str, Any], topic_offset: int) -> Tree:
    tree = Tree(next_id=topic_offset + metadata["next_topic"])
    for key, subject in metadata["subjects"].items():
        attributes = {name: subject[name] for name in ("labels", "terms", "language")}
        attributes["user_name" if subject["given"] else "generated_name"] = subject["name"]
        tree.nodes[int(key)] = Node(int(key), **attributes)
        for _ in range(subject["merged"]):
            tree.add_node(merged_into=int(key))
    for key, topic in metadata["topics"].items():
        node_id = topic_offset + int(key)
        tree.nodes[node_id] = Node(node_id, topic["subject"], topic["name"], alias=int(key))
    return tree


def _convert_model(arrays: dict[str, np.ndarray], language: str, topic_offset: int) -> Model:
    """Each topic becomes a leaf, with an equal share of its subject's weights plus its centred centroid."""
    term_count, topic_count = len(arrays["terms"]), len(arrays["topics"])
    weights = np.vstack([arrays["term_weights"], arrays["dense_weights"]])
    centroids = np.zeros((len(weights), topic_count), np.float32)
    np.add.at(centroids, (arrays["topic_terms"], np.arange(topic_count)[:, None]), arrays["topic_weights"])
    leaves, columns = list[int](), []
    for subject in np.unique(arrays["subjects"]).tolist():
        leaf_weights = weights[:, :-1][:, arrays["subjects"] == subject].sum(axis=1, keepdims=True)
        is_child = arrays["topic_subjects"] == subject
        leaves += (arrays["topics"][is_child] + topic_offset).tolist() or [subject]
        if is_child.any():
            centred = centroids[:, is_child] - centroids[:, is_child].mean(axis=1, keepdims=True)
            leaf_weights = leaf_weights / is_child.sum() + CENTROID_WEIGHT * centred
        columns.append(leaf_weights)
    weights = np.hstack([*columns, weights[:, -1:]]).astype(np.float32)
    novelty_arrays = (arrays["commonness"], arrays["prototypes"], arrays["threshold"], np.array(0))
    vectorizer = Vectorizer(
        language,
        arrays["terms"],
        arrays["spellings"],
        arrays["idf"],
        arrays["boilerplate"],
        probe=np.empty((0, 0)),
        affixes="",
        whole_words=False,
    )
    return Model(vectorizer, Classifier(weights[:term_count], weights[term_count:], *novelty_arrays), leaves)
