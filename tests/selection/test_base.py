"""The contract that all selectors share."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

from microclust.selection import (
    MCFS,
    RUFS,
    UDFS,
    AdaptiveBBPSO,
    LaplacianScore,
    MCCLaplacian,
    RandomSelector,
    SemiSupervisedReliefF,
    score_columns,
)

SELECTORS = [
    LaplacianScore(),
    MCFS(n_clusters=2),
    UDFS(n_clusters=2, max_iter=3),
    RUFS(n_clusters=3, max_iter=2, random_state=0),
    SemiSupervisedReliefF(),
    MCCLaplacian(n_neighbors=5, link_labels=True, random_state=0),
    RandomSelector(random_state=0),
    AdaptiveBBPSO(random_state=0),
]


def parametrize_selectors(selectors):
    return pytest.mark.parametrize("selector", selectors, ids=lambda selector: type(selector).__name__)


all_selectors = parametrize_selectors(SELECTORS)
supervised_selectors = parametrize_selectors([selector for selector in SELECTORS if selector.needs_labels])


def fit_clone(selector, X, y=None, size=3):
    y = np.arange(X.shape[0]) % 3 if y is None else y
    return clone(selector).set_params(n_features_to_select=size).fit(X, y)


@pytest.fixture
def X():
    """Three interleaved classes, separated by the first 3 of 12 features."""
    X = np.random.default_rng(0).random((60, 12))
    X[np.arange(60), np.arange(60) % 3] += 4
    return X


@all_selectors
def test_estimator_checks(selector):
    check_estimator(clone(selector).set_params(n_features_to_select=2), on_skip=None)


@all_selectors
def test_grid_search_pipeline_preserves_column_names(selector, X):
    frame, y = pd.DataFrame(X).add_prefix("c"), np.arange(60) % 3
    pipeline = Pipeline([("select", selector), ("classify", RidgeClassifier())])
    search = GridSearchCV(pipeline, {"select__n_features_to_select": [1, 12]}, cv=2, error_score="raise").fit(frame, y)
    assert search.best_score_ == 1
    fitted = fit_clone(selector, frame).set_output(transform="pandas")
    pd.testing.assert_frame_equal(fitted.transform(frame), frame.loc[:, fitted.get_support()])


@parametrize_selectors([s for s in SELECTORS if not isinstance(s, UDFS | RandomSelector | AdaptiveBBPSO)])
def test_selects_informative_features(selector, X):
    assert fit_clone(selector, X).get_support(indices=True).tolist() == [0, 1, 2]


@all_selectors
@pytest.mark.parametrize(("requested", "size"), [(10, 10), (1, 1), (0.25, 3), (0.001, 1), (1.0, 12), (99, 12)])
def test_subset_size(selector, X, requested, size):
    assert fit_clone(selector, X, size=requested).transform(X).shape == (60, size)


@pytest.mark.parametrize("requested", [0, -1, 1.5, "ten", np.nan])
def test_invalid_subset_size_raises(X, requested):
    with pytest.raises(ValueError, match="n_features_to_select"):
        LaplacianScore(requested).fit(X)


@parametrize_selectors([selector for selector in SELECTORS if selector.nested])
def test_nested_ranking_independent_of_size(selector, X):
    assert set(fit_clone(selector, X, size=2).order_[:7]) == set(
        fit_clone(selector, X, size=7).get_support(indices=True)
    )


@all_selectors
def test_wide_sparse_input_stays_sparse(selector):
    X = sparse.random_array((1000, 50_000), density=0.0002, format="csr", rng=0)
    y = np.where(np.arange(1000) < 100, np.arange(1000) % 3, -1)
    tracemalloc.start()
    X_selected = fit_clone(selector, X, y, size=10).transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sparse.issparse(X_selected)
    assert X_selected.shape == (1000, 10)
    assert peak < 200e6  # half of a dense copy


@all_selectors
@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix, sparse.csc_array])
def test_read_only_input_not_modified(selector, X, container):
    X_input = container(X)
    for array in (X_input.data, X_input.indices, X_input.indptr) if sparse.issparse(X_input) else (X_input,):
        array.flags.writeable = False
    fit_clone(selector, X_input)
    assert (sparse.csr_array(X_input).toarray() == X).all()


@all_selectors
def test_sparse_matches_dense(selector, X):
    X[X < 0.3] = 0
    assert (fit_clone(selector, X).get_support() == fit_clone(selector, sparse.csr_array(X)).get_support()).all()


EDGE_CASES = {
    "zero rows": lambda X: X * (np.arange(60) > 9)[:, None],
    "huge": lambda X: X * 1e300,
    "huge float32": lambda X: (X * 1e30).astype(np.float32),
    "tiny": lambda X: X * 1e-300,
    "one huge column": lambda X: X * np.r_[1e200, np.ones(11)],
    "one outlier": lambda X: X * np.r_[1e9, np.ones(59)][:, None],
    "two rows": lambda X: X[:2],
    "four rows": lambda X: X[:4],
    "disconnected": lambda X: X + 1000 * (np.arange(60) // 6)[:, None],
    "two distinct rows": lambda X: X[np.arange(60) % 2],
    "equal columns": lambda X: X[:, [0] * 12],
    "no shared column": lambda X: np.eye(12),
}


@all_selectors
@pytest.mark.parametrize("edge_case", EDGE_CASES)
def test_edge_cases_give_finite_scores_with_constant_columns_last(selector, X, edge_case):
    X = np.insert(EDGE_CASES[edge_case](X), [0, 5], [7, 0], axis=1)
    for X_input in (X, sparse.csr_array(X)):
        fitted = fit_clone(selector, X_input)
        assert np.isfinite(fitted.scores_).all()
        assert fitted.scores_[[0, 6]].max() < np.delete(fitted.scores_, [0, 6]).min()
        assert fitted.get_support().sum() == 3


@all_selectors
def test_all_columns_constant(selector):
    assert fit_clone(selector, np.ones((6, 5))).get_support().sum() == 3


@parametrize_selectors([s for s in SELECTORS if not isinstance(s, AdaptiveBBPSO)])
def test_scores_invariant_to_scale(selector, X):
    np.testing.assert_allclose(fit_clone(selector, X * 2.0**500).scores_, fit_clone(selector, X).scores_)


@supervised_selectors
def test_many_classes_with_string_labels_and_singleton(selector):
    y = np.append(np.arange(120) % 12, 12)
    X = np.random.default_rng(0).integers(0, 2, (121, 8)).astype(float)
    X[:, 5] = y
    names = np.random.default_rng(1).permutation(list("abcdefghijklm"))
    by_number, by_name = fit_clone(selector, X, y, size=1), fit_clone(selector, X, names[y], size=1)
    assert by_number.order_[0] == 5
    np.testing.assert_allclose(by_name.scores_, by_number.scores_)


@supervised_selectors
@pytest.mark.parametrize("missing_label", [None, np.nan, pd.NA, "", " ", "-1", -1.0])
def test_missing_label_representations_equivalent(selector, X, missing_label):
    expected = fit_clone(selector, X, [0, 1, 2] * 4 + [-1] * 48).scores_
    assert (fit_clone(selector, X, ["a", "b", "c"] * 4 + [missing_label] * 48).scores_ == expected).all()


@supervised_selectors
@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "requires y to be passed"),
        ([""] * 60, "at least 2 classes; got 0"),
        ([-1, 1] * 30, "got 1 class.*-1 mark unlabelled"),
        ([0, 1], r"shape \(60,\)"),
        (np.linspace(0, 1, 60), "continuous"),
        (np.arange(60), "identifiers"),
    ],
)
def test_invalid_labels_raise(selector, X, y, message):
    with pytest.raises(ValueError, match=message):
        clone(selector).fit(X, y)


@all_selectors
def test_score_columns_accepts_selector(selector, X):
    table = pd.DataFrame(X[:, :5]).round(2).astype(str).add_prefix("c")
    table = table.assign(colour=["red", "?", "blue"] * 20, name=[f"unit {i}" for i in range(60)], same="x")
    labels = pd.Series(["a", "b", "c"] * 5 + [""] * 45)
    result = score_columns(table, clone(selector).set_params(n_features_to_select=4), labels)
    assert result["feature"].tolist() == table.columns.tolist()
    assert result["selected"].sum() == result["selected"][:6].sum() == 4
    assert result["score"][6:].max() < result["score"][:6].min()


def test_concurrent_fits_match_sequential_fits(X):
    def compute_scores(selector):
        return fit_clone(selector, X).scores_

    with ThreadPoolExecutor(4) as pool:
        concurrent_scores = list(pool.map(compute_scores, SELECTORS * 2))
    np.testing.assert_array_equal(concurrent_scores, [compute_scores(selector) for selector in SELECTORS] * 2)


@pytest.mark.parametrize("layout", ["C", "F"])
def test_low_density_array_matches_sparse(layout):
    terms = sparse.random_array((60, 200), density=0.03, rng=0, format="csr")
    compute_scores = fit_clone(LaplacianScore(), terms.toarray(order=layout)).scores_
    np.testing.assert_array_equal(compute_scores, fit_clone(LaplacianScore(), terms).scores_)
