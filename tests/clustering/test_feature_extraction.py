import numpy as np
from scipy import sparse

from microclust import clustering
from microclust.clustering._feature_extraction import project_lsa
from tests.clustering.helpers import extract_features


def find_nearest_units(features):
    cosines = features.components @ features.components.T
    return (cosines - 2 * np.eye(len(cosines))).argmax(axis=1)


def test_word_vectors_link_units_without_common_terms():
    features = extract_features(["guitar", "violin", "soup", "stew", "galaxy", "nebula"])
    assert find_nearest_units(features).tolist() == [1, 0, 3, 2, 5, 4]


def test_lsa_links_units_when_word_vectors_are_uninformative(monkeypatch):
    rng = np.random.default_rng(0)
    monkeypatch.setattr("microclust.textprep._tfidf.embed_terms", lambda words: np.ones((len(words), 256), np.float32))
    groups = [[f"{stem}{letter}x" for letter in "abcdef"] for stem in ("zor", "qua", "vex")]
    features = extract_features([" ".join(rng.choice(words, 3, replace=False)) for words in groups for _ in range(15)])
    assert (find_nearest_units(features) // 15 == np.arange(45) // 15).all()


def test_lsa_matches_exact_svd():
    rng = np.random.default_rng(0)
    points = (rng.random((60, 3)) * [9, 5, 3] @ rng.standard_normal((3, 40)) + 0.01 * rng.random((60, 40))).astype("f4")
    left, values, _ = np.linalg.svd(points)
    np.testing.assert_allclose(abs(project_lsa(sparse.csr_array(points), 3)), abs(left[:, :3] * values[:3]), atol=0.02)


def test_knn_graph_links_units_of_the_same_subject(features, truth):
    np.testing.assert_allclose(features.transitions.sum(axis=1), 1, atol=1e-5)
    assert not features.transitions.diagonal().any()
    assert clustering.compute_clarity(features.transitions, truth) > 0.7
