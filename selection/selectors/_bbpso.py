"""Feature selection by adaptive bare-bones particle swarm optimization (Feng, Zhang and Chen)."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_random_state, check_scalar

from .._base import Selector
from .._matrices import Matrix, argsort_descending, find_varying_columns
from .._profiles import derive_profiles, is_term_matrix
from ..solvers._fitness import CoverageFitness, Fitness, PaperFitness, decode_positions
from ..solvers._swarm import HISTORY_DTYPE, run_swarm

SHORTLIST = 1500  # the maximum number of candidate features in a coverage search


class AdaptiveBBPSO(Selector):
    """Select a subset of features that represents the others and has low redundancy. Unsupervised.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count or a fraction. None means half for fitness="coverage", and a searched size >= 2 for fitness="paper".
    fitness : str, default="coverage"
        "coverage" maximizes the weighted coverage of the feature profiles, from a greedy start until it stalls.
        "paper" reconstructs the paper's mutual-information fitness, for comparison; it selects worse features.
    n_particles, max_generations : int, default=50 and 500
        The swarm size, and the maximum number of generations.
    mutation : float or "adaptive", default="adaptive"
        The probability of resampling a coordinate in a generation. "adaptive" follows the change in mean fitness.
    random_state : int or RandomState, default=0
        The seed of the search.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
        At least 1 for selected features, below 1 for the others, and -1 for constant ones. Within each group, scores
        follow the weight (coverage) or the best particle's coordinate (paper).
    fitness_, greedy_fitness_ : float
        The fitness of the selection, and that of greedy forward selection (NaN for fitness="paper"). Lower is better.
    history_ : ndarray
        A structured array with the fields "best", "mean" and "mutation": one row for the initial swarm and one per
        generation. If there were no candidate features, it is empty and `fitness_` is NaN.
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        fitness: str = "coverage",
        n_particles: int = 50,
        max_generations: int = 500,
        mutation: str | float = "adaptive",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.fitness = fitness
        self.n_particles = n_particles
        self.max_generations = max_generations
        self.mutation = mutation
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        profiles: ArrayLike | None = None,
        weights: ArrayLike | None = None,
    ) -> Self:
        """Search the features of X, dense or sparse. y is ignored.

        `profiles`, shape (n_features, n_dimensions), and `weights`, shape (n_features,), together replace those that
        the coverage fitness derives from X. A feature of weight 0 is selected only if there are too few others.
        """
        self._check_parameters()
        matrix = self._prepare_fit(X)
        is_varying = find_varying_columns(matrix)
        supplied = () if profiles is None and weights is None else _validate_profiles(profiles, weights, is_varying)
        self.fitness_ = self.greedy_fitness_ = np.nan
        self.history_ = np.empty(0, dtype=HISTORY_DTYPE)
        self.scores_ = np.full(len(is_varying), -1.0)
        if is_varying.any():
            matrix = matrix if is_varying.all() else matrix[:, is_varying]
            if supplied and self.fitness == "coverage":
                self.scores_[is_varying] = self._search_coverage(*supplied, has_terms=True)
            else:
                self.scores_[is_varying] = self._compute_scores(matrix, None)
        self.order_ = argsort_descending(self.scores_)
        return self

    def _compute_scores(self, X: Matrix, y: None) -> np.ndarray:
        if self.fitness == "coverage":
            has_terms = is_term_matrix(X)
            return self._search_coverage(*derive_profiles(X, has_terms), has_terms)
        size = None if self.n_features_to_select is None else self.n_selected_
        is_selected, position = self._search_subset(PaperFitness(X, size))
        self.n_selected_ = size or int(is_selected.sum())
        return is_selected + position.astype(float) / 2

    def _search_coverage(self, profiles: np.ndarray, weights: np.ndarray, has_terms: bool) -> np.ndarray:
        """Return scores: the weights scaled to [0, 0.5], plus 1 for the selected features."""
        if not weights.any():
            return np.zeros(len(weights))
        scores = weights / weights.max() / 2
        candidates = argsort_descending(scores)[: np.count_nonzero(scores)]
        # A size above half the shortlist preselects the highest weights, which bounds the cost of the search.
        n_preselected = max(0, min(self.n_selected_ - SHORTLIST // 2, len(candidates) - SHORTLIST))
        shortlist = candidates[n_preselected : n_preselected + SHORTLIST]
        size = min(self.n_selected_ - n_preselected, len(shortlist))
        fitness = CoverageFitness(profiles[shortlist], scores[shortlist], size, has_terms)
        is_selected, _ = self._search_subset(fitness)
        self.greedy_fitness_ = float(fitness(fitness.greedy_position[None])[0])
        scores[np.r_[candidates[:n_preselected], shortlist[is_selected]]] += 1
        return scores

    def _search_subset(self, fitness: Fitness) -> tuple[np.ndarray, np.ndarray]:
        """Run the swarm, and return the best particle's selection mask and position."""
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        fixed_mutation = None if isinstance(self.mutation, str) else self.mutation
        position, self.history_ = run_swarm(fitness, self.n_particles, self.max_generations, fixed_mutation, rng)
        self.fitness_ = float(self.history_["best"][-1])
        return decode_positions(position[None], fitness.size)[0], position

    def _check_parameters(self) -> None:
        if self.fitness not in ("coverage", "paper"):
            raise ValueError(f"fitness must be 'coverage' or 'paper'; got {self.fitness!r}.")
        if self.mutation != "adaptive" and not (isinstance(self.mutation, Real) and 0 < float(self.mutation) <= 1):
            raise ValueError(f"mutation must be 'adaptive' or a probability in (0, 1]; got {self.mutation!r}.")
        check_scalar(self.n_particles, "n_particles", Integral, min_val=1)
        check_scalar(self.max_generations, "max_generations", Integral, min_val=0)


def _validate_profiles(profiles: Any, weights: Any, is_varying: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the profiles and weights of the non-constant features."""
    if profiles is None or weights is None:
        raise ValueError("Pass both profiles and weights, or neither.")
    profiles = check_array(profiles, dtype=[np.float64, np.float32], input_name="profiles")
    weights = check_array(weights, dtype=np.float64, ensure_2d=False, ensure_non_negative=True, input_name="weights")
    if len(profiles) != len(is_varying) or weights.shape != is_varying.shape:
        raise ValueError(
            f"X has {len(is_varying)} columns, and each requires a profile and a weight; "
            f"got profiles of shape {profiles.shape} and weights of shape {weights.shape}."
        )
    return (profiles, weights) if is_varying.all() else (profiles[is_varying], weights[is_varying])
