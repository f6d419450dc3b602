"""Wall time of each command, estimator method and review action: python -m benchmarks.commands [UNITS ...]

Each command runs in a new process, so its time includes start-up. The methods run in this process, after warm-up.
"""

import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks._catalogs import write_recombined_catalog
from benchmarks._common import CLI_COMMAND, get_data_path, measure_seconds, print_table, read_text_table
from benchmarks.review import measure_latencies
from microclust import UnitClusterer

DEFAULT_UNIT_COUNTS = [300, 12_000, 120_000]


def time_command(*arguments: object) -> float:
    command = [*CLI_COMMAND, *map(str, arguments)]
    return measure_seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def measure_khan_videos() -> pd.Series:
    run_arguments = ("run", get_data_path("catalogs/khan_videos.csv"), "--out")
    times = {
        "--help": min(time_command("--help") for _ in range(3)),
        "run --direct": min(time_command(*run_arguments, f"khan-{index}", "--direct") for index in range(3)),
        "run as a flow": time_command(*run_arguments, "khan-flow"),
        "rename": min(time_command("rename", "khan-0", 0, name) for name in "xyz"),
    }
    return pd.Series(times | {"rename, as a fraction of run --direct": times["rename"] / times["run --direct"]})


def measure_commands(catalog: Path, extended_catalog: Path, directory: str) -> dict[str, float]:
    """Time the commands in order on the result `directory`. The flow writes to a second one, with the suffix -flow."""
    commands = {
        "run --direct": ("run", catalog, "--out", directory, "--direct"),
        "run as a flow": ("run", catalog, "--out", f"{directory}-flow"),
        "incremental run, unchanged input": ("run", catalog, "--out", directory, "--direct"),
        "incremental run, 1% new units": ("run", extended_catalog, "--out", directory, "--direct"),
        "assign": ("assign", extended_catalog, "--model", directory, "--out", "assigned.csv", "--direct"),
        "similar, one query": ("similar", directory, "v1"),
        "similar, all units": ("similar", directory, "--out", "similar.csv"),
        "export to JSON": ("export", directory, "--to", "site.json"),
        "export to SQLite": ("export", directory, "--to", f"sqlite:///{directory}.db"),
        "export to xlsx": ("export", directory, "--to", "units.xlsx"),
        "rename": ("rename", directory, 0, "A new name"),
        "undo": ("undo", directory),
        "move": ("move", directory, 0, "v1", "v2", "v3"),
        "merge": ("merge", directory, 0, 1),
        "split": ("split", directory, 0),
    }
    times = {name: time_command(*arguments) for name, arguments in commands.items()}
    questions = read_text_table(Path(directory, "questions.csv")).head(50)
    questions.assign(answer=questions["cluster_name"]).to_csv("answers.csv", index=False)
    return times | {"apply": time_command("apply", directory, "answers.csv"), "learn": time_command("learn", directory)}


def measure_methods(catalog: Path, directory: str) -> dict[str, float]:
    units, model = read_text_table(catalog), UnitClusterer()
    new_units = units.assign(id="new " + units["id"], title=units["title"] + " again")
    calls = {
        "fit": lambda: model.fit(units),
        "predict": lambda: model.predict(new_units),
        "transform": lambda: model.transform(new_units),
        "score": lambda: model.score(new_units),
        "similar": lambda: model.similar("v1"),
        "units_, subjects_, topics_": lambda: (model.units_, model.subjects_, model.topics_),
        "rename": lambda: model.rename(0, "A new name"),
        "move": lambda: model.move(0, ["v1", "v2", "v3"]),
        "apply": lambda: model.apply(model.units_),
        "merge": lambda: model.merge(0, 1),
        "split": lambda: model.split(0),
        "learn": model.learn,
        "save": lambda: model.save(directory),
        "load": lambda: UnitClusterer.load(directory),
        "_repr_html_": model._repr_html_,
    }
    return {f".{name}": measure_seconds(call) for name, call in calls.items()}


def measure_catalog(unit_count: int, kind: str) -> dict[str, float]:
    catalog, extended_catalog, directory = Path("catalog.csv"), Path("extended.csv"), f"{kind}-{unit_count}"
    write_recombined_catalog(extended_catalog, unit_count + unit_count // 100, kind)
    pd.read_csv(extended_catalog, nrows=unit_count).to_csv(catalog, index=False)
    times = measure_commands(catalog, extended_catalog, directory) | measure_methods(catalog, f"{directory}-python")
    latencies = measure_latencies(Path(f"{directory}-flow"))
    return times | {f"review: {action}": latency for action, latency in latencies.items()}


def main() -> None:
    unit_counts = [*map(int, sys.argv[1:])] or DEFAULT_UNIT_COUNTS
    os.environ["MICROCLUST_DATA"] = str(get_data_path("").resolve())
    with TemporaryDirectory() as directory, chdir(directory):
        os.environ["PREFECT_HOME"] = directory
        print_table("khan_videos", measure_khan_videos().to_frame("seconds"), 2)
        UnitClusterer().fit(read_text_table(get_data_path("suite/ocw_5.csv")))  # warm-up: imports and Numba compilation
        times = {
            f"{unit_count:,} {kind}": measure_catalog(unit_count, kind)
            for kind in ("titles", "transcripts")
            for unit_count in unit_counts
        }
        print_table("Seconds", pd.DataFrame(times), 2)


if __name__ == "__main__":
    main()
