from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.pairwise import cosine_similarity

from microclust.selection import AdaptiveBBPSO
from microclust.selection.solvers import _fitness
from microclust.selection.solvers._fitness import (
    CoverageFitness,
    PaperFitness,
    decode_positions,
    find_top_k,
    iterate_nmi_blocks,
)


def compute_reference_nmi(codes):
    return np.array(
        [[normalized_mutual_info_score(a, b, average_method="geometric") for b in codes.T] for a in codes.T]
    )


def compute_nmi(X):
    return np.vstack([block for _, block in iterate_nmi_blocks(X)])


def compute_redundancy(similarity, subset):
    return np.mean([max((similarity[i, j] for j in subset if j != i), default=0) for i in subset])


def compute_reference_paper_fitness(nmi, subset):
    represented = [max(nmi[i, j] for j in subset) for i in range(len(nmi)) if i not in subset]
    return 0.8 * compute_redundancy(nmi, subset) - 0.2 * np.mean(represented or 0)


def compute_reference_coverage_fitness(similarity, weights, subset, alpha=0.02):
    covered = np.average(similarity[:, list(subset)].max(axis=1), weights=weights)
    return alpha * compute_redundancy(similarity, subset) - covered


def make_term_matrix(n_features, seed=0):
    rng = np.random.default_rng(seed)
    return (rng.random((80, 4))[:, np.arange(n_features) % 4] * rng.random((80, n_features)) > 0.45) * rng.random(
        (80, n_features)
    )


def make_profiles(n_features, seed=0):
    rng = np.random.default_rng(seed)
    profiles = rng.normal(size=(n_features, 6)) + 0.5
    return profiles, rng.random(n_features), cosine_similarity(profiles).clip(0)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_nmi_bins_terms_by_presence(container):
    X = make_term_matrix(9)
    np.testing.assert_allclose(compute_nmi(container(X)), compute_reference_nmi(X > 0), atol=1e-6)


def test_nmi_bins_measurements_by_quintile():
    X = np.random.default_rng(0).normal(size=(50, 5)).cumsum(axis=1)
    codes = X.argsort(axis=0).argsort(axis=0) // 10
    X[:, 0] = codes[:, 0] = X[:, 0] > np.sort(X[:, 0])[1]  # a rare value has its own bin
    np.testing.assert_allclose(compute_nmi(X), compute_reference_nmi(codes), atol=1e-6)


@pytest.mark.parametrize("n_particles", [1, 50, 64, 70])
def test_paper_fitness_matches_reference(n_particles):
    X, rng = make_term_matrix(30), np.random.default_rng(1)
    positions = (rng.random((n_particles, 30)) * np.linspace(0.6, 2, n_particles)[:, None]).astype(np.float32)
    positions[:, :2] = 0.5
    positions[-1] = 1
    nmi = compute_nmi(X)
    expected = [compute_reference_paper_fitness(nmi, np.flatnonzero(position >= 0.5)) for position in positions]
    np.testing.assert_allclose(PaperFitness(X, None)(positions), expected, atol=1e-6)


def test_decode_selects_size_or_at_least_two_features():
    positions = np.float32([[0.1, 0.4, 0.2, 0.3], [0.9, 0.6, 0.7, 0.1]])
    assert decode_positions(positions, None).tolist() == [[0, 1, 0, 1], [1, 1, 1, 0]]
    assert decode_positions(positions, 1).tolist() == [[0, 1, 0, 0], [1, 0, 0, 0]]


def test_truncated_lists_exact_while_they_contain_a_selected_feature(monkeypatch):
    X = make_term_matrix(500)
    full = PaperFitness(X, None)
    monkeypatch.setattr(_fitness, "MAX_EXACT_FEATURE_COUNT", 499)
    truncated, positions = PaperFitness(X, None), full.initialize_positions(10, np.random.default_rng(0))
    assert truncated.neighbours.shape == (500, _fitness.TRUNCATED_LIST_LENGTH)
    assert (truncated(positions) == full(positions)).all()


@pytest.mark.parametrize("size", [None, 3])
def test_paper_search_finds_brute_force_optimum(size):
    X = make_term_matrix(8)
    nmi = compute_reference_nmi(X > 0)
    subsets = [subset for m in ([size] if size else range(2, 9)) for subset in combinations(range(8), m)]
    fitted = AdaptiveBBPSO(size, fitness="paper").fit(X)
    assert fitted.fitness_ == pytest.approx(
        min(compute_reference_paper_fitness(nmi, subset) for subset in subsets), abs=1e-6
    )
    assert fitted.fitness_ == pytest.approx(
        compute_reference_paper_fitness(nmi, fitted.get_support(indices=True)), abs=1e-6
    )


@pytest.mark.parametrize("has_terms", [False, True])
@pytest.mark.parametrize("size", [1, 7, 40])
def test_coverage_fitness_matches_reference(size, has_terms):
    profiles, weights, similarity = make_profiles(40)
    similarity, alpha = (similarity, 0.02) if has_terms else (cosine_similarity(profiles) ** 2, 0)
    positions = np.random.default_rng(0).random((20, 40), dtype=np.float32)
    positions[:, :3] = 1
    expected = [
        compute_reference_coverage_fitness(similarity, weights, np.argsort(-row, kind="stable")[:size], alpha)
        for row in positions
    ]
    np.testing.assert_allclose(CoverageFitness(profiles, weights, size, has_terms)(positions), expected, atol=5e-4)


@pytest.mark.parametrize("seed", range(3))
def test_greedy_position_matches_forward_selection(seed):
    profiles, weights, similarity = make_profiles(30, seed)
    subset = []

    for step in range(1, 6):  # redundancy is summed and divided by the final size
        costs = {
            j: compute_reference_coverage_fitness(similarity, weights, [*subset, j], 0.02 * step / 5)
            for j in range(30)
            if j not in subset
        }
        subset.append(min(costs, key=costs.get))
    assert np.flatnonzero(CoverageFitness(profiles, weights, 5).greedy_position).tolist() == sorted(subset)


@pytest.mark.parametrize("size", [1, 6, 39])
def test_refined_position_is_local_optimum(size):
    fitness = CoverageFitness(*make_profiles(40)[:2], size)
    position = np.random.default_rng(0).random(40, dtype=np.float32)
    fitness.refine_position(position)
    step = np.eye(40, dtype=np.float32)
    swaps = np.array([position - removed + added for removed in step[position == 1] for added in step[position == 0]])
    assert position.sum() == size
    assert fitness(swaps).min() > fitness(position[None])[0] - 2e-6


@pytest.mark.parametrize("seed", range(5))
def test_coverage_search_finds_brute_force_optimum(seed):
    profiles, weights, similarity = make_profiles(13, seed)
    fitted = AdaptiveBBPSO(4).fit(np.eye(13), profiles=profiles, weights=weights)
    best = min(
        combinations(range(13), 4), key=lambda subset: compute_reference_coverage_fitness(similarity, weights, subset)
    )
    assert tuple(fitted.get_support(indices=True)) == best


def test_top_k_breaks_ties_by_lower_index():
    assert find_top_k(np.float32([0, 1, 0.5, 1, -0.0, 0.5]), 5).tolist() == [1, 3, 2, 5, 0]
