"""Similarity of the generated subject names to the publishers': python -m benchmarks.names

A cluster is scored if at least half of its units share a true subject. The score is the MiniLM cosine of both names.
"""

import pandas as pd

from benchmarks._common import list_english_catalogs, print_table, read_text_table
from benchmarks.accuracy import fit_catalog
from microclust.textprep import ENGLISH_ENCODER, Encoder


def compute_name_similarity(catalog: pd.DataFrame) -> float:
    names = fit_catalog(catalog, 0).units_["cluster_name"]
    shares = catalog["subject"].groupby(names[names != ""]).value_counts(normalize=True)
    pairs = shares[shares >= 0.5].index
    generated, expected = (Encoder(ENGLISH_ENCODER).encode(list(pairs.get_level_values(level))) for level in (0, 1))
    return float((generated.astype(float) * expected).sum(axis=1).mean())


def main() -> None:
    cosines = pd.Series(
        {
            (path.parent.name, path.stem): compute_name_similarity(read_text_table(path))
            for path in list_english_catalogs()
        }
    )
    table = pd.concat([cosines.droplevel(0), cosines.groupby(level=0).mean()]).to_frame("cosine")
    print_table("Cosine of the names", table, 3)


if __name__ == "__main__":
    main()
