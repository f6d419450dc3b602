"""`LaplacianScore` end to end with `nearest_neighbours` and with scikit-learn's search, on oak_lessons' TF-IDF matrix.

Each time is the fastest of three fits, which excludes compilation.
"""

from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

from benchmarks._common import get_data_path, measure_seconds, print_table, read_text_table
from microclust.selection import LaplacianScore, nearest_neighbours
from microclust.selection.selectors import _laplacian


def search_with_sklearn(X: sparse.csr_array, k: int, metric: str) -> tuple[np.ndarray, np.ndarray]:
    distances, indices = NearestNeighbors(n_neighbors=k, metric=metric).fit(X).kneighbors()
    return indices, distances


def main() -> None:
    units = read_text_table(get_data_path("catalogs/oak_lessons.csv.gz"))
    X = TfidfVectorizer().fit_transform(units["title"] + " " + units["description"])
    times = {}
    for name, search in {"microclust": nearest_neighbours, "scikit-learn": search_with_sklearn}.items():
        with patch.object(_laplacian, "nearest_neighbours", search):
            times[name] = measure_seconds(lambda: LaplacianScore(200).fit(X), repeats=3)
    print_table(f"LaplacianScore on oak_lessons, {X.shape[0]:,} x {X.shape[1]:,}", pd.DataFrame({"seconds": times}), 2)


if __name__ == "__main__":
    main()
