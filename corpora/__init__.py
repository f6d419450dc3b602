"""The catalog type, its readers and the sample catalog."""

from pathlib import Path

from ..common import InputError
from ._catalog import Catalog, to_text_table
from ._cells import is_in, take_rows
from ._columns import RESULT_COLUMNS, SOURCE_COLUMN, Columns, find_column, is_result_table
from ._database import connect_database
from ._files import compute_fingerprint, list_input_files
from ._outline import TaxonomyEntry, normalize_name, read_taxonomy
from ._read import read_catalog, read_table, stream_catalog
from ._results import join_results, unescape_formulas, write_csv, write_parquet

SAMPLE = Path(__file__).with_name("sample_catalog.csv")

__all__ = [
    "RESULT_COLUMNS",
    "SAMPLE",
    "SOURCE_COLUMN",
    "Catalog",
    "Columns",
    "InputError",
    "TaxonomyEntry",
    "compute_fingerprint",
    "connect_database",
    "find_column",
    "is_in",
    "is_result_table",
    "join_results",
    "list_input_files",
    "normalize_name",
    "read_catalog",
    "read_table",
    "read_taxonomy",
    "stream_catalog",
    "take_rows",
    "to_text_table",
    "unescape_formulas",
    "write_csv",
    "write_parquet",
]
