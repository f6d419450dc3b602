"""Prefect's server on the loopback address, as a child process.

It prints its URL, and runs until its standard input closes, so it never outlives even a killed parent.
"""

import gc
import os
import socket
import sys
import threading
from importlib import import_module

import uvicorn
from filelock import FileLock

UI_PORT = 4200


class LockedServer(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        home = import_module("prefect.settings").get_current_settings().home
        with FileLock(home / "microclust.lock"):  # two servers must not create one database concurrently
            await super().startup(sockets)


def run_server(is_temporary: bool) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", 0 if is_temporary else UI_PORT))
    except OSError:
        listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    print(url, flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the parent reads only the first line
    os.environ["PREFECT_SERVER_UI_API_URL"] = "/api"
    os.environ.setdefault("PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS", url)  # Prefect's default allows any origin

    gc.disable()  # importing allocates many objects and little garbage
    # Prefect reads the environment on import, so it is imported only now.
    app = import_module("prefect.server.api.server").create_app(ephemeral=is_temporary, final=True)
    gc.freeze()
    gc.enable()
    server = LockedServer(uvicorn.Config(app, lifespan="on", log_level="error", timeout_graceful_shutdown=5))

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run([listener])
    os._exit(0)  # everything is saved, and the parent need not wait for interpreter shutdown


if __name__ == "__main__":
    run_server(is_temporary=sys.argv[1] == "temporary")
