"""The edit that imports a spreadsheet."""

from dataclasses import dataclass, replace

import pandas as pd

from ...common import InputError
from ...corpora import find_column, unescape_formulas
from ...taxonomy import Result
from .._edit import Edit, EditContext
from ._nodes import merge_node_sheet
from ._report import SheetReport
from ._units import merge_answers, merge_unit_sheet

SHEET_COLUMNS = (
    *("id", "title", "answer", "cluster", "cluster_name", "topic", "topic_name"),
    *("description", "code", "confidence", "revision"),
)


@dataclass(frozen=True)
class ApplySpreadsheet(Edit):
    """Import the changed cells of a whole or partial copy of units.csv, questions.csv, clusters.csv or topics.csv."""

    command = "apply"
    is_guarded = True
    table: pd.DataFrame  # of text

    def apply(self, draft: Result, context: EditContext) -> Result:
        sheet = _select_columns(self.table, context.column_roles)
        level = next((level for level in ("topic", "cluster") if {level, f"{level}_name"} <= set(sheet)), None)
        if "id" in sheet and not {"answer", "cluster", "cluster_name", "topic_name"}.isdisjoint(sheet):
            report = SheetReport(sheet["id"])
            draft = (merge_answers if "answer" in sheet else merge_unit_sheet)(draft, sheet, report)
        elif level:
            report = SheetReport(f"{level} " + sheet[level])
            draft = merge_node_sheet(draft, sheet, level, report)
        else:
            raise InputError(
                "The table needs the columns id and cluster_name, id and answer, cluster and cluster_name, or topic "
                "and topic_name, as the result's files have them."
            )
        return replace(draft, notes=report.format_lines())


def _select_columns(table: pd.DataFrame, roles: dict[str, list[str]]) -> pd.DataFrame:
    """Return the table's SHEET_COLUMNS as plain text. `roles` has the catalog's own id and title columns."""
    names = list(table)
    found = {column: find_column("id", column, names) for column in SHEET_COLUMNS}
    if not found["id"] and "top_terms" not in names:  # a table of units may have the catalog's own id column
        found["id"] = next(filter(None, (find_column("id", name, names) for name in roles.get("id", []))), None)
    if "title" in roles and not (found["answer"] and found["title"]):
        found["title"] = find_column("text", roles["title"][0], names) or found["title"]
    if found["answer"] and found["cluster"]:  # in units.csv, this is one of the catalog's own columns
        found["answer"] = None
    columns = {column: unescape_formulas(table[name].str.strip()) for column, name in found.items() if name}
    return pd.DataFrame(columns).reset_index(drop=True)
