"""Applying corrected copies of the published tables."""

import pandas as pd
import pytest

from tests.editing.helpers import apply_sheet, read_decisions
from tests.flows.taxonomy_helpers import SUBJECT_NAMES, run_with_taxonomy

ALL_COLUMNS = slice(None)
#: Ids, and the values to which Excel converts them.
EXCEL_CONVERSIONS = {
    "007": "7",
    "1234567890123456789": "1.23457E+18",
    "-Ab3x": "#NAME?",
    "1-2": "2-Jan",
    "1e5": "100000",
}


@pytest.fixture
def sheet(cli_runner):
    """A copy of units.csv, from a result whose subjects have their true names."""
    run_with_taxonomy(cli_runner, SUBJECT_NAMES)
    return cli_runner.read_table("out/units.csv")


def get_other_subject(name):
    return "Astronomy" if name == "Cooking" else "Cooking"


@pytest.mark.parametrize("file_name", ["sheet.csv", "sheet.xlsx"])
@pytest.mark.parametrize("columns", [ALL_COLUMNS, ["id", "cluster_name"], ["cluster_name", "title", "id"]], ids=str)
def test_only_changed_cells_are_applied_and_one_undo_reverts_them(cli_runner, sheet, columns, file_name):
    before = cli_runner.read_units()
    expected = {sheet["id"][row]: get_other_subject(sheet["cluster_name"][row]) for row in (3, 50, 120)}
    edited = sheet.assign(cluster_name=sheet["id"].map(expected).str.upper().fillna(sheet["cluster_name"]))
    subset = edited[:200].sample(frac=1, random_state=0).loc[:, columns]
    assert "Nothing was published" in apply_sheet(cli_runner, subset, "--dry-run", file_name=file_name)
    apply_sheet(cli_runner, subset, file_name=file_name)
    assert read_decisions(cli_runner) == expected
    assert "Nothing has changed" in apply_sheet(cli_runner, subset, file_name=file_name)
    cli_runner.invoke("undo", "out")
    assert cli_runner.read_units().equals(before)


@pytest.mark.parametrize("columns", [ALL_COLUMNS, ["id", "cluster_name"]], ids=str)
def test_stale_sheet_does_not_revert_later_edits(cli_runner, sheet, columns):
    moved_id, target = sheet["id"][0], get_other_subject(sheet["cluster_name"][0])
    cli_runner.invoke("rename", "out", "Statistics", "Stats")
    cli_runner.invoke("merge", "out", "Photography", "Music theory")
    cli_runner.invoke("move", "out", target, moved_id)
    cli_runner.run_catalog(cli_runner.sample[:-5])
    before = cli_runner.read_units()
    row = sheet.index[sheet["cluster_name"] == "Cooking"][5]
    sheet.loc[row, "cluster_name"] = "Statistics"
    apply_sheet(cli_runner, sheet.loc[:, columns])
    assert read_decisions(cli_runner) == {moved_id: target, sheet["id"][row]: "Stats"}
    assert (cli_runner.read_units()["cluster"] != before["cluster"]).sum() == 1


def test_units_are_found_by_excel_converted_and_shifted_ids(cli_runner):
    def build_catalog(first_number):
        numbers = range(first_number, first_number + len(cli_runner.three_subjects) - len(EXCEL_CONVERSIONS))
        return cli_runner.three_subjects.assign(id=[*EXCEL_CONVERSIONS, *map(str, numbers)])

    run_with_taxonomy(cli_runner, ["Astronomy", "Cooking", "Python programming"], catalog=build_catalog(100))
    sheet = cli_runner.read_table("out/units.csv")[:8]
    expected = sheet["cluster_name"].map(get_other_subject).tolist()
    cli_runner.run_catalog(build_catalog(101))
    apply_sheet(cli_runner, sheet.assign(id=sheet["id"].replace(EXCEL_CONVERSIONS), cluster_name=expected))
    assert list(read_decisions(cli_runner).values()) == expected
    assert cli_runner.read_units()["cluster_name"][:8].tolist() == expected

    numeric_ids = ["007", "1234567890123456789", "1e5"]
    apply_sheet(cli_runner, pd.DataFrame({"id": map(EXCEL_CONVERSIONS.get, numeric_ids), "cluster_name": "Extras"}))
    assert cli_runner.read_units().query("cluster_name == 'Extras'").index.tolist() == numeric_ids


@pytest.mark.parametrize(
    ("ids", "names", "message"),
    [
        (["v0001", "v0002"], ["Cooking", "Astronomie"], "Did you mean 'Astronomy'"),
        (["v0001", "v0002", "v0003"], ["Calculus", "Calculus", "Calculas"], "Did you mean 'Calculus'"),
        (["v0001", "unknown"], ["Extras", "Extras"], "No single unit has the id 'unknown'"),
        (["v0001", "v0001"], ["Extras", "Others"], "both to"),
    ],
)
@pytest.mark.usefixtures("sheet")
def test_invalid_row_rejects_whole_sheet(cli_runner, ids, names, message):
    files = cli_runner.read_files()
    assert message in apply_sheet(cli_runner, pd.DataFrame({"ID": ids, "Cluster name": names}), exit_code=2)
    assert cli_runner.read_files() == files


def test_changed_cluster_id_moves_unit_and_new_name_creates_node(cli_runner, sheet):
    rows = sheet.index[sheet["cluster_name"] == "Cooking"][:3]
    sheet.loc[rows[0], "cluster"] = "4"
    sheet.loc[rows[1], "topic_name"] = "Quick meals"
    sheet.loc[rows[2], "cluster_name"] = "Cooking II"
    apply_sheet(cli_runner, sheet)
    units = cli_runner.read_table("out/units.csv")
    assert units["cluster_name"][rows].tolist() == ["Astronomy", "Cooking", "Cooking II"]
    assert units["topic_name"][rows[1]] == "Quick meals"


@pytest.mark.usefixtures("sheet")
def test_node_sheets_rename_merge_describe_and_move_nodes(cli_runner):
    subjects = cli_runner.read_table("out/clusters.csv").set_index("cluster_name", drop=False)
    topics = cli_runner.read_table("out/topics.csv")
    cli_runner.invoke("rename", "out", "Statistics", "Stats")
    subjects.loc[["Cooking", "Photography", "Music theory"], "cluster_name"] = ["Food", "Arts", "arts"]
    subjects.loc["Astronomy", "description"] = "The night sky."
    apply_sheet(cli_runner, subjects)
    after = cli_runner.read_table("out/clusters.csv").set_index("cluster_name")
    expected_names = {"food", "arts", "stats", "astronomy", "python programming", "personal finance"}
    assert set(after.index.str.lower()) == expected_names
    assert after["description"]["Astronomy"] == "The night sky."

    topics.loc[0, ["topic_name", "cluster_name"]] = ["Mine", "Astronomy"]
    apply_sheet(cli_runner, topics)
    paths = cli_runner.read_table("out/topics.csv").set_index("topic")["path"]
    assert paths[topics["topic"][0]] == "Astronomy > Mine"


def test_run_suggests_apply_when_input_is_corrected_sheet(cli_runner, sheet):
    assert "microclust apply" not in cli_runner.run_catalog(sheet)
    sheet.loc[0, "cluster_name"] = get_other_subject(sheet["cluster_name"][0])
    assert "microclust apply out catalog.csv" in cli_runner.run_catalog(sheet)
