"""Updating the units' assignments from fits, predictions and courses."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ._identity import find_first_rows
from ._result import Result
from ._schema import Status, update_rows
from ._tree import NO_NODE, Tree

MIN_COURSE_MAJORITY = 2 / 3


def record_fitted_nodes(result: Result, tree: Tree, fitted: pd.DataFrame) -> Result:
    """Assign the fitted node of each text to its unassigned and predicted units. Other units can only gain a topic."""
    units = result.units
    rows = find_first_rows(fitted["text_hash"], units["text_hash"])
    new_nodes, old_nodes = np.append(fitted["node"], NO_NODE)[rows].astype(np.int32), units["node"].to_numpy()
    may_change = units["is_predicted"] | (old_nodes == NO_NODE) | tree.is_within(new_nodes, old_nodes)
    is_changed = (rows >= 0) & (new_nodes != old_nodes) & may_change
    units = units.assign(node=np.where(is_changed, new_nodes, old_nodes), is_pending=units["is_pending"] | is_changed)
    units.loc[fitted.index, "predicted_subject"] = fitted["predicted_subject"].astype(np.int32)
    return replace(result, tree=tree, units=units)


def mark_pending_after_training(before: Result, after: Result) -> Result:
    """Mark the units outside the sample as pending if they could belong to a new subject or topic."""
    units = after.units.assign(is_trained=True)
    parent_ids = {node.parent for node in after.tree.nodes.values() if node.id not in before.tree.nodes}
    if before.models and parent_ids:  # without earlier models, all units are pending already
        is_unsampled = ~units["text_hash"].isin(after.sample["text_hash"])
        if NO_NODE in parent_ids:
            units.loc[is_unsampled & units["is_predicted"], "node"] = NO_NODE
        has_new_children = units["node"].isin({NO_NODE, *parent_ids})
        units["is_pending"] |= is_unsampled & has_new_children & (units["status"] != Status.BY_COURSE)
    return replace(after, units=units)


def record_predictions(result: Result, batches: list[pd.DataFrame], reject_novel: bool) -> Result:
    """Store the predictions. A rejected unit gets no node, and its nearest subject as `second_subject`.

    An uncertain unit in a language without a model is rejected even without `reject_novel`.
    """
    if not batches:
        return result
    new, units = pd.concat(batches), result.units.copy(deep=False)
    old = units[["node", "text_length", "is_predicted"]].loc[new.index]
    is_outlier = (new.pop("is_novel") & reject_novel) | new.pop("is_foreign")
    is_rejected = is_outlier & (old["node"] == NO_NODE) & (not result.closed)
    new.loc[is_rejected, "second_subject"] = result.tree.get_subjects(new["node"][is_rejected])
    new.loc[is_rejected, ["node", "confidence", "words"]] = [NO_NODE, np.nan, ""]
    is_unassigned = new["node"] == NO_NODE
    new["status"] = np.select(
        [is_rejected, is_unassigned & (old["text_length"] == 0), is_unassigned],
        [Status.NO_FIT, Status.NO_TEXT, Status.NO_TERMS],
    )
    new["is_predicted"] = old["is_predicted"] | (old["node"] == NO_NODE)
    return replace(result, units=update_rows(units, new.assign(is_pending=False, is_rewritten=False)))


def compute_course_subjects(result: Result) -> pd.Series:
    """Return, by course, the subject that has MIN_COURSE_MAJORITY of the course's units with terms."""
    units = result.units[["course", "node"]][(result.units["course"] != "") & result.units["confidence"].notna()]
    units = units.assign(node=result.tree.get_subjects(units["node"]))
    fractions = units.groupby("course")["node"].value_counts(normalize=True)
    return fractions[fractions >= MIN_COURSE_MAJORITY].reset_index("node")["node"]


def assign_by_course(result: Result, known_subjects: pd.Series | None = None) -> Result:
    """Assign each unit without terms, such as "Part 2", to its course's subject. `known_subjects` take precedence."""
    units = result.units.copy(deep=False)
    courses = units["course"][units["status"].isin([Status.NO_TEXT, Status.NO_TERMS]) & (units["course"] != "")]
    if courses.empty:
        return result
    course_subjects = compute_course_subjects(result)
    if known_subjects is not None:
        course_subjects = known_subjects.combine_first(course_subjects)
    subjects = courses.map(course_subjects).dropna()
    units.loc[subjects.index, "node"] = subjects.astype(np.int32)
    units.loc[subjects.index, "status"] = Status.BY_COURSE
    return replace(result, units=units)
