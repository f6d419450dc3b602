from ._catalog import SAMPLE, Catalog, InputError, to_text_table
from ._loading import read_catalog, read_table, stream_catalog
from ._results import join_results, unescape_formulas, write_csv, write_parquet
from ._taxonomy_file import TaxonomyEntry, normalize_name, read_taxonomy
from ._text_arrays import is_in, take_rows
from .readers._discovery import compute_fingerprint, list_input_files
from .readers.database import check_database_url, connect_database
from .schema.columns import INPUT_SUFFIX, RESULT_COLUMNS, SOURCE_COLUMN, Columns, find_column, is_result_table

__all__ = [
    "INPUT_SUFFIX",
    "RESULT_COLUMNS",
    "SAMPLE",
    "SOURCE_COLUMN",
    "Catalog",
    "Columns",
    "InputError",
    "TaxonomyEntry",
    "check_database_url",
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
