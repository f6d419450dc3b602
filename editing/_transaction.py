"""Applying an edit to a result in memory. The command line, the review server and the estimator all do it here."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from .. import flows, taxonomy
from ..common import HeldError, InputError
from ..corpora import take_rows
from ..taxonomy import ASSIGNMENT_DEFAULTS, NO_NODE, JournalEntry, NodeChange, Result, Tree
from ._edit import Edit, EditContext
from ._summaries import format_edit_summary


@dataclass(frozen=True)
class Request:
    """The origin of an edit. A repeated `request_id` is applied once, and `base_version` is what the client saw."""

    request_id: str = ""
    client_id: str = ""
    base_version: int | None = None


@dataclass(frozen=True)
class Transaction:
    """An edit with the results before and after it, and their differences. Until it is finished, it is a preview."""

    edit: Edit
    before: Result
    after: Result
    changes: pd.DataFrame  # changes.csv
    node_changes: list[NodeChange]
    unit_changes: pd.DataFrame  # rows for `Journal.units`
    changes_scores: bool
    messages: list[str]
    warnings: list[str]  # the parts of the request that were not applied
    hold_reasons: list[str]

    @classmethod
    def prepare(cls, edit: Edit, before: Result, context: EditContext) -> Self:
        draft = edit.apply(before.create_draft(), context)
        warnings, is_stale = draft.notes, _find_stale_scores(before, draft)
        after = taxonomy.compact_result(_predict_pending(replace(draft, notes=[]), is_stale, context))
        after = taxonomy.create_next_version(before, after)
        if not (after.units["key"].isin(after.questions) & (after.units["decided_node"] == NO_NODE)).any():
            after = taxonomy.select_questions(after)
        changes, node_changes = taxonomy.compute_changes(before, after), _diff_nodes(before.tree, after.tree)
        unit_changes = _diff_units(before, after)
        changes_scores = bool(is_stale.any()) or not _have_same_classifiers(before, after)
        messages = format_edit_summary(edit, before, after, changes, node_changes, unit_changes)
        reasons = taxonomy.check_guards(before, after) if edit.is_guarded else []
        return cls(
            edit, before, after, changes, node_changes, unit_changes, changes_scores, messages, warnings, reasons
        )

    def finish(self, request: Request, accept: bool) -> Result | None:
        """Return the result with the edit in its journal, or None if the edit changes nothing."""
        if not self.messages:
            return None
        if self.hold_reasons and not accept:
            raise HeldError(
                f"The {self.edit.command} is held, and the result stays. {' '.join(self.hold_reasons)}\n"
                "See the changes with --dry-run, and publish them with --accept."
            )
        if request.base_version is not None:
            self._check_conflicts(request.base_version, request.client_id)
        entry = JournalEntry(
            self.after.version,
            self.edit.command,
            self.messages,
            self.node_changes,
            self.changes_scores,
            self.edit.get_reverted_version(),
            request_id=request.request_id,
            client_id=request.client_id,
        )
        return replace(self.after, journal=self.before.journal.append(entry, self.unit_changes))

    def _check_conflicts(self, base_version: int, client_id: str) -> None:
        node_ids = [change.node_id for change in self.node_changes]
        for entry in self.before.journal.find_later_entries(base_version, node_ids, self.unit_changes["key"]):
            if entry.client_id != client_id:
                raise InputError(f"The {self.edit.command} is not saved, because it conflicts with {entry}.")


def _have_same_classifiers(before: Result, after: Result) -> bool:
    return all(
        language in before.models and model.classifier is before.models[language].classifier
        for language, model in after.models.items()
    )


def _find_stale_scores(before: Result, draft: Result) -> np.ndarray:
    """Return a mask of the units whose subject has gained or lost classifier outputs, as by a merge."""
    if not _have_same_classifiers(before, draft):  # an edit that replaces a classifier updates the scores itself
        return np.zeros(len(draft.units), bool)
    old, new = (result.tree.get_subjects(result.get_leaves()) for result in (before, draft))
    if not len(subjects := np.union1d(old[old != new], new[old != new])):
        return np.zeros(len(draft.units), bool)
    node_ids = list(draft.tree.nodes)
    stale_ids = np.array(node_ids)[np.isin(draft.tree.get_subjects(node_ids), subjects)]
    return (draft.units["node"].isin(stale_ids) & draft.units["confidence"].notna()).to_numpy()


def _predict_pending(draft: Result, is_stale: np.ndarray, context: EditContext) -> Result:
    """Assign the pending units, and rescore the stale ones, which keep their nodes."""
    units = draft.units
    if not (is_pending := units["is_pending"] | is_stale).any():
        return draft
    result = replace(draft, units=units.assign(is_pending=is_pending))
    predicted = flows.predict_pending(result, context.load_texts(), reject_novel=True).units
    return replace(result, units=predicted.assign(node=predicted["node"].where(units["is_pending"], units["node"])))


def _diff_nodes(before: Tree, after: Tree) -> list[NodeChange]:
    changes = []
    for node_id in before.nodes | after.nodes:
        old, new = (dict(vars(tree[node_id])) if node_id in tree.nodes else {} for tree in (before, after))
        if old != new:
            if old and new:
                names = [name for name in old if old[name] != new[name]]
                old, new = ({name: fields[name] for name in names} for fields in (old, new))
            changes.append(NodeChange(node_id, old, new))
    return changes


def _diff_units(before: Result, after: Result) -> pd.DataFrame:
    """Return the former assignments of the present and absent units whose node or decision changed."""
    parts = []
    for old, new in ((before.units, after.units), (before.absent_units, after.absent_units)):
        columns = ("node", "decided_node", "decision_source")
        rows = np.flatnonzero(np.any([old[name].to_numpy() != new[name].to_numpy() for name in columns], axis=0))
        new_columns = {f"new_{name}": new[name].to_numpy(np.int32)[rows] for name in columns[:2]}
        parts.append(take_rows(old[["key", *ASSIGNMENT_DEFAULTS]], rows).assign(**new_columns))
    return pd.concat(parts, ignore_index=True)
