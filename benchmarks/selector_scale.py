"""Time and memory of every selector on the TF-IDF matrix of oak_lessons, with 10% of the units labelled.

Each runs in a fresh process. The time is that of its first fit; the memory is the whole process's peak.
"""

import argparse
import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks._common import get_data_path, measure_seconds, print_table, read_text_table
from microclust.selection import MCFS, RUFS, UDFS, AdaptiveBBPSO, LaplacianScore, MCCLaplacian, SemiSupervisedReliefF


def measure_fit(selector, X, y) -> dict[str, float]:
    elapsed = measure_seconds(lambda: selector.fit(X, y))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    return {"features kept": selector.get_support().sum(), "seconds": elapsed, "peak MB": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", type=int, default=200, help="the number of terms to select")
    size = parser.parse_args().features

    units = read_text_table(get_data_path("catalogs/oak_lessons.csv.gz"))
    X = TfidfVectorizer().fit_transform(units["title"] + " " + units["description"])
    y = units["subject"].where(np.random.default_rng(0).permutation(len(units)) < len(units) / 10, "")
    subject_count = units["subject"].nunique()
    selectors = {
        "AdaptiveBBPSO": AdaptiveBBPSO(size, random_state=0),
        "AdaptiveBBPSO, the paper's fitness": AdaptiveBBPSO(size, fitness="paper", random_state=0),
        "LaplacianScore": LaplacianScore(size),
        "MCFS": MCFS(size, n_clusters=subject_count),
        "UDFS": UDFS(size, n_clusters=subject_count),
        "RUFS": RUFS(size, n_clusters=subject_count, random_state=0),
        "SemiSupervisedReliefF": SemiSupervisedReliefF(size),
        "MCCLaplacian": MCCLaplacian(size, random_state=0),
        "MCCLaplacian, choosing the size": MCCLaplacian(random_state=0),
    }
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        results = {name: pool.submit(measure_fit, selector, X, y).result() for name, selector in selectors.items()}
    print_table(f"oak_lessons, {X.shape[0]:,} x {X.shape[1]:,}", pd.DataFrame(results).T)


if __name__ == "__main__":
    main()
