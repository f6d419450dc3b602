"""Flows and deployments on real Prefect servers and a real Dask cluster, on the loopback address.

Each flow runs in a subprocess. The tests share one Prefect database, which is slow to create.
"""

import json
import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

import httpx
import pandas as pd
import pytest

from microclust.corpora import SAMPLE, connect_database

TIMEOUT_SECONDS = 400
SCENARIO_SCRIPT = Path(__file__).with_name("scenarios.py")
SERVE = "import sys; from microclust.cli import main; main(['serve', sys.argv[1]])"
SERVE_EVERY_5_SECONDS = """
import sys
from pathlib import Path
from prefect.schedules import Cron
from microclust.flows.orchestration import _deployments

_deployments.Cron = lambda cron, timezone: Cron(f"{cron} */5", timezone=timezone)
_deployments.serve_catalogs(Path(sys.argv[1]))
"""
#: A sitecustomize module that kills a flow run's process when it accesses fatal.csv.
KILL_ON_READ = """
import os, signal, sys

def kill_on_read(event, arguments):
    if "fatal.csv" in str(arguments[:1]):
        os.kill(os.getpid(), signal.SIGKILL)

if os.environ.get("PREFECT__FLOW_RUN_ID"):
    sys.addaudithook(kill_on_read)
"""
PIPELINE_STAGES = [
    "read catalog",
    "tokenize fields",
    "remove stop words",
    "lemmatize words",
    "count terms",
    "weight by tf idf",
    "select key terms",
    "fold terms",
    "run k means",
    "name nodes",
    "publish",
]
pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")


@pytest.fixture(scope="module")
def default_env(tmp_path_factory):
    """The environment of a user without a Prefect server."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PREFECT_", "DO_NOT_TRACK"))}
    return inherited | {"PREFECT_HOME": str(tmp_path_factory.mktemp("prefect")), "PREFECT_RUNNER_POLL_FREQUENCY": "1"}


@pytest.fixture(scope="module")
def server_env(default_env):
    """The environment of a user with a running Prefect server."""
    command = [sys.executable, "-m", "microclust.flows.orchestration._server_process", "temporary"]
    with subprocess.Popen(command, env=default_env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        api_url = f"{server.stdout.readline().strip()}/api"
        httpx.get(f"{api_url}/health", timeout=TIMEOUT_SECONDS, trust_env=False).raise_for_status()
        yield default_env | {"PREFECT_API_URL": api_url}


@contextmanager
def start_scheduler(script, config_path, env):
    command = [sys.executable, "-c", script, config_path]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def read_startup_output(scheduler):
    """Return the password file and the UI URL that `serve` prints."""
    password_path = next(line.split()[-1] for line in scheduler.stdout if "password" in line)
    return Path(password_path), re.search(r"http://127\.0\.0\.1:\d+", next(scheduler.stdout))[0]


def run_scenario(name, env, directory):
    """Return the observations and the standard error of a function in scenarios.py."""
    command = [sys.executable, SCENARIO_SCRIPT, name]
    process = subprocess.run(command, env=env, cwd=directory, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout), process.stderr


def query_prefect(env, sql, *parameters):
    with closing(sqlite3.connect(Path(env["PREFECT_HOME"]) / "prefect.db", timeout=60)) as connection:
        return connection.execute(sql, parameters).fetchall()


def execute_sql(url, statement):
    with connect_database(url) as connection:
        connection.exec_driver_sql(statement)
        connection.commit()


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def is_listening(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(url.rpartition(":")[2]))) == 0


def test_import_disables_telemetry_without_loading_prefect(default_env):
    code = (
        "import os, sys; from microclust.flows import RunSettings, run_catalog;"
        "print('prefect' in sys.modules, os.environ['DO_NOT_TRACK'], os.environ['PREFECT_SERVER_ANALYTICS_ENABLED'])"
    )
    output = subprocess.check_output([sys.executable, "-c", code], env=default_env, text=True)
    assert output.split() == ["False", "1", "false"]


def test_run_on_temporary_server_is_silent_recorded_and_equal_to_direct_run(default_env, tmp_path):
    observed, stderr = run_scenario("temporary_server", default_env, tmp_path)
    assert stderr == ""
    assert not is_listening(observed["server_url"])
    assert observed["unauthenticated_status"] == 401
    assert observed["input_count"] == "1800"
    assert observed["held_error"].startswith("HeldError")
    assert (tmp_path / "flow/units.csv").read_bytes() == (tmp_path / "direct/units.csv").read_bytes()

    query, flow_run_id = partial(query_prefect, default_env), observed["flow_run_id"]
    assert [name for name in observed["stages"] if name in PIPELINE_STAGES] == PIPELINE_STAGES
    task_runs = query("SELECT name, state_type FROM task_run WHERE flow_run_id = ?", flow_run_id)
    assert sorted(task_runs) == sorted((name, "COMPLETED") for name in observed["stages"])
    [(upstream,)] = query("SELECT task_inputs FROM task_run WHERE flow_run_id = ? AND name = 'fold terms'", flow_run_id)
    assert all(json.loads(upstream)[name] for name in ("features", "columns"))
    artifacts = query("SELECT data FROM artifact WHERE flow_run_id = ?", flow_run_id)
    assert sorted(len(json.loads(json.loads(data))) for (data,) in artifacts) == sorted(observed["row_counts"]) != []
    events = query("SELECT event FROM events WHERE event LIKE 'microclust.%' AND resource LIKE '%/flow\"%'")
    assert sorted(events) == [(f"microclust.run.{status}",) for status in ("failed", "held", "published")]
    assert not query("SELECT 1 FROM flow_run WHERE parameters LIKE '%s3cr%' OR parameters LIKE '%t0ken%'")
    assert query("SELECT 1 FROM flow_run_state WHERE type = 'FAILED' AND message LIKE '%is held%'")


def test_tasks_keep_order_bound_memory_retry_and_report(server_env, tmp_path):
    observed, stderr = run_scenario("tasks", server_env, tmp_path)
    assert stderr == ""
    assert observed == {
        "fields_set": ["inputs", "out", "seed"],
        "mapped": [number + 100 for number in range(12)],
        "consumed_before_first_result": 4,
        "is_argument_freed": True,
        "attempts": {"transient read error": 3, "input error": 1, "write error": 1},
        "errors": ["InputError: invalid", "OSError: transient", "InputError: batch 2"],
        "artifact": {"key": "my-results-subjects", "first_row": {"name": "<b>*x*</b>", "units": 0, "score": None}},
        "artifact_row_count": 1000,
        "unreachable_server": "InputError: The Prefect server",
        "unreachable_scheduler": "InputError: No Dask scheduler",
        "missing_extra": "InputError: --dask needs the",
    }


def test_dask_result_equals_local_result_when_worker_is_killed(server_env, tmp_path):
    pytest.importorskip("prefect_dask")
    observed, _ = run_scenario("dask", server_env, tmp_path)
    assert observed["exit_codes"] == [-signal.SIGKILL]
    assert observed["mapped"] == [number + 100 for number in range(12)]
    assert observed["task_pids"] == observed["live_worker_pids"]
    assert observed["error"] == "InputError: batch 2"
    assert (tmp_path / "dask.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()
    assert not (tmp_path / "worker-home" / "prefect.db").exists()


def test_configs_with_same_catalog_name_get_separate_deployments(server_env, tmp_path):
    with ExitStack() as stack:
        schedulers = []
        for name in "ab":
            config_path = tmp_path / f"{name}.toml"
            config_path.write_text(f'[catalogs.shared]\ncron = "@yearly"\ninputs = ["in.csv"]\nout = "{name}"')
            schedulers.append(stack.enter_context(start_scheduler(SERVE, config_path, server_env)))
        for scheduler in schedulers:
            assert any("Ctrl-C" in line for line in scheduler.stdout)
        sql = "SELECT name, parameters FROM deployment WHERE name LIKE 'shared%' ORDER BY name"
        deployments = query_prefect(server_env, sql)
    assert deployments[0][0] == "shared"
    assert sorted(Path(json.loads(parameters)["settings"]["out"]).name for _, parameters in deployments) == ["a", "b"]


@pytest.mark.parametrize("database", ["either"], indirect=True)
def test_scheduled_run_reads_database_exports_and_notifies(default_env, tmp_path, database, receiver):
    execute_sql(database, "create table hidden as select id from videos order by id desc limit 20")
    config_path, units_path = tmp_path / "serve.toml", tmp_path / "nightly" / "units.csv"
    config_path.write_text(
        '[catalogs.videos]\ncron = "* * * * *"\ntimezone = "Asia/Tokyo"\n'
        f'inputs = ["{database}"]\nout = "nightly"\nclusters = 6\nexport = "site.json"\nnotify = ["{receiver.url}"]\n'
        'sql = "select * from videos where id not in (select id from hidden) order by id"\n'
    )
    query = partial(query_prefect, default_env)

    def get_runs(state):
        sql = "SELECT id, start_time, end_time, parameters FROM flow_run WHERE deployment_id IS NOT NULL"
        return query(f"{sql} AND state_type = ? ORDER BY start_time", state)

    def is_healthy():
        assert scheduler.poll() is None
        assert get_runs("FAILED") + get_runs("CRASHED") == []
        return True

    with start_scheduler(SERVE_EVERY_5_SECONDS, config_path, default_env) as scheduler:
        password_path, ui_url = read_startup_output(scheduler)
        assert password_path.stat().st_mode & 0o777 == 0o600
        credentials = tuple(password_path.read_text().strip().split(":"))
        for auth, status_code in ((None, 401), (credentials, 200)):
            assert httpx.post(f"{ui_url}/api/artifacts/filter", auth=auth, trust_env=False).status_code == status_code
        assert "<html" in httpx.get(ui_url, timeout=TIMEOUT_SECONDS, trust_env=False).text

        wait_until(lambda: is_healthy() and units_path.exists())
        before = pd.read_csv(units_path, dtype=str)
        execute_sql(database, "delete from hidden")
        wait_until(lambda: is_healthy() and len(receiver.posts) == 2 and len(get_runs("COMPLETED")) >= 2)
        wait_until(lambda: query("SELECT 1 FROM events WHERE event LIKE '%.published' AND resource LIKE '%nightly%'"))
        scheduler.terminate()
        assert scheduler.wait(TIMEOUT_SECONDS) == 0

    assert not is_listening(ui_url)
    assert pd.read_csv(units_path, dtype=str)["cluster"][:-20].equals(before["cluster"])
    assert len(json.loads((tmp_path / "site.json").read_bytes())["units"]) == len(pd.read_csv(SAMPLE))
    (_, _, first_end, parameters), (second_id, second_start, _, _), *_ = get_runs("COMPLETED")
    assert first_end <= second_start
    assert set(json.loads(parameters)["settings"]) == {"inputs", "out", "clusters", "sql", "export", "notify"}
    assert query("SELECT 1 FROM artifact WHERE flow_run_id = ?", second_id)
    database_bytes = b"".join(path.read_bytes() for path in Path(default_env["PREFECT_HOME"]).glob("prefect.db*"))
    assert b"pw#1" not in database_bytes
    assert b"t0ken" not in database_bytes


def test_killed_scheduled_run_is_reported_as_failed(default_env, tmp_path, receiver):
    (tmp_path / "sitecustomize.py").write_text(KILL_ON_READ)
    (tmp_path / "fatal.csv").write_bytes(SAMPLE.read_bytes())
    config_path, status_path = tmp_path / "serve.toml", tmp_path / "out" / "status.json"
    config_path.write_text(
        f'[catalogs.killed]\ncron = "* * * * *"\ninputs = ["fatal.csv"]\nout = "out"\nnotify = "{receiver.url}"'
    )
    python_path = os.pathsep.join(filter(None, [str(tmp_path), default_env.get("PYTHONPATH")]))
    with start_scheduler(SERVE_EVERY_5_SECONDS, config_path, default_env | {"PYTHONPATH": python_path}) as scheduler:
        wait_until(status_path.exists)
        scheduler.terminate()
        scheduler.wait(TIMEOUT_SECONDS)
    assert json.loads(status_path.read_bytes())["status"] == "failed"
    assert "The run crashed" in receiver.posts[0]["message"]
