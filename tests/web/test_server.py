"""The review server's access control and lifecycle."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from microclust.editing import ResultEditor

RENAME_COMMAND = {
    "edit": {"type": "rename", "node": 0, "name": "Renamed"},
    "request_id": "request",
    "client_id": "client",
    "base_version": 1,
}


@pytest.fixture
def client():
    with httpx.Client(trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def server_process(result_directory):
    command = [sys.executable, "-c", "from microclust.cli import main; main()", "review", "out", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        process.url = re.search(r"http://\S+", process.stdout.readline())[0]
        yield process
        process.kill()


def wait_until_published(text, timeout=30):
    deadline = time.monotonic() + timeout
    while text not in Path("out/units.csv").read_text("utf-8"):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_requests_without_secret_or_from_other_origins_are_refused(server_url, client, cli_runner):
    root = server_url.removesuffix("secret/")
    for url, headers in (
        (root, {}),
        (f"{root}guess/", {}),
        (server_url, {"Origin": "http://elsewhere.test"}),
        (server_url, {"Host": "elsewhere.test"}),
    ):
        assert client.get(f"{url}api/overview", headers=headers).status_code == 403
        assert client.get(f"{url}web/static/main.js", headers=headers).status_code == 403
        assert client.post(f"{url}api/commands", json=RENAME_COMMAND, headers=headers).status_code == 403
    assert client.get(f"{server_url}api/overview").json()["overview"]["edit_count"] == 0
    assert "default-src 'self'" in client.get(server_url).headers["Content-Security-Policy"]


def test_derived_files_follow_an_edit(server_url, client):
    assert client.post(f"{server_url}api/commands", json=RENAME_COMMAND).status_code == 200
    wait_until_published("Renamed")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send SIGINT to one process")
def test_interrupt_writes_derived_files(server_process, client):
    assert client.post(f"{server_process.url}api/commands", json=RENAME_COMMAND).status_code == 200
    server_process.send_signal(signal.SIGINT)
    server_process.wait(60)
    wait_until_published("Renamed", timeout=0)


def test_saved_edit_survives_kill_and_later_edit_is_reported_unsaved(server_process, open_page):
    review = open_page(server_process.url)
    review.rename_node("Cooking", "Food")
    expect(review.status).to_contain_text("Saved.")
    server_process.kill()
    review.rename_node("Astronomy", "Space")
    expect(review.status).to_contain_text("1 change not saved yet. The server has stopped")
    assert {"Food", "Astronomy"} <= review.read_node_sizes().keys()


def test_scores_are_updated_after_each_edit(server_url, client, cli_runner):
    cli_runner.invoke("run", "catalog.csv", "--out", "out", "--truth", "subject")
    editor = ResultEditor(Path("out"))
    scores = [editor.get_snapshot().summary["scores"]]
    for edit in ({"type": "merge", "node": 0, "nodes": [1]}, RENAME_COMMAND["edit"]):
        client.post(f"{server_url}api/commands", json=RENAME_COMMAND | {"edit": edit, "request_id": edit["type"]})
        scores.append(editor.get_snapshot().summary["scores"])
    assert scores[0] != scores[1] == scores[2]
