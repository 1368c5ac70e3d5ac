"""The validation scripts' bookkeeping, and a few of their studies. The rest run outside CI."""

import importlib
from pathlib import Path

import numpy as np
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


@pytest.mark.parametrize(("kind", "studies"), [("response", 5), ("one value", 12)])
def test_a_lesion_that_is_as_good_as_the_intact_model_loses_nothing(validation, kind, studies):
    losses, random = importlib.import_module("validation_gain_losses"), np.random.default_rng(0)

    def passes(truth):
        loss = losses.KINDS[kind](losses.TRUTHS[truth], random)(0)
        assert loss.intact.max() > 0
        return (np.max([loss.p_participants, loss.p_items, loss.intact_p], axis=0) < 0.05).any()

    assert sum(passes("as good") for _ in range(studies)) <= 1
    assert passes("a real loss")


def test_a_surprisal_that_is_as_good_as_the_intact_one_loses_no_slope(validation):
    losses, random = importlib.import_module("validation_slope_losses"), np.random.default_rng(0)
    as_good = [dict(losses.outcome(losses.Study(0.5, 0.5, 0.1), random)) for _ in range(8)]
    assert all(sum(each[name] for each in as_good) <= 1 for name in as_good[0])
    assert dict(losses.outcome(losses.Study(0, 3, 0.3, slope=-1), random))["one value, significant"]
