"""Duplicate units, and subjects that overlap between inputs."""

from pathlib import Path

import pandas as pd
import pytest

DESCRIPTION = "Wash a new pan well, wipe it with thin films of lard and let each one smoke until the metal turns dark."
TRANSCRIPT = " ".join(f"then we heat layer {number} of the oil" for number in range(20))


def test_multiple_inputs_get_source_column_and_overlap_table(cli_runner):
    north = cli_runner.three_subjects.query("subject == 'Cooking'")[::2]
    south = cli_runner.three_subjects.drop(north.index).rename(columns={"title": "Video title"})
    north.to_csv("north.csv", index=False)
    south.to_csv("south.csv", index=False)
    cli_runner.invoke("run", "north.csv", "south.csv", "--out", "out", "--clusters", 3)
    cli_runner.invoke("rename", "out", 0, "First")
    assert cli_runner.read_units()["source"].value_counts()["north"] == len(north)
    table = Path("out/report.html").read_text().partition('<section id="sources">')[2].partition("</section>")[0]
    assert table.count("Overlap") == 1
    assert table.count("in <bdi>south</bdi>") == 2


DUPLICATES = [
    [("Seasoning a wok", DESCRIPTION, ""), ("Seasoning a wok", DESCRIPTION, "")],
    [("Seasoning a wok", DESCRIPTION, ""), ("SEASONING A WOK (re-upload)", DESCRIPTION, "")],
    [("Seasoning a wok", DESCRIPTION, ""), ("Seasonning a wok", DESCRIPTION + " Subscribe for more!", "")],
    [("Seasoning a wok", DESCRIPTION, ""), ("Seasoning a wok | Evening classes", DESCRIPTION, "")],
    [("Seasoning a wok 2", DESCRIPTION, ""), ("Seasoning a wok 2 [HD]", DESCRIPTION.replace("thin", "very thin"), "")],
    [("Seasoning a cast iron wok", "", ""), ("Copy of Seasoning a Cast-Iron Wok", "", "")],
    [("Seasoning a wok", "", TRANSCRIPT), ("My first pan", "", TRANSCRIPT + " goodbye")],
]
NON_DUPLICATES = [
    [("Seasoning a wok, part 1", DESCRIPTION, ""), ("Seasoning a wok, part 2", DESCRIPTION, "")],
    [
        ("Seasoning a wok", DESCRIPTION, ""),
        ("Seasoning a wok II", DESCRIPTION, ""),
        ("Seasoning a wok (continued)", DESCRIPTION, ""),
    ],
    [("Seasoning a wok: part A", DESCRIPTION, ""), ("Seasoning a wok: part B", DESCRIPTION, "")],
    [("Seasoning a wok 1.2", "", ""), ("Seasoning a wok 12", "", "")],
    [("Seasoning a wok", DESCRIPTION, ""), ("Cleaning a wok", DESCRIPTION, "")],
    [("Seasoning a wok", DESCRIPTION, ""), ("Seasoning a wok with lard", DESCRIPTION, "")],
    [("Woks in C++", DESCRIPTION, ""), ("Woks in C#", DESCRIPTION, "")],
    [
        ("Seasoning a wok", DESCRIPTION, ""),
        ("Seasoning a wok", "Soy sauce, ginger and white pepper, and when to add each.", ""),
    ],
    [
        ("Seasoning a wok", DESCRIPTION, TRANSCRIPT),
        ("Seasoning a wok", DESCRIPTION, "now the second evening begins with rice " * 9),
    ],
    [("Quiz", "", ""), ("Quiz", "", "")],
]


@pytest.mark.parametrize("units", DUPLICATES + NON_DUPLICATES, ids=lambda units: units[1][0])
def test_duplicates_are_found_but_series_parts_are_not(cli_runner, units):
    added = pd.DataFrame(units, columns=["title", "description", "transcript"]).rename(lambda row: f"x{row}")
    cli_runner.run_catalog(pd.concat([cli_runner.three_subjects[:40], added.reset_index(names="id")]), "--clusters", 2)
    duplicates = cli_runner.read_table("out/duplicates.csv")
    assert duplicates["id"][duplicates["id"].str.startswith("x")].tolist() == (
        ["x0", "x1"] if units in DUPLICATES else []
    )


def test_duplicates_reflect_edits(cli_runner):
    catalog = cli_runner.three_subjects
    cli_runner.run_catalog(pd.concat([catalog, catalog[:1].assign(id="copy")]), "--clusters", 3)
    cli_runner.invoke("move", "out", "Elsewhere", "copy", "--new")
    duplicates = cli_runner.read_table("out/duplicates.csv").set_index("id")
    assert duplicates.loc["copy", ["match", "cluster_name"]].tolist() == ["same text", "Elsewhere"]
    assert duplicates.loc["copy", "set"] == duplicates.loc["v0001", "set"]
