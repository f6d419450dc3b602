"""Time and memory on synthetic catalogs: python -m benchmarks.scale [UNITS ...] [--recombined]

Each catalog is clustered by `microclust run --direct` with default options, in a new process, including start-up. An
incremental run then adds 1%. --recombined uses fragments of real talk descriptions, and needs MICROCLUST_DATA.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks._catalogs import write_recombined_catalog
from benchmarks._common import CLI_COMMAND, print_table
from microclust.corpora import SAMPLE

WORDS_PER_UNIT = 80
WORDS_PER_TITLE = 6
BATCH_SIZE = 50_000
PSEUDOWORD_COUNT = 3_000_000
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]


def generate_pseudowords() -> pa.Array:
    """Return PSEUDOWORD_COUNT distinct words of four syllables."""
    base = len(SYLLABLES)
    digits = (np.arange(PSEUDOWORD_COUNT) // base**position % base for position in range(4))
    return pc.binary_join_element_wise(*(pa.array(SYLLABLES).take(indices) for indices in digits), "")


def join_words(vocabulary: pa.Array, word_ids: np.ndarray) -> pa.Array:
    """Return a text for each row of `word_ids`, shape (n_texts, n_words)."""
    offsets = np.arange(len(word_ids) + 1) * word_ids.shape[1]
    return pc.binary_join(pa.ListArray.from_arrays(offsets, vocabulary.take(word_ids.ravel())), " ")


def write_synthetic_catalog(path: Path, unit_count: int) -> None:
    """Write units in the sample catalog's subjects as CSV. The vocabulary grows with `unit_count`, as in real text.

    Of a unit's words, 30% are sampled from its subject's text, 55% from the whole sample catalog, and 15% from
    pseudowords with a Zipf distribution.
    """
    rng, sample = np.random.default_rng(0), pd.read_csv(SAMPLE).fillna("").sort_values("subject")
    words = (sample["title"] + " " + sample["description"]).str.findall("[A-Za-z]+").explode()
    word_counts = words.groupby(sample["subject"]).size()
    names, counts = word_counts.index.to_numpy(), word_counts.to_numpy()
    subject_starts = counts.cumsum() - counts
    vocabulary = pa.concat_arrays([pa.array(words.tolist()), generate_pseudowords()])
    for start in range(0, unit_count, BATCH_SIZE):
        size = min(BATCH_SIZE, unit_count - start)
        shape = (size, WORDS_PER_UNIT)
        subjects, draws = rng.integers(len(names), size=(size, 1)), rng.random(shape)
        subject_word_ids = subject_starts[subjects] + rng.integers(counts[subjects], size=shape)
        pseudoword_ids = len(words) + (100 * rng.pareto(0.6, shape)).clip(0, 1e15).astype(int) % PSEUDOWORD_COUNT
        catalog_word_ids = rng.integers(len(words), size=shape)
        word_ids = np.select([draws < 0.3, draws < 0.85], [subject_word_ids, catalog_word_ids], pseudoword_ids)
        texts = {
            "title": join_words(vocabulary, word_ids[:, :WORDS_PER_TITLE]),
            "description": join_words(vocabulary, word_ids[:, WORDS_PER_TITLE:]),
        }
        batch = pa.table(texts).to_pandas().assign(id=start + np.arange(size), subject=names[subjects[:, 0]])
        batch.to_csv(path, mode="a", header=not start, index=False)


def measure_run(catalog: Path, output_directory: Path) -> dict[str, float]:
    """Return the wall time, CPU time and peak resident memory of one run."""
    command = [*CLI_COMMAND, "run", catalog, "--out", output_directory, "--direct"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"microclust run failed on {catalog} with exit code {os.waitstatus_to_exitcode(status)}.")
    gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return {"seconds": time.perf_counter() - start, "CPU seconds": usage.ru_utime + usage.ru_stime, "GB": gigabytes}


def measure_catalog(write_catalog: Callable[[Path, int], None], unit_count: int) -> dict[str, float]:
    # A child's ru_maxrss starts at its parent's, so another process generates the catalog.
    with TemporaryDirectory() as directory, ProcessPoolExecutor(1) as executor:
        catalog, extended_catalog, output = (Path(directory, name) for name in ("catalog.csv", "extended.csv", "out"))
        executor.submit(write_catalog, extended_catalog, unit_count + unit_count // 100).result()
        with extended_catalog.open("rb") as source, catalog.open("wb") as target:
            target.writelines(islice(source, unit_count + 1))
        os.sync()
        row = measure_run(catalog, output)
        row["seconds, unchanged input"] = measure_run(catalog, output)["seconds"]
        row["seconds, 1% more"] = measure_run(extended_catalog, output)["seconds"]
    return row | {"... as a fraction of the first run": row["seconds, 1% more"] / row["seconds"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("unit_counts", nargs="*", type=int, default=[10_000, 100_000, 1_000_000], metavar="UNITS")
    parser.add_argument("--recombined", action="store_true")
    arguments = parser.parse_args()
    write_catalog = write_synthetic_catalog
    if arguments.recombined:
        write_catalog = partial(write_recombined_catalog, kind="descriptions")
    rows = {f"{count:,} units": measure_catalog(write_catalog, count) for count in arguments.unit_counts}
    print_table("First and incremental runs", pd.DataFrame(rows).T, 2)


if __name__ == "__main__":
    main()
