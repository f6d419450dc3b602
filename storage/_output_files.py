"""Writing a file that the user named, atomically and without overwriting an input or a result."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ..common import InputError
from ..corpora import write_csv
from ._files import replace_atomically
from ._store import STATE_DIRECTORY, ResultStore

RESULT_FILES = (
    *("units.csv", "units.parquet", "clusters.csv", "topics.csv", "questions.csv", "duplicates.csv", "changes.csv"),
    *("comparison.csv", "taxonomy.json", "run.json", "status.json", "model"),
)


def check_output_path(path: Path, input_files: Iterable[Path]) -> None:
    """Raise InputError if `path` is one of `input_files`, under any name, or a file of a result directory."""
    resolved = path.resolve()
    if STATE_DIRECTORY in resolved.parts or any(_is_result_file(resolved, parent) for parent in resolved.parents):
        raise InputError(f"{path} belongs to a result directory. Give the file another name.")
    if path.exists() and any(file.exists() and path.samefile(file) for file in input_files):
        raise InputError(f"{path} is an input, and is never replaced. Give the output another name.")


@contextmanager
def create_output_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` when the block succeeds."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replace_atomically(path) as draft:
            yield draft
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error}.") from error


@contextmanager
def open_table_writer(
    path: Path, input_files: Iterable[Path], output_columns: list[str]
) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Yield a function that appends rows to a new CSV or Parquet file.

    Every output of the command has `output_columns`. An existing table without them may be the input of any result,
    so it is not replaced.
    """
    if path.suffix.lower() not in (".csv", ".parquet") or path.is_dir():
        raise InputError(f"--out must be a file that ends in .csv or .parquet, not {path}.")
    check_output_path(path, input_files)
    if (columns := _read_column_names(path)) and not set(output_columns) <= set(columns):
        raise InputError(f"{path} is a table that this command did not write. Delete it, or give --out another name.")
    with create_output_file(path) as draft, ExitStack() as stack:
        file, writer = stack.enter_context(draft.open("wb")), None

        def write_rows(rows: pd.DataFrame) -> None:
            nonlocal writer
            if path.suffix.lower() == ".csv":
                write_csv(rows, file, header=not file.tell())
            else:
                table = pa.Table.from_pandas(rows, preserve_index=False)
                writer = writer or stack.enter_context(parquet.ParquetWriter(file, table.schema))
                writer.write_table(table)

        yield write_rows


def _is_result_file(path: Path, directory: Path) -> bool:
    return path.relative_to(directory).parts[0] in RESULT_FILES and bool(ResultStore(directory).get_revision())


def _read_column_names(path: Path) -> list[str]:
    """Return the header of a CSV or Parquet file, or [] if there is no such file or it has no rows."""
    try:
        if path.suffix.lower() == ".parquet":
            return parquet.read_schema(path).names
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            header = next(filter(None, csv.reader(file)), [])
            return header if file.read(1) else []
    except FileNotFoundError, NotADirectoryError, pa.ArrowInvalid:
        return []
    except csv.Error as error:
        raise InputError(f"Cannot read the header of {path}: {error}. Give --out another name.") from error
