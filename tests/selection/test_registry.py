import subprocess
import sys

import pytest

from microclust.selection import SELECTOR_NAMES, make_selector


def test_selector_names_importable_without_numpy():
    code = "import sys; from microclust.selection import SELECTOR_NAMES; assert 'numpy' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("name", [name for name in SELECTOR_NAMES if name != "none"])
def test_make_selector_sets_supported_parameters(name):
    parameters = make_selector(name, 7, cluster_count=3, seed=11).get_params()
    assert parameters["n_features_to_select"] == 7
    assert parameters.get("n_clusters", 3) == 3
    assert parameters.get("random_state", 11) == 11
