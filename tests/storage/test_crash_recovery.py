"""A real run, killed at points between its first stage and its last rename."""

import os
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from microclust.flows import RunSettings, Stages, run_catalog
from microclust.storage import ResultStore, Snapshot

SETTINGS = RunSettings(inputs=["catalog.csv"], out="out")
WRITE_EVENTS = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "shutil.copyfile"}


def run_and_kill(kill_index):
    """Run in a child process that is killed at the event `kill_index`, and return its exit code.

    An event is the start of a stage or a write to disk. A run that is not killed exits with its number of events.
    """
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    event_indices = count()

    def on_event(*_):
        if next(event_indices) == kill_index:
            os.kill(os.getpid(), signal.SIGKILL)

    def on_audit_event(name, arguments):
        if name in WRITE_EVENTS or (name == "open" and "w" in str(arguments[1])):
            on_event()

    try:
        signal.alarm(120)
        sys.addaudithook(on_audit_event)
        with Stages(on_event).activate():
            run_catalog(SETTINGS)
        os._exit(next(event_indices))
    finally:
        os._exit(255)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely after the imports")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_killed_run_leaves_complete_result_and_next_run_succeeds(cli_runner):
    cli_runner.run_catalog(
        cli_runner.three_subjects[:24], "--clusters", 3, "--selector", "none", "--language", "english"
    )
    shutil.copytree("out", "first")
    old_units = Path("out/units.csv").read_bytes()
    cli_runner.three_subjects[:30].to_csv("catalog.csv", index=False)
    event_count = run_and_kill(None)
    new_units = Path("out/units.csv").read_bytes()
    assert 20 < event_count < 255

    unit_counts = set()
    for kill_index in np.linspace(0, event_count - 1, 20).round():
        shutil.rmtree("out")
        shutil.copytree("first", "out")
        assert run_and_kill(kill_index) == -signal.SIGKILL
        snapshot = Snapshot.read(ResultStore("out"))
        assert len(snapshot.result.units) == snapshot.summary["units"]
        assert Path("out/units.csv").read_bytes() in (old_units, new_units)
        unit_counts.add(snapshot.summary["units"])
        run_catalog(SETTINGS)
        assert Path("out/units.csv").read_bytes() == new_units
        assert len(cli_runner.read_changes()) == 6
        assert not list(Path("out").rglob("*.edited*"))
    assert unit_counts == {24, 30}
