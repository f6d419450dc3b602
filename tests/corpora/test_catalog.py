import numpy as np
import pandas as pd
import pytest

from microclust.common import InputError
from microclust.corpora import Catalog, Columns


def test_converts_dtypes_without_mutating_input():
    frame = pd.DataFrame({"id": [7.0, np.nan, 7.0], "title": [101, None, "NA"], "url": ["", "u", ""]}, index=[4, 4, 1])
    before = frame.copy()
    catalog = Catalog.from_data(frame)
    assert catalog.units[["id", "title"]].to_dict("index") == {
        0: {"id": "7", "title": "101"},
        1: {"id": "u", "title": ""},
        2: {"id": "7", "title": "NA"},
    }
    assert set(catalog.units.dtypes) == {pd.StringDtype("pyarrow", np.nan)}
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("convert", [list, tuple, np.array, pd.Series, iter, lambda titles: np.array(titles)[:, None]])
def test_missing_id_is_hash_of_normalized_text(convert):
    ids = Catalog.from_data(convert(["Café noir", "Ions", " Cafe\u0301\xa0noir"])).units["id"].tolist()
    assert ids[0] == ids[2] != ids[1] == Catalog.from_data(["Ions"]).units["id"][0]


def test_labels_use_most_frequent_spelling():
    frame = pd.DataFrame({"title": list("abcde"), "y": ["MATH ", "Math", " Math", None, "Art"]})
    assert Catalog.from_data(frame, Columns(labels="y")).units["label"].tolist() == ["Math"] * 3 + ["", "Art"]


@pytest.mark.parametrize("data", ["one title", 3, np.ones((2, 2))])
def test_rejects_unsupported_data_types(data):
    with pytest.raises(InputError, match="Expected"):
        Catalog.from_data(data)
