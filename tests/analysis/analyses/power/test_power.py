"""Power on a small part of the cortex, where many studies are quick."""

from dataclasses import replace

import numpy as np
import pytest

from syntrace.analysis.analyses.power.simulation import Design, simulate_studies, strength_for
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.simulation import (
    Effect,
    centre_of,
    features_for,
    simulated_sources,
)
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.stats.item_test import Resampling
from syntrace.analysis.stats.rdm import model_rdm

CENTRE = centre_of("left middle temporal")
VALUES = np.random.default_rng(0).standard_normal(16)
DESIGN = Design(
    values=VALUES,
    sets=[*map(str, range(16))],
    effect=Effect(
        measure="",
        centre=CENTRE,
        radius_mm=20,
        start_ms=20,
        end_ms=50,
        strength=0,
        features=features_for(model_rdm(VALUES)).tolist(),
    ),
    sources=np.intersect1d(fsaverage().within(np.array([CENTRE]), 40).indices, simulated_sources()),
    times=8,
    step_ms=10,
    radius_mm=15,
    radius_samples=1,
    noise="none",
    seed=0,
)


def studies(strength, sizes, count, design=DESIGN, threads=1):
    test = {"permutations": 200, "cluster_p": 0.05, "flip_seed": 0}
    return simulate_studies(
        design,
        strength,
        sizes,
        count,
        **test,
        over_items=Resampling(0.01, 100, 0, threads),
        progress=Progress(),
    )


def test_power_rises_with_the_participants_and_the_effect_and_the_fit_is_as_asked():
    strength = strength_for(DESIGN, 0.1, 40, 1, Progress())
    weak, strong = studies(0.6 * strength, [6, 12], 12), studies(strength, [6, 12], 12)
    assert strong.fits.mean() == pytest.approx(0.1, rel=0.2)
    assert strong.found[:, 0].mean() + 0.25 < strong.found[:, 1].mean()
    assert weak.found[:, 1].mean() + 0.25 < strong.found[:, 1].mean()
    assert len(np.unique(strong.fits)) == strong.fits.size  # nobody takes part twice


def test_power_is_that_of_the_whole_verdict():
    """Four items have too few orders to pass, however well everyone agrees."""
    effect = DESIGN.effect.model_copy(update={"features": features_for(model_rdm(VALUES[:4]), 2)})
    few = replace(DESIGN, values=VALUES[:4], sets=[*"aabb"], effect=effect)
    assert studies(1, [12], 3).found.all()
    outcomes = studies(1, [12], 3, few)
    assert outcomes.fits.mean() > 0.3
    assert not outcomes.anywhere.any()


def test_no_effect_is_seldom_found():
    outcomes = studies(strength_for(DESIGN, 0, 40, 1, Progress()), [8], 50)
    assert outcomes.anywhere.mean() <= 0.06
    assert (outcomes.found <= outcomes.anywhere).all()
    assert abs(outcomes.fits.mean()) < 0.01


def test_the_seed_decides_the_numbers_and_the_threads_do_not():
    def numbers(seed, threads):
        design = replace(DESIGN, seed=seed, noise="covariance")
        strength = strength_for(design, 0.2, 4, threads, Progress())
        outcomes = studies(strength, [6], 2, design, threads)
        return strength, outcomes.fits.tolist(), outcomes.found.tolist()

    assert numbers(1, 1) == numbers(1, 3) != numbers(2, 1)


def test_what_cannot_be_simulated_is_refused():
    with pytest.raises(InputError, match="the most is about"):
        strength_for(DESIGN, 0.99, 2, 1, Progress())
    with pytest.raises(InputError, match="searchlight is too small"):
        studies(0, [2], 1, replace(DESIGN, radius_mm=0, radius_samples=0))
