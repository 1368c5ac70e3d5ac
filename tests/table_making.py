"""Small trial tables and averages, with values that are known."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import mne
import numpy as np
import pandas as pd
from lab_making import cap_info
from trial_making import WORDS, planned

from syntrace.analysis.analyses.trials.source import trial_source
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.example import public_data
from syntrace.analysis.stimuli.items import ItemTable


def word_rows(people=3):
    """As labs publish them: `item` numbers the words, and every first word is flagged."""
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "subj_nr": person,
            "sent_nr": item,
            "word_pos": at,
            "item": number,
            "baseline": round(rng.normal(), 4),
            "N400": round(rng.normal(), 4),
            "reject_data": "true" if at == 1 else "false",
            "word": word,
        }
        for person in [10, *range(1, people)]
        for number, (item, at, word) in enumerate(WORDS)
    )


def signal_rows(headers, trials=6, people=2):
    values = np.random.default_rng(2).normal(size=(people * trials, len(headers))).round(5)
    rows = pd.DataFrame(values, columns=headers)
    rows.insert(0, "item", [f"i{n}" for n in range(trials)] * people)
    rows.insert(0, "subject", np.repeat([f"s{n}" for n in range(people)], trials))
    return rows


def averages(path, seed=0, seconds=None):
    """Two conditions, and the standard error of one between them."""
    rng, info = np.random.default_rng(seed), cap_info()
    samples = round(seconds * info["sfreq"]) if seconds else 8
    entries = [
        mne.EvokedArray(1e-6 * rng.normal(size=(32, samples)), info, -0.02, name, count, kind)
        for name, count, kind in [
            ("Control", 37, "average"),
            ("Control", 37, "standard_error"),
            ("Violation", 18, "average"),
        ]
    ]
    mne.write_evokeds(path, entries)
    return entries[::2]


def observed(folder, recordings, *names, items=None):
    """Each participant's trials, with their (trials, places, times)."""
    everyone = trial_source(planned(folder, recordings, items or ItemTable()), "", names).load()
    return [(each, each.read(slice(None), Progress())) for each in everyone]


@contextmanager
def serving(monkeypatch, cache, data, files, *, pin=True):
    """A local server in GitHub's place. It has `files`, by name, and yields what was asked for."""
    asked, home = [], f"/{data.repository}/{data.commit}/{data.folder}/"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(name := self.path.removeprefix(home))
            self.send_response(200 if name in files else 404)
            self.end_headers()
            self.wfile.write(files.get(name, b""))

        def log_message(self, *_):
            pass

    if pin:
        pins = [
            public_data.PinnedFile(name, len(content), hashlib.sha256(content).hexdigest())
            for name, content in files.items()
        ]
        monkeypatch.setitem(vars(data), "files", pins)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(public_data, "SITE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(public_data, "cache_folder", lambda: cache)
        (thread := threading.Thread(target=server.serve_forever, args=[0.01])).start()
        try:
            yield asked
        finally:
            server.shutdown()
            thread.join()
