"""Downloads, against a stand-in for the hub on loopback."""

import errno
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from syntrace.analysis.cli import main
from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.hub import cached_folder, fetch_model
from syntrace.analysis.models.transformer.model_files import model_files

FILES = {"config.json": b"{}", "vocab.txt": b"a\n", "model.safetensors": bytes(5000)}
REFUSALS = {
    "gated": (401, "X-Error-Code", "GatedRepo"),
    "ungranted": (403, "X-Error-Code", "GatedRepo"),
    "misspelt": (401, "X-Error-Message", "Invalid username or password."),
    "signed-in": (404, "X-Error-Code", "RepoNotFound"),
    "mirrored": (404, "X-Mirror", "yes"),
    "blocked": (403, "X-Mirror", "yes"),
    "old-token": (401, "X-Error-Message", "Invalid credentials in Authorization header"),
    "dataset": (404, "X-Error-Code", "EntryNotFound"),
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.rpartition("/")[2]
        if refusal := REFUSALS.get(self.path.split("/")[2]):
            status, header, value = refusal
            self.send_response(status)
            self.send_header(header, value)
            self.send_header("Content-Length", "0")
            self.end_headers()
            return b""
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
        with pytest.raises(
            InputError, match=r"could not be downloaded.*no connection.*local folder"
        ):
            fetch_model("lab/model", Progress())


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gated", "is gated.*huggingface.co/lab/gated.*hf auth login"),
        ("ungranted", "is gated"),
        *(
            (name, "no public model named.*spelling")
            for name in ("misspelt", "signed-in", "mirrored")
        ),
        ("blocked", r"refused to send lab/blocked \(HTTP 403"),
        ("old-token", "did not accept your token"),
        ("dataset", r"lacks a file .*config\.json"),
    ],
)
def test_each_refusal_has_its_own_message(hub, name, message):
    with pytest.raises(InputError, match=message):
        fetch_model(f"lab/{name}", Progress())


def test_a_full_disk_and_offline_mode_are_not_blamed_on_the_network(hub, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("huggingface_hub.file_download.http_get", full)
    with pytest.raises(InputError, match=r"could not be saved.*No space left"):
        fetch_model("lab/model", Progress())
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="HF_HUB_OFFLINE"):
        fetch_model("lab/model", Progress())


@pytest.fixture
def serve(hub, monkeypatch):
    return lambda files: monkeypatch.setitem(globals(), "FILES", files)


def index(*shards):
    return json.dumps({"weight_map": dict(enumerate(shards))}).encode()


@pytest.mark.parametrize(
    ("weights", "vocabulary"),
    [
        ("model.safetensors", "tokenizer.model"),
        ("model.safetensors", "spiece.model"),
        ("pytorch_model.bin", "sentencepiece.bpe.model"),
    ],
)
def test_shards_and_sentencepiece_files_are_fetched_copied_and_digested(
    serve, tmp_path, monkeypatch, weights, vocabulary
):
    files = {"config.json": b"{}", "special_tokens_map.json": b"{ }", vocabulary: b"pieces"}
    files |= {f"{weights}.index.json": index("a", "b", "a"), "a": bytes(900), "b": bytes(2000)}
    serve(files | {"modeling_own.py": b"code"})
    with pytest.raises(Cancelled):
        fetch_model("lab/big", Progress(lambda p: p.fraction > 0.6 and p.cancel()))
    assert cached_folder("lab/big") is None
    assert main(["fetch-models", "lab/big", "--out", str(tmp_path / "lab")]) == 0
    monkeypatch.setenv("SYNTRACE_MODELS", str(tmp_path / "lab"))
    copy = tmp_path / "lab" / "lab" / "big"
    assert cached_folder("lab/big") == copy
    assert {file.name: file.read_bytes() for file in copy.iterdir()} == files
    assert set(model_files(copy)) == set(copy.iterdir())
    (copy / "b").unlink()
    assert cached_folder("lab/big") != copy


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"model.onnx": b"0"}, r"no model\.safetensors"),
        ({"model.safetensors.index.json": index("../elsewhere")}, "no usable list of shards"),
    ],
)
def test_a_model_without_readable_weights_says_so(serve, weights, message):
    serve({"config.json": b"{}", "vocab.txt": b"a"} | weights)
    with pytest.raises(InputError, match=message):
        fetch_model("lab/model", Progress())
