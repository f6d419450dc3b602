"""The examples and links of the README, the docs and the docstrings."""

import doctest
import re
import shlex
import shutil
import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

from microclust.cli import main
from microclust.corpora import SAMPLE
from microclust.flows.orchestration import read_config

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
#: The groups are a Python block, a microclust command, and the argument of `python -c`.
EXAMPLE_PATTERN = re.compile(
    r"^```python\n(.*?)^```|^(?:    |\$ )?(microclust [a-z]+(?:\\\n|[^\n])*)|^python -c \"(.*?)\"$", re.M | re.S
)
#: These examples need a server, a cluster, a browser or a download. Their packages' tests cover the features.
SKIPPED_PATTERN = re.compile("run_flow|microclust (serve|review)|--dask|--encoder|--namer")


def find_code_blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def write_example_inputs():
    """Create the input files that the examples name, in the working directory."""
    Path("corpora").mkdir()
    for name in ("corpora/sample_catalog.csv", "tonight.csv", "uploads.csv"):
        shutil.copy(SAMPLE, name)
    sample = pd.read_csv(SAMPLE)
    sample.assign(checked=sample["subject"].head(60)).to_csv("videos.csv", index=False)
    sample[:150].to_csv("north.csv", index=False)
    sample[150:].to_csv("south.csv", index=False)
    with closing(sqlite3.connect("catalog.db")) as connection:
        sample.to_sql("videos", connection)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_in_order(page, cli_runner):
    text = page.read_text("utf-8")
    write_example_inputs()
    for config in find_code_blocks(text, "toml"):
        Path("catalogs.toml").write_text(config)
        assert read_config(Path("catalogs.toml"))
    if text_blocks := find_code_blocks(text, "text"):
        Path("subjects.txt").write_text(text_blocks[0])
    namespace = {}
    for block, command, one_liner in EXAMPLE_PATTERN.findall(text):
        if SKIPPED_PATTERN.search(block + command):
            continue
        arguments = shlex.split(command.replace("\\\n", " "), comments=True)[1:]
        if not arguments:
            exec(block or one_liner, namespace)
        elif arguments[0] in main.commands:
            cli_runner.invoke(*arguments)


def test_doctests_pass():
    paths = [path for path in ROOT.glob("[a-z]*/_*.py") if ">>>" in path.read_text("utf-8")]
    results = [doctest.testmod(import_module(f"microclust.{path.parent.name}.{path.stem}")) for path in paths]
    assert results
    assert not any(result.failed for result in results)
