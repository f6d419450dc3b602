"""`apply` with outdated, partial and damaged copies of a result's files."""

import pytest

from microclust.editing.spreadsheet._damage import is_damaged
from tests.editing.helpers import apply_sheet, read_decisions

UNCHANGED = "Nothing has changed"


def edit_copy(runner, file_name, key, **cells):
    """Return a copy of a result file in which the row that has the value `key` has other cells."""
    table = runner.read_table(f"out/{file_name}")
    key_column = {"clusters.csv": "cluster_name", "topics.csv": "topic_name"}.get(file_name, "id")
    table.loc[table[key_column] == key, list(cells)] = list(cells.values())
    return table


def read_names(runner):
    return set(runner.read_table("out/clusters.csv")["cluster_name"])


@pytest.mark.parametrize("later_subject", ["Astronomy", "Python programming"])
def test_reapplied_copy_conflicts_with_later_move(runner, later_subject):
    sheet = edit_copy(runner, "units.csv", "v0001", cluster_name="Cooking")
    assert "1 unit moved" in apply_sheet(runner, sheet)
    assert UNCHANGED in apply_sheet(runner, sheet)
    runner.invoke("move", "out", later_subject, "v0001")
    sheet.loc[1, "cluster_name"] = "Cooking"
    assert "Conflict in row 2 (v0001)" in apply_sheet(runner, sheet)
    assert read_decisions(runner) == {"v0001": later_subject, "v0002": "Cooking"}


def test_reapplied_topic_copy_conflicts_with_later_move(runner):
    sheet = edit_copy(runner, "topics.csv", "Baking", cluster_name="Astronomy")
    assert "is now in Astronomy" in apply_sheet(runner, sheet)
    runner.invoke("move", "out", "Cooking", "--node", "Baking")
    assert "Conflict in row" in apply_sheet(runner, sheet)
    assert set(runner.read_units().query("topic_name == 'Baking'")["cluster_name"]) == {"Cooking"}


def test_unedited_row_without_ids_does_not_undo_a_move(runner):
    sheet = runner.read_table("out/units.csv")[["id", "cluster_name"]][:1]
    runner.invoke("move", "out", "Astronomy", "v0001")
    assert "Conflict in row 2" in apply_sheet(runner, sheet)
    assert read_decisions(runner) == {"v0001": "Astronomy"}


def test_correction_list_applies_again_after_undo(runner):
    sheet = edit_copy(runner, "units.csv", "v0001", cluster_name="Cooking")[["id", "cluster_name"]][:1]
    apply_sheet(runner, sheet)
    runner.invoke("undo", "out")
    apply_sheet(runner, sheet)
    assert read_decisions(runner) == {"v0001": "Cooking"}


@pytest.mark.parametrize("is_merged", [False, True])
def test_stale_rename_conflicts(runner, is_merged):
    sheet = edit_copy(runner, "clusters.csv", "Photography", cluster_name="Photos")
    sheet.loc[sheet["cluster_name"] == "Cooking", "cluster_name"] = "Food"
    if is_merged:
        runner.invoke("merge", "out", "Astronomy", "Photography")
    runner.invoke("rename", "out", "Astronomy" if is_merged else "Photography", "Optics")
    assert "Conflict in row" in apply_sheet(runner, sheet)
    assert {"Optics", "Food", "Photos"} & read_names(runner) == {"Optics", "Food"}


@pytest.mark.parametrize("file_name", ["units.csv", "clusters.csv", "topics.csv", "questions.csv"])
@pytest.mark.parametrize("command", [("rename", "out", "Cooking", "Food"), ("move", "out", "New", "--new", "v0001")])
def test_unedited_copy_of_undone_version_changes_nothing(runner, file_name, command):
    runner.invoke(*command)
    sheet = runner.read_table(f"out/{file_name}")
    runner.invoke("undo", "out")
    assert UNCHANGED in apply_sheet(runner, sheet)


def test_row_set_back_to_earlier_version_is_reported(runner):
    earlier = runner.read_table("out/units.csv").iloc[0]
    runner.invoke("move", "out", "Cooking", "v0001")
    sheet = edit_copy(runner, "units.csv", "v0001", **earlier[["cluster", "cluster_name", "topic", "topic_name"]])
    assert "Ignored in row 2 (v0001)" in apply_sheet(runner, sheet)


def test_letter_case_code_and_former_name_are_applied(runner):
    runner.invoke("rename", "out", "Cooking", "Food")
    sheet = edit_copy(runner, "clusters.csv", "Food", cluster_name="Cooking", code="C1")
    apply_sheet(runner, sheet.replace({"cluster_name": {"Python programming": "Python Programming"}}))
    assert {"Cooking", "Python Programming"} <= read_names(runner)
    assert set(runner.read_units().query("cluster_name == 'Cooking'")["cluster_code"]) == {"C1"}


def test_changed_subject_in_questions_is_an_answer(runner):
    sheet = runner.read_table("out/questions.csv")
    row = sheet.index[sheet["cluster_name"] != "Astronomy"][0]
    sheet.loc[row, "cluster_name"], sheet.loc[row + 1, "answer"] = "Astronomy", "no"
    assert f"Ignored in row {row + 3} " in apply_sheet(runner, sheet)
    assert read_decisions(runner) == {sheet["id"][row]: "Astronomy"}


def test_old_answer_conflicts_with_later_move(runner):
    sheet = runner.read_table("out/questions.csv")[:1].assign(answer="Cooking")
    runner.invoke("move", "out", "Astronomy", sheet["id"][0])
    assert "Conflict in row 2" in apply_sheet(runner, sheet)


@pytest.mark.parametrize(
    "cells", [{"cluster_name": ""}, {"id": "v001", "title": "Jupyter tour", "cluster": "0", "cluster_name": "Cooking"}]
)
def test_cell_that_cannot_be_applied_is_reported(runner, cells):
    output = apply_sheet(runner, edit_copy(runner, "units.csv", "v0001", **cells))
    assert UNCHANGED in output
    assert "Ignored in row 2 " in output


@pytest.mark.parametrize("file_name", ["units.csv", "clusters.csv", "topics.csv", "questions.csv"])
def test_converted_names_are_not_corrections(runner, file_name):
    converted = {"Кулинария": "?????????", "天文学": "???", "9-12": "12-Sep", "1.10": "1.1"}
    for subject, name in enumerate(converted):
        runner.invoke("rename", "out", subject, name)
    assert UNCHANGED in apply_sheet(runner, runner.read_table(f"out/{file_name}").replace(converted))


def test_converted_new_name_is_refused(runner):
    runner.invoke("rename", "out", "Cooking", "9-12")
    sheet = edit_copy(runner, "units.csv", "v0001", cluster_name="12-Sep")
    assert "converted it from '9-12'" in apply_sheet(runner, sheet, exit_code=2)


def test_ids_that_collide_as_numbers_are_refused_without_titles(cli_runner):
    ids = [f"{index // 20 + 1}.{index % 20 + 1}" for index in range(60)]
    cli_runner.run_catalog(cli_runner.three_subjects[:60].assign(id=ids))
    sheet = cli_runner.read_table("out/units.csv")[["id", "title", "cluster_name"]]
    assert UNCHANGED in apply_sheet(cli_runner, sheet.drop(columns="title"))
    sheet["id"] = [f"{float(unit_id):g}" for unit_id in ids]
    assert UNCHANGED in apply_sheet(cli_runner, sheet)
    for rows in (sheet, sheet[9:10]):
        assert "No single unit has the id '1.1'" in apply_sheet(cli_runner, rows.drop(columns="title"), exit_code=2)


@pytest.mark.parametrize(
    ("original", "cell"),
    [
        *[("9-12", cell) for cell in ("12-Sep", "Sep-12", "12. Sep", "9/12/2027", "2027-09-12 00:00:00", "46642")],
        *[("10-12", "12-Okt"), ("March 2020", "Mar-20"), ("1/2", "02-Jan"), ("3:1", "03:01:00")],
        *[("007", "7"), ("1.10", "1,1"), ("1E5", "1.00E+05"), ("50%", "0.5"), ("True", "TRUE"), ("-ing", "#NAME?")],
        *[("Café", "Caf?"), ("Café", "CafÃ©"), ("Erdős", "Erdos"), ("Łódź", "?ód?"), ("数学 1", "?? 1")],
    ],
)
def test_conversion_is_damage(original, cell):
    assert is_damaged(cell, original)


@pytest.mark.parametrize(
    ("original", "cell"),
    [
        *[("9-12", "6-8"), ("9-12", "Grades 9-12"), ("1.10", "1.11"), ("Unit 1", "Unit 2"), ("Year 7", "Year 7-8")],
        *[("Café", "Cafe"), ("天文学", "宇宙"), ("Why", "Why?"), ("Python", "PYTHON"), ("9-12", "Math 9-12")],
        ("Decimals 1", "Decimal 1"),
    ],
)
def test_edit_is_not_damage(original, cell):
    assert not is_damaged(cell, original)
