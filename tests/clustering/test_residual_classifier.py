import numpy as np
import pytest

from microclust import clustering


@pytest.fixture(scope="module")
def assignments(truth):
    """The true classes, except that every tenth unit is in the next class."""
    return (truth + (np.arange(len(truth)) % 10 == 0)) % (truth.max() + 1)


@pytest.fixture(scope="module")
def classifier(features, assignments):
    prior = clustering.build_indicator(assignments).T.toarray()
    return clustering.ResidualClassifier(features, clustering.fold_terms(features, None), prior)


def test_assignments_stay_without_labels(classifier, assignments):
    scores = classifier.predict_scores(np.full(len(assignments), -1), assignments)
    np.testing.assert_array_equal(scores.argmax(axis=1), assignments)


@pytest.mark.parametrize("label_count", [1, 3, 20])
@pytest.mark.parametrize("pool", ["errors", "one class", "errors of one class", "all"])
def test_biased_labels_keep_accuracy(classifier, assignments, truth, pool, label_count):
    is_error, in_class = assignments != truth, truth == truth[0]
    masks = {"errors": is_error, "one class": in_class, "errors of one class": is_error & in_class, "all": truth >= 0}
    labels = np.where(masks[pool] & (masks[pool].cumsum() <= label_count), truth, -1)
    is_correct = classifier.predict_scores(labels, assignments).argmax(axis=1) == truth
    assert is_correct[labels < 0].mean() >= (~is_error)[labels < 0].mean() - 0.02


def test_labels_alone_classify(features, truth):
    prior = np.zeros((len(truth), truth.max() + 1), np.float32)
    classifier = clustering.ResidualClassifier(features, clustering.fold_terms(features, None), prior)
    labels = np.where(np.arange(len(truth)) % 4 == 0, truth, -1)
    assert (classifier.predict_scores(labels).argmax(axis=1) == truth).mean() > 0.8


def test_many_labels_of_an_empty_class_do_not_absorb_their_former_class(features, truth):
    prior = clustering.build_indicator(truth, truth.max() + 2).T.toarray()
    classifier = clustering.ResidualClassifier(features, clustering.fold_terms(features, None), prior)
    is_member = truth == np.bincount(truth).argmax()
    labels = np.where(is_member & (is_member.cumsum() % 5 < 2), truth.max() + 1, -1)
    predictions = classifier.predict_scores(labels, truth).argmax(axis=1)
    assert (predictions == truth)[labels < 0].mean() > 0.95
