"""`microclust review`: the review page's server, on the loopback address and protected by a secret."""

import mimetypes
import secrets
import socket
import webbrowser
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Thread

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles

from ..common import InputError, LockedError
from ._review_api import create_router
from ._session import ReviewSession

PACKAGE_DIRECTORY = Path(__file__).parents[1]
STATIC_DIRECTORIES = ("web/static", "reporting/templates")  # served at these paths, so that relative imports resolve
SECURITY_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Frame-Options": "DENY",
}


def create_app(session: ReviewSession, host: str, secret: str) -> FastAPI:
    """The secret is in the path, because a cookie would also be sent to other servers on this machine."""

    @asynccontextmanager
    async def run_background_work(_: FastAPI) -> AsyncIterator[None]:
        Thread(target=session.preload, daemon=True).start()
        session.file_refresher.start()
        yield
        session.file_refresher.stop()
        for note in session.take_notes():
            print(note, flush=True)

    app = FastAPI(openapi_url=None, lifespan=run_background_work)
    # include_router would build the validators at the first request, where its warning filter races with `preload`.
    app.mount(f"/{secret}/api", create_router(session))
    app.add_api_route(f"/{secret}/", lambda: FileResponse(PACKAGE_DIRECTORY / "web/static/index.html"))
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say text/plain, which modules reject
    for directory in STATIC_DIRECTORIES:
        app.mount(f"/{secret}/{directory}", StaticFiles(directory=PACKAGE_DIRECTORY / directory))

    @app.middleware("http")
    async def authorize_request(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        origin = f"http://{host}"
        is_same_origin = request.headers.get("host") == host and request.headers.get("origin", origin) == origin
        has_secret = secrets.compare_digest(request.scope["path"].split("/")[1].encode(), secret.encode())
        if not (is_same_origin and has_secret):
            return PlainTextResponse("Open the link that `microclust review` printed.", 403)
        response = await call_next(request)
        response.headers.update(SECURITY_HEADERS)
        return response

    app.add_exception_handler(InputError, lambda _, error: JSONResponse({"error": str(error)}, 409))
    app.add_exception_handler(LockedError, lambda _, error: JSONResponse({"error": str(error)}, 423))
    return app


def serve_review(directory: Path, port: int, open_browser: bool) -> None:
    """Serve the page until Ctrl-C."""
    session, secret = ReviewSession(directory), secrets.token_urlsafe()
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Omit --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host = f"127.0.0.1:{listener.getsockname()[1]}"
    url = f"http://{host}/{secret}/"
    print(f"Review {directory} at {url}\nEvery change is saved at once. Stop with Ctrl-C.", flush=True)
    # Other users can read a browser's command line, so it gets a private file that redirects to the URL.
    with listener, NamedTemporaryFile("w", suffix=".html") as redirect:
        print(f'<meta http-equiv="refresh" content="0; url={url}">', file=redirect, flush=True)
        if open_browser:
            webbrowser.open(Path(redirect.name).as_uri())
        uvicorn.Server(uvicorn.Config(create_app(session, host, secret), log_level="error")).run([listener])
