"""Connecting to the configured Prefect server, or starting one."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, get_current_settings, temporary_settings

from ...common import InputError

START_TIMEOUT_SECONDS = 300  # the first start creates Prefect's database
STOP_TIMEOUT_SECONDS = 15


@contextmanager
def connect_server(is_temporary: bool, during_startup: Callable[[], object] = lambda: None) -> Iterator[str]:
    """Yield the UI URL of the configured server, or else of a child process on the loopback address.

    The child process requires a password, which Prefect's settings contain within the block, and stops on exit.
    A temporary server has no UI and no scheduler. `during_startup` is called while the server starts.
    """
    settings = get_current_settings()
    if settings.api.url:
        if error := _check_health(timeout=15):
            raise InputError(
                f"The Prefect server at {urlsplit(settings.api.url).netloc.rpartition('@')[2]} does not respond "
                f"({error}). Start it, or unset PREFECT_API_URL in the environment and in your Prefect profile."
            )
        yield str(settings.ui_url)
        return

    os.environ["no_proxy"] = f"127.0.0.1,{os.environ.get('no_proxy', os.environ.get('NO_PROXY', ''))}"
    mode = "temporary" if is_temporary else "persistent"
    command = [sys.executable, "-P", "-m", f"{__package__}._server_process", mode]
    configured_password = settings.server.api.auth_string
    password = (
        configured_password.get_secret_value() if configured_password else f"microclust:{secrets.token_urlsafe()}"
    )
    environment = {"PREFECT_SERVER_UI_STATIC_DIRECTORY": str(settings.home / "ui"), **os.environ}
    environment["PREFECT_SERVER_API_AUTH_STRING"] = password
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        # A separate session keeps Ctrl-C from stopping the server before the interrupted run is recorded.
        subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, start_new_session=True
        ) as server,
    ):
        assert server.stdin and server.stdout
        try:
            url = server.stdout.readline().decode().strip()
            during_startup()
            with temporary_settings({PREFECT_API_URL: f"{url}/api", PREFECT_API_AUTH_STRING: password}):
                if error := _check_health(START_TIMEOUT_SECONDS):
                    log.seek(0)
                    raise InputError(
                        f"Prefect's server did not start ({error}). Check its directory, {settings.home}, "
                        f"or set PREFECT_HOME to another. Its log ends with:\n{log.read()[-600:].strip()}"
                    )
                try:
                    yield url
                finally:
                    EventsWorker.drain_all(STOP_TIMEOUT_SECONDS)
                    APILogWorker.drain_all(STOP_TIMEOUT_SECONDS)
        finally:
            server.stdin.close()
            try:
                server.wait(STOP_TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                server.kill()


def _check_health(timeout: float) -> str | None:
    """Return the error type if the server does not respond. A starting server delays its response."""
    with (
        temporary_settings({"client.max_retries": 0}),
        get_client({"timeout": timeout}, sync_client=True) as client,
    ):
        try:
            client.hello()
        except Exception as error:
            return type(error).__name__
    return None
