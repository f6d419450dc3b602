"""The contribution of each pipeline stage and of the swarm's search: python -m benchmarks.stages [DIRECTORY]"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks._common import SEEDS, print_table, read_catalogs
from microclust.clustering import (
    Features,
    KeyTerms,
    cluster_units,
    fold_terms,
    normalize_rows,
    score_agreement,
    select_terms,
)
from microclust.corpora import Catalog, Columns
from microclust.flows import Options, extract_features
from microclust.selection import SHORTLIST, fold_matrix, kmeans_labels
from microclust.taxonomy import NO_NODE, LanguageSample, Result
from microclust.textprep import TEXT_FIELDS

DEFAULT_SELECTOR = Options().selector


def select_key_terms(
    features: Features, k: int, seed: int, term_count: int | None = None, selector: str = DEFAULT_SELECTOR
) -> KeyTerms:
    return select_terms(features, selector, term_count, k, np.full(len(features), -1), seed)


def cluster_by_stage(features: Features, k: int, seed: int) -> dict[str, np.ndarray]:
    """Return the cluster labels after adding each stage in turn."""
    columns, tfidf = select_key_terms(features, k, seed).columns, features.corpus.tfidf
    folded = normalize_rows(tfidf @ fold_matrix(features.profiles, features.topicality, columns))
    smoothed = fold_terms(features, columns)
    matrices = {
        "All terms, k-means": tfidf,
        "Key terms alone, k-means": fold_terms(features, columns, fold=False).values,
        "Key terms, folded, k-means": folded,
        "... and smoothed over the kNN graph": smoothed.values,
    }
    labels = {name: kmeans_labels(matrix, k, seed, n_init=10) for name, matrix in matrices.items()}
    return labels | {"... and over-clustered, then merged (the default)": cluster_units(features, smoothed, k, seed)}


def cluster_by_selector(features: Features, k: int, seed: int) -> dict[str, np.ndarray]:
    """Return the cluster labels for each choice of key terms."""
    weights = features.term_weights * (features.corpus.frequency > 1)
    shortlist = np.argsort(-weights)[: min(SHORTLIST, np.count_nonzero(weights))]
    selections = {"All terms": None}
    for term_count, name in ((None, "default count"), (2 * k, "two per subject")):
        swarm_columns = select_key_terms(features, k, seed, term_count).columns
        shortlist_columns = np.random.default_rng(seed).choice(shortlist, len(swarm_columns), replace=False)
        selections[f"Swarm, {name}"] = swarm_columns
        selections[f"Random, {name}"] = select_key_terms(features, k, seed, term_count, "random").columns
        selections[f"Random from the shortlist, {name}"] = shortlist_columns
    return {
        name: cluster_units(features, fold_terms(features, columns), k, seed) for name, columns in selections.items()
    }


def extract_labelled_features(catalog: pd.DataFrame) -> tuple[Features, pd.Series]:
    """Return the features of an English catalog's distinct texts, and their true subjects."""
    units = Catalog.from_data(catalog, Columns(truth="subject")).units.drop_duplicates(TEXT_FIELDS)
    sample = LanguageSample("english", units.assign(seed_subject=NO_NODE), free_cluster_count=0)
    fitted = extract_features(sample, Result())
    return fitted.features, fitted.units["truth"]


def compute_accuracies(truth: pd.Series, labels_by_method: dict[str, np.ndarray]) -> dict[str, float]:
    return {name: score_agreement(truth, labels)["accuracy"] for name, labels in labels_by_method.items()}


def main() -> None:
    stage_scores, selector_scores, fitness = [], [], {}
    for name, catalog in read_catalogs(Path(sys.argv[1]) if sys.argv[1:] else None).items():
        features, truth = extract_labelled_features(catalog)
        k = truth.nunique()
        stage_scores += [compute_accuracies(truth, cluster_by_stage(features, k, seed)) for seed in SEEDS]
        selector_scores += [compute_accuracies(truth, cluster_by_selector(features, k, seed)) for seed in SEEDS]
        swarms = [select_key_terms(features, k, seed).selector for seed in SEEDS]
        worst_fitness = max(swarm.fitness_ for swarm in swarms)
        fitness[name] = {"greedy": swarms[0].greedy_fitness_, "swarm, worst seed": worst_fitness}
    print_table("Accuracy by stage", pd.DataFrame(stage_scores).mean().to_frame("accuracy"))
    print_table("Accuracy by choice of key terms, folded", pd.DataFrame(selector_scores).mean().to_frame("accuracy"))
    print_table("Coverage fitness, lower is better", pd.DataFrame(fitness).T, 4)


if __name__ == "__main__":
    main()
