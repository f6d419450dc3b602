import os
from pathlib import Path

import pandas as pd
import pytest

from microclust.common import InputError
from microclust.storage import open_table_writer

ROWS = pd.DataFrame({"title": ["Bread", "Crème brûlée", "Stars"], "cluster": [0, 0, 1]})


@pytest.mark.parametrize(("name", "read_table"), [("a.csv", pd.read_csv), ("a.PARQUET", pd.read_parquet)])
def test_batches_are_appended_to_one_table(tmp_path, name, read_table):
    path = tmp_path / "new" / name
    with open_table_writer(path, [], ["cluster"]) as write_rows:
        write_rows(ROWS[:2])
        write_rows(ROWS[2:])
        assert not path.exists()
    pd.testing.assert_frame_equal(read_table(path), ROWS)


def test_interrupted_write_keeps_previous_file(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("previous")
    with pytest.raises(KeyboardInterrupt), open_table_writer(path, [], ["cluster"]) as write_rows:
        write_rows(ROWS)
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "previous"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_replaced_file_keeps_permissions(tmp_path):
    path = tmp_path / "a.csv"
    path.touch(mode=0o600)
    with open_table_writer(path, [], ["cluster"]) as write_rows:
        write_rows(ROWS)
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.txt", "ends in .csv or .parquet"),
        ("inputs/catalog.csv", "is an input"),
        ("alias/catalog.csv", "is an input"),
        ("inputs/catalog.csv/a.csv", "Cannot write"),
        ("out/units.csv", "belongs to a result directory"),
        ("out/model/units.parquet", "belongs to a result directory"),
        ("out/.microclust/a.csv", "belongs to a result directory"),
    ],
)
def test_invalid_path_is_rejected(store, tmp_path, name, message):
    (tmp_path / "inputs").mkdir()
    ROWS.to_csv(tmp_path / "inputs/catalog.csv")
    (tmp_path / "alias").symlink_to("inputs")
    input_files = [tmp_path / "inputs/catalog.csv"]
    with pytest.raises(InputError, match=message), open_table_writer(tmp_path / name, input_files, ["cluster"]):
        pass


def test_new_file_in_result_directory_is_allowed(store):
    with open_table_writer(store.path / "assigned.csv", [], ["cluster"]) as write_rows:
        write_rows(ROWS)
    pd.testing.assert_frame_equal(pd.read_csv(store.path / "assigned.csv"), ROWS)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(
    "command",
    [
        ("assign", "new.csv", "--model", "out"),
        ("similar", "out"),
        ("select", "numbers.csv", "--selector", "lapscore"),
    ],
)
def test_command_replaces_its_own_output_but_no_catalog(cli_runner, store, command, suffix):
    cli_runner.sample[40:50].to_csv("new.csv", index=False)
    pd.DataFrame({"a": range(12), "b": [0, 1, 5] * 4, "c": [2, 3] * 6}).to_csv("numbers.csv", index=False)
    for _ in range(2):
        cli_runner.invoke(*command, "--out", f"output.{suffix}")
    getattr(cli_runner.sample, f"to_{suffix}")(catalog := Path(f"other.{suffix}"))
    content = catalog.read_bytes()
    assert "did not write" in cli_runner.invoke(*command, "--out", catalog, exit_code=2)
    assert catalog.read_bytes() == content


def test_assign_does_not_replace_its_output_once_the_model_was_run_on_it(cli_runner):
    cli_runner.run_catalog(cli_runner.three_subjects[:40])
    command = ("assign", "catalog.csv", "--model", "out", "--out", "assigned.csv")
    cli_runner.invoke(*command)
    cli_runner.invoke("run", "assigned.csv", "--out", "out")
    assert "is an input" in cli_runner.invoke(*command, exit_code=2)
