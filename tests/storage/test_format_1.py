"""Result directories of format version 1, which every later release must open. Never regenerate the fixtures.

format_1/ has the first 48 rows of three subjects of the sample catalog in three clusters, after a rename and a move.
The report and the earlier generations are omitted to save space.

format_1_history/ has five generations, without reports or a working copy: a run on 164 rows of four subjects, a
rename, a merge, a move of two units, and a run on all 172.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

FIXTURES = Path(__file__).with_name("fixtures")
ASSIGNMENT_COLUMNS = ["cluster", "cluster_name", "topic", "topic_name"]
COMPARED_COLUMNS = ["id", *ASSIGNMENT_COLUMNS, "confidence", "second_cluster", "words", "note"]
NEW_TITLES = ["Roasting onions and garlic in butter", "Python functions and loops", "Spanish verbs: ser and estar"]


@pytest.fixture
def stored_units(cli_runner):
    shutil.copytree(FIXTURES / "format_1", "out")
    cli_runner.invoke("assign", "out/.microclust/generations/3/units.csv", "--model", "out", "--out", "same.csv")
    return cli_runner.read_table("out/.microclust/generations/3/units.csv")


def test_assign_uses_stored_model(cli_runner, stored_units):
    assert cli_runner.read_table("same.csv")["cluster_name"].equals(stored_units["cluster_name"])
    Path("new.csv").write_text("\n".join(["title", *NEW_TITLES]))
    cli_runner.invoke("assign", "new.csv", "--model", "out", "--out", "assigned.csv")
    python = stored_units["cluster_name"][stored_units["subject"] == "Python programming"].mode()[0]
    assert cli_runner.read_table("assigned.csv")["cluster_name"].tolist() == ["In the kitchen", python, ""]


def test_run_keeps_stored_settings_and_edits(cli_runner, stored_units):
    catalog = cli_runner.read_table("same.csv")[list(cli_runner.sample)]
    added = cli_runner.three_subjects[~cli_runner.three_subjects["id"].isin(catalog["id"])][:20]
    catalog.to_csv("old.csv", index=False)
    added.to_csv("added.csv", index=False)
    assert "20 new." in cli_runner.invoke("run", "old.csv", "added.csv", "--out", "out")
    assert cli_runner.read_units()["cluster_name"][:48].tolist() == stored_units["cluster_name"].tolist()
    cli_runner.invoke("run", "old.csv", "added.csv", "--out", "out", "--refit")
    assert cli_runner.read_summary()["settings"]["clusters"] == 3
    assert cli_runner.read_units()["cluster_name"][stored_units["id"][0]] == "In the kitchen"
    cli_runner.invoke("undo", "out")


@pytest.fixture
def history(cli_runner):
    """units.csv of each generation."""
    shutil.copytree(FIXTURES / "format_1_history", "out")
    return [cli_runner.read_table(f"out/.microclust/generations/{number}/units.csv") for number in range(1, 6)]


def test_edit_migrates_to_current_format_and_undo_spans_both_formats(cli_runner, history):
    cli_runner.invoke("rename", "out", 2, "The sky")
    old_name = history[-1].query("cluster == '2'")["cluster_name"].iloc[0]
    renamed = history[-1].replace({"cluster_name": {old_name: "The sky"}})
    assert cli_runner.read_table("out/units.csv")[COMPARED_COLUMNS].equals(renamed[COMPARED_COLUMNS])
    for units in reversed(history):
        cli_runner.invoke("undo", "out")
        assert cli_runner.read_table("out/units.csv")[COMPARED_COLUMNS].equals(units[COMPARED_COLUMNS])


def test_edits_and_topics_survive_incremental_run_and_refit(cli_runner, history):
    before = history[-1].set_index("id")
    catalog = history[-1][["id", "title", "description", "subject"]]
    cli_runner.run_catalog(catalog.assign(title=catalog["title"] + " (2025)"))
    expected = before[ASSIGNMENT_COLUMNS].query("cluster != '0'")
    assert cli_runner.read_units()[ASSIGNMENT_COLUMNS].query("cluster != '0'").equals(expected)
    cli_runner.run_catalog(catalog, "--refit", "--seed", 2)
    after = cli_runner.read_units()
    assert after.loc[["v0001", "v0002"], "cluster_name"].tolist() == ["In the kitchen"] * 2
    assert (after["cluster"] == before["cluster"]).mean() > 0.9


def test_stored_classifier_reproduces_its_topics(cli_runner, history):
    units = history[0]
    for _ in range(4):
        cli_runner.invoke("undo", "out")
    pd.DataFrame({"title": units["title"] + "!", "description": units["description"]}).to_csv("new.csv", index=False)
    cli_runner.invoke("assign", "new.csv", "--model", "out", "--out", "assigned.csv")
    is_equal = cli_runner.read_table("assigned.csv")[["cluster", "topic"]] == units[["cluster", "topic"]]
    assert is_equal.all(axis=1).mean() > 0.93
