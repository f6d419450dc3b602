import numpy as np
import pandas as pd
import pytest

from microclust.clustering import recommend_selector

SCORES = {"mcfs": 78, "abbpso": 70, "random": 69, "none": 68, "udfs": 10}


def get_recommendation(scores, sd=0.5, seed_count=3, unit_count=5000, **deviations):
    """`scores` gives the accuracy of each selector, folded at the default size."""
    rows = [(name, True, 40, score, deviations.get(name, sd), "") for name, score in scores.items()]
    table = pd.DataFrame(rows, columns=["selector", "fold", "features", "accuracy", "accuracy_sd", "error"])
    return recommend_selector(table.sort_values("accuracy", ascending=False), "accuracy", seed_count, unit_count, 40, 5)


def test_significant_winner_is_recommended_with_its_options():
    assert get_recommendation(SCORES).startswith(
        "Use --clusters 5 --selector mcfs --features 40 (accuracy 78.0), which beats the default"
    )


@pytest.mark.parametrize(
    "variance_source", [{"mcfs": 9}, {"random": 5}, {"unit_count": 60}], ids=["seeds", "terms", "units"]
)
def test_each_variance_component_can_explain_a_lead(variance_source):
    assert get_recommendation(SCORES, **variance_source).startswith(
        "Keep the default, --clusters 5 --selector abbpso --features 40 (accuracy 70.0): the lead"
    )


def test_controls_are_mentioned_only_when_tied_with_the_best():
    assert get_recommendation({"abbpso": 70, "random": 69.8, "none": 50}).endswith(
        "highest; random terms do about as well."
    )
    assert get_recommendation({"abbpso": 70, "random": 50, "none": 50}).endswith("it scored highest.")


def test_controls_are_the_baseline_when_the_default_is_absent():
    assert get_recommendation({"mcfs": 70, "random": 50, "none": 50}).startswith("Use --clusters 5 --selector mcfs")
    assert get_recommendation({"mcfs": 70, "random": 50, "none": 69.8}).startswith("No selector beats all terms")


def test_single_seed_gives_no_recommendation():
    assert get_recommendation(SCORES, sd=np.nan, seed_count=1).startswith("One seed cannot")


def test_false_positive_rate_is_low_among_equal_rows():
    names, recommendations = ["abbpso", "random", "none", *(f"other {i}" for i in range(20))], []
    for runs in np.random.default_rng(0).normal(70, 3, (60, len(names), 3)):
        deviations = dict(zip(names, runs.std(axis=1, ddof=1), strict=True))
        recommendations.append(get_recommendation(dict(zip(names, runs.mean(axis=1), strict=True)), **deviations))
    assert sum(sentence.startswith("Use") for sentence in recommendations) <= 3
    assert sum(sentence.startswith("The differences are noise") for sentence in recommendations) > 40
