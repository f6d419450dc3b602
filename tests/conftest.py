import gc
import json
import os
import shutil
import socket
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import pandas as pd
import pytest
import sqlalchemy
from click.testing import CliRunner
from playwright.sync_api import sync_playwright

from microclust.cli import main
from microclust.cli._main import GC_THRESHOLD
from microclust.corpora import SAMPLE, connect_database

CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic"]
DATABASE_PASSWORD = "s3cr@t/pw#1"

gc.set_threshold(GC_THRESHOLD)  # as in the command-line program, which CliRunner bypasses


class CommandRunner:
    """Invokes commands in the working directory, and reads the result directory `out`."""

    def __init__(self):
        self.sample = self.read_table(SAMPLE)
        self.three_subjects = self.sample[self.sample["subject"].isin(["Astronomy", "Cooking", "Python programming"])]

    def invoke(self, *arguments, exit_code=0):
        """Run a command without Prefect, check its exit code, and return its output."""
        arguments = list(map(str, arguments))
        if arguments[0] in ("run", "assign", "compare", "demo"):
            arguments.append("--direct")
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    def run_catalog(self, catalog, *options, exit_code=0):
        catalog.to_csv("catalog.csv", index=False)
        return self.invoke("run", "catalog.csv", "--out", "out", *options, exit_code=exit_code)

    def read_table(self, path):
        return pd.read_csv(path, dtype=str, keep_default_na=False)

    def read_units(self):
        return self.read_table("out/units.csv").set_index("id")

    def find_subject(self, true_subject):
        """Return the id of the cluster that has most units of a true subject."""
        units = self.read_units()
        return units["cluster"][units["subject"] == true_subject].mode()[0]

    def read_changes(self):
        return self.read_table("out/changes.csv")

    def read_summary(self):
        return json.loads(Path("out/run.json").read_bytes())

    def read_files(self):
        """Return the content of each result file, except those that a failed attempt also writes."""
        paths = (
            path for path in Path("out").rglob("*") if path.name not in ("lock", "status.json", "provenance.jsonl")
        )
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def read_status(self):
        return json.loads(Path("out/status.json").read_bytes())


@pytest.fixture
def cli_runner(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return CommandRunner()


@pytest.fixture(scope="session")
def data():
    """The directory of public catalogs and tables, which the project does not ship."""
    if not os.environ.get("MICROCLUST_DATA"):
        pytest.skip("MICROCLUST_DATA is not set")
    return Path(os.environ["MICROCLUST_DATA"]).resolve()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


def find_initdb():
    """Return the path of PostgreSQL's initdb, or None. Debian installs it outside PATH."""
    if path := shutil.which("initdb"):
        return Path(path)
    return next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)


@pytest.fixture(scope="session")
def postgres_server():
    """The URL, without its password, of a PostgreSQL server on the loopback address."""
    if not (initdb := find_initdb()):
        pytest.skip("PostgreSQL is not installed")
    owner = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with TemporaryDirectory() as home:
        Path(home, "password").write_text(DATABASE_PASSWORD)
        if owner:
            shutil.chown(home, owner)

        def run_program(name, *arguments):
            command = [initdb.with_name(name), "-D", "data", *arguments]
            subprocess.run(command, cwd=home, user=owner, check=True, stdout=subprocess.DEVNULL)

        run_program("initdb", "-U", "editor", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync")
        run_program("pg_ctl", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k {home} -F", "start")
        yield f"postgresql://editor@127.0.0.1:{port}/postgres"
        run_program("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    """The URL, with an unescaped password, of a database that has the sample catalog as the table `videos`.

    The indirect parameter "either" selects PostgreSQL if it is installed, and otherwise SQLite.
    """
    url = f"sqlite:///{tmp_path / 'catalog.db'}"
    if request.param == "postgresql" or (request.param == "either" and find_initdb()):
        url = request.getfixturevalue("postgres_server").replace("@", f":{DATABASE_PASSWORD}@")
    with connect_database(url, must_exist=False) as connection:
        metadata = sqlalchemy.MetaData()
        metadata.reflect(connection)
        metadata.drop_all(connection)
        pd.read_csv(SAMPLE, dtype=str, keep_default_na=False).to_sql("videos", connection, index=False)
        connection.commit()
    return url


@pytest.fixture
def receiver():
    """A webhook server on loopback. `posts` has the JSON bodies that it received, `paths` their paths."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            server.paths.append(self.path)
            self.send_response(200)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.paths, server.url = [], [], f"http://127.0.0.1:{server.server_port}/t0ken"
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()
