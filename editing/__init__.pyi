from ._edit import Edit, EditContext, NodeReference
from ._editor import ResultEditor
from ._learn import LearnFromDecisions
from ._move import LabelUnits, MoveIntoNode, NewNode, find_rows_by_key
from ._node_edits import DeleteNode, MergeNodes, RegenerateSlugs, RenameNode
from ._revert import ClearDecisions, RevertEdit
from ._split import SplitNode
from ._transaction import Request, Transaction
from .spreadsheet import SHEET_COLUMNS, ApplySpreadsheet

__all__ = [
    "SHEET_COLUMNS",
    "ApplySpreadsheet",
    "ClearDecisions",
    "DeleteNode",
    "Edit",
    "EditContext",
    "LabelUnits",
    "LearnFromDecisions",
    "MergeNodes",
    "MoveIntoNode",
    "NewNode",
    "NodeReference",
    "RegenerateSlugs",
    "RenameNode",
    "Request",
    "ResultEditor",
    "RevertEdit",
    "SplitNode",
    "Transaction",
    "find_rows_by_key",
]
