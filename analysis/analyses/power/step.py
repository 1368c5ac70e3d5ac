"""Planning a study: a power curve from simulated participants, by the real analysis."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from syntrace.analysis.analyses.power.results import Power
from syntrace.analysis.analyses.power.settings import STEP_MS, PowerSettings
from syntrace.analysis.analyses.rsa.settings import BrainSettings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.core.threads import single_threaded_blas
from syntrace.analysis.effects.group_settings import NOW_OVER_ITEMS
from syntrace.analysis.recordings.simulation import (
    Effect,
    centre_of,
    features_for,
    simulated_sources,
)
from syntrace.analysis.stats.verdict import too_few_flips
from syntrace.analysis.stimuli.measure import Measure

_MISSED_FIT = 0.1  # of the fit asked for


@dataclass(frozen=True)
class PowerRequest:
    measure: Measure
    sets: Mapping[str, str]  # by id
    analysis: BrainSettings


def planned_items(
    measure: Measure, sets: Mapping[str, str], items: int, seed: int
) -> tuple[np.ndarray, list[str]]:
    """That many items' values and sets, drawn set by set. None comes again before all have."""
    from syntrace.analysis.stats.rdm import model_rdm

    measure.check_varies()
    members = defaultdict(list)
    for item in sorted(measure.filled()):
        members[sets[item]].append(item)
    groups = [*members.values()]
    order = np.random.default_rng(seed).permutation(len(groups))
    endless = ((item, str(n)) for n in count() for item in groups[order[n % len(order)]])
    ids, drawn_sets = zip(*islice(endless, items), strict=True)
    rdm = model_rdm(measure.of(ids))
    if not np.isfinite(rdm).all() or (rdm == rdm[0]).all():
        raise InputError(
            f'"{measure.name}" does not tell apart the {items} items that were drawn. Choose more '
            "items or another measure."
        )
    return measure.of(ids), list(drawn_sets)


def _run(settings: PowerSettings, request: PowerRequest, threads: int, progress: Progress) -> Power:
    from syntrace.analysis.analyses.power.simulation import Design, simulate_studies, strength_for
    from syntrace.analysis.stats.item_test import Resampling
    from syntrace.analysis.stats.rdm import model_rdm

    analysis = request.analysis
    searchlight, group, item_test = analysis.searchlight, analysis.group, analysis.item_test
    settings.check(searchlight)
    progress.update(0, "Setting the strength of the simulated effect")
    values, sets = planned_items(request.measure, request.sets, settings.items, settings.seed)
    with single_threaded_blas():
        features = features_for(model_rdm(values))
    design = Design(
        values=values,
        sets=sets,
        effect=Effect(
            measure=request.measure.name,
            centre=centre_of(settings.region),
            radius_mm=settings.extent_mm,
            start_ms=settings.start_ms,
            end_ms=settings.end_ms,
            strength=0,
            features=features.tolist(),
        ),
        sources=simulated_sources(),
        times=settings.times,
        step_ms=STEP_MS,
        radius_mm=searchlight.patch_mm,
        radius_samples=searchlight.radius_samples(STEP_MS),
        noise=searchlight.noise,
        seed=settings.seed,
    )
    strength = strength_for(design, settings.fit, settings.pilots, threads, progress)
    outcomes = simulate_studies(
        design,
        strength,
        settings.sizes,
        settings.studies,
        permutations=group.permutations,
        cluster_p=group.cluster_p,
        flip_seed=group.seed,
        over_items=Resampling(group.vertex_p, item_test.shuffles, item_test.seed, threads),
        progress=progress,
    )
    fit = float(outcomes.fits.mean())
    notes = _notes(settings, request, fit)
    obtained = (
        f"The chosen region held {len(design.planted()[0])} of the sources, and its mean fit was "
        f"ρ = {fit:.3g} in the chosen period."
    )
    methods = [_methods(settings), obtained, *notes, analysis.methods(analysis.shuffle_methods)]
    return Power(
        measure=request.measure.name,
        region=settings.region,
        period=settings.period,
        items=settings.items,
        asked=settings.fit,
        cluster_p=group.cluster_p,
        strength=strength,
        sizes=settings.sizes,
        **vars(outcomes),
        notes=notes,
        methods=" ".join(methods),
    )


def _notes(settings: PowerSettings, request: PowerRequest, fit: float) -> list[str]:
    group, notes = request.analysis.group, []
    if (own := len(request.measure.filled())) < settings.items:
        notes.append(f"The measure has values for {own:,} items, so values were used again.")
    if settings.fit and abs(fit / settings.fit - 1) > _MISSED_FIT:
        notes.append("The curve holds for the fit obtained, which is not quite the one asked for.")
    flips = min(group.permutations, 2**settings.fewest)
    return [*notes, *filter(None, [too_few_flips(flips, settings.fewest, group.cluster_p)])]


def _methods(settings: PowerSettings) -> str:
    start, end = settings.period
    effect = (
        f'Patterns that follow "{settings.measure}" were added within {settings.extent_mm:g} mm of '
        f"the middle of the {settings.region} region from {start} to {end} ms. Their strength "
        "varied by up to 25% between participants, and was set for a mean Spearman fit there of "
        f"ρ = {settings.fit:g}. Power is the share of studies with a significant cluster that "
        "touches the effect"
        if settings.fit
        else f'No effect was added, and "{settings.measure}" was tested. The rate of false '
        "positives is the share of studies with a significant cluster anywhere"
    )
    return (
        f"Power was estimated from {settings.studies:,} simulated studies (seed {settings.seed}) "
        f"of {settings.items:,} items, each analysed with its first "
        f"{', '.join(map(str, settings.sizes))} participants. Noise, smooth in space and time, was "
        f"simulated at {len(simulated_sources()):,} sources over the whole cortex and searched "
        f"every {STEP_MS} ms from 0 to {STEP_MS * (settings.times - 1)} ms. {effect}, "
        "with exact binomial 95% intervals, for one test with no controls. The grid is coarser and "
        "the noise tidier than in real recordings, so real power is likely to be lower."
    )


POWER = Step(
    "simulated power", 2, Power, one_by_one(_run), _methods, remote=True, revised=NOW_OVER_ITEMS
)
