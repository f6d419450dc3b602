"""Exporting a result, in the format that the target's name implies."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from ... import corpora, taxonomy
from ...common import InputError, format_count, is_url, store_secret
from ...corpora import SOURCE_COLUMN, Catalog
from .. import exports
from .._output_files import check_output_path, create_output_file
from .._provenance import Provenance
from .._snapshot import Snapshot
from .._store import ResultStore
from ._recognition import is_unedited_export
from ._targets import DEFAULT_TABLE_PREFIX, is_export_target

UNIT_COLUMNS = [
    *("id", "title", "cluster_name", "topic_name", "confidence"),
    *("second_name", "note", "link", "cluster", "topic"),
]


def check_export_target(target: str, input_files: Iterable[Path]) -> None:
    """Raise InputError if no export can be written to `target`, even with --overwrite."""
    if not is_export_target(target):
        raise InputError("--to must be a .json or .xlsx file, or a database URL. The directory has CSV and Parquet.")
    if is_url(target):
        corpora.check_database_url(target)
    else:
        check_output_path(Path(target), input_files)


def export_result(
    directory: Path, target: str, table_prefix: str = DEFAULT_TABLE_PREFIX, overwrite: bool = False
) -> str:
    """Export a directory's result to a JSON file, a workbook or a database URL. Return a message for the user.

    Without `overwrite`, only this result's own tables and unedited files are replaced.
    """
    snapshot, provenance = Snapshot.read(ResultStore(directory)), Provenance(directory)
    input_files = provenance.list_inputs()
    if taxonomy_file := snapshot.summary["settings"].get("taxonomy"):
        input_files.append(Path(taxonomy_file))
    check_export_target(target, input_files)
    units = _build_unit_rows(snapshot)
    message = f"Exported {format_count(len(units), 'unit')} to"
    if is_url(target):
        url = store_secret(target)
        exports.write_database(url, table_prefix, snapshot, units, overwrite)
        return f"{message} the tables {table_prefix}nodes and {table_prefix}units of {url}."
    with create_output_file(path := Path(target)) as draft:
        write_file = exports.write_json if draft.suffix.lower() == ".json" else exports.write_workbook
        write_file(draft, snapshot.result, units)
        if path.exists() and path.stat().st_size:  # checked last, because the user may save the file at any time
            _check_file_owner(path, snapshot, provenance, overwrite)
        provenance.record_export(path, draft)
    return f"{message} {target}."


def _check_file_owner(path: Path, snapshot: Snapshot, provenance: Provenance, overwrite: bool) -> None:
    if provenance.has_exported_content(path):
        return
    if provenance.has_exported_to(path):
        problem = "has changed since it was exported. `microclust apply` imports corrections"
    elif not provenance.is_complete() and is_unedited_export(path, snapshot):
        return
    elif not provenance.list_inputs() and set(path.resolve().parts) & set(snapshot.summary["inputs"]):
        # The inputs' paths were never recorded, or have moved, so only their names are known.
        raise InputError(f"{path} has the name of an input, and is never replaced. Give the output another name.")
    else:
        problem = f"is not an unedited export of {snapshot.store.path}"
    if not overwrite:
        raise InputError(f"{path} {problem}. Choose another file, or replace it with `microclust export --overwrite`.")


def _build_unit_rows(snapshot: Snapshot) -> pd.DataFrame:
    """Return the exported columns. `slug` is that of the deepest node that contains the unit."""
    result, tree = snapshot.result, taxonomy.generate_slugs(snapshot.result.tree)
    units = taxonomy.build_unit_table(result).join(result.units[["title", "link"]])[UNIT_COLUMNS]
    if (is_truncated := units["title"].str.len() > taxonomy.TITLE_LENGTH).any():
        titles = Catalog.from_result(snapshot.table, snapshot.summary["columns"]).units["title"]
        units["title"] = units["title"].mask(is_truncated, titles)
    has_sources = SOURCE_COLUMN in snapshot.summary["columns"]
    units[SOURCE_COLUMN] = snapshot.read_columns([SOURCE_COLUMN])[SOURCE_COLUMN] if has_sources else ""
    slugs = {node_id: tree[tree.resolve(node_id)].slug for node_id in tree.nodes}
    return units.assign(slug=result.units["node"].map(slugs).astype("str"))
