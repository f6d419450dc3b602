"""Accuracy with each tuned rule disabled: python -m benchmarks.ablation [RULE ...]

A rule is disabled by patching its constant. The cluster count is given, and each figure is a mean over the seeds.
"""

import sys
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks._common import list_labelled_catalogs, print_table, read_text_table
from benchmarks.accuracy import compute_accuracy, fit_catalog, make_dominated_catalog

SEEDS = (0, 1)
#: Each key is a dotted path in microclust to patch, or an estimator parameter.
RULES = {
    "the default": {},
    "all terms": {"selector": "none"},
    "random terms": {"selector": "random"},
    "no density weights": {"clustering._key_terms.DENSITY_EXPONENT": 0},
    "no whole-word vectors": {"textprep._word_vectors.QUANTIZATION_STEP": 0},
    "no vectors for foreign words": {
        "textprep._word_vectors.TYPICAL_NORM": 0,
        "textprep._word_vectors.FOREIGN_SUBWORD_WEIGHT": 1,
    },
    "one weight for LSA": {"clustering._feature_extraction.LSA_WEIGHT_RANGE": (0.7, 0.7)},
    "word vectors trusted in any language": {"clustering._feature_extraction.ENGLISH_SHARE_RANGE": (-2, -1)},
    "three tries": {"clustering._consensus.TRIALS": [(2, 4), (3, 10), (4, 30)]},
    "no rule for a dominant subject": {"clustering._consensus.MIN_DOMINANT_FRACTION": 2},
    "merging without size": {"clustering._merging.SIZE_EXPONENT": 0},
    "merging without neighbours": {"clustering._merging.EDGE_EXPONENT": 0},
    "no refining of borders": {"clustering._consensus.refine_clusters": lambda vectors, labels: labels},
    "profiles without word vectors": {"clustering._feature_extraction.PROFILE_WORD_VECTOR_WEIGHT": 0},
}


def measure_accuracy(path: Path, rule: str) -> list[tuple[str, str, float]]:
    catalog, overrides = read_text_table(path), RULES[rule]
    variants = {path.parent.name: catalog} | (
        {"dominated": make_dominated_catalog(catalog)} if path.parent.name == "suite" else {}
    )
    settings = {name: value for name, value in overrides.items() if "." not in name}
    with ExitStack() as stack:
        for name in overrides.keys() - settings.keys():
            stack.enter_context(patch(f"microclust.{name}", overrides[name]))
        return [
            (
                rule,
                name,
                np.mean(
                    [
                        compute_accuracy(variant["subject"], fit_catalog(variant, seed, **settings).labels_)
                        for seed in SEEDS
                    ]
                ),
            )
            for name, variant in variants.items()
        ]


def main() -> None:
    jobs = [(path, rule) for rule in sys.argv[1:] or RULES for path in list_labelled_catalogs()]
    with get_context("spawn").Pool(2) as pool:
        rows = pd.DataFrame([row for results in pool.starmap(measure_accuracy, jobs, 1) for row in results])
    print_table(
        "Accuracy without each rule",
        rows.pivot_table(2, 0, 1, sort=False).rename_axis("")[["suite", "hard", "dominated"]],
    )


if __name__ == "__main__":
    main()
