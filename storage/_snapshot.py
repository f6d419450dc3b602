"""Reading a generation of a result directory, and committing an edit of it."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from .. import taxonomy, textprep
from ..common import InputError
from ..corpora import Catalog, unescape_formulas
from ..taxonomy import Result
from ._files import FileSource, list_files
from ._generation import Generation, list_result_files, select_model_paths
from ._model_files import load_result
from ._store import TABLE_FILE, ResultStore

COMPARISON_FILE = "comparison.csv"
CATALOG_FILES = (TABLE_FILE, "duplicates.csv")  # no edit changes what is read from them


@dataclass(frozen=True)
class Snapshot:
    """A generation in memory. The catalog is read on first use."""

    store: ResultStore
    revision: str
    result: Result
    summary: dict[str, Any]  # run.json
    paths: dict[str, Path]  # the stored files

    @classmethod
    def read(cls, store: ResultStore, steps_back: int = 0) -> Self:
        """Read the current generation, or an earlier one."""
        if not (manifests := store.read_manifests()):
            raise InputError(f"{store.path} contains no result. Give the directory that `microclust run --out` wrote.")
        if steps_back >= len(manifests):
            raise InputError(f"There is nothing to undo: {store.path} contains no earlier result.")
        manifest = manifests[-1 - steps_back]
        if COMPARISON_FILE in (paths := store.get_paths(manifest)):
            raise InputError(f"{store.path} contains a comparison, not the result of a run. Use another directory.")
        result = load_result(select_model_paths(paths), store.path)
        result.tree.next_id = max(result.tree.next_id, manifest.min_next_id)
        return cls(store, manifest.revision, result, read_summary(paths), paths)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The input's rows, with the result columns as of the run."""
        return self.read_columns(None)

    @cached_property
    def texts(self) -> pd.DataFrame:
        """The catalog's units, with any precomputed embeddings."""
        texts = Catalog.from_result(self.table, self.summary["columns"]).units
        if source := self.summary["settings"].get("embeddings"):
            return textprep.attach_embeddings(texts, textprep.read_embeddings(source, self.table))
        return texts

    def read_columns(self, columns: list[str] | None) -> pd.DataFrame:
        """Read these columns of `table`, or all columns."""
        try:
            return pd.read_parquet(self.paths[TABLE_FILE], columns=columns)
        except FileNotFoundError as error:
            raise InputError(f"{self.store.path} changed while it was being read ({error}). Try again.") from error

    def read_changes(self) -> pd.DataFrame | None:
        if "changes.csv" not in self.paths:
            return None
        return pd.read_csv(self.paths["changes.csv"], dtype=str, keep_default_na=False).apply(unescape_formulas)

    def reuse_catalog(self, other: Self | None) -> Self:
        """Take over the catalog that another snapshot has read, if it is the same one."""
        if other and other.paths[TABLE_FILE] == self.paths[TABLE_FILE]:
            vars(self).update({name: vars(other)[name] for name in ("table", "texts") if name in vars(other)})
        return self

    def commit_edit(
        self,
        result: Result,
        summary: dict[str, Any],
        changes: pd.DataFrame | None,
        defer_files: bool = False,
        replaced_count: int = 0,
    ) -> Self:
        """Publish an edit of this generation in its locked store, sharing every file that it leaves unchanged."""
        sources: dict[str, FileSource] = {name: self.paths[name] for name in CATALOG_FILES if name in self.paths}
        sources |= list_result_files(result, summary, changes, self.result, self.paths)
        derive = None if defer_files else self._create_generation(result, summary, changes).list_derived_files
        revision = self.store.commit(sources, derive, replaced_count)
        edited = replace(self, revision=revision, result=result, summary=summary, paths=self.store.get_paths())
        return edited.reuse_catalog(self)

    def refresh_files(self) -> None:
        """Bring the working copy up to date with this generation, if it is the current one."""

        def derive_files(paths: dict[str, Path]) -> dict[str, FileSource]:
            return self._create_generation(self.result, self.summary, self.read_changes()).list_derived_files(paths)

        self.store.refresh_working_copy(self.revision, derive_files)

    def _create_generation(self, result: Result, summary: dict[str, Any], changes: pd.DataFrame | None) -> Generation:
        if "duplicates.csv" in self.paths:
            stored = pd.read_csv(self.paths["duplicates.csv"], usecols=["set", "row"], dtype=int)
            duplicate_sets = np.zeros(len(result.units), int)
            duplicate_sets[stored["row"] - 1] = stored["set"]
        else:  # format 1 did not store them
            duplicate_sets = taxonomy.find_duplicates(result, self.texts)
        return Generation(self.table, result, summary, changes, duplicate_sets)


def read_summary(paths: dict[str, Path]) -> dict[str, Any]:
    """Return the run.json among a generation's files."""
    try:
        return json.loads(paths["run.json"].read_bytes())
    except (KeyError, FileNotFoundError, ValueError) as error:
        raise InputError(f"run.json is damaged ({error}). Restore it, or run into a new directory.") from error


def read_saved_model(path: Path) -> tuple[Result, dict[str, Any]]:
    """Return the result and run.json of a result directory, or of a copy of its model directory."""
    store = ResultStore(path)
    directory = next((directory for directory in (path / "model", path) if (directory / "model.json").exists()), None)
    if store.get_revision() or not directory:
        snapshot = Snapshot.read(store)
        return snapshot.result, snapshot.summary
    summary_path = directory.parent / "run.json"
    summary = read_summary({"run.json": summary_path}) if summary_path.exists() else {}
    return load_result(list_files(directory), directory), summary
