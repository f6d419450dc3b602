import subprocess
import sys

import numpy as np
from scipy import sparse

from microclust import clustering
from microclust.clustering._ridge import fit_ridge


def test_classifier_respects_fixed_paths_unless_reassignable(features, truth):
    paths = np.c_[[10, 10, 10, 11, 11, 11, 12], [0, 1, 2, 3, 4, 5, -1]]
    classifier = clustering.fit_classifier(features, truth, paths[truth, 0] - 10)
    documents = features.corpus.documents.take(features.corpus.rows)
    unconstrained, fixed_paths = np.full((len(truth), 2), -1), np.tile([11, -1], (len(truth), 1))
    never, always = np.zeros(len(truth), bool), np.ones(len(truth), bool)
    assert (classifier.predict(documents, paths, unconstrained, never)["leaf"] == truth).mean() > 0.97
    assert set(classifier.predict(documents, paths, fixed_paths, never)["leaf"]) == {3, 4, 5}
    assert (classifier.predict(documents, paths, fixed_paths, always)["leaf"] == truth).mean() > 0.85


def test_ridge_matches_the_normal_equations():
    rng = np.random.default_rng(0)
    terms, targets = sparse.random_array((30, 50), density=0.05, rng=rng).tocsr(), rng.random((30, 2))
    weights, _ = fit_ridge(terms, np.zeros((30, 1)), targets, 1.0)
    np.testing.assert_allclose(weights, np.linalg.solve(terms.T @ terms + np.eye(50), terms.T @ targets), atol=1e-3)


def test_saved_model_classes_import_neither_sklearn_nor_nltk():
    code = """
import sys
from microclust.clustering import Classifier, Features, FitDiagnostics
from microclust.textprep import Encoder, Vectorizer, assign_languages, clean_fields
print(sorted({"sklearn", "nltk"} & sys.modules.keys()))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
