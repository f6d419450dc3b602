"""`apply`: a three-way merge of a spreadsheet, the version that it was copied from, and the current result."""

from ._command import SHEET_COLUMNS, ApplySpreadsheet

__all__ = ["SHEET_COLUMNS", "ApplySpreadsheet"]
