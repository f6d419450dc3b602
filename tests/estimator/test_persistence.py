import numpy as np
import pytest

from microclust import UnitClusterer
from microclust.common import InputError


def test_estimator_and_commands_share_result_directory(cli_runner, catalog):
    model = UnitClusterer(3).fit(catalog[:-5]).rename(0, "From Python").save("out")
    cli_runner.invoke("move", "out", "From a command", "v0002", "--new")
    with pytest.raises(InputError, match="has changed since"):
        model.rename(1, "Stale").save("out")
    cli_runner.run_catalog(catalog)
    assert set(cli_runner.read_changes()["change"]) == {"new"}

    loaded = UnitClusterer.load("out")
    assert loaded.n_clusters == 3
    assert loaded.units_["cluster_name"].tolist() == cli_runner.read_units()["cluster_name"].tolist()
    assert loaded.topics_.shape == cli_runner.read_table("out/topics.csv").shape
    assert loaded.similar("v0002", 1)["cluster_name"].size == 1
    loaded.rename("From a command", "Both").save("out")
    assert {"From Python", "Both"} <= set(cli_runner.read_units()["cluster_name"])
    cli_runner.invoke("undo", "out")
    assert cli_runner.read_units().loc["v0002", "cluster_name"] == "From a command"


def test_labels_passed_to_fit_persist_after_refit_command(cli_runner, catalog):
    labels = np.where(catalog["id"] == "v0002", "Cooking", catalog["subject"])
    UnitClusterer().fit(catalog, labels).save("out")
    cli_runner.run_catalog(catalog, "--refit")
    assert cli_runner.read_units().loc["v0002", "cluster_name"] == "Cooking"
