"""k-means accuracy on the features of each unsupervised selector, on the swarm paper's tables."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, load_wine
from sklearn.preprocessing import scale

from benchmarks._common import SEEDS, get_data_path, print_table, read_text_table
from microclust.clustering import score_agreement
from microclust.selection import MCFS, RUFS, UDFS, AdaptiveBBPSO, LaplacianScore, RandomSelector, Selector

SIZES = {"Wine": (3, 5, 7, 9), "Sonar": (5, 10, 20, 30), "Statlog": (3, 5, 7, 9), "ORL": (25, 50, 100, 200)}
BASELINES = ["Laplacian Score", "MCFS", "UDFS", "RUFS"]
SWARM = "swarm, coverage"


def load_paper_tables() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    yield "Wine", *load_wine(return_X_y=True)
    for name, file in (("Sonar", "sonar"), ("Statlog", "heart_statlog")):
        table = read_text_table(get_data_path(f"tables/{file}.csv"))
        yield name, table.drop(columns="class").to_numpy(float), table["class"].to_numpy(str)
    faces = np.load(get_data_path("tables/ORL.npz"))
    yield "ORL", faces["X"].astype(float), faces["y"].ravel()


def load_held_out_tables() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield tables not used to tune the swarm's defaults: at most 800 rows each, with categories one-hot encoded."""
    yield "iris", *load_iris(return_X_y=True)
    for name in ("house_votes", "soybean", "mushroom", "kr_vs_kp"):
        table = read_text_table(get_data_path(f"tables/{name}.csv"))
        table = table.sample(min(len(table), 800), random_state=0)
        X = pd.get_dummies(table.drop(columns="class"), drop_first=True)
        yield name, X.to_numpy(float), table["class"].to_numpy(str)


def make_selectors(n_classes: int, seed: int) -> dict[str, Selector]:
    return {
        "random": RandomSelector(random_state=seed),
        "Laplacian Score": LaplacianScore(),
        "MCFS": MCFS(n_clusters=n_classes),
        "UDFS": UDFS(n_clusters=n_classes),
        "RUFS": RUFS(n_clusters=n_classes, random_state=seed),
        "swarm, paper": AdaptiveBBPSO(fitness="paper", random_state=seed),
        SWARM: AdaptiveBBPSO(random_state=seed),
    }


def evaluate_selectors(X: np.ndarray, y: np.ndarray, sizes: tuple[int, ...]) -> Iterator[dict]:
    X, n_classes = scale(X), len(np.unique(y))

    def score_kmeans(columns: np.ndarray | slice, seed: int) -> dict[str, float]:
        return score_agreement(y, KMeans(n_classes, n_init=10, random_state=seed).fit_predict(X[:, columns]))

    for seed in SEEDS:
        yield {"method": "all features", "size": X.shape[1], **score_kmeans(slice(None), seed)}
        for method, selector in make_selectors(n_classes, seed).items():
            for size in sizes:
                if size == sizes[0] or not selector.nested:
                    selector.set_params(n_features_to_select=size).fit(X)
                yield {"method": method, "size": size, **score_kmeans(selector.order_[:size], seed)}
        unconstrained = AdaptiveBBPSO(fitness="paper", random_state=seed).fit(X)
        yield {
            "method": "swarm, paper, own size",
            "size": unconstrained.n_selected_,
            **score_kmeans(unconstrained.get_support(), seed),
        }


def main() -> None:
    warnings.filterwarnings("ignore", "Number of distinct clusters")  # a poor subset simply scores low
    results = pd.DataFrame(
        {"table": name, **run} for name, X, y in load_paper_tables() for run in evaluate_selectors(X, y, SIZES[name])
    )
    means = {value: results.pivot_table(value, "method", "table", sort=False) for value in ("accuracy", "nmi", "size")}
    for value, title in (("accuracy", "Accuracy"), ("nmi", "NMI")):
        table = means[value]
        print_table(
            f"{title} of k-means, mean of four sizes and {len(SEEDS)} seeds", table.assign(mean=table.mean(axis=1))
        )
    print_table("Subset size selected by the paper's fitness", means["size"].loc[["swarm, paper, own size"]])

    fixed_size_results = results[results["method"].isin(list(make_selectors(2, 0)))]
    by_size = fixed_size_results.pivot_table("accuracy", ["table", "size"], "method", sort=False)
    print_table("Accuracy at each size", by_size.set_axis([f"{name}, {size}" for name, size in by_size.index]))
    accuracy = means["accuracy"]
    references = {"the best baseline": accuracy.loc[BASELINES].max(), "random": accuracy.loc["random"]}
    print_table("The default swarm's lead in accuracy over", accuracy.loc[SWARM] - pd.DataFrame(references).T)

    held_out_runs = []
    for name, X, y in load_held_out_tables():
        sizes = tuple(sorted({max(1, round(fraction * X.shape[1])) for fraction in (0.1, 0.25, 0.5)}))
        held_out_runs += [{"table": name, **run} for run in evaluate_selectors(X, y, sizes)]
    held_out = pd.DataFrame(held_out_runs).pivot_table("accuracy", "method", "table", sort=False)
    print_table("Accuracy on held-out tables, keeping 10%, 25% and 50%", held_out.assign(mean=held_out.mean(axis=1)))


if __name__ == "__main__":
    main()
