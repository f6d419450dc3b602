"""Synthetic catalogs of any size, recombined from the text of real catalogs."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks._common import get_data_path, read_text_table

BATCH_SIZE = 20_000
#: For each kind of catalog: its source file, and each text column's fragment count and words per fragment.
CATALOG_KINDS = {
    "titles": ("hard/instructables_60.csv", {"title": (3, 3)}),
    "descriptions": ("hard/fosdem_60.csv", {"title": (3, 3), "description": (12, 4)}),
    "transcripts": ("hard/yale_22.csv", {"title": (3, 3), "transcript": (100, 4)}),
}


def write_recombined_catalog(path: Path, unit_count: int, kind: str) -> None:
    """Write distinct units as CSV, each made of fragments of several real units of one subject."""
    source_name, fragment_shapes = CATALOG_KINDS[kind]
    source, rng = (
        read_text_table(get_data_path(source_name)).sort_values("subject", ignore_index=True),
        np.random.default_rng(0),
    )
    subject_sizes = source.groupby("subject")["id"].transform("size").to_numpy()
    subject_starts = source.index.to_numpy() - source.groupby("subject").cumcount().to_numpy()

    def generate_texts(column: str, seed_rows: np.ndarray, fragment_count: int, length: int) -> list[str]:
        """Return a text for each of `seed_rows`, from random units of the same subject."""
        words = source[column].str.split().tolist()
        shape = (len(seed_rows), fragment_count)
        fragment_rows = subject_starts[seed_rows, None] + rng.integers(subject_sizes[seed_rows, None], size=shape)
        offset_limits = (np.array(list(map(len, words))) - length + 1).clip(1)
        fragment_offsets = rng.integers(offset_limits[fragment_rows])
        texts = []
        for rows, offsets in zip(fragment_rows.tolist(), fragment_offsets.tolist(), strict=True):
            fragments = (words[row][offset : offset + length] for row, offset in zip(rows, offsets, strict=True))
            texts.append(" ".join(word for fragment in fragments for word in fragment))
        return texts

    for start in range(0, unit_count, BATCH_SIZE):
        seed_rows = rng.integers(len(source), size=min(BATCH_SIZE, unit_count - start))
        batch = pd.DataFrame({"id": [f"v{start + row}" for row in range(len(seed_rows))]})
        for column, (fragment_count, length) in fragment_shapes.items():
            batch[column] = generate_texts(column, seed_rows, fragment_count, length)
        batch["subject"] = source["subject"].to_numpy()[seed_rows]
        batch.to_csv(path, mode="a" if start else "w", header=not start, index=False)
