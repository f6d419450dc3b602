from datetime import date

import openpyxl
import pytest

from microclust.common import InputError
from microclust.corpora import read_catalog


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_reads_catalog_sheets_as_text(tmp_path):
    rows = [[], [None, "Catalog"], [None, "ID", "Name", "Added"], [None, 7, 101, date(2024, 1, 2)], [None, "007", "NA"]]
    other_rows = [["id", "title"], [8.5, "Ions"]]
    catalog = read_catalog([write_workbook(tmp_path / "a.xlsx", Notes=[["Read me"]], Week1=rows, Week2=other_rows)])
    assert catalog.table.to_dict("list") == {
        "ID": ["7", "007", "8.5"],
        "Name": ["101", "NA", "Ions"],
        "Added": ["2024-01-02", "", ""],
    }
    assert any("'Notes'" in note for note in catalog.notes)


def test_rejects_oversized_sheet_before_loading(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active["XFD1048576"] = "title", "Cells", "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="XFD1048576"):
        read_catalog([tmp_path / "far.xlsx"])
