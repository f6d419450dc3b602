import shutil
import socket
from pathlib import Path
from threading import Thread

import pandas as pd
import pytest
import uvicorn
from click.testing import CliRunner

from microclust.cli import main
from microclust.corpora import SAMPLE
from microclust.web._review_server import create_app
from microclust.web._session import ReviewSession
from tests.web.review_page import MARKUP_TEXT, SUBJECT_NAMES, ReviewPage


@pytest.fixture(scope="session")
def template_directory(tmp_path_factory):
    """A directory with catalog.csv, subjects.txt and their result `out`."""
    directory = tmp_path_factory.mktemp("review")
    catalog = pd.read_csv(SAMPLE, dtype=str, keep_default_na=False)
    catalog.loc[:2, "title"] = ["计算机-网络入门", MARKUP_TEXT, "Generic types"]
    catalog.loc[2, "description"] = "<p>Python has no <b>List<String></b> type.</p>"
    catalog.to_csv(directory / "catalog.csv", index=False)
    (directory / "subjects.txt").write_text("\n".join(SUBJECT_NAMES))
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(directory)
        result = CliRunner().invoke(main, "run catalog.csv --out out --taxonomy subjects.txt --direct")
    assert result.exit_code == 0, result.output
    return directory


@pytest.fixture
def result_directory(template_directory, cli_runner):
    shutil.copytree(template_directory, Path.cwd(), dirs_exist_ok=True)
    return Path("out").resolve()


@pytest.fixture
def server_url(result_directory):
    """The review server, in a thread of this process."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        app = create_app(ReviewSession(result_directory), host, "secret")
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://{host}/secret/"
        server.should_exit = True
        thread.join()


@pytest.fixture
def open_page(browser, result_directory):
    """Open a tab. The test fails if a script throws, or if the page requests another URL than the server's."""
    context, errors = browser.new_context(viewport={"width": 1300, "height": 900}), []

    def open_page(url):
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("request", lambda request: request.url.startswith(url) or errors.append(request.url))
        page.goto(url)
        page.locator("#units .unit").first.wait_for()
        return ReviewPage(page, result_directory)

    yield open_page
    context.close()
    assert errors == []


@pytest.fixture
def review(server_url, open_page):
    return open_page(server_url)
