"""Incremental runs on a growing catalog: python -m benchmarks.growth [CATALOG] [--seeds N]

The catalog grows from 70% to 100% in ten runs, and is then refitted. In a second experiment, each of its largest
subjects is held out of the first run and added in the next. The `subject` column gives only the number of subjects
and the ground truth.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks._common import SEEDS, get_data_path, print_table
from microclust.clustering import score_agreement
from microclust.corpora import Columns, read_catalog
from microclust.flows import Options, cluster_catalog
from microclust.taxonomy import Result, build_node_table, build_subject_table

HELD_OUT_SUBJECT_COUNT = 5


def get_clusters(result: Result) -> pd.Series:
    return result.get_assignments()["cluster"]


def score_result(result: Result) -> float:
    return score_agreement(result.units["truth"], get_clusters(result))["accuracy"]


def find_reassigned(before: Result, after: Result) -> pd.Series:
    """Return whether each assigned unit of `before` changed its subject. `after` must start with the same rows."""
    previous = get_clusters(before)
    return (get_clusters(after).iloc[: len(previous)] != previous)[previous >= 0]


def measure_growth(units: pd.DataFrame, seed: int) -> dict[str, float]:
    units = units.sample(frac=1, random_state=seed, ignore_index=True)
    options = Options(clusters=units["truth"].nunique(), seed=seed)
    initial_size, *sizes = np.linspace(0.7 * len(units), len(units), 11).round().astype(int)
    initial = result = cluster_catalog(units[:initial_size], options, Result())
    reassigned_count = refit_note_count = 0
    for size in sizes:
        previous, result = result, cluster_catalog(units[:size], options, result)
        reassigned_count += find_reassigned(previous, result).sum()
        refit_note_count += any("--refit" in note for note in result.notes)
    subject_count = len(build_subject_table(build_node_table(result)))
    refitted = cluster_catalog(units, Options(clusters=subject_count, seed=seed), result, refit=True)
    return {
        "accuracy at 70%": score_result(initial),
        "accuracy, incremental": score_result(result),
        "accuracy, from scratch": score_result(cluster_catalog(units, options, Result())),
        "accuracy, refitted": score_result(refitted),
        "known units reassigned": reassigned_count,
        "% without a subject": 100 * (get_clusters(result) < 0).mean(),
        "runs suggesting a refit": refit_note_count,
        "% keeping their subject id in the refit": 100 * (1 - find_reassigned(result, refitted).mean()),
    }


def measure_new_subject(units: pd.DataFrame, subject: str) -> dict[str, float]:
    is_held_out, options = units["truth"] == subject, Options(clusters=units["truth"].nunique() - 1)
    before = cluster_catalog(units[~is_held_out].reset_index(drop=True), options, Result())
    after = cluster_catalog(pd.concat([units[~is_held_out], units[is_held_out]], ignore_index=True), options, before)
    clusters = get_clusters(after).iloc[len(before.units) :]
    has_new_id = clusters >= before.tree.next_id
    return {
        "units": is_held_out.sum(),
        "new ids": clusters[has_new_id].nunique(),
        "% under a new id": 100 * has_new_id.mean(),
        "% without a subject": 100 * (clusters < 0).mean(),
        "known units reassigned": find_reassigned(before, after).sum(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalog", nargs="?", type=Path)
    parser.add_argument("--seeds", type=int, default=len(SEEDS))
    arguments = parser.parse_args()
    units = read_catalog(
        arguments.catalog or get_data_path("catalogs/oak_lessons.csv.gz"), Columns(truth="subject")
    ).units
    by_seed = pd.DataFrame({f"seed {seed}": measure_growth(units, seed) for seed in range(arguments.seeds)})
    print_table("Growth from 70% to 100% in ten runs", by_seed.assign(mean=by_seed.mean(axis=1)))
    subjects = units["truth"].value_counts().index[:HELD_OUT_SUBJECT_COUNT]
    by_subject = pd.DataFrame({subject: measure_new_subject(units, subject) for subject in subjects})
    print_table("A held-out subject added in a later run", by_subject.T, 0)


if __name__ == "__main__":
    main()
