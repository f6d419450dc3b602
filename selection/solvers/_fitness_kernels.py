"""Numba kernels of the fitness functions. Callers pass the scratch arrays, because allocation is slow to compile."""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from .._jit import compile_kernel

MIN_SWAP_GAIN = 1e-6  # above float32 rounding error, so that two equally good features cannot alternate
MAX_SWEEP_COUNT = 100

# The rows of the search state, shape (4, n_features).
NEAREST = 0  # maximum similarity to another selected feature
RATE = 1  # improvement per unit increase of NEAREST: the weight if unselected, and -penalty if selected
GAIN = 2  # total improvement through the other features' NEAREST if this feature were selected
SELECTED = 3  # 0 or 1


@compile_kernel
def sum_nearest_similarities(
    neighbours: np.ndarray, similarities: np.ndarray, masks: np.ndarray, bitsets: np.ndarray, sums: np.ndarray
) -> None:
    """Sum each feature's similarity to its nearest other selected feature, for up to 64 particles at once.

    Row i of `neighbours` lists the other features, most similar first. `bitsets` (zeros) receives one bit per particle
    for each feature. `sums` (zeros, shape (n_particles, 2)) receives the totals over unselected and selected features.
    """
    n_particles, n_features = masks.shape
    all_particles = 0
    for particle in range(n_particles):
        all_particles |= 1 << particle
        for i in range(n_features):
            bitsets[i] |= np.int64(masks[particle, i]) << particle
    for i in range(n_features):
        pending, selecting = all_particles, bitsets[i]
        for rank in range(neighbours.shape[1]):
            matches = pending & bitsets[neighbours[i, rank]]
            if not matches:
                continue
            pending ^= matches
            while matches:
                particle = trailing_zeros(matches)  # type: ignore[call-arg]
                sums[particle, selecting >> particle & 1] += similarities[i, rank]
                matches &= matches - 1
            if not pending:
                break


@compile_kernel
def optimize_slots(
    similarity: np.ndarray,
    weights: np.ndarray,
    penalty: float,
    slots: np.ndarray,
    state: np.ndarray,
    backup: np.ndarray,
    allow_swaps: bool,
) -> None:
    """Fill each empty slot (-1) with the feature that lowers the coverage fitness most.

    With `allow_swaps`, also replace the features of filled slots until none changes. The caller initializes the rows
    NEAREST and SELECTED of `state`. `backup` is scratch space of the same shape.
    """
    n_features, size = len(weights), len(slots)
    nearest, rate, gain, selected = state[NEAREST], state[RATE], state[GAIN], state[SELECTED]
    for i in range(n_features):
        _update_state(similarity, state, i, nearest[i], np.float32(-penalty) if selected[i] else weights[i])
    stable_slot_count = 0
    for iteration in range(MAX_SWEEP_COUNT * size):
        if stable_slot_count == size:
            break
        stable_slot_count += 1
        slot = iteration % size
        previous = slots[slot]
        if previous >= 0:  # empty the slot
            if not allow_swaps:
                continue
            _copy_state(state, backup)
            selected[previous], slots[slot] = 0, -1
            _update_state(similarity, state, previous, nearest[previous], weights[previous])
            for i in range(n_features):
                if nearest[i] == similarity[previous, i] and nearest[i] > 0:
                    second_nearest = np.float32(0)
                    for member in slots:
                        if member >= 0 and similarity[i, member] > second_nearest:
                            second_nearest = similarity[i, member]
                    _update_state(similarity, state, i, second_nearest, rate[i])
        best, best_gain = previous, -np.inf
        for j in range(n_features):
            margin = MIN_SWAP_GAIN if j == previous else 0.0
            total_gain = gain[j] + weights[j] * (1 - nearest[j]) - penalty * nearest[j] + margin
            if total_gain > best_gain and not selected[j]:
                best, best_gain = j, total_gain
        slots[slot] = best
        if best == previous:
            _copy_state(backup, state)
            continue
        selected[best], stable_slot_count = 1, 1
        _update_state(similarity, state, best, nearest[best], np.float32(-penalty))
        for i in range(n_features):
            if similarity[best, i] > nearest[i]:
                _update_state(similarity, state, i, similarity[best, i], rate[i])


@njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)  # type: ignore[call-overload]
def _update_state(similarity: np.ndarray, state: np.ndarray, i: int, nearest: np.float32, rate: np.float32) -> None:
    """Set NEAREST and RATE of feature i, and update GAIN of every feature."""
    old_nearest, old_rate = state[NEAREST, i], state[RATE, i]
    state[NEAREST, i], state[RATE, i] = nearest, rate
    for j in range(state.shape[1]):
        value = similarity[i, j]
        increase = (value if value > nearest else nearest) - nearest
        old_increase = (value if value > old_nearest else old_nearest) - old_nearest
        state[GAIN, j] += rate * increase - old_rate * old_increase


@njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)  # type: ignore[call-overload]
def _copy_state(source: np.ndarray, target: np.ndarray) -> None:
    for row in range(source.shape[0]):
        for column in range(source.shape[1]):
            target[row, column] = source[row, column]
