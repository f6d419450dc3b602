"""Saving the estimator to a result directory, loading it, and displaying its report."""

from dataclasses import replace
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import pandas as pd
from sklearn.utils import estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from .. import taxonomy
from ..common import InputError
from ..corpora import Catalog
from ..flows import Options, RunSettings, describe_configuration
from ..storage import Generation, ResultStore, Snapshot
from ..taxonomy import DecisionSource, Result

SETTING_NAMES = {"n_clusters": "clusters", "n_features": "features", "random_state": "seed"}  # where they differ


class PersistenceMixin:
    result_: Result
    catalog_: Catalog
    options_: Options
    origin_: tuple[str, dict[str, Any]] | None  # the revision and run.json that it was last loaded from or saved as

    def save(self, path: str | Path, overwrite: bool = False) -> Self:
        """Publish the result in a directory that the commands and later runs can update.

        Parameters
        ----------
        path : str or Path
        overwrite : bool, default=False
            Whether to replace a result, and its decisions, that this estimator was not loaded from.
        """
        result, store = self._prepare_for_saving(), ResultStore(path)
        with store.lock():
            previous = Snapshot.read(store).result if store.get_revision() else None
            is_continuation = bool(self.origin_ and self.origin_[0] == store.get_revision())
            if previous and not (is_continuation or overwrite):
                raise InputError(
                    f"{store.path} contains another result, or has changed since it was loaded. Load it again, choose "
                    "another directory, or pass overwrite=True."
                )
            changes = taxonomy.compute_changes(previous, result) if previous and is_continuation else None
            if previous:
                result = replace(result, version=max(result.version, previous.version + 1))
            generation = self._create_generation(result, changes)
            self.result_, self.origin_ = result, (generation.publish(store), generation.summary)
        return self

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Load a result directory that a command or `save` wrote."""
        snapshot = Snapshot.read(ResultStore(path))
        summary, settings = snapshot.summary, snapshot.summary["settings"]
        estimator: Any = cls()
        for name in estimator.get_params():
            if (setting := SETTING_NAMES.get(name, name)) in settings:
                setattr(estimator, name, settings[setting])
        estimator.catalog_ = Catalog(snapshot.table, snapshot.texts, summary["columns"], [])
        estimator.result_, estimator.index_ = snapshot.result, pd.RangeIndex(len(snapshot.table))
        estimator.options_, estimator.notes_ = Options.from_stored(settings), summary["notes"]
        estimator.origin_ = snapshot.revision, summary
        return estimator

    def _repr_html_(self) -> str:
        """In a notebook, a fitted estimator displays its report in a sandboxed frame."""
        if not hasattr(self, "result_"):
            return estimator_html_repr(self)
        with TemporaryDirectory() as directory:
            self._create_generation(self.result_, None).write_report(path := Path(directory, "report.html"))
            page = escape(path.read_text("utf-8"))
        return f'<iframe sandbox="allow-scripts allow-popups" width="100%" height="720" srcdoc="{page}"></iframe>'

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _prepare_for_saving(self) -> Result:
        check_is_fitted(self, "result_")
        result = replace(self.result_, tree=taxonomy.generate_slugs(self.result_.tree))
        if not isinstance(result.encoder, str | None):
            raise InputError("An encoder object cannot be saved. Give `encoder` the model's name or directory.")
        if "label" not in self.catalog_.columns:  # a later run has no column to read `y` from
            units = result.units.replace({"decision_source": {DecisionSource.LABEL: DecisionSource.MOVE}})
            result = replace(result, units=units)
        return result if result.questions else taxonomy.select_questions(result)

    def _create_generation(self, result: Result, changes: pd.DataFrame | None) -> Generation:
        summary = self.origin_[1] | {"notes": []} if self.origin_ else self._create_summary()
        duplicate_sets = taxonomy.find_duplicates(result, self.catalog_.units)
        return Generation.create(self.catalog_.table, result, summary | {"command": "save"}, changes, duplicate_sets)

    def _create_summary(self: Any) -> dict[str, Any]:
        values: dict[str, Any] = {name: value for name, value in self.options_ if isinstance(value, str | int | None)}
        values |= {"text": self._get_text_columns(), "labels": self.labels, "course": self.course}
        if isinstance(self.taxonomy, str | Path):
            values["taxonomy"] = str(Path(self.taxonomy).absolute())
        return describe_configuration(RunSettings(inputs=["-"], out=Path(), **values)) | {
            "inputs": ["Python"],
            "fingerprint": self.catalog_.compute_fingerprint(),
            "columns": self.catalog_.columns,
            "seconds": {},
            "notes": self.notes_,
        }
