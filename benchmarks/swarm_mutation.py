"""Adaptive against fixed mutation, on the TF-IDF matrices of the five-subject catalogs. Lower fitness is better."""

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks._common import SEEDS, get_data_path, print_table, read_text_table
from microclust.selection import AdaptiveBBPSO

#: For each fitness, the subset size and the generations at which its curve is printed.
SEARCHES = {"paper": (None, (0, 2, 10, 50, 100, 250, 500)), "coverage": (50, (0, 1, 2, 4, 8, 16, 500))}
MUTATIONS = {"adaptive": "adaptive", "fixed 0.5": 0.5, "fixed 0.1": 0.1}


def main() -> None:
    matrices = {}
    for path in sorted(get_data_path("suite").glob("*_5.csv")):
        catalog = read_text_table(path)
        vectorizer = TfidfVectorizer(stop_words="english", min_df=3, max_features=1500)
        matrices[path.stem] = vectorizer.fit_transform(catalog["title"] + " " + catalog["description"])

    for fitness, (size, generations) in SEARCHES.items():
        rows = []
        for name, X in matrices.items():
            for label, mutation in MUTATIONS.items():
                for seed in SEEDS:
                    history = AdaptiveBBPSO(size, fitness=fitness, mutation=mutation, random_state=seed).fit(X).history_
                    points = history[np.minimum(generations, len(history) - 1)]  # repeat the last row after a stop
                    rows += [
                        {
                            "catalog": name,
                            "rule": label,
                            "generation": generation,
                            "best": 100 * best,
                            "mutation": probability,
                        }
                        for generation, (best, _, probability) in zip(generations, points, strict=True)
                    ]
        runs = pd.DataFrame(rows)
        final, adaptive = runs[runs["generation"] == generations[-1]], runs[runs["rule"] == "adaptive"]
        curves = runs.pivot_table("best", "rule", "generation", sort=False)
        curves.loc["adaptive: mutation probability"] = adaptive.groupby("generation")["mutation"].mean()
        print_table(
            f"{fitness}: 100 x the best fitness by generation, mean of catalogs and {len(SEEDS)} seeds", curves, 3
        )
        print_table(f"{fitness}: 100 x the final fitness", final.pivot_table("best", "rule", "catalog", sort=False), 3)


if __name__ == "__main__":
    main()
