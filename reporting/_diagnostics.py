"""The charts and the confusion matrix of the report's method section."""

from typing import Any

import numpy as np
import pandas as pd

from ..clustering import FitDiagnostics
from ._charts import COLOURS, Axis, Chart, Line

MAX_CONFUSION_MATRIX_SIZE = 40


def build_diagnostic_charts(diagnostics: FitDiagnostics) -> list[Chart]:
    """Return charts of the swarm's history and of the score by cluster count, for those that the fit recorded."""
    charts = _build_swarm_charts(diagnostics.swarm) if diagnostics.swarm.get("best") else []
    # A single cluster scores 0 by definition, which would compress the rest of the curve.
    if scores := {k: score for k, score in sorted(diagnostics.scores.items()) if k > 1}:
        lines = [Line("score", list(scores), list(scores.values()), marker="●")]
        charts.append(Chart("Score by number of subjects", "Higher is better.", lines, Axis("Subjects"), Axis("Score")))
    return charts


def _build_swarm_charts(history: dict[str, list[float]]) -> list[Chart]:
    generations, x_axis = range(len(history["best"])), Axis("Generation")
    best = Line("best", generations, history["best"])
    mean = Line("mean", generations, history["mean"], COLOURS[1], dashes="6 4")
    mutation = Line("mutation", generations, history["mutation"])
    mutation_caption = "The probability that a coordinate is resampled."
    return [
        Chart("The swarm’s fitness", "Lower is better.", [best, mean], x_axis, Axis("Fitness")),
        Chart("The swarm’s mutation", mutation_caption, [mutation], x_axis, Axis("Probability", include=[0])),
    ]


def build_confusion_matrix(units: pd.DataFrame) -> dict[str, Any] | None:
    """Return the unit counts by true subject and cluster, or None if no unit has a true subject.

    It has the largest true subjects, the largest clusters, and the main cluster of each of those subjects. A row is
    (true subject, size, counts), and the rows are ordered so that their maxima follow the diagonal.
    """
    labelled = units[["truth", "cluster"]][units["truth"] != ""]
    if labelled.empty:
        return None
    truth_sizes, cluster_sizes = labelled["truth"].value_counts(), labelled["cluster"].value_counts()
    truths = truth_sizes.index[:MAX_CONFUSION_MATRIX_SIZE]
    pair_counts = labelled[labelled["truth"].isin(truths)].value_counts().reset_index()
    is_main_cluster = cluster_sizes.index.isin(pair_counts.drop_duplicates("truth")["cluster"])
    clusters = cluster_sizes.index[is_main_cluster | (np.arange(len(cluster_sizes)) < MAX_CONFUSION_MATRIX_SIZE)]
    rows, columns = truths.get_indexer(labelled["truth"]), clusters.get_indexer(labelled["cluster"])
    cells = (rows * len(clusters) + columns)[(rows >= 0) & (columns >= 0)]
    counts = np.bincount(cells, minlength=len(truths) * len(clusters)).reshape(len(truths), -1)
    row_order = np.argsort(counts.argmax(axis=1), kind="stable")
    return {
        "clusters": clusters.tolist(),
        "rows": [(truths[row], truth_sizes.iloc[row], counts[row].tolist()) for row in row_order],
        "is_truncated": len(truth_sizes) > len(truths) or len(cluster_sizes) > len(clusters),
    }
