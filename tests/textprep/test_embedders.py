import numpy as np
import pandas as pd
import pytest

from microclust.clustering import UnitClusterer, score_agreement
from microclust.common import InputError


class LetterCountEmbedder:
    """An embedder whose dimensions are letter counts."""

    shift = 0

    def encode(self, texts):
        return np.array([[text.count(letter) + self.shift for letter in "etaoinshrdlu"] for text in texts]) + 0.1


def test_custom_embedder_is_used_and_its_change_is_detected():
    model = UnitClusterer(2, encoder=LetterCountEmbedder()).fit(
        ["Guitar chords", "Tuning a guitar", "Bread dough", "Rye bread"]
    )
    assert model.predict(["Bread rolls"]) == model.labels_[2]
    model.encoder.shift = 1
    with pytest.raises(InputError, match="weights or settings have changed"):
        model.predict(["Bread rolls"])


@pytest.mark.parametrize("source", ["vector", "vectors.npy"])
def test_precomputed_embeddings_work_in_commands_and_estimator(cli_runner, source):
    truth = pd.factorize(cli_runner.sample["subject"])[0]
    vectors = np.eye(7)[truth] + np.random.default_rng(0).normal(0, 0.1, (300, 7))
    catalog = pd.DataFrame(
        {"id": cli_runner.sample["id"], "title": cli_runner.sample["title"], "vector": map(str, vectors.tolist())}
    )
    np.save("vectors.npy", vectors)
    cli_runner.run_catalog(catalog, "--clusters", 7, "--embeddings", source)
    labels = UnitClusterer(7).fit_predict(catalog[["title"]], embeddings=vectors)
    assert score_agreement(truth, labels)["accuracy"] > 95
    assert score_agreement(labels, cli_runner.read_units()["cluster"])["accuracy"] == 100
    cli_runner.invoke("split", "out", 0)
    catalog.assign(id=catalog["id"] + "b", title=catalog["title"] + " again").to_csv("new.csv", index=False)
    cli_runner.invoke("assign", "new.csv", "--model", "out", "--out", "assigned.csv", "--embeddings", source)
    catalog.drop(columns="vector").assign(id="x", title="Soup").to_csv("new.csv", index=False)
    assert "embeddings" in cli_runner.invoke(
        "assign", "new.csv", "--model", "out", "--out", "assigned.csv", exit_code=2
    )
