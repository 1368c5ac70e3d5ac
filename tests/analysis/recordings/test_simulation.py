import numpy as np
import pytest
from pydantic import ValidationError

from syntrace.analysis.recordings.simulation import (
    Effect,
    Envelope,
    Simulation,
    simulated_trials,
    strength_over_time,
)


def recipe(*envelopes, seed=0, strength=1):
    shared = {"measure": "m", "centre": 0, "radius_mm": 1, "start_ms": 100, "end_ms": 9000}
    effects = [
        Effect(**shared, strength=strength, features=[[1]], envelope=each) for each in envelopes
    ]
    return Simulation(seed=seed, ids=["a"], start_ms=0, step_ms=10, samples=900, effects=effects)


def strengths(made):
    return np.array([strength_over_time(made, effect) for effect in made.effects])


def test_an_effect_follows_its_stream_at_its_lag():
    made = recipe(Envelope(), Envelope(lag_ms=60), Envelope(stream=1), None)
    first, later, other, steady = strengths(made)
    assert later[16:] == pytest.approx(first[10:-6])
    assert not first[:10].any()
    assert steady.tolist() == [0] * 10 + [1] * 890
    assert np.square(first).mean() == pytest.approx(1, abs=0.25)
    [stranger] = strengths(recipe(Envelope(), seed=1))
    assert np.abs(np.corrcoef([first, other, stranger])[0, 1:]).max() < 0.2


def test_the_envelope_scales_the_signal_and_leaves_the_noise():
    noise, steady, varied = (
        next(simulated_trials(made, [0], np.arange(3))) * 1e11
        for made in (recipe(None, strength=0), recipe(None), recipe(Envelope()))
    )
    assert (steady - noise)[0].std() > 0.5
    expected = (steady - noise) * strengths(recipe(Envelope()))
    assert varied - noise == pytest.approx(expected, abs=1e-4)


def test_a_lag_between_samples_is_refused():
    with pytest.raises(ValidationError, match="whole number of samples"):
        recipe(Envelope(lag_ms=15))
