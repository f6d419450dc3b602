"""Export to an Excel workbook for corrections."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
from xlsxwriter import Workbook

from ...common import InputError
from ...common.limits import MAX_WORKBOOK_ROWS
from ...taxonomy import Result, build_node_table, build_subject_table

COLUMN_WIDTHS = (14, 60, 28, 28, 11, 28)


def write_workbook(path: Path, result: Result, units: pd.DataFrame) -> None:
    """Write text cells as strings, so that no title runs as a formula and no id becomes a number."""
    if len(units) > MAX_WORKBOOK_ROWS:
        raise InputError(f"A workbook holds at most {MAX_WORKBOOK_ROWS:,} units. Use `microclust review` instead.")
    units = units.drop(columns="slug").assign(opening=result.units["opening"])
    subject_names = sorted(build_subject_table(build_node_table(result))["cluster_name"], key=str.casefold)
    with path.open("wb") as file, Workbook(file, {"constant_memory": True}) as workbook:
        sheet, subject_sheet = workbook.add_worksheet("units"), workbook.add_worksheet("subjects")
        subject_sheet.very_hidden()
        for row, name in enumerate(subject_names):
            subject_sheet.write_string(row, 0, name)
        sheet.write_row(0, 0, list(units), workbook.add_format({"bold": True}))
        writers = [sheet.write_string if dtype == "str" else sheet.write_number for dtype in units.dtypes]
        columns = (pa.array(cells).to_pylist() for _, cells in units.items())
        for row, cells in enumerate(zip(*columns, strict=True), start=1):
            for column, cell in enumerate(cells):
                if cell not in ("", None):
                    writers[column](row, column, cell)
        for column, width in enumerate(COLUMN_WIDTHS):
            sheet.set_column(column, column, width)
        sheet.freeze_panes(1, 2)
        sheet.autofilter(0, 0, len(units), units.shape[1] - 1)
        validation = {
            "validate": "list",
            "source": f"=subjects!$A$1:$A${max(len(subject_names), 1)}",
            "error_type": "warning",
            "error_message": "This name creates a new subject.",
        }
        name_column = units.columns.get_loc("cluster_name")
        sheet.data_validation(1, name_column, len(units), name_column, validation)
