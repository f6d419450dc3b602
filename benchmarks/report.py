"""The write time, size and time to interactive of a run's report: python -m benchmarks.report [--screenshot FILE]

--screenshot captures the sample catalog's report for the docs instead. Both need `chromium` on PATH.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks._common import CLI_COMMAND, get_data_path, measure_seconds, print_table
from microclust.corpora import SAMPLE
from microclust.reporting import write_run_report
from microclust.storage import read_saved_model
from microclust.taxonomy import Result

CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic"]  # Playwright already disables background networking
LARGE_UNIT_COUNT = 1_000_000
SCREENSHOT_WIDTH = 1100
IS_MAP_DRAWN = "() => map?.taken"


@contextmanager
def open_browser_page(**options: Any) -> Iterator[Page]:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS).new_page(**options)


def run_direct(catalog: Path, output_directory: Path) -> None:
    command = [*CLI_COMMAND, "run", catalog, "--out", output_directory, "--direct"]
    subprocess.run(command, check=True, capture_output=True)


def repeat_units(result: Result, unit_count: int) -> Result:
    """Repeat the units up to `unit_count`. The copies get new ids and text hashes, like units that were not fitted."""
    copy_numbers, rows = np.divmod(np.arange(unit_count), len(result.units))
    units = result.units.iloc[rows].reset_index(drop=True)
    text_hashes = units["text_hash"] + copy_numbers.astype(np.uint64)
    return replace(result, units=units.assign(id=units.index.astype(str), text_hash=text_hashes))


def measure_report(result: Result, summary: dict[str, Any], path: Path) -> dict[str, object]:
    duplicate_sets = np.zeros(len(result.units), int)
    write_seconds = measure_seconds(lambda: write_run_report(path, result, summary, None, duplicate_sets, None))
    with open_browser_page() as page:
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_function(IS_MAP_DRAWN)
        page.fill("#search", "water")
        page.wait_for_function("() => statusLine.textContent.includes('found')")
        load_seconds = time.perf_counter() - start
        return {
            "on the map": f"{page.evaluate('units.length'):,} units",
            "write, s": write_seconds,
            "MB": path.stat().st_size / 1e6,
            "interactive, s": load_seconds,
        }


def run_benchmark(directory: Path) -> None:
    rows, path = {}, directory / "report.html"
    for name, catalog in {"sample": SAMPLE, "oak_lessons": get_data_path("catalogs/oak_lessons.csv.gz")}.items():
        run_direct(catalog, directory / name)
        result = read_saved_model(directory / name)[0]
        summary = json.loads((directory / name / "run.json").read_bytes())
        rows[f"{name}, {len(result.units):,} units"] = measure_report(result, summary, path)
    large_result = repeat_units(result, LARGE_UNIT_COUNT)
    rows[f"oak_lessons repeated, {LARGE_UNIT_COUNT:,} units"] = measure_report(large_result, summary, path)
    print_table("The run's report (the first row includes template compilation)", pd.DataFrame(rows).T, 2)


def save_screenshot(directory: Path, path: Path) -> None:
    run_direct(SAMPLE, directory / "microclust-demo")
    with open_browser_page(viewport={"width": SCREENSHOT_WIDTH, "height": 660}) as page:
        page.goto((directory / "microclust-demo" / "report.html").as_uri())
        page.wait_for_function(IS_MAP_DRAWN)
        page.evaluate("showUnit(units.find(unit => unit.description && unit.confidence > 0.85))")
        map_box = page.locator("#map").bounding_box()
        image = Image.open(BytesIO(page.screenshot(full_page=True)))
    image = image.crop((0, 0, SCREENSHOT_WIDTH, map_box["y"] + map_box["height"] + 24))
    image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(path, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot", type=Path, metavar="FILE")
    screenshot_path = parser.parse_args().screenshot
    with TemporaryDirectory() as directory:
        if screenshot_path:
            save_screenshot(Path(directory), screenshot_path)
        else:
            run_benchmark(Path(directory))


if __name__ == "__main__":
    main()
