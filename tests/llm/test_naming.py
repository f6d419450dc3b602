"""`--namer`, against a mock server on the loopback address."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest


@pytest.fixture
def server(monkeypatch):
    """A chat API. A test sets `respond(request_number)`, which returns the HTTP status and the content."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.path, self.headers["Authorization"], request))
            status, content = server.respond(len(server.requests))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("MICROCLUST_NAMER_KEY", "key-1234")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        server.options = ("--namer", f"http://127.0.0.1:{server.server_port}/v1", "--namer-model", "m")
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_new_nodes_are_named_once_from_terms_and_titles_only(cli_runner, server):
    server.respond = lambda number: (200, f"<think>Hm.</think>\n**Name:** =Shelf {number}\x1b\n\nAll about <b>it</b>.")
    cli_runner.run_catalog(cli_runner.three_subjects[:-3], "--clusters", 3, *server.options)
    first = cli_runner.read_table("out/clusters.csv").iloc[0]
    assert (first["cluster_name"], first["description"]) == ("'=Shelf 1", "All about <b>it</b>.")
    assert {(path, key) for path, key, _ in server.requests} == {("/v1/chat/completions", "Bearer key-1234")}
    request_text = json.dumps(server.requests)
    titled = cli_runner.three_subjects[cli_runner.three_subjects["title"] != ""]
    assert [text for text in titled["description"] if len(text) > 40 and text[-40:] in request_text] == []
    assert not any(b"key-1234" in content for content in cli_runner.read_files().values())
    request_count = len(server.requests)
    cli_runner.run_catalog(cli_runner.three_subjects)
    assert len(server.requests) == request_count


@pytest.mark.parametrize("response", [(500, "Oops"), (200, None), (200, "word " * 100), (200, "")])
def test_failed_request_keeps_generated_names(cli_runner, server, response):
    server.respond = lambda _: response
    cli_runner.run_catalog(cli_runner.three_subjects, "--clusters", 3)
    before = cli_runner.read_units()
    cli_runner.run_catalog(cli_runner.three_subjects, *server.options)
    assert server.requests
    assert cli_runner.read_units().equals(before)
