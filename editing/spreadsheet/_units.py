"""Merging a copy of units.csv or questions.csv."""

import numpy as np
import pandas as pd

from ... import taxonomy
from ...common import InputError
from ...corpora import normalize_name
from ...taxonomy import EDIT_SOURCES, NO_NODE, DecisionSource, Result, Tree
from ._lookup import compare_names, find_or_create_node, find_sheet_units, parse_node_ids
from ._report import DAMAGED, OUTDATED, SheetReport

LEVELS = ("cluster", "topic")
CONFIRMING_ANSWERS = {"yes", "y", "ok", "x", "true", "correct", "right", "✓", "✔"}
INCOMPLETE_ANSWERS = {"no", "n", "?", "-", "skip", "false", "wrong", "n/a"}


def merge_unit_sheet(draft: Result, sheet: pd.DataFrame, report: SheetReport) -> Result:
    """Record each subject or topic cell that differs from the sheet's base version as a decision."""
    tree = draft.tree
    cells = sheet.reindex(columns=[*LEVELS, "cluster_name", "topic_name", "confidence"], fill_value="")
    cells = cells.assign(**{level: parse_node_ids(tree, cells[level], level) for level in LEVELS})
    # A row whose id and name agree is probably unedited, so it need not match a unit.
    is_required = compare_names(tree, cells["cluster"], cells["cluster_name"]) == "different"
    units = _match_units(draft, sheet, is_required, report)
    if units.empty:
        return draft
    cells = cells.loc[units["sheet_row"]].reset_index(drop=True)
    base, current = _infer_base_assignments(draft, units, cells), tree.get_paths(units["node"])

    edits = pd.DataFrame(index=cells.index)
    for depth, level in enumerate(LEVELS):
        names, comparison = cells[f"{level}_name"], compare_names(tree, base[level], cells[f"{level}_name"])
        has_new_name = (names != "") & (comparison == "different")
        has_new_id = (cells[level] != NO_NODE) & (cells[level] != base[level])
        edits[level] = names.where(has_new_name, cells[level].astype(str).where(has_new_id, ""))
        is_unedited = (edits == "").all(axis=1)
        is_cleared = (names == "") & (base[level] != NO_NODE) & (f"{level}_name" in sheet)
        current_names = taxonomy.build_node_columns(tree, current[:, depth], "id", "name")["name"]
        is_outdated = (
            (comparison == "same") & (names != "") & (_normalize(names) != _normalize(pd.Series(current_names)))
        )
        report.add_ignored(units["sheet_row"][is_unedited & (comparison == "damaged")], DAMAGED)
        report.add_ignored(units["sheet_row"][is_unedited & is_cleared], f"an empty {level}_name names no node")
        report.add_ignored(units["sheet_row"][is_unedited & is_outdated], OUTDATED)

    edits = edits.assign(subject=current[:, 0])[(edits != "").any(axis=1)]
    targets = {}
    for cluster, topic, current_subject in edits.value_counts().index:
        subject = _resolve_cell(tree, cluster, NO_NODE) if cluster else current_subject
        targets[cluster, topic, current_subject] = _resolve_cell(tree, topic, subject) if topic else subject
    nodes = [targets[edit] for edit in edits.itertuples(index=False, name=None)]
    # A decided unit has the confidence 1, so a lower one shows that the copy is older than the decision.
    confidence = pd.to_numeric(cells["confidence"].str.replace(",", "."), errors="coerce")
    units["is_stale"] = base["is_stale"] | (confidence < 1)
    return _record_decisions(draft, units.loc[edits.index].assign(target=nodes), DecisionSource.MOVE, report)


def merge_answers(draft: Result, sheet: pd.DataFrame, report: SheetReport) -> Result:
    """Record each answer as a decision. In a row without an answer, a changed `cluster_name` is the answer."""
    is_copy, sheet = (
        "cluster_name" in sheet,
        sheet.reindex(columns=sheet.columns.union(["cluster_name"]), fill_value=""),
    )
    is_incomplete = sheet["answer"].str.casefold().isin(INCOMPLETE_ANSWERS)
    answers = sheet["answer"].mask(is_incomplete, "")
    units = _match_units(draft, sheet, answers != "", report)
    shown_names, answers = (
        cells[units["sheet_row"]].reset_index(drop=True) for cells in (sheet["cluster_name"], answers)
    )
    intervals = taxonomy.get_assignment_intervals(draft, units)
    is_known = compare_names(draft.tree, intervals["cluster"], shown_names[intervals.index]) != "different"
    is_edited = ~pd.Series(is_known, intervals.index).groupby(level=0).any() & (shown_names != "")
    report.add_ignored(
        sheet.index[is_incomplete].difference(units["sheet_row"][is_edited]), "the answer names no subject"
    )

    is_confirmation = answers.str.casefold().isin(CONFIRMING_ANSWERS)
    if len(unnamed := units["id"][is_confirmation & (shown_names == "")]):
        raise InputError(f"The answer for {unnamed.iloc[0]!r} confirms no subject. Give its name.")
    answers = answers.mask(is_confirmation | (is_edited & (answers == "")), shown_names)
    answers = answers[answers != ""]
    targets = answers.map({name: find_or_create_node(draft.tree, name).id for name in answers.value_counts().index})
    # questions.csv lists only undecided units, so any decision is newer than a copy of it.
    decisions = units.loc[answers.index].assign(target=targets.astype(int), is_stale=is_copy)
    return _record_decisions(draft, decisions, DecisionSource.ANSWER, report)


def _match_units(draft: Result, sheet: pd.DataFrame, is_required: pd.Series, report: SheetReport) -> pd.DataFrame:
    """Return the known unit of each `sheet_row`, with its `row` in `Result.get_known_units`."""
    known = draft.get_known_units()
    rows = find_sheet_units(known, sheet, is_required)
    report.add_ignored(sheet.index.difference(rows.index), "no single unit has this id and title")
    units = known[["key", "id", "node", "decided_node", "decision_source"]].loc[rows]
    return units.assign(sheet_row=rows.index).reset_index(names="row")


def _infer_base_assignments(result: Result, units: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """Return each unit's `cluster` and `topic` in the version that the sheet agrees with most.

    `is_stale` marks the rows that show a node which the unit has left since.
    """
    tree, intervals = result.tree, taxonomy.get_assignment_intervals(result, units)
    interval_cells, agreement = cells.loc[intervals.index], np.zeros(len(intervals))
    for level in LEVELS:  # ids count double, because users edit names more often
        has_same_id = (interval_cells[level] == intervals[level]).to_numpy()
        has_same_name = compare_names(tree, intervals[level], interval_cells[f"{level}_name"]) != "different"
        agreement += (2 * has_same_id + has_same_name) * (intervals[level] != NO_NODE).to_numpy()
    version, is_current = taxonomy.infer_base_version(intervals, agreement), intervals["until"] == result.version
    if (cells["cluster"] == NO_NODE).all() and not agreement[is_current].any():  # a list of corrections, not a copy
        return intervals[is_current].sort_index().assign(is_stale=units.index.isin(intervals.index[agreement > 0]))
    base = intervals[(intervals["since"] <= version) & (version <= intervals["until"])].sort_index()
    base_nodes = base["topic"].where(base["topic"] != NO_NODE, base["cluster"])
    has_stayed = tree.is_within(units["node"], base_nodes.where(base_nodes.isin(tree.nodes), NO_NODE))
    return base.assign(is_stale=~has_stayed & (base["until"] < result.version))


def _record_decisions(draft: Result, units: pd.DataFrame, source: DecisionSource, report: SheetReport) -> Result:
    """Assign each unit to its `target`, unless its row `is_stale` and contradicts a decision."""
    tree, distinct = draft.tree, units.drop_duplicates(["row", "target"])
    if len(contradictions := distinct[distinct["row"].duplicated(keep=False)].sort_values("row")):
        first, second = (tree[node_id].name for node_id in contradictions["target"][:2])
        unit_id = contradictions["id"].iloc[0]
        raise InputError(f"The table assigns {unit_id!r} both to {first!r} and to {second!r}. Keep one row.")
    is_decided = units["decision_source"].isin(EDIT_SOURCES)
    is_satisfied = is_decided & tree.is_within(units["decided_node"], units["target"])
    is_conflict = is_decided & units["is_stale"] & ~tree.is_within(units["node"], units["target"])
    for node_id, rows in units["sheet_row"][is_conflict].groupby(units["decided_node"]):
        reason = f"a later decision put the unit in {tree.format_path(node_id)}, where it stays"
        report.add_conflict(rows, f"{reason}. To change that, use `move` or edit a new copy")
    applied = units[~is_satisfied & ~is_conflict].drop_duplicates("row")
    return taxonomy.record_decisions(draft, applied["row"].to_numpy(), applied["target"].to_numpy(), source)


def _resolve_cell(tree: Tree, cell: str, parent: int) -> int:
    if cell.isdecimal() and int(cell) in tree.nodes and not any(node.name == cell for node in tree.get_live_nodes()):
        return tree.resolve(int(cell))
    return find_or_create_node(tree, cell, parent).id


def _normalize(names: pd.Series) -> pd.Series:
    return names.map({name: normalize_name(name) for name in names.unique()})
