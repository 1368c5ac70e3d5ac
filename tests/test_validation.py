"""The validation script's own bookkeeping. Its studies run outside CI."""

import importlib
from pathlib import Path

import pytest


@pytest.fixture
def validation(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return importlib.import_module("validation")


def test_a_resumed_run_equals_a_whole_one_and_repeats_nothing(validation, tmp_path, monkeypatch):
    drawn = []

    def study(random):
        drawn.append(random.random())
        return {"value": drawn[-1]}

    monkeypatch.setitem(validation.CASES, "case", (study, 0))
    validation.outcomes(tmp_path, "case", 2, 1)
    resumed = validation.outcomes(tmp_path, "case", 3, 1)
    assert [each["value"] for each in resumed] == drawn
    validation.outcomes(tmp_path / "afresh", "case", 3, 1)
    validation.outcomes(tmp_path, "case", 1, 2)
    assert drawn[3:6] == drawn[:3]
    assert len(set(drawn)) == 4


def test_a_share_has_its_exact_interval(validation):
    # With none of n, Clopper and Pearson's upper end is 1 - 0.025 ** (1 / n).
    assert validation.summary([False] * 10) == "0 of 10: 0.0% (0.0% to 30.8%)"
