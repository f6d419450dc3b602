"""The paper's fitness and search against plain NumPy, on 4,000 terms of RELATHE."""

import numpy as np
import pandas as pd

from benchmarks._common import get_data_path, measure_seconds, print_table
from microclust.selection import AdaptiveBBPSO
from microclust.selection.solvers._fitness import PaperFitness, iterate_nmi_blocks
from microclust.selection.solvers._swarm import run_swarm

FEATURE_COUNT, PARTICLE_COUNT, GENERATION_COUNT, TIMED_GENERATION_COUNT = 4000, 50, 500, 10


def compute_numpy_fitness(similarity: np.ndarray, positions: np.ndarray) -> np.ndarray:
    costs = []
    for mask in positions >= 0.5:
        nearest = similarity[mask].max(axis=0)  # the matrix is symmetric, and rows are faster to gather
        costs.append(0.8 * nearest[mask].mean(dtype=float) - 0.2 * nearest[~mask].mean(dtype=float))
    return np.array(costs)


def run_numpy_swarm(similarity: np.ndarray, generations: int) -> None:
    rng = np.random.default_rng(0)
    best_positions, best_costs = rng.random((PARTICLE_COUNT, FEATURE_COUNT)), np.full(PARTICLE_COUNT, np.inf)
    for _ in range(generations):
        global_best = best_positions[best_costs.argmin()]
        samples = rng.normal((best_positions + global_best) / 2, np.abs(best_positions - global_best)).clip(0, 1)
        positions = np.where(rng.random(best_positions.shape) < 0.1, samples, best_positions)
        costs = compute_numpy_fitness(similarity, positions)
        is_better = costs < best_costs
        best_positions[is_better], best_costs[is_better] = positions[is_better], costs[is_better]


def main() -> None:
    X = np.load(get_data_path("tables/RELATHE.npz"))["X"][:, :FEATURE_COUNT]
    similarity = np.vstack([block for _, block in iterate_nmi_blocks(X)])
    np.fill_diagonal(similarity, 0)
    fitness = PaperFitness(X, None)
    positions = fitness.initialize_positions(PARTICLE_COUNT, np.random.default_rng(0))
    difference = np.abs(fitness(positions) - compute_numpy_fitness(similarity, positions)).max()

    generation_seconds = (
        measure_seconds(lambda: run_numpy_swarm(similarity, TIMED_GENERATION_COUNT)) / TIMED_GENERATION_COUNT
    )
    numpy_seconds = generation_seconds * GENERATION_COUNT
    times = {
        "Fitness of one generation": (
            measure_seconds(lambda: compute_numpy_fitness(similarity, positions), 3),
            measure_seconds(lambda: fitness(positions), 30),
        ),
        f"Search of {GENERATION_COUNT} generations": (
            numpy_seconds,
            measure_seconds(
                lambda: run_swarm(fitness, PARTICLE_COUNT, GENERATION_COUNT, None, np.random.default_rng(0)), 3
            ),
        ),
        "The same, with our mutual information and sorting": (
            numpy_seconds,
            measure_seconds(lambda: AdaptiveBBPSO(fitness="paper").fit(X)),
        ),
    }
    table = 1000 * pd.DataFrame(times, index=["NumPy, ms", "ours, ms"]).T
    print_table(
        f"The paper's fitness: {PARTICLE_COUNT} particles, {FEATURE_COUNT} features, half of them kept at the start",
        table.assign(ratio=table["NumPy, ms"] / table["ours, ms"]),
        2,
    )
    print(f"\nThe fitness values differ by at most {difference:.0e}.")
    print(f"NumPy's search is extrapolated from {TIMED_GENERATION_COUNT} generations, without the mutual information.")


if __name__ == "__main__":
    main()
