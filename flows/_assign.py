"""The job that assigns new units with a saved model, as a stream of batches."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import pandas as pd

from .. import taxonomy
from ..common import InputError, format_count
from ..corpora import Catalog, Columns, join_results, list_input_files, stream_catalog
from ..storage import Provenance, open_table_writer, read_saved_model
from ..taxonomy import NO_NODE, Result
from ..textprep import attach_embeddings, read_embeddings
from . import _tasks as tasks
from ._outcome import Outcome, format_unassigned_notes
from ._settings import AssignSettings
from ._stages import retrying_stage


def assign_units(settings: AssignSettings) -> Outcome:
    """Write the input's rows with their assignments."""
    saved, columns, settings = read_model(settings)
    catalogs, source = open_input(settings, columns), settings.embeddings or ""
    pending_tables, notes = deque[pd.DataFrame](), list[str]()

    def iter_batches() -> Iterator[pd.DataFrame]:
        row_count = 0
        for catalog in catalogs:
            pending_tables.append(catalog.table)
            notes.extend(catalog.notes)
            texts = catalog.units
            yield attach_embeddings(texts, read_embeddings(source, catalog.table, row_count)) if source else texts
            row_count += len(catalog)
        if source.lower().endswith(".npy") and len(read_embeddings(source, pd.DataFrame())) != row_count:
            raise InputError(f"{source} has more rows than the input's {row_count:,}.")

    sizes, unassigned = Counter[int](), Counter[str]()
    input_files = chain(list_input_files(settings.inputs), Provenance(settings.model).list_inputs())
    with open_table_writer(settings.out, input_files, ["cluster", "cluster_name"]) as write_rows:
        for result in tasks.assign_batch.map(iter_batches(), saved, taxonomy.compute_course_subjects(saved)):
            write_rows(join_results(pending_tables.popleft(), taxonomy.build_unit_table(result)))
            subjects = saved.tree.get_subjects(result.units["node"])
            sizes.update(subjects[subjects != NO_NODE].tolist())
            unassigned.update(result.count_unassigned())

    rows = [(subject, saved.tree[subject].name, size) for subject, size in sizes.most_common()]
    tables = {"assigned": pd.DataFrame(rows, columns=["cluster", "cluster_name", "units"])}
    headline = f"Assigned {sizes.total():,} of {format_count(sizes.total() + unassigned.total(), 'unit')}."
    return Outcome(headline, tables, notes + format_unassigned_notes(unassigned), [settings.out])


@retrying_stage
def read_model(settings: AssignSettings) -> tuple[Result, Columns, AssignSettings]:
    """Return the saved result, and the columns and settings for reading: those given, or else those stored."""
    result, summary = read_saved_model(settings.model)
    stored = summary.get("settings", {})
    if str(stored.get("embeddings")).lower().endswith(".npy"):  # that file has the rows of another input
        stored = stored | {"embeddings": None}
    names = ("text", "id", "embeddings", "sql", "encoding")
    settings = settings.model_copy(
        update={name: stored[name] for name in names if name in stored and not getattr(settings, name)}
    )
    roles = summary.get("columns", {})
    return (
        result,
        Columns(tuple(settings.text), settings.id, course=stored.get("course"), previous_roles=roles),
        settings,
    )


@retrying_stage
def open_input(settings: AssignSettings, columns: Columns) -> Iterator[Catalog]:
    """Return the input's batches. New units need not have the course column."""
    stream = stream_catalog(settings.inputs, columns, settings.encoding, settings.sql)
    try:
        return chain([next(stream)], stream)
    except InputError:
        if not columns.course:
            raise
    return open_input.function(settings, replace(columns, course=None))
