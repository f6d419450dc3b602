"""Fit time of the selectors and of other libraries' implementations, on the same dense array with the same settings.

Needs `pip install --no-deps skfeature-chappers skrebate fast-select`. Every time includes building the graph. Each is
the fastest of three calls, so imports and compilation are excluded, but skrebate and scikit-feature's UDFS run once.
"""

import argparse
import multiprocessing
import time
import warnings
from functools import partial

import fast_select
import numpy as np
import pandas as pd
import skrebate
from skfeature.function.similarity_based.lap_score import lap_score
from skfeature.function.sparse_learning_based.MCFS import mcfs
from skfeature.function.sparse_learning_based.UDFS import udfs

from benchmarks._common import get_data_path, measure_seconds, print_table, read_text_table
from microclust.selection import MCFS, UDFS, LaplacianScore, SemiSupervisedReliefF

FEATURE_COUNT = 100


def format_row(
    method: str, peer: str, own_seconds: float, peer_seconds: float, timed_out: bool = False
) -> dict[str, str]:
    bound = "over " if timed_out else ""
    return {
        "method": method,
        "peer": peer,
        "ours, s": f"{own_seconds:.3f}",
        "peer, s": f"{bound}{peer_seconds:.3f}",
        "times as fast": f"{bound}{peer_seconds / own_seconds:.1f}",
    }


def time_on_copies(peer, X: np.ndarray, **settings) -> float:
    """scikit-feature overwrites its input, so each call gets a copy, which is not timed."""
    with warnings.catch_warnings(action="ignore"):
        return min(measure_seconds(partial(peer, X.copy(), mode="index", **settings)) for _ in range(3))


def run_peer_udfs(X: np.ndarray, started) -> None:
    started.set()
    udfs(X, mode="index", gamma=0.1, n_clusters=2, k=5)


def time_peer_udfs(X: np.ndarray, timeout: float) -> tuple[float, bool]:
    context = multiprocessing.get_context("spawn")
    started = context.Event()
    process = context.Process(target=run_peer_udfs, args=(X, started), daemon=True)
    process.start()
    started.wait(120)
    start = time.perf_counter()
    process.join(timeout)
    elapsed, timed_out = time.perf_counter() - start, process.is_alive()
    if process.exitcode:
        raise RuntimeError("scikit-feature's UDFS failed.")
    process.kill()
    return elapsed, timed_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cut-off", type=float, default=600, help="timeout of scikit-feature's UDFS, in seconds")
    timeout = parser.parse_args().cut_off

    def time_fit(selector, *arguments) -> float:
        return measure_seconds(lambda: selector.fit(*arguments), repeats=3)

    table = read_text_table(get_data_path("tables/kr_vs_kp.csv")).apply(lambda column: pd.factorize(column)[0])
    y, X = table.pop("class").to_numpy(), table.to_numpy(dtype=float)
    relief_seconds = time_fit(SemiSupervisedReliefF(), X, y)
    rows = [
        format_row(
            "Relief-F",
            "skrebate",
            relief_seconds,
            measure_seconds(lambda: skrebate.ReliefF(n_neighbors=10, n_jobs=-1).fit(X, y)),
        ),
        format_row(
            "Relief-F",
            "fast-select",
            relief_seconds,
            time_fit(fast_select.ReliefF(n_neighbors=10, backend="cpu"), X, y),
        ),
    ]
    print_table(
        "kr_vs_kp, 3,196 x 36, every row labelled, 10 neighbours", pd.DataFrame(rows).set_index("method"), digits=3
    )

    X = np.load(get_data_path("tables/RELATHE.npz"))["X"].astype(float)
    peer_mcfs_seconds = time_on_copies(mcfs, X, n_selected_features=FEATURE_COUNT, n_clusters=2)
    rows = [
        format_row(
            "Laplacian Score",
            "scikit-feature",
            time_fit(LaplacianScore(FEATURE_COUNT, metric="cosine"), X),
            time_on_copies(lap_score, X),
        ),
        format_row(
            "MCFS", "scikit-feature", time_fit(MCFS(FEATURE_COUNT, n_clusters=2, metric="cosine"), X), peer_mcfs_seconds
        ),
        format_row(
            "UDFS",
            "scikit-feature",
            time_fit(UDFS(FEATURE_COUNT, n_clusters=2, min_share=0), X),
            *time_peer_udfs(X, timeout),
        ),
    ]
    print_table(
        f"RELATHE, 1,427 x 4,322, {FEATURE_COUNT} features kept", pd.DataFrame(rows).set_index("method"), digits=3
    )


if __name__ == "__main__":
    main()
