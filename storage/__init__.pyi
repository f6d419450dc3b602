from ._generation import Generation, compute_statistics, write_csv_file
from ._output_files import check_output_path, open_table_writer
from ._provenance import Provenance
from ._snapshot import COMPARISON_FILE, Snapshot, read_saved_model, read_summary
from ._status import write_status
from ._store import LOCK_TIMEOUT_SECONDS, ResultStore

__all__ = [
    "COMPARISON_FILE",
    "LOCK_TIMEOUT_SECONDS",
    "Generation",
    "Provenance",
    "ResultStore",
    "Snapshot",
    "check_output_path",
    "compute_statistics",
    "open_table_writer",
    "read_saved_model",
    "read_summary",
    "write_csv_file",
    "write_status",
]
