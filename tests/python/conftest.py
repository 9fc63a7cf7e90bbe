import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import matplotlib
import pytest
from advice import unusable_advice
from hypothesis import settings
from support import CASES, DATA, data_file, planted_texts

import pyembed as pe

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return no_skip_beside_the_data((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return no_skip_beside_the_data((yield))


def no_skip_beside_the_data(report):
    """The machine with the reference data is the one that must test everything."""
    if report.skipped and DATA.is_dir():
        report.outcome, report.longrepr = (
            "failed",
            f"Nothing may be skipped here: {report.longrepr}",
        )
    return report


@pytest.fixture(autouse=True)
def advice_can_be_followed():
    with unusable_advice() as found:
        yield
    assert not found


@pytest.fixture(scope="session")
def toy():
    return pe.read_embedding(CASES / "measures.txt")


@pytest.fixture(scope="session")
def planted():
    return pe.as_corpus(planted_texts())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path[1:])
        if content is None:
            self.send_error(404)
            return
        if self.server.failures:
            self.send_error(self.server.failures.pop())
            return
        self.send_response(200)
        if self.server.tells_length:
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: self.server.cut])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Downloads go to a server of our own on loopback, which has the `files` put in it."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.cut, server.tells_length, server.files = [], None, True, {}
        server.failures = []
        monkeypatch.setattr("pyembed.datasets.download._RETRIES", 0)
        monkeypatch.setenv("PYEMBED_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("PYEMBED_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def garg(server):
    server.files = {file.name: file.read_bytes() for file in data_file("garg").iterdir()}
    return server


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """The planted texts, in a store."""
    folder = tmp_path_factory.mktemp("stored")
    planted_texts().to_csv(folder / "texts.csv", index=False)
    return pe.read_corpus(folder / "texts.csv", store=folder / "store")
