from collections import Counter, defaultdict
from functools import cache

import numpy as np
import pytest
from scipy import sparse

from microclust.selection import SemiSupervisedReliefF, _rough_sets


def compute_reference_scores(X, y, k, metric, refined=False):
    n, d = X.shape

    @cache
    def compute_delta(i, p, q):
        """Return delta scaled by n * d, which keeps ties exact."""
        if p == q or metric == "hamming":
            return int(p != q)
        joint = [(Counter(X[X[:, i] == p, j]), Counter(X[X[:, i] == q, j])) for j in range(d) if j != i]
        return n + sum(abs(with_p[v] - with_q[v]) for with_p, with_q in joint for v in {*with_p, *with_q})

    @cache
    def compute_distance(s, t):
        return sum(compute_delta(i, X[s, i], X[t, i]) for i in range(d))

    def find_nearest(s, rows):
        return sorted(set(rows) - {s}, key=lambda t: (compute_distance(s, t), t))[:k]

    labelled, unlabelled = np.flatnonzero(y >= 0), np.flatnonzero(y < 0)
    prior = {C: count / len(labelled) for C, count in Counter(y[labelled]).items()}
    pools = {C: np.flatnonzero(y == C) for C in prior}
    if len(unlabelled):
        pools = {C: [t for member in members for t in find_nearest(member, unlabelled)] for C, members in pools.items()}
    if len(unlabelled) and refined:
        pools = {
            C: [*np.flatnonzero(y == C), *(t for t in pool if pool.count(t) == max(p.count(t) for p in pools.values()))]
            for C, pool in pools.items()
        }
    weights, pair_priors = defaultdict(lambda: np.zeros(d)), defaultdict(float)
    for s in labelled:
        hits = find_nearest(s, unlabelled if len(unlabelled) else pools[y[s]])
        hit_mismatches = (X[hits] != X[s]).mean(axis=0) if hits else 0
        for C in prior.keys() - {y[s]}:
            pair, weight = frozenset([C, y[s]]), prior[C] / (1 - prior[y[s]]) / len(labelled)
            weights[pair] += weight * ((X[find_nearest(s, pools[C])] != X[s]).mean(axis=0) - hit_mismatches)
            pair_priors[pair] += weight
    return (
        compute_reference_discounted_scores(weights, pair_priors, d)
        if refined and len(prior) > 2
        else sum(weights.values())
    )


def compute_reference_discounted_scores(weights, pair_priors, d):
    scores = {}
    while len(scores) < d:
        current_scores = {a: 0 for a in range(d) if a not in scores}
        for pair, w in weights.items():
            discount = np.exp(-sum(max(w[b], 0) for b in scores) / pair_priors[pair])
            current_scores = {a: total + (discount if w[a] > 0 else 1) * w[a] for a, total in current_scores.items()}
        scores |= {
            a: current_scores[a]
            for a in sorted(current_scores, key=current_scores.get, reverse=True)[: 1 + len(scores) // 10]
        }
    return [scores[a] for a in range(d)]


@pytest.mark.parametrize("metric", ["rough", "hamming"])
@pytest.mark.parametrize("n_labelled", [15, 50])
@pytest.mark.parametrize("has_terms", [False, True])
@pytest.mark.parametrize("refined", [False, True])
def test_matches_reference(metric, n_labelled, has_terms, refined, monkeypatch):
    monkeypatch.setattr(_rough_sets, "BLOCK_SIZE", 200)
    rng = np.random.default_rng(0)
    y = np.concatenate([[3], rng.integers(0, 3, n_labelled - 1), np.full(50 - n_labelled, -1)])
    if has_terms:
        X = (rng.random((50, 30)) < np.r_[0.7, np.full(29, 0.05)]) | np.eye(50, 30, dtype=bool)
        X_input = sparse.csr_array(X * rng.random(X.shape))
    else:
        X_input = X = rng.integers(0, [2, 3, 4, 2, 5, 3], (50, 6))
    scores = SemiSupervisedReliefF(n_neighbors=3, metric=metric, refined=refined).fit(X_input, y).scores_
    np.testing.assert_allclose(scores, compute_reference_scores(X, y, 3, metric, refined), atol=1e-12)


def test_selects_interacting_features():
    X = np.random.default_rng(0).integers(0, 2, (400, 8))
    assert set(SemiSupervisedReliefF(2).fit(X, X[:, 2] ^ X[:, 5]).get_support(indices=True)) == {2, 5}


def test_measurements_discretized_into_equal_frequency_bins():
    X, y = np.random.default_rng(0).lognormal(size=(50, 4)), np.arange(50) % 2
    bins = X.argsort(axis=0).argsort(axis=0) // 10
    np.testing.assert_allclose(
        SemiSupervisedReliefF().fit(X, y).scores_, compute_reference_scores(bins, y, 10, "rough"), atol=1e-12
    )


def test_single_unlabelled_row_falls_back_to_classical_relief():
    X = np.random.default_rng(0).integers(0, 3, (90, 6))
    assert SemiSupervisedReliefF().fit(X, np.append(X[:-1, 4], -1)).scores_[4] == pytest.approx(1)


def test_refined_discounts_duplicate_class_indicators():
    y = np.repeat([0, 1, 2], [35, 33, 32])
    X = np.column_stack([y == 0, y == 0, y == 0, y == 1])
    assert not SemiSupervisedReliefF(2, refined=False).fit(X, y).get_support()[3]
    assert SemiSupervisedReliefF(2).fit(X, y).get_support()[3]


def test_class_grouping_preserves_paper_weights():
    X, y = np.random.default_rng(0).integers(0, 3, (60, 4)), np.arange(60) % 25
    scores = SemiSupervisedReliefF(refined=False).fit(X, y).scores_
    np.testing.assert_allclose(scores, compute_reference_scores(X, y, 10, "rough"), atol=1e-12)
    assert SemiSupervisedReliefF().fit(X, y).scores_.max() == pytest.approx(scores.max())
