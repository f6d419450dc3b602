import numpy as np
import pytest

from microclust.selection.solvers._swarm import adapt_mutation, sample_positions


@pytest.mark.parametrize("mutation", [1e-9, 0.1, 0.7, 1])
def test_mutated_coordinates_normal_around_midpoint(mutation):
    best_positions = np.full((50, 2000), 0.45, dtype=np.float32)
    global_best = np.repeat(np.float32([0.45, 0.55]), 1000)
    positions = sample_positions(best_positions, global_best, mutation, np.random.default_rng(0))
    changed = positions != best_positions
    assert not changed[:, :1000].any()
    np.testing.assert_allclose(changed[:, 1000:].mean(axis=1), mutation, atol=0.05)
    if mutation >= 0.1:
        assert (positions[changed].mean(), positions[changed].std()) == pytest.approx((0.5, 0.1), abs=0.005)


def test_positions_clipped_to_unit_interval():
    positions = sample_positions(np.zeros((5, 100), np.float32), np.ones(100, np.float32), 1, np.random.default_rng(0))
    assert (positions.min(), positions.max()) == (0, 1)


@pytest.mark.parametrize(
    ("mutation", "k", "expected"),
    [(0.1, 1.1, 0.7), (0.4, 1, 0.4), (0.4, 0.011, 0.4), (0.7, 0.01, 0.7 - 0.3 * np.exp(0.01)), (0.2, 0, 0.1)],
)
def test_mutation_adapts_to_fitness_change(mutation, k, expected):
    assert adapt_mutation(mutation, k) == pytest.approx(expected)
