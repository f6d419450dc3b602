"""The MCC-Laplacian paper's experiment: a linear SVM on WDBC, over 30 stratified 80/20 splits.

Scaling, selection and projection are fitted on the training rows only. Malignant is the positive class.
"""

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import matthews_corrcoef, recall_score
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks._common import print_table
from microclust.selection import MCCLaplacian, RandomSelector, build_neighbour_graph, nearest_neighbours

VARIANTS = {
    "MCC-Laplacian": {},
    "as in the paper, without label edges": {"refined": False, "link_labels": False},
    "as in the paper, with label edges": {"refined": False, "link_labels": True},
}
PUBLISHED = {
    "MCC-Laplacian": {"accuracy": 0.9748, "sensitivity": 1.0, "specificity": 0.9617, "MCC": 0.948},
    "LPP": {"accuracy": 0.925, "sensitivity": 0.905, "specificity": 0.936, "MCC": 0.842},
}


def fit_lpp(X: np.ndarray, size: int) -> np.ndarray:
    """Return `size` locality preserving projections on the 5-neighbour graph, scaled to unit variance."""
    graph = build_neighbour_graph(*nearest_neighbours(X, 5))
    weighted = graph.sum(axis=1)[:, None] * X
    directions = eigh(X.T @ (weighted - graph @ X), X.T @ weighted)[1][:, :size]
    return directions / (X @ directions).std(axis=0)


def fit_projections(X: np.ndarray, y: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    identity = np.eye(X.shape[1])
    selections = {
        name: MCCLaplacian(**parameters, random_state=seed).fit(X, y).transform(identity)
        for name, parameters in VARIANTS.items()
    }
    size = selections["MCC-Laplacian"].shape[1]
    return selections | {
        "LPP, as many dimensions": fit_lpp(X, size),
        "random, as many features": RandomSelector(size, random_state=seed).fit(X).transform(identity),
        "all features": identity,
    }


def main() -> None:
    X_unscaled, benign = load_breast_cancer(return_X_y=True)
    y, results = 1 - benign, []
    for seed, (train, test) in enumerate(
        StratifiedShuffleSplit(30, test_size=0.2, random_state=0).split(X_unscaled, y)
    ):
        X = StandardScaler().fit(X_unscaled[train]).transform(X_unscaled)
        for method, projection in fit_projections(X[train], y[train], seed).items():
            predicted = SVC(kernel="linear").fit(X[train] @ projection, y[train]).predict(X[test] @ projection)
            results.append(
                {
                    "method": method,
                    "features": projection.shape[1],
                    "accuracy": np.mean(predicted == y[test]),
                    "sensitivity": recall_score(y[test], predicted),
                    "specificity": recall_score(y[test], predicted, pos_label=0),
                    "MCC": matthews_corrcoef(y[test], predicted),
                }
            )
    methods = pd.DataFrame(results).groupby("method", sort=False)
    summary = methods.mean().assign(**{"MCC, s.d.": methods["MCC"].std(), "MCC, best split": methods["MCC"].max()})
    print_table("WDBC with a linear SVM, mean of 30 splits", summary, digits=3)
    print_table("The paper's figures, from one split", pd.DataFrame(PUBLISHED).T, digits=3)


if __name__ == "__main__":
    main()
