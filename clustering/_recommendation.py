"""The recommendation of a selector comparison."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

CONTROL_SELECTORS = {"random": "random terms", "none": "all terms"}
DEFAULT_SELECTOR = "abbpso"
SIGNIFICANCE_LEVEL = 0.05
MAX_SCORES = {"accuracy": 100, "clarity": 1}
DECIMALS = {"accuracy": 1, "clarity": 3}


def recommend_selector(
    table: pd.DataFrame, measure: str, seed_count: int, unit_count: int, default_term_count: int, k: int
) -> str:
    """Return a sentence that recommends the default, unless another row is significantly better.

    `table` is sorted by `measure`, best first, which was scored on `unit_count` units.
    """

    def format_row(row: pd.Series) -> str:
        features = "" if row["selector"] == "none" else f" --features {row['features']}"
        options = f"--clusters {k} --selector {row['selector']}{features}{'' if row['fold'] else ' --no-fold'}"
        return f"{options} ({measure} {row[measure]:.{DECIMALS[measure]}f})"

    rows = table[table["error"] == ""].reset_index(drop=True)
    best = format_row(rows.iloc[0])
    if seed_count < 2:
        return f"One seed cannot tell a lead from noise, so try --seeds 3 before you rely on the best row, {best}."
    is_tied = _find_ties_with_best(rows, measure, seed_count, unit_count)
    if is_tied.all():
        return f"The differences are noise, so keep the default: not even the best row, {best}, has a clear lead."
    controls = [label for name, label in CONTROL_SELECTORS.items() if (is_tied & (rows["selector"] == name)).any()]
    defaults = rows[(rows["selector"] == DEFAULT_SELECTOR) & rows["fold"] & (rows["features"] == default_term_count)]
    if defaults.empty and controls:
        return f"No selector beats {' or '.join(controls)} by more than noise; the best row is {best}."
    if defaults.empty:
        return f"Use {best}, which beats random terms and all terms by more than noise."
    default, default_rank = format_row(defaults.iloc[0]), defaults.index[0]
    if not is_tied[default_rank]:
        return f"Use {best}, which beats the default, {default}, by more than noise."
    reason = "it scored highest" if default_rank == 0 else f"the lead of {best} is within noise"
    if controls:
        reason += f"; {' and '.join(controls)} do about as well"
    return f"Keep the default, {default}: {reason}."


def _find_ties_with_best(rows: pd.DataFrame, measure: str, seed_count: int, unit_count: int) -> pd.Series:
    """Mark the rows that are not significantly worse than the first: a one-sided t-test with Bonferroni correction.

    The variance has three components. Seeds can agree by chance, so their variance is at least the mean of the rows
    with the same `fold`. A deterministic selector samples one term set, whose variance is estimated from `random`.
    The sample of units adds binomial variance.
    """
    variance, max_score = rows[f"{measure}_sd"] ** 2, MAX_SCORES[measure]
    seed_variance = np.maximum(variance, variance.groupby(rows["fold"]).transform("mean")) / seed_count
    term_variance = variance.where(rows["selector"] == "random").groupby(rows["fold"]).transform("mean").fillna(0)
    proportion = (rows[measure] / max_score).clip(1 / (unit_count + 1), unit_count / (unit_count + 1))
    unit_variance = max_score**2 * proportion * (1 - proportion) / unit_count
    standard_error = np.sqrt(seed_variance[0] + seed_variance + term_variance[0] + unit_variance)
    critical_value = stdtrit(len(rows) * (seed_count - 1), 1 - SIGNIFICANCE_LEVEL / max(len(rows) - 1, 1))
    return rows[measure][0] - rows[measure] <= critical_value * standard_error
