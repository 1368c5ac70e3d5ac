"""For the full run: SYNTRACE_MONKEY_STEPS=2000 SYNTRACE_MONKEY_SEEDS=1,2,3 pytest THIS_FILE -s.

A seed's steps are shared among the saved studies.
"""

import os

import pytest
from driving import WindowHands
from monkey import Monkey
from saved_studies import unpacked

from syntrace.analysis.study.folder import FORMAT

STEPS = int(os.environ.get("SYNTRACE_MONKEY_STEPS", "200"))
SEEDS = os.environ.get("SYNTRACE_MONKEY_SEEDS", "0").split(",")
# The workspaces in which each has something to show.
STUDIES = {
    "cortex": ("LSTM", "BERT", "Brain"),
    "listening": ("Recordings", "ERPs", "Brain", "Paper"),
    "reading": ("Stimuli", "Surprisal", "LSTM", "Recordings", "Paper"),
    "volume": ("Recordings", "ERPs", "Brain", "Paper"),
}


@pytest.mark.parametrize("name", STUDIES)
@pytest.mark.parametrize("seed", SEEDS)
def test_random_clicks_and_keys_raise_nothing(window, qtbot, tmp_path, monkeypatch, seed, name):
    hands, folder = WindowHands(window, qtbot), unpacked(tmp_path / "desk" / "study", FORMAT, name)
    monkey = Monkey(window, folder.path, f"{seed} {name}", monkeypatch)
    window.studies.open(folder.path)
    hands.settle()
    monkey.play(STEPS // len(STUDIES), STUDIES[name])
    window.close()
    left_open, study = window.session.folder, window.session.study
    print(f"Reached: {dict(monkey.reached)}")
    assert not monkey.errors, "\n".join(monkey.errors.values())
    assert len(monkey.touched) > 2
    assert not left_open or left_open.load() == study
