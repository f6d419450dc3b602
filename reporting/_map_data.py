"""The sample of units on the map, and its serialization for explorer.js and map.js.

`units` is the output of `Result.get_assignments`, with the columns `note` and `sample_row`. The latter is the unit's
row in `Result.sample`, or -1 if its text was not fitted.
"""

import gzip
from base64 import b64encode
from typing import Any

import numpy as np
import pandas as pd

from ..corpora import take_rows
from ..taxonomy import Result
from ._layout import compute_layout
from ._page import strip_markup

MAX_UNIT_COUNT = 15_000
MIN_UNITS_PER_TOPIC = 3
MAX_DATA_BYTES = 2_650_000  # keeps the whole page below 3 MB
FIELDS = [
    *("row", "id", "cluster", "topic", "second_cluster", "confidence"),
    *("title", "description", "words", "link", "course", "note"),
]


def sample_units(units: pd.DataFrame, required_rows: list[int]) -> pd.DataFrame:
    """Return `required_rows`, MIN_UNITS_PER_TOPIC of each topic, and random units up to MAX_UNIT_COUNT in total.

    Units with a fitted text take precedence.
    """
    order = np.random.default_rng(0).permutation(len(units))
    order = order[np.argsort(units["sample_row"].to_numpy()[order] < 0, kind="stable")]
    topic_rows = units[["cluster", "topic"]].iloc[order].groupby(["cluster", "topic"]).head(MIN_UNITS_PER_TOPIC).index
    rows = pd.unique(np.array([*required_rows, *topic_rows, *order[:MAX_UNIT_COUNT]]))
    return take_rows(units, rows[: max(MAX_UNIT_COUNT, len(required_rows) + len(topic_rows))])


def build_map_data(units: pd.DataFrame, result: Result, reserved_bytes: int) -> dict[str, Any]:
    """Return the fields and the layout of as many leading `units` as fit in MAX_DATA_BYTES less `reserved_bytes`."""
    max_bytes = max(MAX_DATA_BYTES - reserved_bytes, MAX_DATA_BYTES // 10)
    table = units.assign(description=strip_markup(units["opening"]), row=units.index)[FIELDS]
    while len(encoded := _encode_table(table)) > max_bytes and len(table) > 1:
        table = table.head(max(1, int(0.95 * len(table) * max_bytes / len(encoded))))
    vectors = result.get_map_vectors(units["sample_row"].to_numpy()[: len(table)])
    points, circles = compute_layout(table["cluster"].to_numpy(), table["topic"].to_numpy(), vectors)
    return {
        "count": len(table),
        "fields": FIELDS,
        "units": encoded,
        "points": _encode_table(pd.DataFrame({"x": points.real, "y": points.imag})),
        "circles": [
            (subject, topic, *np.round([centre.real, centre.imag, radius], 2).tolist())
            for subject, topic, centre, radius in circles
        ],
    }


def _encode_table(table: pd.DataFrame) -> str:
    """Return the rows as base64 of gzipped JSON."""
    rows = table.to_json(orient="values", double_precision=2, force_ascii=False)
    return b64encode(gzip.compress(rows.encode(), compresslevel=2, mtime=0)).decode()
