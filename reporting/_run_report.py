"""The report of a run or an edit."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..common import limit_blas_threads
from ..taxonomy import NO_NODE, Result, format_notes
from . import _cases as cases
from ._charts import COLOURS, GREY
from ._diagnostics import build_confusion_matrix, build_diagnostic_charts
from ._map_data import build_map_data, sample_units
from ._overview import assess_quality, summarize_sources, summarize_subjects
from ._page import write_page

MAX_LISTED_CHANGES = 100  # of each kind
MARKUP_BYTES_PER_SUBJECT = 1000


@limit_blas_threads()  # idle BLAS threads busy-wait, which slows the threads that write the other output files
def write_run_report(
    path: Path,
    result: Result,
    run: dict[str, Any],
    changes: pd.DataFrame | None,
    duplicate_sets: np.ndarray,
    sources: pd.Series | None,
) -> None:
    """Write the report. `run` is the content of run.json, and `changes` that of changes.csv, if there is one.

    `duplicate_sets`, shape (n_units,), numbers the sets of near-duplicates from 1, with 0 for other units.
    `sources` has the input of each unit, or is None for a single input.
    """
    units = result.get_assignments()
    units["note"] = format_notes(units["status"])
    units["sample_row"] = pd.Index(result.sample["text_hash"]).get_indexer(units["text_hash"])
    low_confidence, unassigned = cases.find_low_confidence_units(units), cases.find_unassigned_units(units)
    duplicates, split_courses = cases.find_duplicate_sets(units, duplicate_sets), cases.find_split_courses(units)
    listed_units = [unit for kind in (low_confidence, *unassigned.values()) for unit in kind.listed]
    for group in duplicates.listed + split_courses.listed:
        listed_units += group["outliers"] + group["inliers"]
    listed_rows = [unit["row"] for unit in listed_units]

    sampled_units = sample_units(units, listed_rows)
    vectors = result.get_map_vectors(sampled_units["sample_row"].to_numpy())
    subjects = summarize_subjects(result, units, sampled_units, vectors)
    subject_ids = [subject["id"] for subject in subjects]
    write_page(
        path,
        "run.html",
        ["shared.js", "search.js", "map.js", "explorer.js"],
        run=run,
        data=_build_script_data(result, subjects, sampled_units, listed_rows),
        assessment=assess_quality(result, subjects, run),
        subjects=subjects,
        sources=None if sources is None else summarize_sources(units, sources, subject_ids, duplicate_sets),
        low_confidence=low_confidence,
        unassigned=unassigned,
        duplicates=duplicates,
        split_courses=split_courses if (units["course"] != "").any() else None,
        merge_candidates=cases.find_merge_candidates(units, sampled_units, vectors, result.get_curated_ids()),
        changes=None if changes is None else _group_changes(changes),
        diagnostics=result.diagnostics,
        charts={fit.language: build_diagnostic_charts(fit) for fit in result.diagnostics},
        confusion=build_confusion_matrix(units),
    )


def _build_script_data(
    result: Result, subjects: list[dict[str, Any]], sampled_units: pd.DataFrame, listed_rows: list[int]
) -> dict[str, Any]:
    """Return the object that explorer.js and map.js read as `data`."""
    topics = [topic for subject in subjects for topic in subject["topics"]]
    typical_rows = [unit["row"] for node in subjects + topics for unit in node["typical"]]
    # The size limit drops trailing units, so the units that the page links to come first.
    rows = pd.Index(listed_rows + typical_rows, dtype=int).append(sampled_units.index).unique()
    subject_list_bytes = len(str(subjects).encode()) + MARKUP_BYTES_PER_SUBJECT * len(subjects)
    names = {node.id: node.name for node in result.tree.get_children(NO_NODE)}
    return build_map_data(sampled_units.loc[rows], result, subject_list_bytes) | {
        "total": len(result.units),
        "names": names | {NO_NODE: "No subject"},
        "colours": {subject_id: COLOURS[subject_id % len(COLOURS)] for subject_id in names} | {NO_NODE: GREY},
        "topics": {node.id: node.name for node in result.tree.get_live_nodes() if node.parent != NO_NODE},
        "order": [subject["id"] for subject in subjects],
        "sizes": {node["id"]: node["size"] for node in topics + subjects},
        "unsure": cases.LOW_CONFIDENCE,
    }


def _group_changes(changes: pd.DataFrame) -> dict[str, cases.Cases]:
    counts = changes["change"].value_counts(sort=False)
    listed = changes.groupby("change", sort=False).head(MAX_LISTED_CHANGES).groupby("change", sort=False)
    return {kind: cases.Cases(counts[kind], rows.to_dict("records")) for kind, rows in listed}
