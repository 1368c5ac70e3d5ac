import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lstm_making import WORDS, fingerprint, random_network, random_tensors
from safetensors.numpy import save

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.text_files import read_text
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.lstm.checkpoints import open_network
from syntrace.analysis.models.lstm.model import Lstm
from syntrace.analysis.models.lstm.published import cached_published, fetch_published
from syntrace.analysis.models.lstm.texts import warm_up_tokens
from syntrace.analysis.stimuli.agreement import read_agreement

FILES = {"/model": save(random_tensors(0)), "/vocab": "\n".join(WORDS).encode()}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked += 1
        content, fault = FILES[self.path], self.server.fault if self.path == "/model" else None
        if fault == "missing":
            self.send_error(404)
            return
        if fault == "sign-in":
            content = b"<html>Please sign in</html>"
        self.send_response(200)
        if fault != "cut, no length":
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:500] if fault else content)
        if fault == "silent":
            self.server.released.wait(20)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.fault, server.asked, server.released = None, 0, threading.Event()
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.released.set()
        server.shutdown()
        thread.join()


def fetch(server, folder, progress=None):
    site = f"http://127.0.0.1:{server.server_port}"
    return fetch_published(progress or Progress(), folder, f"{site}/model", f"{site}/vocab")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("missing", "Not Found"),
        ("cut", "broke off"),
        ("cut, no length", "not a whole model"),
        ("sign-in", "sign-in"),
    ],
)
def test_a_failure_leaves_nothing_and_a_retry_works(server, tmp_path, fault, message):
    (tmp_path / "killed.part").touch()
    os.utime(tmp_path / "killed.part", (0, 0))
    server.fault = fault
    with pytest.raises(InputError, match=message):
        fetch(server, tmp_path)
    assert not list(tmp_path.iterdir())
    server.fault, progress = None, Progress()
    files = fetch(server, tmp_path, progress)
    assert progress.fraction > 0.9
    assert fingerprint(open_network(*files)) == fingerprint(random_network(0))
    assert fetch(server, tmp_path) == files == cached_published(tmp_path)
    assert server.asked == 4


def test_cancel_works_while_the_server_is_silent(server, tmp_path):
    server.fault = "silent"
    progress = Progress(lambda bar: timer.start() if bar.fraction > 0.02 else None)
    timer, started = threading.Timer(0.2, progress.cancel), time.monotonic()
    with pytest.raises(Cancelled):
        fetch(server, tmp_path, progress)
    assert time.monotonic() - started < 5
    assert not list(tmp_path.iterdir())


def test_the_published_model_gives_the_published_scores(shared_data):
    named, cached = os.environ.get("SYNTRACE_PUBLISHED_LSTM"), cached_published()
    if not named and not cached:
        pytest.skip("fetch the published LSTM, or name its .pt file in SYNTRACE_PUBLISHED_LSTM")
    folder = shared_data / "lstm-published"
    network = open_network(Path(named) if named else cached.model, folder / "vocab.txt")
    items = read_agreement(folder / "nounpp.text").items
    scorer = AgreementScorer(
        Lstm(network, warm_up_tokens(read_text(folder / "warm-up.txt"))), items
    )
    expected = pd.read_csv(folder / "nounpp_expected.tsv", sep="\t")
    np.testing.assert_allclose(
        scorer.prepared.log_probabilities((), 1, Progress()),
        expected[["logp_correct", "logp_wrong"]],
        atol=1e-3,
    )
