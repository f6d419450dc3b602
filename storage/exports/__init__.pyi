from ._database import write_database
from ._export import check_export_target, export_result
from ._json import write_json
from ._targets import DEFAULT_TABLE_PREFIX, is_export_target
from ._workbook import write_workbook

__all__ = [
    "DEFAULT_TABLE_PREFIX",
    "check_export_target",
    "export_result",
    "is_export_target",
    "write_database",
    "write_json",
    "write_workbook",
]
