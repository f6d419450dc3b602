"""Assignment of held-out units by a fitted model: python -m benchmarks.assigning [DIRECTORY]

Each labelled catalog is fitted on a random half. A unit that is rejected as fitting no subject counts as an error.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks._common import SEEDS, get_data_path, measure_seconds, print_table, read_catalogs, read_text_table
from benchmarks.accuracy import compute_accuracy, fit_catalog
from microclust import UnitClusterer
from microclust.flows import AssignSettings, RunSettings, assign_units, run_catalog

THROUGHPUT_UNIT_COUNT = 200_000
DEFAULT_UNRELATED_CATALOG = "udemy_4"  # vocational courses
UNRELATED_CATALOGS = {"udemy_4": "khan_science_5", "snippets_8": "khan_math_5"}


def compute_rejection_rate(model: UnitClusterer, units: pd.DataFrame) -> float:
    """Return the percentage of `units` that fit no subject."""
    return 100 * (model.assign(units.drop(columns="subject"))["note"] == "fits no subject").mean()


def score_holdout(catalog: pd.DataFrame, unrelated: pd.DataFrame | None, seed: int) -> dict[str, float]:
    train = catalog.sample(frac=0.5, random_state=seed)
    test, model = catalog.drop(train.index), fit_catalog(train, seed)
    return {
        "fitted half": compute_accuracy(train["subject"], model.labels_),
        "held-out half": compute_accuracy(test["subject"], model.predict(test.drop(columns="subject"))),
        "% of held-out half rejected": compute_rejection_rate(model, test),
        "% of unrelated catalog rejected": np.nan if unrelated is None else compute_rejection_rate(model, unrelated),
    }


def measure_throughput(catalog: pd.DataFrame) -> pd.DataFrame:
    """Time `assign --direct`, including file I/O, on units resampled from the held-out half."""
    count = THROUGHPUT_UNIT_COUNT
    with TemporaryDirectory() as directory:
        train, test, model, output = (Path(directory, name) for name in ("train.csv", "test.csv", "model", "out.csv"))
        catalog[::2].to_csv(train, index=False)
        catalog[1::2].sample(count, replace=True, random_state=0).assign(id=range(count)).to_csv(test, index=False)
        run_catalog(RunSettings(inputs=[train], out=model, clusters=catalog["subject"].nunique()))
        elapsed = measure_seconds(lambda: assign_units(AssignSettings(inputs=[test], model=model, out=output)))
    return pd.DataFrame({"seconds": elapsed, "units per second": count / elapsed}, [f"{count:,} units"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path)
    directory = parser.parse_args().directory
    catalogs, means = read_catalogs(directory), {}
    for name, catalog in catalogs.items():
        unrelated = catalogs.get(UNRELATED_CATALOGS.get(name, DEFAULT_UNRELATED_CATALOG))
        means[name] = pd.DataFrame([score_holdout(catalog, unrelated, seed) for seed in SEEDS]).mean()
    table = pd.DataFrame(means)
    print_table("Fitted on one half", table.assign(mean=table.mean(axis=1)).T)
    if not directory:
        print_table(
            "Throughput on oak_lessons",
            measure_throughput(read_text_table(get_data_path("catalogs/oak_lessons.csv.gz"))),
        )


if __name__ == "__main__":
    main()
