from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize

from microclust.selection import feature_profiles
from microclust.selection._profiles import is_term_matrix


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix, sparse.csc_array])
def test_profiles_and_topicality_match_reference(container):
    rng = np.random.default_rng(0)
    context = normalize(rng.normal(size=(30, 4)) + 0.5)
    counts = np.array([1, 2, 3, 5, 9, 20])
    X = rng.permuted(np.arange(30)[:, None] < counts, axis=0) * rng.random((30, 6))
    members = [context[column > 0] for column in X.T]
    mean_cosines = np.array([np.mean([a @ b for a, b in combinations(rows, 2)] or 0) for rows in members])
    expected = (mean_cosines * (counts - 1) + 2 * np.median(mean_cosines[2:])) / (counts + 1)

    profiles, topicality = feature_profiles(container(X), context)
    np.testing.assert_allclose(profiles, normalize([rows.mean(axis=0) for rows in members]))
    np.testing.assert_allclose(topicality, expected.clip(0))


def test_only_subject_specific_term_is_topical():
    context = np.repeat(np.float32([[1, 0], [-1, 0]]), 10, axis=0)
    profiles, topicality = feature_profiles(np.c_[np.arange(20) < 10, np.arange(20) % 2, np.zeros(20)], context)
    assert profiles.dtype == np.float32
    assert profiles.tolist() == [[1, 0], [0, 0], [0, 0]]
    assert topicality == pytest.approx([0.9, 0, 0], abs=0.01)


def test_measurement_with_one_hot_columns_is_not_term_matrix():
    one_hot = np.eye(20)
    assert is_term_matrix(one_hot)
    assert not is_term_matrix(np.c_[one_hot, np.arange(1, 21)])
