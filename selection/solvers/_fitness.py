"""The swarm's objective functions. Each maps float32 positions, shape (n_particles, n_features), to costs."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import entr
from scipy.stats import rankdata
from sklearn.preprocessing import normalize

from .._matrices import Matrix, to_dense
from .._profiles import is_term_matrix
from ._fitness_kernels import NEAREST, SELECTED, optimize_slots, sum_nearest_similarities

BIN_COUNT = 5
#: Up to MAX_EXACT_FEATURE_COUNT features, a neighbour list is complete. Beyond, unlisted similarities count as 0.
MAX_EXACT_FEATURE_COUNT = 4096
TRUNCATED_LIST_LENGTH = 384
MAX_FEATURE_COUNT = 100_000
REDUNDANCY_WEIGHT = 0.02

type Fitness = PaperFitness | CoverageFitness


class PaperFitness:
    """0.8 * redundancy - 0.2 * representativeness, by normalized mutual information. `size` None is unconstrained."""

    max_stalled_generations = None

    def __init__(self, X: Matrix, size: int | None) -> None:
        self.size = size
        n_features = X.shape[1]
        if n_features > MAX_FEATURE_COUNT:
            raise ValueError(
                f"fitness='paper' compares all pairs of features and accepts at most {MAX_FEATURE_COUNT:,}; "
                f"got {n_features:,}. Remove the rarest features, or use fitness='coverage'."
            )
        list_length = n_features - 1 if n_features <= MAX_EXACT_FEATURE_COUNT else TRUNCATED_LIST_LENGTH
        self.neighbours = np.empty((n_features, list_length), dtype=np.uint32)
        self.similarities = np.empty((n_features, list_length), dtype=np.float32)
        for rows, block in iterate_nmi_blocks(X):
            np.fill_diagonal(block[:, rows], -1)
            self.neighbours[rows] = nearest = find_top_k(block, list_length)
            self.similarities[rows] = np.take_along_axis(block, nearest, axis=1)

    def __call__(self, positions: np.ndarray) -> np.ndarray:
        masks = decode_positions(positions, self.size)
        n_particles, n_features = masks.shape
        sums = np.zeros((n_particles, 2))
        for start in range(0, n_particles, 64):
            batch, bitsets = slice(start, start + 64), np.zeros(n_features, np.int64)
            sum_nearest_similarities(self.neighbours, self.similarities, masks[batch], bitsets, sums[batch])
        sizes = _count_selected(masks)
        return 0.8 * sums[:, 1] / sizes - 0.2 * sums[:, 0] / np.maximum(n_features - sizes, 1)

    def initialize_positions(self, n_particles: int, rng: np.random.Generator) -> np.ndarray:
        return rng.random((n_particles, len(self.neighbours)), dtype=np.float32)

    def refine_position(self, position: np.ndarray) -> None:
        """Do nothing: the paper has no local search."""

    def scale_change(self, relative_change: float) -> float:
        """Convert the relative change in mean fitness to the k of `adapt_mutation`."""
        return relative_change


class CoverageFitness:
    """REDUNDANCY_WEIGHT * redundancy - weighted coverage, by the cosine similarity of the feature profiles.

    For measurements (`has_terms=False`) the cosine is squared, because a feature and its negation are equivalent. They
    have no redundancy term: their weights already discount duplicates, so it would only reward noise.
    """

    max_stalled_generations = 8

    def __init__(self, profiles: np.ndarray, weights: np.ndarray, size: int, has_terms: bool = True) -> None:
        # Quantization makes every partial sum exact in float32, so the product is independent of the thread count.
        profiles = (np.round(normalize(profiles) * 2048) / 2048).astype(np.float32)
        self.similarity = profiles @ profiles.T
        if not has_terms:
            self.similarity **= 2
        np.clip(self.similarity, 0, 1, out=self.similarity)
        np.fill_diagonal(self.similarity, 0)
        self.weights = (weights / weights.sum()).astype(np.float32)
        self.size = size
        self.penalty = REDUNDANCY_WEIGHT / size if has_terms else 0.0
        self.greedy_position = self._optimize_subset(np.full(size, -1), allow_swaps=False)

    def __call__(self, positions: np.ndarray) -> np.ndarray:
        subsets = find_top_k(positions, self.size)
        # The members common to all subsets are reduced only once.
        is_common = np.bincount(subsets.ravel(), minlength=len(self.weights)) == len(subsets)
        nearest = np.array([self._compute_nearest(subset[~is_common[subset]]) for subset in subsets])
        nearest = np.maximum(nearest, self._compute_nearest(is_common))
        redundancy = np.take_along_axis(nearest, subsets, axis=1).sum(axis=1, dtype=float)
        np.put_along_axis(nearest, subsets, 1, axis=1)
        return self.penalty * redundancy - (nearest * self.weights).sum(axis=1, dtype=float)

    def initialize_positions(self, n_particles: int, rng: np.random.Generator) -> np.ndarray:
        """Return the greedy solution, and variants that replace each of its features by one of its 8 nearest."""
        nearest = find_top_k(self.similarity[self.greedy_position > 0], min(8, len(self.weights)))
        replacements = nearest[np.arange(self.size), rng.integers(nearest.shape[1], size=(n_particles - 1, self.size))]
        variants = np.tile(self.greedy_position / 10, (n_particles - 1, 1))  # fallbacks for colliding replacements
        np.put_along_axis(variants, replacements, 1, axis=1)
        return np.vstack([self.greedy_position, variants])

    def refine_position(self, position: np.ndarray) -> None:
        """Move `position`, in place, to a local optimum under single swaps."""
        position[:] = self._optimize_subset(find_top_k(position, self.size), allow_swaps=True)

    def scale_change(self, relative_change: float) -> float:
        """Map changes of 0.2% and 2% to the thresholds of k: after a greedy start, they seldom exceed 2%."""
        return (relative_change / 0.02) ** 2

    def _compute_nearest(self, subset: np.ndarray) -> np.ndarray:
        """Return each feature's maximum similarity to another feature in `subset` (indices or a mask)."""
        return self.similarity[subset].max(axis=0, initial=0)

    def _optimize_subset(self, slots: np.ndarray, allow_swaps: bool) -> np.ndarray:
        """Run `optimize_slots` on feature indices (-1 for an empty slot), and return the result as a 0/1 position."""
        state, backup = np.zeros((2, 4, len(self.weights)), dtype=np.float32)
        subset = slots[slots >= 0]
        state[NEAREST] = self._compute_nearest(subset)
        state[SELECTED, subset] = 1
        optimize_slots(self.similarity, self.weights, self.penalty, slots, state, backup, allow_swaps)
        return state[SELECTED]


def decode_positions(positions: np.ndarray, size: int | None) -> np.ndarray:
    """Return selection masks: the top `size` coordinates, or for None those >= 0.5 and at least the top two."""
    masks = positions >= 0.5 if size is None else np.zeros(positions.shape, dtype=bool)
    min_size = min(size or 2, positions.shape[1])
    undersized = np.flatnonzero(_count_selected(masks) < min_size)
    masks[undersized[:, None], find_top_k(positions[undersized], min_size)] = True
    return masks


def _count_selected(masks: np.ndarray) -> np.ndarray:
    return masks.view(np.uint8).sum(axis=1, dtype=np.uint32)


def find_top_k(values: np.ndarray, k: int) -> np.ndarray:
    """Return the indices of the k largest float32 values of each row, largest first. Ties go to the lower index."""
    # Non-negative floats order like their bit patterns, so one integer key sorts by value and then by index.
    keys = (~values.view(np.int32)).astype(np.int64) << 32 | np.arange(values.shape[-1])
    keys.partition(k - 1)
    return np.sort(keys[..., :k]) & 0xFFFFFFFF


def iterate_nmi_blocks(X: Matrix) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield (rows, block) of the normalized mutual information matrix, shape (n_features, n_features)."""
    n_samples, n_features = X.shape
    indicators = _build_bin_indicators(X)
    entropy_by_count = entr(np.arange(n_samples + 1) / n_samples)
    counts = [np.asarray(indicator.sum(axis=0), dtype=np.intp) for indicator in indicators]
    marginals = [*counts, n_samples - sum(counts)]
    entropy = entropy_by_count[np.array(marginals)].sum(axis=0)
    scale = np.divide(1, np.sqrt(entropy), out=np.zeros(n_features), where=entropy > 0)
    transposed = [sparse.csr_array(matrix.T) if sparse.issparse(matrix) else matrix.T for matrix in indicators]
    block_size = max(1, 2**17 // n_features)
    for start in range(0, n_features, block_size):
        rows = slice(start, start + block_size)
        # The contingency table of every pair of features. Its last row and column follow from the marginals.
        table: list[list[np.ndarray]] = [
            [to_dense(left[rows] @ right).astype(np.intp) for right in indicators] for left in transposed
        ]
        for table_row, count in zip(table, counts, strict=True):
            table_row.append(count[rows, None] - sum(table_row))
        table.append([count - sum(table_row[j] for table_row in table) for j, count in enumerate(marginals)])
        joint_entropy = sum(entropy_by_count.take(cell) for table_row in table for cell in table_row)
        mutual_information = entropy[rows, None] + entropy - joint_entropy
        yield rows, (np.abs(mutual_information) * scale[rows, None] * scale).astype(np.float32)


def _build_bin_indicators(X: Matrix) -> list[Matrix]:
    """Return a 0/1 matrix for each bin but the first. Terms are binned by presence, and measurements by quintile."""
    if is_term_matrix(X):
        return [sparse.csr_array(X != 0, dtype=np.int32)]
    bins = (rankdata(to_dense(X), axis=0) - 0.5) * BIN_COUNT // X.shape[0]
    return [(bins == index).astype(np.float32) for index in range(1, BIN_COUNT)]
