"""The report of a comparison of selectors."""

from pathlib import Path
from typing import Any

import pandas as pd

from ._charts import COLOURS, GREY, MARKERS, Axis, Chart, Line
from ._page import write_page

CONTROL_LABELS = {"none": "all terms (control)", "random": "random terms (control)"}
FOLD_LABELS = {True: "with folding", False: "without folding"}
METRIC_LABELS = {"accuracy": "Accuracy", "nmi": "NMI", "ari": "ARI", "clarity": "Clarity", "seconds": "Seconds"}
MAX_TERM_COUNT_TICKS = 8
MAX_LINEAR_TIME_RATIO = 20  # of the longest to the shortest time; above it the axis is logarithmic


def write_comparison_report(path: Path, comparison: pd.DataFrame, run: dict[str, Any]) -> None:
    """Write the report. `comparison` has the rows of comparison.csv, and `run` the inputs and the recommendation."""
    is_failed = comparison["error"] != ""
    trials = comparison[~is_failed].fillna({f"{metric}_sd": 0 for metric in METRIC_LABELS})
    metric_labels = {metric: label for metric, label in METRIC_LABELS.items() if trials[metric].notna().any()}
    main_metric = "accuracy" if "accuracy" in metric_labels else "clarity"
    write_page(
        path,
        "comparison.html",
        [],
        run=run,
        main_metric=main_metric,
        metric_labels=metric_labels,
        quality_charts=_build_charts(trials, main_metric),
        time_charts=_build_charts(trials, "seconds"),
        trials=trials.sort_values(main_metric, ascending=False, kind="stable").to_dict("records"),
        failures=comparison[is_failed].to_dict("records"),
        control_labels=CONTROL_LABELS,
        fold_labels=FOLD_LABELS,
    )


def _build_charts(trials: pd.DataFrame, metric: str) -> list[Chart]:
    """Return a chart with the fold and one without. They share the line styles, and the y limits for quality."""
    selectors = [name for name in trials["selector"].unique() if name not in CONTROL_LABELS]
    term_counts = sorted(set(trials["features"][trials["selector"] != "none"].tolist() or trials["features"].tolist()))
    x_axis = Axis("Key terms", log=True, ticks=term_counts if len(term_counts) <= MAX_TERM_COUNT_TICKS else ())
    y_axis = _build_y_axis(trials, metric)
    charts = []
    for fold, title in FOLD_LABELS.items():
        trials_by_selector = dict(iter(trials[trials["fold"] == fold].sort_values("features").groupby("selector")))
        lines = [
            _build_line(trials_by_selector[name], metric, index, term_counts)
            for index, name in enumerate([*selectors, *CONTROL_LABELS])
            if name in trials_by_selector
        ]
        if lines:
            charts.append(Chart(title.capitalize(), "", lines, x_axis, y_axis))
    return charts


def _build_y_axis(trials: pd.DataFrame, metric: str) -> Axis:
    values, errors = trials[metric], trials[f"{metric}_sd"]
    if metric != "seconds":
        title = "Accuracy, %" if metric == "accuracy" else "Clarity"
        return Axis(title, include=[(values - errors).min(), (values + errors).max()])
    if values.max() > MAX_LINEAR_TIME_RATIO * values.min():
        return Axis("Seconds, log scale", log=True)
    return Axis("Seconds", include=[0])


def _build_line(trials: pd.DataFrame, metric: str, style_index: int, term_counts: list[int]) -> Line:
    """Return the line of one selector's trials. The control with all terms is horizontal across `term_counts`."""
    selector = trials["selector"].iloc[0]
    x, y, error = (trials[column].tolist() for column in ("features", metric, f"{metric}_sd"))
    if selector == "none":
        x = [term_counts[0] / 1.2, term_counts[-1] * 1.2]
        return Line(CONTROL_LABELS[selector], x, y * 2, GREY, dashes="6 4", error=error * 2)
    if selector == "random":
        return Line(CONTROL_LABELS[selector], x, y, GREY, marker="○", dashes="2 3", error=error)
    return Line(selector, x, y, COLOURS[style_index % len(COLOURS)], MARKERS[style_index % len(MARKERS)], error=error)
