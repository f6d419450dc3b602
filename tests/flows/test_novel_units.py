"""Units that belong to no subject of the catalog, by their topic or by their language."""

import pandas as pd
import pytest

from microclust import UnitClusterer

TEXT_COLUMNS = ["title", "description"]


def read_texts(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_units_of_an_unrelated_subject_are_rejected(data):
    model = UnitClusterer(5).fit(read_texts(data / "suite/khan_mixed_5.csv")[TEXT_COLUMNS][:700])
    unrelated = read_texts(data / "suite/udemy_4.csv").query("subject == 'Web Development'")[:100]
    assert (model.predict(unrelated[TEXT_COLUMNS]) >= 0).sum() <= 5


@pytest.mark.parametrize("chinese_count", [20, 300])
def test_chinese_units_share_no_subject_with_english_units(data, cli_runner, chinese_count):
    chinese = read_texts(data / "catalogs/icourse163_zh.csv")[:chinese_count]
    labels = UnitClusterer().fit_predict(pd.concat([chinese, cli_runner.sample], ignore_index=True)[TEXT_COLUMNS])
    assert set(labels[:chinese_count]) & set(labels[chinese_count:]) <= {-1}
