"""`UnitClusterer` in scikit-learn and in notebooks."""

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from microclust import UnitClusterer


def test_transform_returns_subject_probabilities(catalog):
    model = UnitClusterer(3).set_output(transform="pandas")
    probabilities = model.fit_transform(catalog)
    assert probabilities.index.equals(catalog.index)
    assert (probabilities.idxmax(axis=1) == model.units_["cluster_name"]).mean() > 0.95
    assert model.transform(["Telescopes", "the of"]).sum(axis=1).tolist() == pytest.approx([1, 0], abs=5e-4)
    assert model.merge(0, 1).transform(["Telescopes"]).shape == (1, 2)


def test_clusterer_works_as_pipeline_transformer(catalog):
    texts, subjects = catalog[["title", "description"]], catalog["subject"]
    pipeline = make_pipeline(UnitClusterer(), LogisticRegression()).fit(texts[::2], subjects[::2])
    assert pipeline.score(texts[1::2], subjects[1::2]) > 0.85


def test_grid_search_with_default_scorer_finds_cluster_count(catalog):
    search = GridSearchCV(UnitClusterer(), {"n_clusters": [1, 2, 3, 9]}, cv=2, error_score="raise").fit(catalog)
    assert search.best_params_ == {"n_clusters": 3}
    assert search.score(catalog, catalog["subject"]) > 0.8


def test_html_representation_is_escaped_report_in_sandboxed_iframe(catalog):
    assert "iframe" not in UnitClusterer()._repr_html_()
    model = UnitClusterer(3).fit(catalog).rename(0, '"><script>x</script>')
    html = model._repr_mimebundle_()["text/html"]
    assert html.startswith('<iframe sandbox="')
    assert html.count("<") == 2
    assert "in 3 subjects" in html


def test_html_representation_does_not_modify_result(catalog):
    model = UnitClusterer().fit(catalog, catalog["subject"])
    before = model.result_
    model._repr_html_()
    assert model.result_ is before
