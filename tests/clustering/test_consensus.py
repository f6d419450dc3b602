"""Consensus clustering, and the cluster count, seeded clustering and topics that build on k-means."""

import numpy as np
import pandas as pd
import pytest

from microclust import clustering
from microclust.clustering._consensus import find_consensus
from microclust.clustering._kmeans import run_kmeans
from tests.clustering.helpers import compute_accuracy, make_blobs, make_stage_inputs


def test_merging_finds_small_clusters_that_kmeans_misses():
    points, truth = make_blobs([600, 25, 25], np.eye(12)[:3] + 0.3, spread=[0.1] * 3 + [0.4, 0.4] + [0.1] * 7)
    assert max(compute_accuracy(truth, run_kmeans(points, 3, seed)) for seed in range(3)) < 80
    assert compute_accuracy(truth, clustering.cluster_units(*make_stage_inputs(points), 3, 0)) > 98


def test_cluster_units_returns_refined_boundaries():
    points, _ = make_blobs([300, 300], np.eye(8)[:2] + 1, spread=0.5)
    clusters = clustering.cluster_units(*make_stage_inputs(points), 2, 0)
    refined = clustering.refine_clusters(clustering.UnitVectors(points).reduced, clusters, steps=1)
    assert (refined != clusters).mean() < 0.01


def test_refine_clusters_corrects_a_wrong_boundary():
    points, truth = make_blobs([200, 200], np.eye(8)[:2], spread=0.1)
    assert (clustering.refine_clusters(points, np.where(np.arange(400) < 160, 0, 1)) == truth).all()


def test_consensus_corrects_errors_of_single_trials():
    truth = np.arange(300) % 3
    trials = [np.where(np.arange(300) // 60 == block, (truth + 1) % 3, truth) for block in range(5)]
    assert compute_accuracy(truth, find_consensus(trials)) == 100


@pytest.mark.parametrize("k", [3, 8])
def test_cluster_count_is_estimated(k):
    points, _ = make_blobs([60] * k, np.eye(12)[:k], spread=0.1)
    assert clustering.select_cluster_count(clustering.score_cluster_counts(*make_stage_inputs(points), 0)) == k


def test_seeded_clustering_assigns_unlabeled_units_and_finds_a_new_cluster(features, truth):
    seeds = np.where((pd.Series(truth).groupby(truth).cumcount() < 5) & (truth < 6), truth, -1)
    labels = clustering.cluster_with_seeds(features, clustering.fold_terms(features, None), seeds, 7, 0)
    assert (labels == truth).mean() > 0.85
    assert (labels[truth == 6] == 6).mean() > 0.7


def test_topics_start_from_initial_labels_and_bisect_the_largest():
    points, truth = make_blobs([40, 40, 40], np.eye(8)[:3], spread=0.05)
    assert compute_accuracy(truth, clustering.find_topics(points, 3, np.minimum(truth, 1), 0)) == 100
    assert compute_accuracy(np.minimum(truth, 1), clustering.find_topics(points, 2, np.minimum(truth, 1), 0)) == 100
