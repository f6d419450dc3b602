from pathlib import Path

import pytest
from pydantic import ValidationError

from microclust.common import InputError
from microclust.flows import AssignSettings, CompareSettings, RunSettings

PATHS = {"inputs": ["a.csv"], "out": "out"}


def test_values_are_coerced_and_frozen():
    settings = RunSettings(**PATHS, clusters="30")
    assert (settings.inputs, settings.clusters, settings.selector) == ([Path("a.csv")], 30, "abbpso")
    with pytest.raises(ValidationError):
        settings.seed = 1


def test_explicit_default_value_survives_serialization():
    settings = RunSettings(**PATHS, seed=0)
    assert RunSettings(**settings.given()).model_fields_set == {"inputs", "out", "seed"}


@pytest.mark.parametrize(
    ("settings_class", "values", "message"),
    [
        (RunSettings, {"clustres": 3}, "no setting 'clustres'. Did you mean 'clusters'"),
        (RunSettings, {"zzz": 3}, "The settings are: inputs, out"),
        (RunSettings, {"clusters": 0}, "clusters cannot be 0: it should be 'auto' or an integer"),
        (RunSettings, {"clusters": "many"}, "clusters cannot be 'many'"),
        (
            RunSettings,
            {"selector": "pso"},
            "selector cannot be 'pso': it should be a scikit-learn selector, or one of abbpso, ",
        ),
        (RunSettings, {"seed": -1}, "seed cannot be -1"),
        (RunSettings, {"inputs": []}, "inputs cannot be"),
        (AssignSettings, {}, "'model' is required"),
        (CompareSettings, {"features": [10, 0]}, "features cannot be 0"),
    ],
)
def test_invalid_setting_gives_one_line_error(settings_class, values, message):
    with pytest.raises(InputError, match=message) as raised:
        settings_class(**PATHS | values)
    assert "\n" not in str(raised.value)
