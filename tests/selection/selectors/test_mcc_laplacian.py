import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import matthews_corrcoef, normalized_mutual_info_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import maxabs_scale
from sklearn.svm import LinearSVC

from microclust.selection import LaplacianScore, MCCLaplacian
from microclust.selection.selectors._mcc_laplacian import find_best_size, sample_validation_rows


@pytest.mark.parametrize("n_classes", [2, 3])
def test_matches_reference(n_classes):
    rng = np.random.default_rng(1)
    truth = np.append(np.arange(n_classes), rng.choice(n_classes, 150 - n_classes))
    X = rng.normal(size=(150, 7)) + truth[:, None] * [2, 1.5, 1, 0.5, 0, 0, 0]
    X, y = X - X.min(axis=0), np.where(np.arange(150) < 90, truth, -1)
    random_state = np.random.RandomState(0)
    seed = random_state.randint(2**31 - 1)
    rows, folds = sample_validation_rows(y, random_state)
    assert sorted(rows) == list(range(90))

    def compute_nmi(subset):
        clusters = KMeans(n_classes, n_init=1, random_state=seed).fit_predict(X[rows][:, subset])
        return normalized_mutual_info_score(y[rows], clusters)

    def compute_mcc(subset):
        svm, X_subset = LinearSVC(dual=False, class_weight="balanced", tol=1e-3), X[rows][:, subset]
        predicted = cross_val_predict(
            svm, maxabs_scale(X_subset - X_subset.min(axis=0)), y[rows], cv=PredefinedSplit(folds)
        )
        return matthews_corrcoef(y[rows], predicted)

    prefixes = {k: [sorted(LaplacianScore(n_neighbors=k).fit(X).order_[:m]) for m in range(1, 8)] for k in (2, 8, 30)}
    best_subsets = {k: max(subsets, key=compute_nmi) for k, subsets in prefixes.items()}
    k = max(best_subsets, key=lambda k: (compute_mcc(best_subsets[k]), -len(best_subsets[k])))
    for refined, subset in {
        False: best_subsets[k],
        True: max(prefixes[k][len(best_subsets[k]) - 1 :], key=compute_mcc),
    }.items():
        fitted = MCCLaplacian(n_neighbors=(2, 8, 30), link_labels=False, refined=refined, random_state=0).fit(X, y)
        assert (fitted.mcc_, fitted.n_neighbors_) == (pytest.approx(compute_mcc(subset)), k)
        assert fitted.get_support(indices=True).tolist() == subset


def test_labels_override_unrelated_cluster_structure():
    rng = np.random.default_rng(0)
    y, other = np.arange(200) < 20, np.arange(200) % 2
    X = rng.normal(size=(200, 4)) + np.column_stack([50 * other, 50 * other, 6 * y, 0 * y])
    assert MCCLaplacian(1, link_labels=False, random_state=0).fit(X, y).order_[0] in (0, 1)
    fitted = MCCLaplacian(random_state=0).fit(X, y)
    assert fitted.link_labels_
    assert fitted.get_support(indices=True).tolist() == [2]


def test_grid_search_approximates_best_size_in_few_evaluations():
    evaluated_sizes = set()

    def score_subset(subset):
        evaluated_sizes.add(len(subset))
        return -abs(np.log(len(subset) / 300))

    assert 260 < find_best_size(list(range(10_000)), score_subset) < 340
    assert len(evaluated_sizes) < 20


def test_validation_sample_keeps_all_rows_of_small_class():
    y = np.r_[np.zeros(50_000, dtype=int), np.ones(12, dtype=int), 2]
    rows, folds = sample_validation_rows(y, np.random.RandomState(0))
    assert np.bincount(y[rows]).tolist() == [2000, 12, 1]
    assert np.bincount(folds[y[rows] == 1]).tolist() == [4, 4, 4]


def test_accepts_one_label_per_class():
    X = np.random.default_rng(0).normal(size=(60, 5))
    assert MCCLaplacian(random_state=0).fit(X, np.r_[np.arange(25), np.full(35, -1)]).get_support().any()
