"""The content of a generation, and the files that are stored for it or derived from it."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from .. import clustering, taxonomy
from ..corpora import SOURCE_COLUMN, join_results, write_csv, write_parquet
from ..reporting import write_run_report
from ..taxonomy import Result
from ._files import FileSource
from ._model_files import list_model_files
from ._store import TABLE_FILE, ResultStore

MODEL_PREFIX = "model/"


@dataclass(frozen=True)
class Generation:
    table: pd.DataFrame  # the input's rows
    result: Result
    summary: dict[str, Any]  # run.json
    changes: pd.DataFrame | None  # None for a first run
    duplicate_sets: np.ndarray

    @classmethod
    def create(
        cls,
        table: pd.DataFrame,
        result: Result,
        summary: dict[str, Any],
        changes: pd.DataFrame | None,
        duplicate_sets: np.ndarray,
    ) -> Self:
        """Create a generation whose run.json is `summary` with the result's statistics."""
        return cls(table, result, summary | compute_statistics(result, changes), changes, duplicate_sets)

    @cached_property
    def nodes(self) -> pd.DataFrame:
        return taxonomy.build_node_table(self.result)

    def publish(self, store: ResultStore) -> str:
        """Store all of this generation in a locked store, and return its revision."""
        derived = self.list_derived_files({})
        stored = {name: derived[name] for name in (TABLE_FILE, "duplicates.csv")}
        sources = stored | list_result_files(self.result, self.summary, self.changes, Result(), {})
        return store.commit(sources, lambda paths: derived | paths)

    def list_derived_files(self, paths: dict[str, Path]) -> dict[str, FileSource]:
        """Return the sources of the working copy, given the stored files. The largest come first."""
        result, nodes, sources = self.result, self.nodes, self._get_sources()
        units = join_results(self.table, taxonomy.build_unit_table(result))
        duplicates = taxonomy.build_duplicate_table(result, self.duplicate_sets)
        tables = {
            "clusters.csv": taxonomy.build_subject_table(nodes),
            "topics.csv": taxonomy.build_topic_table(result.tree, nodes),
            "questions.csv": taxonomy.build_question_table(result),
            "duplicates.csv": duplicates if sources is None else duplicates.join(sources),
        }
        return {
            TABLE_FILE: partial(write_parquet, units),
            "units.csv": partial(write_csv_file, units),
            "report.html": self.write_report,
            **{name: partial(write_csv_file, table) for name, table in tables.items()},
            "taxonomy.json": partial(_write_readable_json, taxonomy.build_browse_tree(result, nodes)),
            **{name: paths[name] for name in paths if name.startswith((MODEL_PREFIX, "run.json", "changes.csv"))},
        }

    def write_report(self, path: Path) -> None:
        write_run_report(path, self.result, self.summary, self.changes, self.duplicate_sets, self._get_sources())

    def _get_sources(self) -> pd.Series | None:
        """Return the input that each unit came from, if there were several."""
        return self.table[SOURCE_COLUMN] if SOURCE_COLUMN in self.summary["columns"] else None


def list_result_files(
    result: Result, summary: dict[str, Any], changes: pd.DataFrame | None, base: Result, base_paths: dict[str, Path]
) -> dict[str, FileSource]:
    """Return the sources of the stored files that an edit can change. `base_paths` are the stored files of `base`."""
    model_files = list_model_files(result, base, select_model_paths(base_paths))
    sources = {MODEL_PREFIX + name: source for name, source in model_files.items()}
    sources["run.json"] = partial(_write_readable_json, summary)
    return sources if changes is None else sources | {"changes.csv": partial(write_csv_file, changes)}


def select_model_paths(paths: dict[str, Path]) -> dict[str, Path]:
    return {name.removeprefix(MODEL_PREFIX): path for name, path in paths.items() if name.startswith(MODEL_PREFIX)}


def compute_statistics(
    result: Result, changes: pd.DataFrame | None, scores: dict[str, float] | None = None
) -> dict[str, Any]:
    """Return the part of run.json that describes the result. The `scores` against the truth may be known."""
    estimate = taxonomy.estimate_accuracy(result)
    return {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "units": len(result.units),
        "subjects": result.tree.count_subjects(result.units["node"].unique()),
        "estimate": estimate and vars(estimate),
        "unplaced": result.count_unassigned(),
        "changes": None if changes is None else changes["change"].value_counts(sort=False).to_dict(),
        "scores": _score_against_truth(result) if scores is None else scores,
        "languages": {
            fit.language: {
                "fitted_texts": fit.units,
                "clarity": fit.clarity,
                "score_by_clusters": fit.scores,
                "swarm": fit.swarm,
            }
            for fit in result.diagnostics
        },
    }


def write_csv_file(table: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        write_csv(table, file)


def _write_readable_json(content: dict[str, Any], path: Path) -> None:
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False), "utf-8")


def _score_against_truth(result: Result) -> dict[str, float]:
    units = result.units[["truth", "node"]][result.units["truth"] != ""]
    if units.empty:
        return {}
    return clustering.score_agreement(pd.factorize(units["truth"])[0], result.tree.get_subjects(units["node"]))
