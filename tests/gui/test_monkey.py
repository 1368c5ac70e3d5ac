"""For the full run: SYNTRACE_MONKEY_STEPS=2000 SYNTRACE_MONKEY_SEEDS=1,2,3 pytest THIS_FILE."""

import os

import pytest
from driving import WindowHands
from monkey import Monkey
from saved_studies import unpacked

STEPS = int(os.environ.get("SYNTRACE_MONKEY_STEPS", "200"))
SEEDS = os.environ.get("SYNTRACE_MONKEY_SEEDS", "0").split(",")


@pytest.mark.parametrize("seed", SEEDS)
def test_random_clicks_and_keys_raise_nothing(window, qtbot, tmp_path, monkeypatch, seed):
    hands, folder = WindowHands(window, qtbot), unpacked(tmp_path / "desk" / "study")
    monkey = Monkey(window, folder.path, seed, monkeypatch)
    window.studies.open(folder.path)
    hands.settle()
    monkey.play(STEPS)
    window.close()
    left_open, study = window.session.folder, window.session.study
    print(dict(monkey.touched))
    assert not monkey.errors, "\n".join(monkey.errors.values())
    assert len(monkey.touched) > 5
    assert not left_open or left_open.load() == study
