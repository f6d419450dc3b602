"""A result directory of format version 2, which every later release must open. Never regenerate the fixture.

It has 60 rows of three subjects of the sample catalog under a taxonomy, then a run that lacks the first four, a rename,
a move of v0025 and a merge. Reports and the working copy are omitted to save space.
"""

import shutil
from pathlib import Path

import pytest

from microclust.editing import ResultEditor, RevertEdit


@pytest.fixture
def stored_units(cli_runner):
    shutil.copytree(Path(__file__).with_name("fixtures") / "format_2", "out")
    return cli_runner.read_table("out/.microclust/generations/5/units.csv").set_index("id")


def test_run_keeps_stored_tree_decisions_and_absent_units(cli_runner, stored_units):
    cli_runner.run_catalog(cli_runner.three_subjects[:60], "--taxonomy", "")
    units = cli_runner.read_units()
    assert units.loc[stored_units.index].equals(stored_units)
    assert set(units["cluster_name"]) == {"In the kitchen", "Astronomy"}
    assert units.loc["v0025", ["cluster_name", "confidence"]].tolist() == ["In the kitchen", "1"]


def test_edits_and_runs_can_be_undone(cli_runner, stored_units):
    for _ in range(4):
        cli_runner.invoke("undo", "out")
    assert len(cli_runner.read_units()) == 60
    assert set(cli_runner.read_units()["cluster_name"]) == {"Cooking", "Astronomy", "Python programming"}


def test_each_earlier_step_opens_with_its_decisions_and_names(cli_runner, stored_units):
    cli_runner.invoke("rename", "out", "Astronomy", "Sky")
    states = []
    for _ in range(4):
        cli_runner.invoke("undo", "out")
        units = cli_runner.read_units()
        states.append((units["cluster_name"].nunique(), "In the kitchen" in set(units["cluster_name"])))
        if len(states) == 1:
            assert units.equals(stored_units)
        assert (units.loc["v0025", "confidence"] == "1") == (len(states) <= 2)
    assert states == [(2, True), (3, True), (3, True), (3, False)]
    assert not list(Path("out").rglob("*.edited*"))


def test_stored_merge_and_rename_can_be_reverted(cli_runner, stored_units):
    editor = ResultEditor(Path("out"))
    entries = editor.get_snapshot().result.journal.entries
    assert sorted(entry.command for entry in entries) == ["merge", "rename"]
    for entry in entries:
        editor.execute(RevertEdit(entry.version))
    assert set(cli_runner.read_units()["cluster_name"]) == {"Cooking", "Astronomy", "Python programming"}
