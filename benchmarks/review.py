"""Latency of the review page in headless Chromium: python -m benchmarks.review [CHECKOUT] [--picture]

CHECKOUT is the source directory of another version, such as the last release, which is measured in the same run.
Each version edits a result of its own. A time runs from the key press until the page shows "Saved", and is the
median of five. --picture writes a screenshot of the sample catalog to docs/review.png instead.
"""

import argparse
import re
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import Page

from benchmarks._common import CLI_COMMAND, get_data_path, measure_seconds, print_table, read_text_table
from benchmarks.report import LARGE_UNIT_COUNT, open_browser_page, run_direct
from microclust.corpora import SAMPLE

WORDS = ["water", "energy", "poem", "fraction", "river"]
TIMEOUT_MILLISECONDS = 300_000
THINK_SECONDS = 2  # between edits; long enough that the server starts to rewrite the derived files
#: Sets `saveSeconds` to a promise of the time from the next key press until the status line is "Saved".
START_TIMER_SCRIPT = """() => {
    const status = document.getElementById("status");
    window.saveSeconds = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
        const check = () => status.textContent.startsWith("Saved") && resolve((performance.now() - timeStamp) / 1000);
        new MutationObserver(check).observe(status, { childList: true });
    }, { capture: true, once: true }));
}"""


def build_checkout_command(checkout: Path, directory: Path) -> list[str]:
    """Return the command line of the version in `checkout`, which is linked into `directory` as the package."""
    (directory / "microclust").symlink_to(checkout.resolve())
    entry_point = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]["scripts"]["microclust"]
    module, function = entry_point.split(":")
    script = f"import sys; sys.path.insert(0, {str(directory)!r}); from {module} import {function}; {function}()"
    return [sys.executable, "-c", script]


@contextmanager
def open_review_page(result_directory: Path, command: list[str], **options: Any) -> Iterator[tuple[Page, float]]:
    """Start the review server. Yield the page once it shows units, and the seconds since the start."""
    with open_browser_page(**options) as page:
        start, arguments = time.perf_counter(), ["review", result_directory, "--no-browser"]
        with subprocess.Popen([*command, *arguments], stdout=subprocess.PIPE, text=True) as server:
            try:
                page.set_default_timeout(TIMEOUT_MILLISECONDS)
                page.goto(re.search(r"http://\S+", server.stdout.readline())[0])
                page.locator("#units .unit").first.wait_for()
                yield page, time.perf_counter() - start
            finally:
                server.kill()


def measure_search(page: Page, word: str) -> float:
    start = time.perf_counter()
    page.fill("#search", word)
    page.wait_for_function("word => document.getElementById('heading').textContent.includes(word)", arg=word, polling=5)
    return time.perf_counter() - start


def measure_save(page: Page, key: str) -> float:
    """Press the key that submits an edit, and return the seconds until it is saved."""
    page.evaluate(START_TIMER_SCRIPT)
    page.keyboard.press(key)
    duration = page.wait_for_function("() => saveSeconds").json_value()
    time.sleep(THINK_SECONDS)
    return duration


def measure_rename(page: Page, word: str) -> float:
    page.get_by_role("treeitem").first.press("F2")
    page.fill("#tree input", f"My {word}")
    return measure_save(page, "Enter")


def measure_answer(page: Page, word: str) -> float:
    """Answer with the runner-up, which moves the unit. `word` only numbers the repetition."""
    page.get_by_role("button", name="Questions", exact=True).click()
    page.get_by_role("button", name="Runner-up").wait_for()
    return measure_save(page, "r")


def measure_latencies(result_directory: Path, command: list[str] = CLI_COMMAND) -> dict[str, float]:
    """Return the seconds of each action. The actions edit the result."""
    actions: dict[str, Callable[[Page, str], float]] = {
        "search": measure_search,
        "rename, saved": measure_rename,
        "answer, saved": measure_answer,
    }
    with open_review_page(result_directory, command) as (page, startup_seconds):
        latencies = {
            "startup to first page": startup_seconds,
            "reload": measure_seconds(lambda: (page.reload(), page.locator("#units .unit").first.wait_for())),
        }
        for name, action in actions.items():
            durations = list(map(partial(action, page), WORDS))
            latencies |= {name: float(np.median(durations)), f"{name}, slowest": max(durations)}
    return latencies


def run_benchmark(directory: Path, checkout: Path | None) -> None:
    oak_path, large_path = get_data_path("catalogs/oak_lessons.csv.gz"), directory / "large.parquet"
    titles = read_text_table(oak_path)["title"].sample(
        LARGE_UNIT_COUNT, replace=True, random_state=0, ignore_index=True
    )
    pd.DataFrame({"id": titles.index, "title": titles + " " + titles.index.astype(str)}).to_parquet(large_path)
    commands = {"current": CLI_COMMAND}
    if checkout:
        commands["checkout"] = build_checkout_command(checkout, directory)
    for name, catalog in {"oak_lessons": oak_path, f"{LARGE_UNIT_COUNT:,} titles": large_path}.items():
        table = pd.DataFrame()
        for version, command in commands.items():
            result_directory = directory / f"{name} {version}"
            arguments = ["run", catalog, "--out", result_directory, "--direct"]
            subprocess.run([*command, *arguments], check=True, capture_output=True)
            table[version] = pd.Series(measure_latencies(result_directory, command))
        if checkout:
            table["speedup"] = table["checkout"] / table["current"]
        print_table(f"Seconds on {name}", table, 3)


def save_screenshot(directory: Path, path: Path) -> None:
    run_direct(SAMPLE, directory / "subjects")
    with open_review_page(directory / "subjects", CLI_COMMAND, viewport={"width": 1280, "height": 640}) as (page, _):
        page.get_by_role("treeitem").first.locator(".arrow").click()
        page.get_by_role("treeitem").first.click()
        page.get_by_text("the least confident first ·").wait_for()
        page.locator("#units input").first.click()
        page.locator("#units .item").nth(2).click()
        page.locator("#details article").wait_for()
        page.screenshot(path=path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", nargs="?", type=Path)
    parser.add_argument("--picture", action="store_true")
    arguments = parser.parse_args()
    with TemporaryDirectory() as directory:
        if arguments.picture:
            save_screenshot(Path(directory), Path("docs/review.png"))
        else:
            run_benchmark(Path(directory), arguments.checkout)


if __name__ == "__main__":
    main()
