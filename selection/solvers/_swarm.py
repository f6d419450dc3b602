"""Adaptive bare-bones particle swarm optimization."""

import numpy as np

from ._fitness import Fitness

HISTORY_DTYPE = np.dtype([("best", float), ("mean", float), ("mutation", float)])
MIN_MUTATION, MAX_MUTATION = 0.1, 0.7
MIN_IMPROVEMENT = 1e-5


def run_swarm(
    fitness: Fitness, n_particles: int, max_generations: int, fixed_mutation: float | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the best position, shape (n_features,), and a history row for the initial swarm and each generation."""
    best_positions = fitness.initialize_positions(n_particles, rng)
    best_costs = fitness(best_positions)
    mutation = fixed_mutation or MAX_MUTATION
    history = [(best_costs.min(), best_costs.mean(), mutation)]
    last_improvement = 0
    for generation in range(1, max_generations + 1):
        positions = sample_positions(best_positions, best_positions[best_costs.argmin()], mutation, rng)
        fitness.refine_position(positions[(generation - 1) % n_particles])
        costs = fitness(positions)
        is_better = costs < best_costs
        best_positions[is_better], best_costs[is_better] = positions[is_better], costs[is_better]
        previous_mean = history[-1][1]
        history.append((best_costs.min(), costs.mean(), mutation))
        if fixed_mutation is None:
            relative_change = abs(costs.mean() - previous_mean) / max(abs(previous_mean), 1e-12)
            mutation = adapt_mutation(mutation, fitness.scale_change(relative_change))
        if best_costs.min() < history[last_improvement][0] - MIN_IMPROVEMENT:
            last_improvement = generation
        if generation - last_improvement == fitness.max_stalled_generations:
            break
    return best_positions[best_costs.argmin()], np.array(history, dtype=HISTORY_DTYPE)


def sample_positions(
    best_positions: np.ndarray, global_best: np.ndarray, mutation: float, rng: np.random.Generator
) -> np.ndarray:
    """Resample each coordinate p with probability `mutation` from Normal((p + g) / 2, |p - g|), g being the best's."""
    indices = _sample_indices(best_positions.size, mutation, rng)
    n_features = len(global_best)
    p, g = best_positions.take(indices), global_best.take(indices - indices // n_features * n_features)
    differing = np.flatnonzero(p != g)  # elsewhere the variance is 0
    p, g = p.take(differing), g.take(differing)
    samples = (p + g) / 2 + np.abs(p - g) * rng.standard_normal(len(p), np.float32)
    positions = best_positions.copy()
    positions.ravel()[indices.take(differing)] = samples.clip(0, 1)
    return positions


def _sample_indices(size: int, probability: float, rng: np.random.Generator) -> np.ndarray:
    """Return a Bernoulli sample of range(size). Drawing the geometric gaps takes one random number per result."""
    if probability == 1:
        return np.arange(size)
    max_count = int(size * probability + 8 * (size * probability) ** 0.5) + 16
    gaps = rng.standard_exponential(max_count) / -np.log1p(-probability)
    indices = np.cumsum(np.minimum(gaps, size).astype(np.intp) + 1) - 1
    return indices[: indices.searchsorted(size)]


def adapt_mutation(mutation: float, k: float) -> float:
    """Raise the mutation probability if k, the change in mean fitness, is large, and lower it if k is near 0."""
    if k > 1:
        mutation += np.log1p(k)
    elif k <= 0.01:
        mutation -= 0.3 * np.exp(k)
    return min(max(mutation, MIN_MUTATION), MAX_MUTATION)
