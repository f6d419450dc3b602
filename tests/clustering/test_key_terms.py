from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize

from microclust import clustering
from microclust.clustering._algebra import compute_centroids, dot_rows
from microclust.clustering._key_terms import _compute_coverage_weights
from tests.clustering.helpers import extract_features


def test_swarm_coverage_exceeds_random_selection(features):
    def compute_coverage(name, seed):
        columns = clustering.select_terms(features, name, 14, 7, np.full(len(features), -1), seed).columns
        return np.average((features.profiles @ features.profiles[columns].T).max(axis=1), weights=features.term_weights)

    assert compute_coverage("abbpso", 0) > max(compute_coverage("random", seed) for seed in range(10)) + 0.02


def test_swarm_improves_on_greedy_initialization(features):
    swarm = clustering.select_terms(features, "abbpso", 26, 7, np.full(len(features), -1), 0).selector
    assert swarm.fitness_ < swarm.greedy_fitness_ - 1e-4


def test_density_weights_favor_terms_of_small_subjects(sample):
    features = extract_features(
        sample[(sample["subject"] == "Cooking") | (sample.index % 4 == 0) & (sample["subject"] == "Astronomy")]
    )
    columns = clustering.get_candidate_terms(features)
    weight_ratios = pd.Series(
        _compute_coverage_weights(features, columns) / features.term_weights[columns],
        features.corpus.vectorizer.terms[columns],
    )
    assert weight_ratios["star"] > 2 * weight_ratios["sauce"]


def test_fold_and_graph_smoothing_each_increase_cohesion(features, truth):
    columns = clustering.select_terms(features, "abbpso", 14, 7, np.full(len(features), -1), 0).columns
    unsmoothed = replace(features, transitions=sparse.eye_array(len(features), format="csr"))

    def compute_cohesion(features, fold):
        points = clustering.fold_terms(features, columns, fold).reduced
        return dot_rows(points, compute_centroids(points, truth)[truth]).mean()

    assert (
        compute_cohesion(features, True)
        > compute_cohesion(unsmoothed, True) + 0.01
        > compute_cohesion(unsmoothed, False) + 0.2
    )


@pytest.mark.parametrize("selector", ["abbpso", "lapscore", "none"])
def test_without_fold_clustering_is_kmeans_on_key_terms(features, selector):
    columns = clustering.select_terms(features, selector, 50, 7, np.full(len(features), -1), 0).columns
    tfidf = features.corpus.tfidf.toarray()[:, slice(None) if columns is None else columns]
    labels = clustering.cluster_units(features, clustering.fold_terms(features, columns, fold=False), 7, 0)
    points = normalize(tfidf)
    centers = pd.DataFrame(points).groupby(labels).mean().to_numpy()
    assert (pairwise_distances_argmin(points, centers) == labels).mean() > 0.99
