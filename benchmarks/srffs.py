"""The SRfFS paper's experiment: 30% of the training rows labelled, five categorical tables, three classifiers.

In each of ten folds the selector is fitted on the training rows, with 30% of their labels. The classifier is then
trained on the selected features with all training labels, so the accuracy measures only the subset.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.naive_bayes import BernoulliNB
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from benchmarks._common import get_data_path, print_table, read_text_table
from microclust.selection import RandomSelector, SemiSupervisedReliefF
from microclust.selection._rough_sets import CategoricalTable

TABLES = ("dermatology", "house_votes", "kr_vs_kp", "mushroom", "soybean")
CLASSIFIERS = {
    "logistic regression": LogisticRegression(max_iter=1000),
    "linear SVM": LinearSVC(dual=False),
    "naive Bayes": BernoulliNB(),
}
LABELLED_FRACTION = 0.3


def rank_by_sfsr(X: np.ndarray, y: np.ndarray, k: int = 10) -> np.ndarray:
    """Rank features by SFSR, the paper's baseline: a row's misses are the hits of each class's nearest labelled row."""
    is_varying = np.ptp(X, axis=0) > 0
    is_labelled = y >= 0
    table = CategoricalTable(X[:, is_varying], metric="rough", max_categories=20, n_bins=5)
    hits = table.find_nearest(np.flatnonzero(is_labelled), np.flatnonzero(~is_labelled), k)
    priors = pd.Series(y[is_labelled]).value_counts(normalize=True)
    misses = sum(
        prior * table.find_nearest(np.flatnonzero(is_labelled & (y != label)), np.flatnonzero(y == label), 1) @ hits
        for label, prior in priors.items()
    )
    pairs = sparse.diags_array(1 / (1 - priors.reindex(y, fill_value=0).to_numpy())) @ misses - hits
    weights = np.full(X.shape[1], -np.inf)
    weights[is_varying] = table.sum_mismatches(pairs, sparse.csr_array(np.ones((1, len(y)))))[0]
    return np.argsort(-weights, kind="stable")


def encode_column(column: pd.Series) -> np.ndarray:
    """Return category codes, with "?" as a category. Dermatology's age is discretized into five bins."""
    if column.nunique() > 20:
        column = pd.qcut(pd.to_numeric(column, errors="coerce"), 5)
    return pd.factorize(column, use_na_sentinel=False)[0]


def compute_rankings(X: np.ndarray, y: np.ndarray, fold: int) -> dict[str, np.ndarray]:
    is_labelled = np.random.default_rng(fold).permutation(len(y)) < LABELLED_FRACTION * len(y)
    y_partial = np.where(is_labelled, y, -1)
    return {
        "SRfFS": SemiSupervisedReliefF().fit(X, y_partial).order_,
        "SRfFS, as in the paper": SemiSupervisedReliefF(refined=False).fit(X, y_partial).order_,
        "SFSR": rank_by_sfsr(X, y_partial),
        "Relief-F, labelled rows": SemiSupervisedReliefF(metric="hamming", refined=False)
        .fit(X[is_labelled], y[is_labelled])
        .order_,
        "random": RandomSelector(random_state=fold).fit(X).order_,
    }


def cross_validate_table(name: str) -> list[dict]:
    table = read_text_table(get_data_path(f"tables/{name}.csv")).apply(encode_column)
    y, X = table.pop("class").to_numpy(), table.to_numpy()
    results = []
    for fold, (train, test) in enumerate(KFold(10, shuffle=True, random_state=0).split(X)):
        subsets = {("half", "all features"): np.arange(X.shape[1])}
        for method, order in compute_rankings(X[train], y[train], fold).items():
            subsets |= {("half", method): order[: len(order) // 2], ("a quarter", method): order[: len(order) // 4]}
        for (size, method), columns in subsets.items():
            Z = OneHotEncoder().fit_transform(X[:, columns])
            for classifier, model in CLASSIFIERS.items():
                accuracy = 100 * clone(model).fit(Z[train], y[train]).score(Z[test], y[test])
                results.append(
                    {"table": name, "size": size, "method": method, "classifier": classifier, "accuracy": accuracy}
                )
    return results


def main() -> None:
    results = pd.DataFrame([row for name in TABLES for row in cross_validate_table(name)])
    for size, size_results in results.groupby("size", sort=False):
        by_table, by_classifier = (
            size_results.pivot_table("accuracy", index, "method", sort=False) for index in ("table", "classifier")
        )
        summary = pd.concat([by_table, by_classifier, by_table.mean().to_frame("mean").T])
        print_table(f"Accuracy with {size} of the features, by table and by classifier", summary)


if __name__ == "__main__":
    main()
