import pickle
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from microclust import UnitClusterer, clustering
from microclust.clustering import score_agreement
from microclust.common import InputError
from microclust.corpora import SAMPLE, Columns, read_catalog
from microclust.flows import Options, Stages, compare_selectors
from microclust.flows._selector_grid import Benchmark, Selection, _score_selection
from microclust.selection import MCFS


@pytest.fixture(scope="module")
def units():
    return read_catalog([SAMPLE], Columns(truth="subject")).units.iloc[::2].reset_index(drop=True)


def compare_units(units, selectors=("lapscore",), sizes=(30,), seeds=2, stages=None, **options):
    return compare_selectors(units, Options(**options), selectors, sizes, seeds, stages or Stages())


def get_scores(comparison):
    table = comparison.table.drop(columns=["seconds", "seconds_sd"])
    return table.set_index(["selector", "fold", "features"]).sort_index()


@pytest.fixture
def selector_calls(monkeypatch):
    """The selector name and the labels of each call of `select_terms`."""
    calls, select_terms = [], clustering.select_terms

    def record_call(features, name, size, cluster_count, labels, *args):
        calls.append((name, labels))
        return select_terms(features, name, size, cluster_count, labels, *args)

    monkeypatch.setattr(clustering, "select_terms", record_call)
    return calls


@pytest.mark.parametrize(("selector", "fold"), [("abbpso", True), ("lapscore", False), ("rufs", True)])
def test_row_matches_runs_with_same_settings(units, selector, fold):
    comparison = compare_units(units, [selector], (25, 60))
    model = UnitClusterer(units["truth"].nunique(), selector=selector, n_features=25, fold=fold)
    runs = [model.set_params(random_state=seed).fit_predict(units[["title", "description"]]) for seed in range(2)]
    accuracy = [score_agreement(units["truth"], clusters)["accuracy"] for clusters in runs]
    row = get_scores(comparison).loc[selector, fold, 25]
    assert (row["accuracy"], row["accuracy_sd"]) == pytest.approx((np.mean(accuracy), np.std(accuracy, ddof=1)))


def test_equal_fits_are_shared_across_sizes_and_seeds(units, selector_calls):
    table = compare_units(units, ["lapscore", "mcfs", "abbpso"], (20, 30)).table
    counts = pd.Series([name for name, _ in selector_calls]).value_counts().to_dict()
    assert counts == {
        "lapscore": 1,
        "mcfs": 2,
        "abbpso": 4,
        "random": 2,
        "none": 2,
    }  # feature extraction uses "none" once
    assert len(table) == 4 * 2 * 2 + 2
    assert table["accuracy"].is_monotonic_decreasing


def test_scores_are_independent_of_row_order_and_serialization(units):
    class PicklingStages(Stages):
        def map(self, stage, batches, *shared_args):
            batches, shared_args = pickle.loads(pickle.dumps((list(batches), shared_args)))
            return (pickle.loads(pickle.dumps(result)) for result in super().map(stage, batches, *shared_args))

    comparison = compare_units(units[::-1], stages=PicklingStages())
    pd.testing.assert_frame_equal(get_scores(comparison), get_scores(compare_units(units)))


def test_truth_is_not_used_for_fitting(units, selector_calls):
    comparison = compare_units(units, ["lapscore", "srffs"])
    shuffled = compare_units(units.assign(truth=np.random.default_rng(0).permutation(units["truth"].tolist())))
    assert get_scores(comparison)["clarity"].equals(get_scores(shuffled)["clarity"])
    assert all((labels == -1).all() for _, labels in selector_calls)
    assert "Skipped for lack of labels: srffs." in comparison.notes[0]


def test_labels_reach_only_selector_and_are_excluded_from_scoring(units):
    is_labelled = units.index % 3 == 0
    labelled = units.assign(label=units["truth"].where(is_labelled, ""))
    scores = get_scores(compare_units(labelled, ["srffs"]))
    expected = get_scores(compare_units(units.assign(truth=units["truth"].mask(is_labelled, "")), []))
    pd.testing.assert_frame_equal(scores.drop("srffs"), expected)
    assert (scores["error"] == "").all()


def test_duplicate_of_labelled_text_is_excluded_from_scoring(units):
    comparison = compare_units(pd.concat([units, units[:50].assign(label=units["truth"][:50])]), ["srffs"])
    assert f"texts: 50. Every row is scored on the {len(units) - 50} other units" in comparison.notes[0]


def test_half_of_labels_are_held_out_when_they_cover_truth(units, selector_calls):
    comparison = compare_units(units.assign(label=units["truth"]), ["srffs"])
    held_out_count = (dict(selector_calls)["srffs"] < 0).sum()
    assert held_out_count == (units["truth"].value_counts() // 2).sum()
    assert f"scored on the {held_out_count} other units" in comparison.notes[1]


def test_failing_selector_does_not_affect_other_rows(units, monkeypatch):
    monkeypatch.setattr(MCFS, "_compute_scores", lambda *_: 1 / 0)
    comparison = compare_units(units, ["mcfs", "lapscore"])
    assert get_scores(comparison).loc["mcfs", "error"].str.startswith("ZeroDivisionError").all()
    assert comparison.notes[0].startswith("mcfs failed in 2 of its rows.")
    pd.testing.assert_frame_equal(get_scores(comparison).drop("mcfs"), get_scores(compare_units(units)))


def test_rows_are_ranked_by_clarity_without_truth(units):
    comparison = compare_units(units.assign(truth=""))
    assert comparison.table["accuracy"].isna().all()
    assert comparison.table["clarity"].dropna().is_monotonic_decreasing
    assert comparison.clusters > 1
    assert "(clarity 0." in comparison.recommendation


def test_clarity_is_discounted_for_dominant_cluster(monkeypatch):
    groups = np.repeat([0, 1, 2], [49, 49, 2])
    adjacency = groups == groups[:, None]
    features = SimpleNamespace(transitions=sparse.csr_array(adjacency / adjacency.sum(axis=1, keepdims=True)))
    benchmark = Benchmark(features, cluster_count=2, labels=np.full(100, -1), truth=pd.Series())
    monkeypatch.setattr(clustering, "fold_terms", lambda *_: None)

    def score_clarity(labels):
        monkeypatch.setattr(clustering, "cluster_units", lambda *_: labels)
        return _score_selection(benchmark, Selection(None), size=1, fold=True, seed=0)["clarity"]

    assert score_clarity(np.minimum(groups, 1)) == pytest.approx(1)
    assert score_clarity(groups // 2) < 0.2


def test_sizes_are_clipped_to_vocabulary(units):
    comparison = compare_units(units, sizes=(4000, 5000), seeds=1)
    (size,) = comparison.table.query("selector == 'random' and fold")["features"]
    assert comparison.notes[0].startswith(f"There are {size} terms to choose from")


def test_multilingual_catalog_is_compared_in_main_language(units):
    topics = ["la historia de España", "las ecuaciones", "los animales del mar", "la música", "el cuerpo humano"]
    pairs = product(topics, repeat=2)
    titles = [f"Una lección sobre {first} y {second} para los estudiantes que empiezan" for first, second in pairs]
    spanish = pd.DataFrame({"title": titles + [f"Vamos a repasar: {title}" for title in titles]})
    comparison = compare_units(pd.concat([units, spanish]).fillna(""), [], seeds=1)
    assert comparison.units == len(units)
    assert f"Only its {len(units)} English texts" in comparison.notes[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"clusters": 1}, "2 to 500"),
        ({"clusters": 400}, "does not exceed"),
        ({"seeds": 101}, "seeds"),
        ({"sizes": [9999]}, "features"),
    ],
)
def test_invalid_arguments_are_rejected(units, settings, message):
    with pytest.raises(InputError, match=message):
        compare_units(units, **settings)
