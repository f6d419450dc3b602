"""A lower bound on the accuracy on the public catalogs."""

import numpy as np
import pandas as pd

from microclust.clustering import UnitClusterer, score_agreement


def test_mean_suite_accuracy_exceeds_threshold(data):
    scores = []
    for path in sorted((data / "suite").glob("*.csv")):
        catalog = pd.read_csv(path, dtype=str, keep_default_na=False)
        for seed in range(3):
            model = UnitClusterer(catalog["subject"].nunique(), random_state=seed)
            scores.append(
                score_agreement(catalog["subject"], model.fit_predict(catalog.drop(columns="subject")))["accuracy"]
            )
    assert len(scores) == 30
    assert np.mean(scores) > 73.9
