"""The swarm against the baselines and the controls on the five-subject catalogs, as `microclust compare` runs them.

Pass catalog names, such as khan_math_5, to run only those.
"""

import sys

import pandas as pd

from benchmarks._common import SEEDS, get_data_path, print_table
from microclust.clustering import Options, UnitClusterer, compare_selectors, score_agreement
from microclust.corpora import Columns, read_catalog

CATALOGS = ("edx_5", "khan_math_5", "khan_mixed_5", "khan_science_5", "ocw_5")
SELECTORS = ("abbpso", "abbpso-paper", "lapscore", "mcfs", "udfs", "rufs")
SIZES = (20, 50, 150)


def score_paper_method(units: pd.DataFrame) -> pd.Series:
    """Return the mean scores of k-means without the fold, on a subset whose size the paper's fitness selects."""
    models = (UnitClusterer(5, selector="abbpso-paper", fold=False, random_state=seed) for seed in SEEDS)
    texts = units[["title", "description"]]
    return pd.DataFrame(score_agreement(units["truth"], model.fit_predict(texts)) for model in models).mean()


def main(names: list[str]) -> None:
    tables, paper_scores, recommendations = [], {}, {}
    for name in names:
        units = read_catalog([get_data_path(f"suite/{name}.csv")], Columns(truth="subject")).units
        comparison = compare_selectors(units, Options(clusters=5), SELECTORS, SIZES, len(SEEDS))
        tables.append(comparison.table.assign(catalog=name))
        paper_scores[name] = score_paper_method(units)
        recommendations[name] = " ".join([comparison.recommendation, *comparison.notes])
    results = pd.concat(tables)

    for fold, fold_label in ((True, "folded"), (False, "not folded")):
        rows = results[results["fold"] == fold]
        for measure, title in (("accuracy", "Accuracy"), ("nmi", "NMI")):
            table = rows.pivot_table(measure, "selector", "catalog").reindex([*SELECTORS, "random", "none"])
            table["mean"] = table.mean(axis=1, skipna=False)
            print_table(f"{title}, {fold_label}: mean of {len(SIZES)} sizes and {len(SEEDS)} seeds", table)
        by_size = rows[rows["selector"] != "none"].pivot_table("accuracy", "selector", "features")
        print_table(
            f"Accuracy, {fold_label}, by the number of key terms: mean of the catalogs",
            by_size.loc[[*SELECTORS, "random"]],
        )
    print_table("The paper's method: its fitness, its own size, no fold", pd.DataFrame(paper_scores))
    print_table("Recommendations of `compare`", pd.DataFrame({"recommendation": recommendations}))


if __name__ == "__main__":
    main(sys.argv[1:] or list(CATALOGS))
