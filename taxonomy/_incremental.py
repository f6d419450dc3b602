"""The transition from one result to the next: what units inherit, what a refit releases, and what is stored."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .. import clustering
from ..corpora import is_in
from ._accuracy_estimate import calibrate_confidence
from ._decisions import apply_constraints
from ._fuzzy_matching import GENERATED_ID_PATTERN
from ._identity import find_first_rows, match_units
from ._result import Result
from ._schema import ASSIGNMENT_DEFAULTS, STORED_COLUMNS, WORK_DEFAULTS, DecisionSource, Status
from ._tree import NO_NODE, map_unique

MAX_REWRITE_SIMILARITY = 0.5  # below this similarity to its previous text, a unit may be reassigned
MIN_UNTRAINED_FRACTION = 0.05  # of all units, to retrain
MIN_NOVEL_FRACTION = 0.1  # of the untrained units, to retrain earlier; a few percent are rejected by chance


def inherit_assignments(previous: Result, units: pd.DataFrame, trust_ids: bool = False) -> Result:
    """Return the result for `units`, from `compute_identities`, with the assignment and decision that each had.

    New and changed units are pending, and known units that are missing become absent. With `trust_ids`, a known id
    identifies the known unit regardless of its text.
    """
    if previous.units.empty and previous.absent_units.empty:
        units = units.assign(key=units.index, **ASSIGNMENT_DEFAULTS, **WORK_DEFAULTS).assign(is_pending=True)
        return replace(previous, units=units, notes=[])
    known = previous.get_known_units()
    known_rows, similarity = match_units(units, known, trust_ids)
    is_new = known_rows < 0
    # A new copy of a known text inherits its assignment, but not its decision.
    source_rows = np.where(is_new, find_first_rows(known["text_hash"], units["text_hash"]), known_rows)
    for name, default in ASSIGNMENT_DEFAULTS.items():
        units = units.assign(**{name: known[name].reindex(source_rows, fill_value=default).array})
    units.loc[is_new, ["decided_node", "predicted_subject", "decision_source"]] = [NO_NODE] * 2 + [DecisionSource.NONE]
    is_changed = np.append(known["text_hash"].to_numpy(), np.uint64(0))[known_rows] != units["text_hash"]
    has_new_course = known["course"].reindex(source_rows).array != units["course"]
    units.loc[(units["status"] == Status.BY_COURSE) & (is_changed | has_new_course), "node"] = NO_NODE

    keys = np.append(known["key"], 0)[known_rows]
    keys[is_new] = known["key"].to_numpy().max(initial=previous.next_key - 1) + 1 + np.arange(is_new.sum())
    units = units.assign(key=keys, **WORK_DEFAULTS)
    units["is_pending"] = is_changed | (units["node"] == NO_NODE) | (known_rows >= len(previous.units))
    units["is_trained"] &= ~is_changed
    units["is_rewritten"] = (similarity < MAX_REWRITE_SIMILARITY) & (units["decided_node"] == NO_NODE)
    absent = known.drop(known_rows[~is_new]).query("node != @NO_NODE").reset_index(drop=True)
    absent = absent.assign(second_subject=np.int32(NO_NODE), is_trained=False)
    return apply_constraints(replace(previous, units=units, absent_units=absent, notes=[]))


def filter_match_candidates(previous: Result, units: pd.DataFrame) -> Result:
    """Return the result with only the known units that could match `units`."""

    def filter_table(known: pd.DataFrame) -> pd.DataFrame:
        # A generated id changes with the text, so a decided unit that has one remains a candidate.
        has_generated_id = known["id"][known["decided_node"] != NO_NODE].str.fullmatch(GENERATED_ID_PATTERN)
        is_candidate = is_in(known["id"], units["id"]) | known["text_hash"].isin(units["text_hash"])
        return known[is_candidate | known.index.isin(has_generated_id.index[has_generated_id])]

    return replace(previous, units=filter_table(previous.units), absent_units=filter_table(previous.absent_units))


def release_assignments(result: Result) -> Result:
    """Prepare a refit: drop the models, and unassign the undecided units outside curated and merged topics."""
    tree, units = result.tree, result.units
    kept_ids = result.get_curated_ids() - tree.get_taxonomy_file_ids()
    is_kept = map_unique(lambda node_id: not kept_ids.isdisjoint(tree.get_path(node_id)[1:]), units["node"], bool)
    is_kept |= map_unique(tree.is_in_merged_topic, units["node"], bool)
    units = units.assign(
        previous_node=units["node"],
        node=np.where(is_kept, units["node"], units["decided_node"]),
        is_pending=True,
        is_rewritten=False,
        status=np.int8(Status.OK),
    )
    return replace(result, models={}, units=units, sample=result.sample[:0], diagnostics=[])


def needs_training(result: Result) -> bool:
    """Return whether many units are new, a node cannot be predicted yet, or rejected units may form a subject."""
    units = result.units
    is_novel = units["status"] == Status.NO_FIT
    is_untrained = ~units["is_trained"] & (units["confidence"].notna() | is_novel)
    has_unknown_node = (is_untrained & ~units["node"].isin([NO_NODE, *result.get_leaves()])).any()
    has_new_subject = (
        is_novel.sum() >= clustering.MIN_NEW_CLUSTER_SIZE
        and (is_untrained & is_novel).sum() > MIN_NOVEL_FRACTION * is_untrained.sum()
    )
    return bool(is_untrained.mean() >= MIN_UNTRAINED_FRACTION or has_unknown_node or has_new_subject)


def compact_result(result: Result) -> Result:
    """Return the result to store: without work columns or unreferenced nodes, and with calibrated confidence."""
    tree, tables = result.tree.copy(), [result.units[STORED_COLUMNS], result.absent_units]
    used_ids = {NO_NODE, *tree.get_curated_ids(), *result.get_leaves()}
    used_ids.update(node.id for node in tree.nodes.values() if node.is_merged)
    for table in tables:
        used_ids.update(*(table[column].unique().tolist() for column in ("node", "decided_node", "second_subject")))
    while parent_ids := {tree[node_id].parent for node_id in used_ids - {NO_NODE}} - used_ids:
        used_ids |= parent_ids
    tree.nodes = {node.id: node for node in tree.nodes.values() if node.id in used_ids}
    for index, table in enumerate(tables):
        if not (is_valid := table["predicted_subject"].isin(used_ids)).all():
            tables[index] = table.assign(predicted_subject=table["predicted_subject"].where(is_valid, NO_NODE))
    return calibrate_confidence(replace(result, tree=tree, units=tables[0], absent_units=tables[1]))
