import pandas as pd
import pytest

from microclust.corpora import SAMPLE
from tests.clustering.helpers import add_spanish_units, extract_features


@pytest.fixture(scope="module")
def sample():
    return pd.read_csv(SAMPLE, dtype=str, keep_default_na=False)


@pytest.fixture
def three_subjects(sample):
    return sample[sample["subject"].isin(["Astronomy", "Cooking", "Python programming"])].reset_index(drop=True)


@pytest.fixture
def bilingual(three_subjects):
    return add_spanish_units(three_subjects)


@pytest.fixture(scope="module")
def features(sample):
    return extract_features(sample)


@pytest.fixture(scope="module")
def truth(sample, features):
    """The subject index of each unit of `features`."""
    return pd.factorize(sample["subject"])[0][features.corpus.rows]
