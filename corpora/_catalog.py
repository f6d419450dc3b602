"""The `Catalog` type: the input table, and the units derived from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Any, Self
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..common import InputError
from ._text_arrays import (
    BATCH_ROWS,
    TEXT_TYPE,
    make_blank_array,
    make_text_array,
    make_unique_names,
    to_text_array,
    unwrap_json_lists,
)
from .schema.columns import DEFAULT_COLUMNS, INPUT_SUFFIX, RESULT_COLUMNS, ROLES, TEXT_ROLES, Columns, Roles
from .schema.roles import infer_roles, report_unused_prose

SAMPLE = Path(__file__).with_name("sample_catalog.csv")


@dataclass(frozen=True, eq=False)
class Catalog:
    """Every input row, in input order.

    `table` has the input columns as strings. `units` has the same rows with one column per role, and "" for missing
    values. `columns` maps each role in use to its input columns. `notes` reports what was skipped or guessed.
    """

    table: pd.DataFrame
    units: pd.DataFrame
    columns: dict[str, list[str]]
    notes: list[str]

    def __len__(self) -> int:
        return len(self.units)

    def compute_fingerprint(self) -> str:
        """Return a hexadecimal hash of the column names and cells of `table`."""
        digest = blake2b(repr(list(self.table)).encode(), digest_size=32)
        for _, column in self.table.items():
            for start in range(0, len(column), BATCH_ROWS):
                digest.update("\0".join([*column.iloc[start : start + BATCH_ROWS].tolist(), ""]).encode())
        return digest.hexdigest()

    def format_first_unit(self) -> str:
        """Return the first 60 characters of each non-empty field of the first unit, except its labels."""
        cells = {role: " ".join(self.units[role].iloc[0][:200].split()) for role in ROLES[:6]}
        return ", ".join(f"{role} '{cell[:60]}{'…' * (len(cell) > 60)}'" for role, cell in cells.items() if cell)

    @classmethod
    def from_data(cls, data: Any, columns: Columns = DEFAULT_COLUMNS) -> Self:
        """Build a catalog from a DataFrame, or from a sequence of titles or records."""
        table = to_text_table(data)
        columns.check_present(table.column_names, "the data")
        roles = infer_roles(table, columns, "the data")
        notes = report_unused_prose(table, roles, columns, "the data")
        units = build_units(table, roles, {})
        return cls(table.to_pandas(), units.to_pandas(), drop_empty_columns(roles, table), notes)

    @classmethod
    def from_result(cls, table: pd.DataFrame, roles: Roles) -> Self:
        """Rebuild a catalog from its units.parquet and the `columns` attribute that it had."""
        renames = {name: name + INPUT_SUFFIX for name in RESULT_COLUMNS if name + INPUT_SUFFIX in table}
        stored_roles = {
            role: [renames.get(name, name) for name in roles.get(role, []) if name in table] for role in ROLES
        }
        cells = pa.table({name: to_text_array(table[name]) for names in stored_roles.values() for name in names})
        return cls(table, build_units(cells, stored_roles, {}).to_pandas(), roles, [])


def to_text_table(data: Any) -> pa.Table:
    """Convert a DataFrame, or a sequence of titles or records, to a table of strings with unique column names."""
    frame = _to_frame(data)
    return pa.table([to_text_array(column) for _, column in frame.items()], names=make_unique_names(frame.columns))


def _to_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        index_names = [name for name in data.index.names if name is not None and name not in data.columns]
        return data.reset_index(index_names) if index_names else data
    if isinstance(data, str | bytes | dict) or not isinstance(data, Iterable) or hasattr(data, "tocsr"):
        raise InputError(f"Expected a DataFrame or a list of strings, not {type(data).__name__}.")
    values = list(data.ravel() if isinstance(data, np.ndarray) and data.shape[1:] == (1,) else data)
    if values and all(isinstance(value, dict) for value in values):
        return pd.DataFrame(values, dtype=object)
    if any(isinstance(value, list | tuple | dict | np.ndarray) for value in values):
        raise InputError("Expected one string per unit. For several fields, pass a DataFrame with named columns.")
    return pd.DataFrame({"title": pd.Series(values, dtype=object)})


def drop_empty_columns(roles: Roles, table: pa.Table) -> Roles:
    """Return `roles` without the columns that are empty in `table`, and without the roles that have no other."""
    non_empty = {name for name in table.column_names if pc.any(pc.not_equal(table[name], "")).as_py()}
    return {role: kept for role, names in roles.items() if (kept := [name for name in names if name in non_empty])}


def build_units(table: pa.Table, roles: Roles, label_spellings: dict[tuple[str, str], str]) -> pa.Table:
    """Return one column per role. `label_spellings` is updated, so that all batches spell a label alike."""
    units, blank = {}, make_blank_array(len(table))
    for role in ROLES:
        combined, *others = [_trim_whitespace(unwrap_json_lists(table[name])) for name in roles[role]] or [blank]
        for other in others:
            if role == "description":
                combined = _trim_whitespace(pc.binary_join_element_wise(combined, other, pa.scalar("\n", TEXT_TYPE)))
            else:
                combined = _fill_blanks(combined, other)
        units[role] = combined
    units["id"] = _fill_blanks(units["id"], units["link"])
    if _has_blanks(units["id"]):
        texts = zip(*(units[role].to_pylist() for role in TEXT_ROLES), strict=True)
        units["id"] = _fill_blanks(units["id"], make_text_array([_hash_text(fields) for fields in texts]))
    for role in filter(roles.get, ("label", "truth")):  # the most frequent spelling of a label replaces the others
        counts = sorted(pc.value_counts(units[role]).to_pylist(), key=lambda item: (-item["counts"], item["values"]))
        labels = [item["values"] for item in counts]
        spellings = [label_spellings.setdefault((role, normalize("NFC", label).casefold()), label) for label in labels]
        units[role] = make_text_array(spellings).take(pc.index_in(units[role], make_text_array(labels)))
    return pa.table(units)


def _trim_whitespace(column: pa.Array) -> pa.Array:
    trimmed = pc.utf8_trim_whitespace(column)
    return column if trimmed.equals(column) else trimmed  # lets `table` and `units` share one buffer


def _has_blanks(column: pa.Array) -> bool:
    return bool(pc.any(pc.equal(column, "")).as_py())


def _fill_blanks(column: pa.Array, fallback: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(column, ""), fallback, column) if _has_blanks(column) else column


def _hash_text(fields: tuple[str, ...]) -> str:
    # The prefix prevents a spreadsheet from parsing the digest as a number.
    return "u" + blake2b(normalize("NFKC", "\x1f".join(fields)).encode(), digest_size=8).hexdigest()
