"""Edge-case catalogs, fitted through the estimator."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from microclust import UnitClusterer
from microclust.common import InputError
from microclust.corpora import Catalog
from microclust.flows import Options, cluster_catalog
from microclust.taxonomy import Result, _sampling
from tests.clustering.helpers import compute_accuracy

UNRELATED_TITLES = ["Guitar chords", "Bread dough", "Solar eclipse", "Python loops", "Mortgage rates"]


@pytest.mark.parametrize(("row_count", "k"), [(1, "auto"), (1, 1), (2, "auto"), (2, 2), (5, "auto"), (5, 2), (5, 5)])
def test_tiny_catalog_gives_result_and_warning(row_count, k):
    model = UnitClusterer(k).fit(UNRELATED_TITLES[:row_count])
    assert sorted(set(model.labels_)) == list(range(len(model.subjects_)))
    assert k in ("auto", len(model.subjects_))
    assert model.subjects_["cluster_name"].is_unique
    assert "the subjects are unreliable" in model.notes_[-1]


@pytest.mark.parametrize(
    ("titles", "k", "labels", "message"),
    [
        (UNRELATED_TITLES[:2] * 5, 4, None, "only 2 of the English texts"),
        (["Guitar", "guitar", "GUITAR!"], 2, None, "only 1 of the English texts"),
        (["", "the of and", "!!!"], "auto", None, "No unit has words"),
        ([], "auto", None, "no units"),
        (UNRELATED_TITLES, 2, list("abcab"), "name 3 subjects, but --clusters is 2"),
        (UNRELATED_TITLES, 3, list("aabbb"), "too few texts are unlabelled"),
        (UNRELATED_TITLES, 2, list("ab"), "5 units but 2 labels"),
    ],
)
def test_infeasible_input_error_names_the_cause(titles, k, labels, message):
    with pytest.raises(InputError, match=message):
        UnitClusterer(k).fit(titles, labels)


@pytest.mark.parametrize("k", [1, 11, 60])
def test_requested_cluster_count_is_returned(three_subjects, k):
    assert sorted(set(UnitClusterer(k).fit_predict(three_subjects))) == list(range(k))


def test_unit_without_terms_is_kept_with_a_note():
    units = UnitClusterer(2).fit(["", "the of and", "!!!", *UNRELATED_TITLES]).units_
    assert units["cluster"].isna().tolist() == [True] * 3 + [False] * 5
    assert units["note"][:3].tolist() == ["no text", *["only stop words, filler or punctuation"] * 2]


def test_assignments_are_invariant_to_duplicates_and_row_order(three_subjects):
    before = UnitClusterer().fit(three_subjects).units_
    duplicates = three_subjects.iloc[[0] * 300].assign(id=[f"copy {number}" for number in range(300)])
    shuffled = pd.concat([three_subjects, duplicates]).sample(frac=1, random_state=0)
    after = UnitClusterer().fit(shuffled).units_
    assert after["id"].tolist() == shuffled["id"].tolist()
    pd.testing.assert_frame_equal(after.set_index("id").loc[three_subjects["id"]].reset_index(), before)
    assert set(after["cluster"][after["id"].isin(duplicates["id"])]) == {before["cluster"][0]}


@pytest.mark.parametrize(("k", "labeled_count"), [(7, 3), ("auto", 1), ("auto", 4)])
def test_labels_name_their_subjects_and_new_subjects_still_form(sample, k, labeled_count):
    names = sample["subject"].unique()[:labeled_count]
    is_labeled = sample["subject"].isin(names) & (sample.groupby("subject").cumcount() < 5)
    model = UnitClusterer(k, labels="known").fit(sample.assign(known=sample["subject"].where(is_labeled)))
    is_correct = model.units_["cluster_name"] == sample["subject"]
    assert is_correct[is_labeled].all()
    assert is_correct[sample["subject"].isin(names)].mean() > 0.7
    assert compute_accuracy(sample["subject"], model.labels_) > 75
    assert k in ("auto", len(model.subjects_))


def test_label_overrides_contradicting_or_missing_text(three_subjects):
    labels = three_subjects["subject"].where(three_subjects.index < 30, "").tolist()
    labels[0] = "Cooking" if labels[0] != "Cooking" else "Astronomy"
    catalog = pd.concat([three_subjects, pd.DataFrame({"id": ["bare"], "title": ["Quiz"]})], ignore_index=True)
    units = UnitClusterer(4).fit(catalog, [*labels, "Tests"]).units_
    assert units["cluster_name"].iloc[[0, -1]].tolist() == [labels[0], "Tests"]
    assert units["cluster"].nunique() == 4


def test_unit_without_terms_follows_its_course_in_fit_and_predict(three_subjects):
    courses = three_subjects.drop_duplicates("subject")[["course", "subject"]]
    parts = courses.assign(title="Part 2", description="")
    # Without ids, the three added units are duplicates.
    catalog = pd.concat([three_subjects.drop(columns="id"), parts], ignore_index=True)
    model = UnitClusterer(3, course="course").fit(catalog)
    expected = model.labels_[courses.index].tolist()
    assert len(set(expected)) == 3
    assert model.labels_[-3:].tolist() == model.predict(parts).tolist() == expected
    assert model.predict(parts.assign(title="Part 3")).tolist() == expected
    assert model.predict(parts.assign(course="Another course")).tolist() == [-1] * 3


def test_second_language_gets_separate_subjects(three_subjects, bilingual):
    model = UnitClusterer(5).fit(bilingual)
    assert sorted(model.subjects_["language"]) == ["english"] * 3 + ["spanish"] * 2
    assert compute_accuracy(bilingual["subject"], model.labels_) > 90
    assert model.predict(["Una receta de pollo con ajo y aceite"])[0] == model.labels_[len(three_subjects)]
    labeled = UnitClusterer(3).fit(bilingual, bilingual["subject"].where(np.arange(len(bilingual)) < 30))
    assert len(labeled.subjects_) == 3


def test_language_added_incrementally_gets_new_subjects(three_subjects, bilingual):
    units = Catalog.from_data(bilingual).units
    first = cluster_catalog(units[: len(three_subjects) + 1], Options(clusters=3), Result())
    incremental = cluster_catalog(units, Options(clusters=3), first)
    clusters = incremental.get_assignments()["cluster"]
    assert clusters[: len(three_subjects)].equals(first.get_assignments()["cluster"][:-1])
    assert (clusters[len(three_subjects) + 1 :] >= 3).all()
    refitted = cluster_catalog(units, Options(clusters=clusters.nunique()), incremental, refit=True)
    assert (refitted.get_assignments()["cluster"] == clusters).mean() > 0.9


def test_second_language_of_real_catalog_spans_several_subjects(data):
    courses = pd.read_csv(data / "catalogs/edx_courses.csv", dtype=str, keep_default_na=False)
    clusters = UnitClusterer(20, text=["title", "summary"]).fit_predict(courses)
    assert len(set(clusters) - {-1}) == 20
    assert pd.Series(clusters[courses["language"] == "Español"]).value_counts(normalize=True).max() < 0.7


def test_units_outside_the_training_sample_are_assigned(sample, monkeypatch):
    monkeypatch.setattr(_sampling, "MAX_SAMPLE_SIZE", 180)
    model = UnitClusterer(7).fit(sample)
    assert len(model.result_.sample) == 180
    assert (model.labels_ >= 0).all()
    assert compute_accuracy(sample["subject"], model.labels_) > 80
    assert (UnitClusterer(7).fit_predict(sample[::-1])[::-1] == model.labels_).all()


def test_predict_matches_fit_and_rejects_novel_units(three_subjects):
    model = clone(UnitClusterer(3)).fit(three_subjects)
    assert (model.predict(three_subjects) == model.labels_).all()
    assert (model.predict(three_subjects.drop(columns="id")) == model.labels_).all()
    novel_titles = [
        "Private video",
        "Spanish lesson: conjugating ser and estar",
        "Los verbos irregulares del pretérito",
    ]
    assigned = model.assign([*novel_titles, "Roasting onions and garlic in butter"])
    assert assigned["cluster"].isna().tolist() == [True, True, True, False]
    assert assigned["note"][1] == "fits no subject"
    assert assigned["cluster"][3] == model.labels_[three_subjects["subject"] == "Cooking"][0]


def test_ambiguous_unit_has_lower_confidence(three_subjects):
    titles = ["Frying eggs in butter", "Frying eggs in butter, and planets"]
    clear, ambiguous = UnitClusterer(3).fit(three_subjects).assign(titles)["confidence"]
    assert 1 >= clear > ambiguous + 0.1 > 0.1


def test_integer_labels_become_cluster_ids(sample):
    y = np.where(sample.index < 120, 5 * (sample.index % 12), -1)
    assert (UnitClusterer().fit_predict(sample, y)[:120] == y[:120]).all()


def test_results_keep_the_input_index(sample):
    subset = sample.sample(100, random_state=0)
    model = UnitClusterer(7).fit(subset)
    assert model.units_["id"].equals(subset["id"])
    assert model.assign(subset[::3])["id"].equals(subset["id"][::3])


@pytest.mark.parametrize("language", ["pl", "polish", "PL_pl"])
def test_language_accepts_name_code_or_locale(language):
    model = UnitClusterer(2, language=language).fit(["Gotowanie zupy", "Zupy i sosy", "Akordy gitarowe", "Nowe akordy"])
    assert set(model.subjects_["language"]) == {"polish"}


def test_foreign_minority_is_rejected_or_assigned_by_subject(sample, bilingual):
    model = UnitClusterer(7).fit(pd.concat([sample, bilingual[-52::3]], ignore_index=True))
    foreign = model.units_[len(sample) :]
    subjects = model.units_["cluster"][sample["subject"].isin(["Cooking", "Astronomy"]).to_numpy().nonzero()[0]]
    assert (foreign["note"].eq("fits no subject") | foreign["cluster"].isin(subjects.value_counts().index[:2])).all()


def test_short_monolingual_titles_are_not_detected_as_mixed(data):
    model = UnitClusterer(8).fit(pd.read_csv(data / "hard/alura_lessons_pt_8.csv")["title"])
    assert set(model.subjects_["language"]) == {"portuguese"}
    assert not any("mixes" in note for note in model.notes_)
