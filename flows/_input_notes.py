"""Notes that tell the user how the input was read."""

import shlex

import numpy as np
import pandas as pd

from .. import taxonomy
from ..corpora import SOURCE_COLUMN, Catalog, unescape_formulas
from ..storage import Snapshot
from ._settings import RunSettings
from ._stored_settings import STORED_SETTINGS


def describe_input(catalog: Catalog, requested: RunSettings, settings: RunSettings) -> list[str]:
    roles = {role: names for role, names in catalog.columns.items() if role != SOURCE_COLUMN}
    columns = [role if names == [role] else f"{' + '.join(names)} as {role}" for role, names in roles.items()]
    notes = [f"Columns used: {', '.join(columns)}.", f"The first unit was read as: {catalog.format_first_unit()}."]
    notes += catalog.notes
    inherited = settings.model_dump(include=set(STORED_SETTINGS) - requested.model_fields_set, exclude_defaults=True)
    if inherited:
        values = ", ".join(f"{name} {value!r}" for name, value in inherited.items())
        notes.append(f"Settings kept from the last run: {values}.")
    for option, field in (("labels", "label"), ("course", "course"), ("truth", "truth")):
        if (column := getattr(settings, option)) and (catalog.units[field] == "").all():
            notes.append(f"The column {column!r} is empty, so --{option} has no effect.")
    return notes


def detect_corrections(catalog: Catalog, previous: Snapshot, settings: RunSettings) -> list[str]:
    """Return a note if the input is a copy of units.csv with corrections, which only `apply` reads."""
    if not previous.summary or settings.labels == "cluster_name" or "cluster_name" not in catalog.table:
        return []
    result, names = previous.result, unescape_formulas(catalog.table["cluster_name"].str.strip())
    rows = taxonomy.find_first_rows(result.units["id"], catalog.units["id"])
    is_compared = (rows >= 0) & (names != "") & ~catalog.units["id"].duplicated(keep=False)
    units = result.units[["key", "node"]].iloc[rows[is_compared]].set_axis(names.index[is_compared])
    subjects = taxonomy.get_assignment_intervals(result, units)["cluster"]
    codes, pairs = pd.MultiIndex.from_arrays([subjects, names[subjects.index]]).factorize()
    is_known = np.array([taxonomy.had_text(result.tree, *pair) for pair in pairs], bool)[codes]
    if units.index.isin(subjects.index[is_known]).all():
        return []
    command = shlex.join(["microclust", "apply", str(settings.out), str(settings.inputs[0])])
    return [f"The input has corrections, which a run does not read. To import them: {command}"]
