"""Evaluating each combination of selector, size, fold and seed, as concurrent tasks."""

from dataclasses import dataclass
from itertools import product
from time import thread_time
from typing import Any

import numpy as np
import pandas as pd

from .. import clustering
from ..common import InputError, single_threaded
from ..selection import make_selector
from ._stages import stage

METRICS = ("accuracy", "nmi", "ari", "clarity", "seconds")
COLUMNS = ["selector", "fold", "features", *(name + suffix for name in METRICS for suffix in ("", "_sd")), "error"]
MAX_CLUSTER_FRACTION = 0.8  # clarity is discounted if one cluster is larger

type SelectorFit = tuple[str, int | None, int]  # name, size and seed


@dataclass(frozen=True)
class Benchmark:
    """The data that all trials share. `labels` has shape (n_texts,), and `truth` is indexed by the texts' rows."""

    features: clustering.Features
    cluster_count: int
    labels: np.ndarray
    truth: pd.Series


@dataclass(frozen=True)
class Selection:
    """The term columns that a selector kept, the best first, or None for all terms."""

    columns: np.ndarray | None
    seconds: float = 0.0
    error: str = ""


@single_threaded  # the limit is process-wide, so it must outlast every task that sets and restores it
def evaluate_grid(benchmark: Benchmark, selectors: list[str], sizes: list[int], seed_count: int) -> pd.DataFrame:
    """Return a row for each selector, size and fold, with the mean and standard deviation over the seeds."""
    fits: dict[tuple[str, int], list[SelectorFit]] = {}
    for name in selectors:
        for size in [len(benchmark.features.profiles)] if name == "none" else sizes:
            fits[name, size] = [_get_shared_fit(name, size, seed, sizes[-1]) for seed in range(seed_count)]
    unique_fits = list(dict.fromkeys(fit for seed_fits in fits.values() for fit in seed_fits))
    selections = dict(zip(unique_fits, _select_key_terms.map(unique_fits, benchmark), strict=True))
    trials = [
        (name, fold, size, [selections[fit] for fit in fits[name, size]])
        for (name, size), fold in product(fits, (True, False))
    ]
    return pd.DataFrame(_run_k_means.map(trials, benchmark), columns=COLUMNS)


def _get_shared_fit(name: str, size: int, seed: int, max_size: int) -> SelectorFit:
    """One fit of a ranking selector serves every size, and one of a deterministic selector every seed."""
    selector = make_selector(name, None)
    if selector is None:
        return name, None, 0
    return name, max_size if selector.nested else size, seed if hasattr(selector, "random_state") else 0


@stage
def _select_key_terms(fit: SelectorFit, benchmark: Benchmark) -> Selection:
    (name, size, seed), start = fit, thread_time()
    try:
        terms = clustering.select_terms(benchmark.features, name, size, benchmark.cluster_count, benchmark.labels, seed)
    except Exception as error:
        return Selection(None, error=_format_error(error))
    columns, selector = terms.columns, terms.selector
    if columns is not None:
        columns = columns[np.argsort(-selector.scores_[selector.get_support()], kind="stable")]
    return Selection(columns, thread_time() - start)


@stage
def _run_k_means(trial: tuple[str, bool, int, list[Selection]], benchmark: Benchmark) -> dict[str, Any]:
    name, fold, size, selections = trial
    row = {"selector": name, "fold": fold, "features": size, "error": max(selection.error for selection in selections)}
    if row["error"]:
        return row
    try:
        scores = pd.DataFrame(
            _score_selection(benchmark, item, size, fold, seed) for seed, item in enumerate(selections)
        )
    except Exception as error:
        return row | {"error": _format_error(error)}
    return row | scores.mean().to_dict() | scores.std().add_suffix("_sd").to_dict()


def _score_selection(benchmark: Benchmark, selection: Selection, size: int, fold: bool, seed: int) -> dict[str, float]:
    features, cluster_count, truth, start = benchmark.features, benchmark.cluster_count, benchmark.truth, thread_time()
    columns = None if selection.columns is None else np.sort(selection.columns[:size])
    labels = clustering.cluster_units(features, clustering.fold_terms(features, columns, fold), cluster_count, seed)
    seconds = selection.seconds + thread_time() - start
    if labels.max() + 1 < cluster_count:
        raise InputError(f"The selected terms cannot separate {cluster_count} clusters. Try more --features.")
    # A few tight clusters beside one dominant cluster have perfect clarity, so clarity fades as that cluster grows.
    discount = min(1.0, (1 - np.bincount(labels).max() / len(labels)) / (1 - MAX_CLUSTER_FRACTION))
    scores = clustering.score_agreement(truth, labels[truth.index]) if len(truth) else {}
    return scores | {"clarity": clustering.compute_clarity(features.transitions, labels) * discount, "seconds": seconds}


def _format_error(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
