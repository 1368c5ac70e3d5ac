"""Downloads, against a stand-in for the hub on loopback."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from syntrace.analysis.bert.hub import cached_folder, fetch_model
from syntrace.analysis.errors import Cancelled, InputError
from syntrace.analysis.progress import Progress

FILES = {"config.json": b"{}", "vocab.txt": b"a\n", "model.safetensors": bytes(5000)}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.rpartition("/")[2]
        self.send_response(200 if name in FILES else 404)
        if name == "tokenizer.json":  # as the hub answers; a mirror sends a plain 404
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{name.encode().hex()}"')
        self.send_header("Content-Length", str(len(FILES.get(name, b""))))
        self.end_headers()
        return FILES.get(name, b"")

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def point_at(monkeypatch, tmp_path):
    def point(port):
        template = f"http://127.0.0.1:{port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{port}")
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1000)

    return point


@pytest.fixture
def hub(point_at):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        point_at(server.server_port)
        yield
        server.shutdown()


def test_a_download_reports_progress_and_can_be_cancelled_and_retried(hub):
    with pytest.raises(Cancelled):
        fetch_model("lab/model", Progress(lambda p: p.fraction > 0.3 and p.cancel()))
    assert cached_folder("lab/model") is None
    fractions = []
    folder = fetch_model("lab/model", Progress(lambda p: fractions.append(p.fraction)))
    assert fractions[-3:] == [0.6, 0.8, 1]
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == FILES
    assert cached_folder("lab/model") == folder


def test_no_network_says_so_and_offers_a_local_folder(point_at, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_at(closed.getsockname()[1])
        with pytest.raises(InputError, match=r"could not be downloaded.*local folder"):
            fetch_model("lab/model", Progress())
