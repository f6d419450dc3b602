"""Result tables: the join with the input columns, and output as Parquet or formula-safe CSV."""

import codecs
from collections.abc import Container
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ._text_arrays import BATCH_ROWS, make_text_array, to_text_array
from .schema.columns import INPUT_SUFFIX, RESULT_COLUMNS, is_result_table

WRITE_BATCH_ROWS = 2 * BATCH_ROWS
# A formula that already has leading apostrophes gets one more, so that escaping is reversible.
_FORMULA = r"'*(?:[\t\r]|\s*[=+\-@])"
_NEGATIVE_NUMBER = r"^-\d+(\.\d+)?$"


def _escape_array(cells: pa.Array) -> pa.Array:
    first_bytes = pc.unique(pc.binary_slice(cells.cast(pa.large_binary()), 0, 1))
    if not pc.any(pc.match_substring_regex(first_bytes, r"['\s=+\-@]")).as_py():
        return cells  # fast path for nearly every column
    is_formula = pc.match_substring_regex(cells, "^" + _FORMULA)
    mask = pc.and_not(is_formula, pc.match_substring_regex(cells, _NEGATIVE_NUMBER))
    return pc.if_else(mask, pc.utf8_replace_slice(cells, 0, 0, "'"), cells) if pc.any(mask).as_py() else cells


def _unescape_array(cells: pa.Array) -> pa.Array:
    mask = pc.match_substring_regex(cells, "^'" + _FORMULA)
    return pc.if_else(mask, pc.utf8_replace_slice(cells, 0, 1, ""), cells) if pc.any(mask).as_py() else cells


def unescape_table(table: pa.Table) -> pa.Table:
    """Undo the escaping of `write_csv` in the cells and column names of a table."""
    names = _unescape_array(make_text_array(table.column_names)).to_pylist()
    return pa.table([_unescape_array(cells) for cells in table.columns], names=names)


def unescape_formulas(cells: pd.Series) -> pd.Series:
    """Undo the escaping of `write_csv` in values copied from a CSV file."""
    return _unescape_array(to_text_array(cells)).to_pandas().set_axis(cells.index)


def write_csv(frame: pd.DataFrame, file: IO[bytes], header: bool = True) -> None:
    """Write UTF-8 with a byte-order mark for Excel. Text that would run as a formula gets a leading apostrophe."""
    names = _escape_array(make_text_array([str(name) for name in frame.columns])).to_pylist()
    if header:
        file.write(codecs.BOM_UTF8)
    for start in range(0, max(len(frame), 1), WRITE_BATCH_ROWS):
        arrays = [
            pa.array(column) if pd.api.types.is_numeric_dtype(column) else _escape_array(to_text_array(column))
            for _, column in frame.iloc[start : start + WRITE_BATCH_ROWS].items()
        ]
        csv.write_csv(pa.table(arrays, names=names), file, csv.WriteOptions(include_header=header and not start))


def write_parquet(frame: pd.DataFrame, path: Path) -> None:
    """Write small row groups, which bound the writer's memory and can be read in parallel."""
    frame.to_parquet(path, index=False, compression="zstd", row_group_size=WRITE_BATCH_ROWS, use_dictionary=False)


def add_input_suffix(name: str, existing_names: Container[str]) -> str:
    """Append INPUT_SUFFIX to `name` until it is not in `existing_names`."""
    while name in existing_names:
        name += INPUT_SUFFIX
    return name


def join_results(table: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of `table`, followed by the RESULT_COLUMNS in `results`. Rows are aligned by position."""
    table, results = table.reset_index(drop=True), results.reset_index(drop=True)
    if is_result_table(table.columns):
        table = table.drop(columns=list(RESULT_COLUMNS[1:]), errors="ignore")
    if "id" in table and "id" in results and (table["id"] == results["id"]).all():
        results = results.drop(columns="id")
    conflicts = [name for name in RESULT_COLUMNS if name in table and (name != "id" or "id" in results)]
    table = table.rename(columns={name: add_input_suffix(name, table.columns) for name in conflicts})
    return pd.concat([table, results.filter(RESULT_COLUMNS)], axis=1)
