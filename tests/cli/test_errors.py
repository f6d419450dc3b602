"""The exit codes and messages of invalid commands."""

import json
from pathlib import Path

import pytest

from microclust.storage import ResultStore

#: Each command, with a part of its error message.
INVALID_COMMANDS = {
    "run missing.csv --out new": "does not exist",
    "run empty.csv --out new": "empty.csv",
    "run catalog.csv --out new --text titel": "no column 'titel'",
    "run catalog.csv --out new --clusters 0": "clusters cannot be",
    "run catalog.csv --out new --features 9999": "features cannot be",
    "run catalog.csv --out new --clusters 400": "Cannot make 400 clusters",
    "run catalog.csv --out new --clusters 9999": "1 to 500",
    "run catalog.csv --out new --features many": "features cannot be",
    "run catalog.csv --out new --selector pso": "selector cannot be",
    "run catalog.csv --out new --selector srffs": "needs labels",
    "run catalog.csv --out new --language klingon": "language cannot be",
    "run catalog.csv --out catalog.csv": "Cannot write",
    "run out --out new": "is a result directory",
    "assign catalog.csv --model new --out new.csv": "contains no result",
    "assign catalog.csv --model catalog.csv --out new.csv": "contains no result",
    "assign missing.csv --model out --out new.csv": "does not exist",
    "assign catalog.csv --model out --out new.xlsx": "ends in .csv or .parquet",
    "assign catalog.csv --model out --out catalog.csv": "is an input",
    "assign catalog.csv --model out --out out/units.csv": "belongs to a result directory",
    "rename new 0 Name": "contains no result",
    "rename out 99 Name": "The subjects are: 0 ",
    "rename out 0 \x1b[2J": "plain text",
    "rename out 0 caf\udce9": "plain text",
    "rename out 1 taken": "already",
    "merge out 0 Taken": "two different",
    "move out 0 nobody": "No unit has the id 'nobody'",
    "move out 0 caf\udce9": "No unit has the id",
    "undo new": "contains no result",
}


def test_input_error_exits_with_2_and_changes_nothing(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects)
    cli_runner.invoke("rename", "out", 0, "Taken")
    Path("empty.csv").touch()
    files = cli_runner.read_files()
    for command, message in INVALID_COMMANDS.items():
        assert message in cli_runner.invoke(*command.split(), exit_code=2), command
    assert cli_runner.read_files() == files
    assert {path.name for path in Path().iterdir()} == {"catalog.csv", "empty.csv", "out"}


COMMANDS_READING_RESULT = (
    "run catalog.csv --out out",
    "assign catalog.csv --model out --out a.csv",
    "rename out 0 A",
    "undo out",
)


def test_comparison_directory_is_rejected_as_result(cli_runner):
    cli_runner.three_subjects.to_csv("catalog.csv", index=False)
    cli_runner.invoke("compare", "catalog.csv", "--out", "out", "--selector", "none", "--seeds", 1, "--features", 20)
    for command in COMMANDS_READING_RESULT:
        assert "contains a comparison" in cli_runner.invoke(*command.split(), exit_code=2)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model/model.json", json.dumps({"format": 99}), "format version 99"),
        ("model/classifier-0.npz", "PK", "damaged"),
        ("model/units-0.parquet", "", "damaged"),
        ("run.json", "{", "damaged"),
    ],
)
def test_newer_format_or_corrupt_file_is_rejected(cli_runner, name, content, message):
    cli_runner.run_catalog(cli_runner.three_subjects[:30])
    ResultStore("out").get_paths()[name].write_text(content)
    for command in COMMANDS_READING_RESULT:
        assert message in cli_runner.invoke(*command.split(), exit_code=2)
