"""Data loading, timing and output for all benchmarks."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

SEEDS = (0, 1, 2)
#: The command line of microclust under the current interpreter.
CLI_COMMAND = [sys.executable, "-c", "from microclust.cli import main; main()"]


def get_data_path(name: str) -> Path:
    """Return the path of `name` in the benchmark data directory."""
    if "MICROCLUST_DATA" not in os.environ:
        sys.exit("MICROCLUST_DATA is not set. Set it to the data directory that docs/benchmarks.md describes.")
    return Path(os.environ["MICROCLUST_DATA"]) / name


def list_labelled_catalogs() -> list[Path]:
    return [path for directory in ("suite", "hard") for path in sorted(get_data_path(directory).glob("*.csv"))]


def is_english(path: Path) -> bool:
    return not any(language_tag in path.name for language_tag in ("_pt_", "_ja_", "_fr_"))


def list_english_catalogs() -> list[Path]:
    return list(filter(is_english, list_labelled_catalogs()))


def read_text_table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def read_catalogs(directory: Path | None) -> dict[str, pd.DataFrame]:
    """Return the CSV files in `directory`, or else in the suite, by name without extensions."""
    return {
        path.name.split(".")[0]: read_text_table(path)
        for path in sorted((directory or get_data_path("suite")).glob("*.csv*"))
    }


def measure_seconds(function: Callable[[], object], repeats: int = 1) -> float:
    """Return the minimum wall time of `repeats` calls, in seconds."""
    durations = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start)
    return min(durations)


def print_table(title: str, table: pd.DataFrame, digits: int = 1) -> None:
    """Print a table as Markdown, with `digits` decimals."""
    print(f"\n### {title}\n\n{table.to_markdown(floatfmt=f'.{digits}f')}", flush=True)
