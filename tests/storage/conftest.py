import shutil

import pandas as pd
import pytest

from microclust.corpora import SAMPLE
from microclust.flows import RunSettings, run_catalog
from microclust.storage import ResultStore


@pytest.fixture(scope="session")
def published_directory(tmp_path_factory):
    """The result of a run on 40 units of the sample catalog, and a duplicate of the first."""
    directory = tmp_path_factory.mktemp("published")
    catalog = pd.read_csv(SAMPLE, dtype=str)[:40]
    pd.concat([catalog, catalog[:1].assign(id="copy")]).to_csv(directory / "catalog.csv", index=False)
    run_catalog(RunSettings(inputs=[directory / "catalog.csv"], out=directory / "out", clusters=3))
    return directory / "out"


@pytest.fixture
def store(published_directory, tmp_path):
    """A store on a private copy of `published_directory`."""
    return ResultStore(shutil.copytree(published_directory, tmp_path / "out"))
