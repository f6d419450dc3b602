"""The effect of correct but biased decisions on accuracy: python -m benchmarks.label_safety [CATALOG...]

Each labelled catalog is classified by its subjects' names, and also clustered, where a cluster stands for the majority
subject of its units. Some units then get their true subject, and the classifier is retrained as by `learn`.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks._common import list_labelled_catalogs, print_table, read_text_table
from microclust import UnitClusterer, flows, taxonomy
from microclust.taxonomy import NO_NODE, DecisionSource, Result

#: Each scenario is a list of rounds. A round has the pool that it draws from, and the number of decisions.
SCENARIOS = {
    "3 errors": [("errors", 3)],
    "30 errors, twice": [("errors", 30), ("errors", 30)],
    "30 errors of one subject": [("subject errors", 30)],
    "60 units of one subject": [("subject", 60)],
    "5 at random": [("all", 5)],
    "100 at random, then 30 errors of one subject": [("all", 100), ("subject errors", 30)],
}


class FeatureCache(flows.Stages):
    """Runs the stages from `clean texts` to `fold terms` once for each language, as decisions do not change them."""

    def __init__(self) -> None:
        super().__init__()
        self.outputs: dict[tuple[str, str], Any] = {}
        self.language = ""

    def run(self, stage: Any, *args: Any, **kwargs: Any) -> Any:
        if stage.name == "clean texts":
            self.language = args[1]
        if not self.language:
            return super().run(stage, *args, **kwargs)
        if (key := (self.language, stage.name)) not in self.outputs:
            self.outputs[key] = super().run(stage, *args, **kwargs)
        if stage.name == "fold terms":
            self.language = ""
        return self.outputs[key]


class Experiment:
    """A fitted catalog, with the true subject that each of its subjects stands for."""

    def __init__(self, catalog: pd.DataFrame, use_names: bool, cache: FeatureCache) -> None:
        self.truth, names = catalog["subject"], sorted(catalog["subject"].unique())
        model = UnitClusterer(taxonomy=names, closed=True) if use_names else UnitClusterer(len(names))
        self.model = model.fit(catalog.filter(["title", "description", "transcript"]))
        self.cache = cache
        self.start = model.result_.create_draft()
        tree = self.start.tree
        self.meanings = {node.id: node.name for node in tree.get_children(NO_NODE)}
        if not use_names:
            counts = pd.crosstab(self.get_subjects(self.start), self.truth).drop(NO_NODE, errors="ignore")
            self.meanings = counts.idxmax(axis=1)[counts.max(axis=1).sort_values().index].to_dict()
        for name in sorted(set(names) - set(self.meanings.values())):
            self.meanings[tree.add_user_node(f"New: {name}", NO_NODE).id] = name

    def get_subjects(self, result: Result) -> pd.Series:
        return pd.Series(result.tree.get_subjects(result.units["node"]))

    def find_correct(self, result: Result) -> pd.Series:
        return self.get_subjects(result).map(self.meanings) == self.truth

    def run_rounds(self, rounds: list[tuple[str, int]], rng: np.random.Generator) -> Iterator[dict[str, float]]:
        """Yield each round's change of accuracy in points: in total, and by retraining alone."""
        result, best_nodes = self.start, {name: node_id for node_id, name in self.meanings.items()}
        for pool, count in rounds:
            is_correct = self.find_correct(result)
            in_subject = self.truth == rng.choice(self.truth[~is_correct])
            pools = {"all": True, "errors": ~is_correct, "subject": in_subject}
            pools["subject errors"] = in_subject & ~is_correct
            rows = rng.permutation(np.flatnonzero(pools[pool] & (result.units["decided_node"] == NO_NODE)))[:count]
            nodes = self.get_subjects(result).where(is_correct, self.truth.map(best_nodes)).to_numpy()[rows]
            decided = taxonomy.record_decisions(result, rows, nodes, DecisionSource.ANSWER)
            released = taxonomy.release_undecided_units(decided)
            with self.cache.activate():
                result = flows.run_retraining(released, self.model.catalog_.units, self.model.options_).create_draft()
            accuracy = 100 * self.find_correct(result).mean()
            yield {
                "total": accuracy - 100 * is_correct.mean(),
                "retraining": accuracy - 100 * self.find_correct(decided).mean(),
            }


def measure_catalog(path: Path) -> Iterator[dict[str, object]]:
    rng, cache = np.random.default_rng(0), FeatureCache()
    for start in ("names", "clusters"):
        experiment = Experiment(read_text_table(path), start == "names", cache)
        for scenario, rounds in SCENARIOS.items():
            for changes in experiment.run_rounds(rounds, rng):
                yield {"catalog": path.stem, "start": start, "scenario": scenario, **changes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogs", nargs="*", type=Path)
    paths = parser.parse_args().catalogs or list_labelled_catalogs()
    table = pd.DataFrame([row for path in paths for row in measure_catalog(path)])
    summary = table.groupby("scenario", sort=False)[["total", "retraining"]].agg(["mean", "min"])
    print_table("Change of accuracy in a round", summary.set_axis(summary.columns.map(", ".join), axis=1))
    print_table(f"The worst of {len(table)} rounds", table.nsmallest(5, "retraining").set_index("catalog"))


if __name__ == "__main__":
    main()
