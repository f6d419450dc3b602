"""End-to-end quality of the subjects and their names."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest, VarianceThreshold, chi2

from microclust import selection
from microclust.clustering import UnitClusterer
from microclust.common import InputError
from tests.clustering.helpers import compute_accuracy


def score_model(catalog, model):
    return compute_accuracy(catalog["subject"], model.labels_)


def get_name_words(model):
    return set(re.findall(r"\w+", " ".join(model.subjects_[["cluster_name", "topics"]].to_numpy().ravel()).lower()))


def test_sample_subjects_are_found_and_named(sample):
    model = UnitClusterer().fit(sample)
    assert score_model(sample, model) > 80
    assert model.subjects_["cluster_name"].is_unique
    assert len(model.result_.diagnostics[0].scores) > 10
    assert "next came" in model.notes_[0]
    assert not any("weak" in note for note in model.notes_)
    assert {"Cooking", "Astronomy", "Photography", "Python programming"} < set(model.subjects_["cluster_name"])
    for subject in model.subjects_.itertuples():
        assert bool(subject.topics) == (subject.units >= 40)
        assert subject.description.startswith(f"Covers {subject.top_terms.split(',')[0]}")


def test_specialized_catalog_gets_distinct_names_from_its_text():
    aspects = ["basics", "functions", "loops", "strings", "classes", "debugging", "testing", "packages"]
    names = (
        UnitClusterer(5)
        .fit([f"{language} {aspect}" for language in ("C++", "C#", "R") for aspect in aspects])
        .subjects_
    )
    assert len({frozenset(name.lower().split()) for name in names["cluster_name"]}) == 5
    assert "Computer science" not in set(names["cluster_name"])


def test_fold_improves_accuracy(sample):
    assert (
        score_model(sample, UnitClusterer(7).fit(sample))
        > score_model(sample, UnitClusterer(7, fold=False).fit(sample)) + 20
    )


def test_boilerplate_affects_neither_subjects_nor_names(sample):
    biography = " Marlowe Finch trained as a veterinary surgeon, breeds alpacas and hosts a weekly gardening podcast."
    catalog = sample.assign(description=sample["description"] + np.where(sample.index % 2, biography, ""))
    model = UnitClusterer(7).fit(catalog)
    assert score_model(catalog, model) > 85
    assert not get_name_words(model) & {"marlowe", "finch", "veterinary", "surgeon", "alpacas", "gardening", "podcast"}


def test_filler_titles_form_no_subject(sample):
    described = sample[sample["description"] != ""].reset_index(drop=True)
    filler = np.where(described.index % 2, "Introduction", "Quiz 3 (March 2020)")
    catalog = described.assign(title=described["title"].where(described.index % 3 > 0, filler))
    model = UnitClusterer(7).fit(catalog)
    assert score_model(catalog, model) > 80
    assert not get_name_words(model) & {"introduction", "quiz", "march", "2020"}


def test_small_subjects_are_found_beside_a_dominant_subject(data):
    khan = pd.read_csv(data / "catalogs/khan_videos.csv", dtype=str, keep_default_na=False)
    small = khan[khan["subject"].isin(["Geometry", "Finance and capital markets"])].groupby("subject").head(47)
    catalog = pd.concat([khan[khan["subject"] == "Health and medicine"], small])
    for k in (3, "auto"):
        assert score_model(catalog, UnitClusterer(k).fit(catalog)) > 85


def test_random_words_give_result_and_warning(sample):
    words = sorted(set(" ".join(sample["description"]).split()))
    model = UnitClusterer().fit([" ".join(row) for row in np.random.default_rng(0).choice(words, (200, 8))])
    assert (model.labels_ >= 0).all()
    assert any("weak" in note for note in model.notes_)


def test_courses_improve_accuracy_and_shuffled_courses_are_harmless(sample):
    titles = sample.drop(columns="description")
    shuffled = titles.assign(course=titles["course"].sample(frac=1, random_state=0).to_numpy())
    baseline = score_model(titles, UnitClusterer(7).fit(titles))
    assert score_model(titles, UnitClusterer(7, course="course").fit(titles)) > baseline + 5
    assert score_model(titles, UnitClusterer(7, course="course").fit(shuffled)) > baseline - 5


@pytest.mark.parametrize("selector", [*selection.SELECTOR_NAMES, VarianceThreshold(0.001), SelectKBest(chi2, k=30)])
def test_every_selector_works_in_the_estimator(sample, selector):
    catalog = sample[sample["subject"].isin(["Cooking", "Astronomy"])]
    model, labels = UnitClusterer(2, selector=selector), None
    if selector in ("srffs", "mcc-laplacian") or isinstance(selector, SelectKBest):
        with pytest.raises(InputError, match="--labels"):
            model.fit(catalog)
        labels = catalog["subject"].where(np.arange(len(catalog)) % 3 == 0)
    assert score_model(catalog, model.fit(catalog, labels)) > 85
