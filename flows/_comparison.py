"""Comparing selectors on one catalog. The text is prepared once, and only the last stages are repeated."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import clustering, taxonomy
from ..clustering import CONTROL_SELECTORS
from ..common import InputError
from ..common.limits import MAX_SUBJECT_COUNT
from ..selection import make_selector
from ..taxonomy import Fit, Result
from . import _tasks as tasks
from ._pipeline import extract_features
from ._selector_grid import Benchmark, evaluate_grid
from ._settings import CompareSettings, Options
from ._stages import Stages, stage

MAX_LABELLED_FRACTION = 0.9  # of the units with a truth; above this, half of the labels are held out


@dataclass(frozen=True)
class Comparison:
    """`table` has a row for each selector, fold and size, the best first. `units` counts the distinct texts used."""

    table: pd.DataFrame
    recommendation: str
    notes: list[str]
    units: int
    clusters: int


def compare_selectors(
    units: pd.DataFrame,
    options: Options,
    selectors: Sequence[str],
    sizes: Sequence[int],
    seeds: int,
    stages: Stages | None = None,
) -> Comparison:
    """Evaluate the selectors and the controls at each size, with and without the fold.

    Parameters
    ----------
    units : DataFrame
        A catalog's units.
    options : Options
        Only `clusters`, `language` and `encoder` apply.
    selectors : sequence of str
    sizes : sequence of int
        Numbers of key terms. If it is empty, the default and two larger sizes are evaluated.
    seeds : int
        The number of random seeds.
    stages : Stages, optional
    """
    names, notes = list(dict.fromkeys([*selectors, *CONTROL_SELECTORS])), []
    values: dict[str, Any] = {"selectors": names, "features": sizes, "seeds": seeds}
    CompareSettings(inputs=[Path()], out=Path(), **values)  # validates them as the command does
    supervised = [name for name in names if getattr(make_selector(name, None), "needs_labels", False)]
    if supervised and (units["label"] == "").all():
        names = [name for name in names if name not in supervised]
        notes.append(f"Skipped for lack of labels: {', '.join(supervised)}. Give a partly filled column with --labels.")
    units = (units if supervised else units.assign(label="")).reset_index(drop=True)

    with (stages or Stages.get_active()).activate():
        benchmark = _prepare_benchmark(units, options, notes)
        default_size, sizes = _resolve_sizes(benchmark, sizes, notes)
        table = evaluate_grid(benchmark, names, sizes, seeds)
    failed = table[table["error"] != ""]
    if len(failed) == len(table):
        raise InputError(f"No selector gave a result. {table['error'].iloc[-1]}")
    for name, errors in failed.groupby("selector")["error"]:
        notes.append(f"{name} failed in {len(errors)} of its rows. {errors.iloc[0]}")
    metric, scored_count = "accuracy", benchmark.truth.index.nunique()
    if benchmark.truth.empty:
        metric, scored_count = "clarity", len(benchmark.features)
        notes.append("Without --truth the rows are ranked by clarity, which favours the fold.")
    table = table.sort_values(metric, ascending=False, kind="stable", ignore_index=True)
    cluster_count = benchmark.cluster_count
    recommendation = clustering.recommend_selector(table, metric, seeds, scored_count, default_size, cluster_count)
    return Comparison(table, recommendation, notes, len(benchmark.features), cluster_count)


def _prepare_benchmark(units: pd.DataFrame, options: Options, notes: list[str]) -> Benchmark:
    result = tasks.identify_units(units, Result(encoder=options.encoder), trust_ids=False)
    result = taxonomy.apply_labels(result, units["label"])
    fit = _extract_main_language(result, units, options.language, notes)
    truth = pd.Series(units["truth"].array, taxonomy.find_first_rows(fit.units["text_hash"], result.units["text_hash"]))
    truth = truth[(truth != "") & (truth.index >= 0)]
    if (units["truth"] != "").any() and truth.nunique() < 2:
        raise InputError("The --truth column must name two subjects or more among the units that have text.")
    cluster_count = options.cluster_count or truth.nunique() or _estimate_cluster_count(fit)
    if not 2 <= cluster_count <= min(len(fit.units), MAX_SUBJECT_COUNT):
        raise InputError(
            f"Cannot compare selectors on {len(fit.units):,} distinct texts in {cluster_count:,} clusters. "
            f"Set --clusters to a number from 2 to {MAX_SUBJECT_COUNT} that does not exceed the number of texts."
        )
    labels = clustering.compact_labels(fit.units["seed_subject"].to_numpy())
    return Benchmark(fit.features, cluster_count, *_hold_out_truth(labels, truth, notes))


def _extract_main_language(result: Result, units: pd.DataFrame, language: str | None, notes: list[str]) -> Fit:
    samples, language_notes = tasks.draw_samples(result, units, language, None)
    sampled_count, text_count = sum(len(sample.units) for sample in samples), result.units["text_hash"].nunique()
    if sampled_count < text_count:
        notes.append(f"The comparison uses a sample of {sampled_count:,} of the {text_count:,} distinct texts.")
    main_count, name = len(samples[0].units), samples[0].language.capitalize()
    if len(samples) > 1:
        language_notes = [f"The catalog mixes languages. Only its {main_count:,} {name} texts are used."]
    notes += language_notes
    fit = extract_features(samples[0], result)
    if excluded_count := main_count - len(fit.units):
        notes.append(f"Texts without usable words in {name} are left out: {excluded_count:,}.")
    return fit


@stage
def _estimate_cluster_count(fit: Fit) -> int:
    """Scores are comparable only at one cluster count. It is estimated from all terms, which favours no selector."""
    return max(2, clustering.select_cluster_count(clustering.score_cluster_counts(fit.features, fit.vectors, 0)))


def _hold_out_truth(labels: np.ndarray, truth: pd.Series, notes: list[str]) -> tuple[np.ndarray, pd.Series]:
    """Return the labels that selectors may use, and the truth of the other texts."""
    if truth.empty or (labels < 0).all():
        return labels, truth
    if (labels[truth.index] >= 0).mean() > MAX_LABELLED_FRACTION:
        rows = truth.index.unique().sort_values()  # in hash order, which is effectively random
        labels = labels.copy()
        labels[rows[pd.Series(labels[rows]).groupby(labels[rows]).cumcount() % 2 == 1]] = -1
        notes.append("The labels cover nearly all of the truth, so every second label of each subject was hidden.")
    truth = truth[labels[truth.index] < 0]
    if truth.nunique() < 2:
        raise InputError("Too few units have a truth but no label to score on. Omit --labels, or fill in more.")
    notes.append(f"Labelled texts: {(labels >= 0).sum():,}. Every row is scored on the {len(truth):,} other units.")
    return labels, truth


def _resolve_sizes(benchmark: Benchmark, requested: Sequence[int], notes: list[str]) -> tuple[int, list[int]]:
    """Return a run's default number of key terms, and the numbers to evaluate. None exceeds the candidate terms."""
    features = benchmark.features
    max_size = len(clustering.get_candidate_terms(features))
    if max(requested, default=0) > max_size:
        notes.append(f"There are {max_size:,} terms to choose from, so larger sizes were reduced to that.")
    default = clustering.get_default_term_count(len(features), benchmark.cluster_count)
    return min(default, max_size), sorted(
        {min(size, max_size) for size in requested or (default, 3 * default, 9 * default)}
    )
