import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from microclust import UnitClusterer
from microclust.corpora import RESULT_COLUMNS

ESTIMATOR_COLUMNS = [name for name in RESULT_COLUMNS if name not in ("cluster_path", "cluster_code")]


def test_demo_writes_all_files_and_matches_estimator(cli_runner):
    assert "300 units in" in cli_runner.invoke("demo", "--out", "out")
    names = {path.name for path in Path("out").iterdir()}
    assert names == {
        ".microclust",
        "clusters.csv",
        "duplicates.csv",
        "status.json",
        "taxonomy.json",
        "model",
        "questions.csv",
        "topics.csv",
        "report.html",
        "run.json",
        "units.csv",
        "units.parquet",
    }
    units, model = pd.read_parquet("out/units.parquet"), UnitClusterer().fit(cli_runner.sample)
    assert list(units) == [*cli_runner.sample, *ESTIMATOR_COLUMNS[1:]]
    pd.testing.assert_frame_equal(units[ESTIMATOR_COLUMNS], model.units_)
    subjects = cli_runner.read_table("out/clusters.csv")
    assert subjects["cluster_name"].tolist() == model.subjects_["cluster_name"].tolist()


def test_result_is_independent_of_thread_count_hash_seed_and_row_order(cli_runner):
    cli_runner.run_catalog(cli_runner.sample)
    cli_runner.sample[::-1].to_csv("reversed.csv", index=False)
    script = """from microclust.cli import main
for command in ("run reversed.csv --out other", "assign catalog.csv --model out --out same.csv"):
    main([*command.split(), "--direct"], standalone_mode=False)"""
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "3")
    subprocess.run([sys.executable, "-c", script], env=os.environ | threads | {"PYTHONHASHSEED": "7"}, check=True)
    assert cli_runner.read_table("other/units.csv").set_index("id")[::-1].equals(cli_runner.read_units())
    assert cli_runner.read_table("same.csv").set_index("id").equals(cli_runner.read_units())


def test_unusual_and_repeated_ids_are_preserved(cli_runner):
    ids = ["007", "1e5", "-Ab3x", "NA", "twice", "twice", "7"]
    catalog = cli_runner.three_subjects.assign(id=[*ids, *cli_runner.three_subjects["id"][len(ids) :]])
    cli_runner.run_catalog(catalog)
    cli_runner.invoke("move", "out", 2, "-Ab3x", "007", "twice")
    assert "Changes: none." in cli_runner.run_catalog(catalog.assign(extra="column"))
    units = pd.read_parquet("out/units.parquet")
    assert units["id"].tolist() == catalog["id"].tolist()
    assert units["cluster"][[0, 2, 4, 5]].tolist() == [2] * 4


@pytest.mark.parametrize("row_count", [1, 5])
def test_tiny_catalog_supports_edits_incremental_runs_and_refit(cli_runner, row_count):
    sample = cli_runner.sample
    cli_runner.run_catalog(sample[:row_count])
    cli_runner.invoke("rename", "out", 0, "First")
    cli_runner.run_catalog(sample[: row_count + 1])
    cli_runner.run_catalog(sample[:60], "--refit")
    assert (cli_runner.read_units()["cluster"] != "").all()
    assert "First" in set(cli_runner.read_units()["cluster_name"])
