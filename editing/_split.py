"""The edit that splits a node into siblings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .. import clustering, flows, taxonomy
from ..common import InputError
from ..common.limits import MAX_SPLIT_PART_COUNT
from ..corpora import normalize_name
from ..taxonomy import NO_NODE, DecisionSource, Result, Tree, validate_name
from ._edit import Edit, EditContext, NodeReference
from ._tree_operations import finish_restructuring


@dataclass(frozen=True)
class SplitNode(Edit):
    """Split a node into a number of parts, or into parts with the given names."""

    command = "split"
    summarized_moves = ("moved",)
    node: NodeReference
    into: int | Sequence[str] = 2

    def apply(self, draft: Result, context: EditContext) -> Result:
        tree, node = draft.tree, draft.tree.find_node(self.node)
        names = [] if isinstance(self.into, int) else list(map(validate_name, self.into))
        count = self.into if isinstance(self.into, int) else len(set(map(normalize_name, names)))
        if not 2 <= count <= MAX_SPLIT_PART_COUNT or count < len(names):
            raise InputError(f"Split into a number from 2 to {MAX_SPLIT_PART_COUNT}, or into as many different names.")
        for name in names:
            tree.check_name_is_free(name, node.parent, excluded_id=node.id)
        is_member = tree.is_within(draft.units["node"], node.id) & draft.units["confidence"].notna()
        if draft.units["text_hash"][is_member].nunique() < count:
            raise InputError(f"{node.name!r} has too few different units to split into {count} parts.")
        texts, first_new_id = context.load_texts(), tree.next_id
        parts = _partition_units(draft.units[is_member], texts[is_member], context.options, names or [""] * count)
        draft = flows.predict_pending(_split_node(draft, node.id, parts, names), texts)
        part_ids = [node.id, *range(first_new_id, tree.next_id)]
        draft = flows.retrain_classifiers(draft, texts, context.options, part_ids)
        nodes = draft.units["node"]
        rescored = flows.predict_pending(replace(draft, units=draft.units.assign(is_pending=is_member)), texts)
        return replace(rescored, units=rescored.units.assign(node=nodes))


def _partition_units(units: pd.DataFrame, texts: pd.DataFrame, options: flows.Options, names: list[str]) -> pd.Series:
    """Return each unit's part number, from a fit on these units alone. Empty `names` request clustering."""
    tree, texts = Tree(), texts.reset_index(drop=True)
    for name in names:
        tree.add_node(user_name=name)
    released = units.assign(node=NO_NODE, decided_node=NO_NODE, decision_source=DecisionSource.NONE, is_pending=True)
    result = Result(tree, encoder=options.encoder, units=released.reset_index(drop=True))
    sample = taxonomy.draw_sample(result, texts)
    language = options.language or taxonomy.detect_languages(sample, len(sample))[0][0]
    fit = flows.extract_features(taxonomy.LanguageSample(language, sample, None), result)
    if any(names):
        prior = clustering.match_names(fit.features, taxonomy.vectorize_names(fit, list(tree.nodes), result.embedder))
        classifier = clustering.ResidualClassifier(fit.features, fit.vectors, prior)
        labels = classifier.prior_scores.argmax(axis=1)
    else:
        labels = clustering.cluster_units(fit.features, fit.vectors, len(names), options.seed)
    fit = replace(fit, units=fit.units.assign(node=labels))
    result = taxonomy.record_fitted_nodes(
        replace(result, models={language: taxonomy.train_model(fit)}), tree, fit.units
    )
    parts = flows.predict_pending(result, texts).units["node"].set_axis(units.index)
    return parts[parts != NO_NODE]


def _split_node(draft: Result, node_id: int, parts: pd.Series, names: list[str]) -> Result:
    """Divide the node according to `parts`, which is indexed by unit row.

    The part with the node's name, or else the largest part, keeps the id. A child goes to the part that has most
    of its units, and a curated child takes all of its units along.
    """
    tree, node, rows = draft.tree, draft.tree[node_id], parts.index
    members = draft.units.loc[rows, ["node", "decided_node", "decision_source", "predicted_subject"]]
    padded_paths = np.c_[tree.get_paths(members["node"]), np.full(len(rows), NO_NODE)]
    children = pd.Series(padded_paths[:, len(tree.get_path(node_id))], rows)
    child_parts = parts.groupby(children).agg(lambda numbers: numbers.mode()[0]).drop(NO_NODE, errors="ignore")
    curated_ids = {ancestor for curated_id in draft.get_curated_ids() for ancestor in tree.get_path(curated_id)}
    parts = parts.mask(children.isin(curated_ids), children.map(child_parts)).astype(int)
    if parts.nunique() < max(len(names), 2):
        raise InputError(f"The units of {node.name!r} cannot be separated in that way. Move some of them instead.")

    keys = list(map(normalize_name, names))
    main_part = keys.index(normalize_name(node.name)) if normalize_name(node.name) in keys else parts.mode()[0]
    part_ids = {}
    for number in sorted(parts.unique()):
        part = node if number == main_part else tree.add_node(node.parent)
        part.is_manual, part.generated_description, part.terms = True, "", []
        if names:
            part.user_name = names[number]
        else:
            part.generated_name = ""
        part_ids[number] = part.id
    for child, number in child_parts.items():
        tree[child].parent = part_ids[number]

    targets = parts.map(part_ids).astype(np.int32)
    members["node"] = members["node"].where(children.map(child_parts) == parts, targets)
    is_violated = (members["decided_node"] != NO_NODE) & ~tree.is_within(members["node"], members["decided_node"])
    members["decided_node"] = members["decided_node"].mask(is_violated, targets)
    members["decision_source"] = members["decision_source"].mask(is_violated, DecisionSource.MOVE)
    members["predicted_subject"] = members["predicted_subject"].mask(members["predicted_subject"] == node_id, targets)
    units = taxonomy.update_rows(draft.units, members.assign(is_pending=children.map(child_parts) != parts))
    return finish_restructuring(replace(draft, units=units))
