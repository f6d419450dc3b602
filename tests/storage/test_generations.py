"""The generations that runs and edits publish, and undoing them."""

import os
from pathlib import Path

import pytest


def test_undo_reverts_one_generation_at_a_time(cli_runner):
    catalog = cli_runner.three_subjects
    cli_runner.run_catalog(catalog[5:])
    first = cli_runner.read_units()
    cli_runner.run_catalog(catalog)
    second, changes = cli_runner.read_units(), cli_runner.read_changes()
    cli_runner.invoke("merge", "out", 0, 1)
    assert "Undid the merge" in cli_runner.invoke("undo", "out")
    assert cli_runner.read_units().equals(second)
    assert cli_runner.read_changes().equals(changes)
    cli_runner.invoke("undo", "out")
    assert cli_runner.read_units().equals(first)
    assert "nothing to undo" in cli_runner.invoke("undo", "out", exit_code=2)
    assert "5 new" in cli_runner.run_catalog(catalog)


def test_edits_share_files_and_are_undone(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects, "--clusters", 3)
    states = []
    for number, unit in enumerate(cli_runner.three_subjects["id"][:12]):
        states.append([Path("out", name).read_bytes() for name in ("units.csv", "clusters.csv", "run.json")])
        if number % 2:
            cli_runner.invoke("move", "out", number % 3, unit)
        else:
            cli_runner.invoke("rename", "out", 0, f"Name {number}")
    assert len(list(Path("out/.microclust").rglob("units*.parquet"))) == 2
    assert len(list(Path("out/.microclust").rglob("*.npz"))) == 1
    for state in reversed(states):
        cli_runner.invoke("undo", "out")
        assert [Path("out", name).read_bytes() for name in ("units.csv", "clusters.csv", "run.json")] == state
    assert "nothing to undo" in cli_runner.invoke("undo", "out", exit_code=2)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_edit_preserves_file_permissions(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects)
    Path("out/units.csv").chmod(0o600)
    cli_runner.invoke("rename", "out", 0, "Mine")
    assert {path.stat().st_mode & 0o777 for path in Path("out").rglob("units.csv")} == {0o600}


@pytest.mark.parametrize("name", ["units.csv", "clusters.csv", "run.json"])
def test_locked_file_leaves_previous_result_intact(cli_runner, monkeypatch, name):
    cli_runner.run_catalog(cli_runner.three_subjects)
    cli_runner.invoke("rename", "out", 0, "Mine")
    expected, replace = cli_runner.read_files(), os.replace

    def replace_unless_locked(source, target):
        if Path(target) == Path("out", name):
            raise PermissionError(13, "Permission denied", str(target))
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_unless_locked)
        for command in (("merge", "out", 0, 1), ("undo", "out")):
            assert "close the file" in cli_runner.invoke(*command, exit_code=2)
            assert cli_runner.read_files() == expected
    cli_runner.invoke("undo", "out")
    assert "Mine" not in set(cli_runner.read_units()["cluster_name"])
