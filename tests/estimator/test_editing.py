import pickle

import pytest
from sklearn.exceptions import NotFittedError

from microclust import UnitClusterer


def test_chained_edits_are_kept_by_pickle_and_predict(catalog):
    model = UnitClusterer(3).fit(catalog).rename(0, "First").move("Outliers", "v0002", new=True)
    sheet = model.units_.copy()
    sheet.loc[sheet["id"] == "v0001", "cluster_name"] = "Outliers"
    model.apply(sheet).split("First", 2).learn()
    units = pickle.loads(pickle.dumps(model)).units_.set_index("id")
    assert units.loc[["v0001", "v0002"], "cluster_name"].tolist() == ["Outliers"] * 2
    assert len(model.subjects_) == 5
    assert (model.predict(catalog) == model.labels_).all()


def test_edit_requires_fitted_model():
    with pytest.raises(NotFittedError):
        UnitClusterer().rename(0, "First")
