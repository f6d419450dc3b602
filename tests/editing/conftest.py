import shutil

import pandas as pd
import pytest

from microclust.corpora import SAMPLE
from microclust.flows import RunSettings, run_catalog
from microclust.storage import _generation


@pytest.fixture(scope="session")
def sample_result_directory(tmp_path_factory):
    """A run on the sample catalog without its `subject` column."""
    directory = tmp_path_factory.mktemp("sample")
    pd.read_csv(SAMPLE, dtype=str).drop(columns="subject").to_csv(directory / "catalog.csv", index=False)
    run_catalog(RunSettings(inputs=[directory / "catalog.csv"], out=directory / "out"))
    return directory


@pytest.fixture
def runner(cli_runner, sample_result_directory, monkeypatch):
    """`cli_runner` with a private copy of that run in `out`. Edits skip the report."""
    monkeypatch.setattr(_generation, "write_run_report", lambda path, *_: path.touch())
    shutil.copytree(sample_result_directory, ".", dirs_exist_ok=True)
    return cli_runner
