"""The time of `microclust rename`, against a checkout of version 0.2.0: python -m benchmarks.rename CHECKOUT [UNITS]

CHECKOUT must be a directory named microclust. That version clusters a recombined catalog, and each version then
renames a subject in its own copy of the result. Times include start-up, and are the fastest of three.
"""

import os
import shutil
import subprocess
import sys
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks._catalogs import write_recombined_catalog
from benchmarks._common import CLI_COMMAND, measure_seconds, print_table

RELEASED_COMMAND = [sys.executable, "-c", "from microclust.flows._cli import main; main()"]


def main() -> None:
    checkout, unit_count = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 1_000_000
    environment, names = os.environ | {"PYTHONPATH": str(checkout.parent)}, map("Name {}".format, count())

    def invoke(version: str, *arguments: object) -> None:
        command, env = (RELEASED_COMMAND, environment) if version == "0.2.0" else (CLI_COMMAND, None)
        subprocess.run([*command, *map(str, arguments)], env=env, check=True, stdout=subprocess.DEVNULL)

    with TemporaryDirectory() as directory:
        write_recombined_catalog(catalog := Path(directory, "catalog.csv"), unit_count, "descriptions")
        invoke("0.2.0", "run", catalog, "--out", Path(directory, "0.2.0"), "--direct")
        shutil.copytree(Path(directory, "0.2.0"), Path(directory, "current"))

        def rename_subject(version: str) -> None:
            invoke(version, "rename", Path(directory, version), 0, next(names))

        seconds = {"first edit, which migrates the format": measure_seconds(partial(rename_subject, "current"))}
        seconds |= {name: measure_seconds(partial(rename_subject, name), repeats=3) for name in ("0.2.0", "current")}
    seconds["ratio"] = seconds["0.2.0"] / seconds["current"]
    print_table("Seconds for a rename", pd.DataFrame([seconds], index=[f"{unit_count:,} units"]), 2)


if __name__ == "__main__":
    main()
