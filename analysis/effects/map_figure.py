"""A view of the cortex or the scalp in a saved figure."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.results import EffectResults, current_effect, load_effect
from syntrace.analysis.effects.shown import shown_map, sources_of
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.spaces.regions import read_regions, region_numbers
from syntrace.analysis.spaces.surface import Surface
from syntrace.analysis.study.snapshot import Snapshot

_GONE = {"mass": "significant cluster", "marginal": "marginal cluster"}


def view(
    snapshot: Snapshot,
    *,
    measure: str,
    epoch: str,
    shows: Literal["clusters", "t", "mass", "marginal", "fit"],
    participant: str,
    time_ms: float,
    limits: tuple[float, float] | None,
    colours: str,
    opacity: Annotated[float, Field(gt=0, le=1)],
    borders: bool,
) -> Plot:
    """With no limits, the colour bar fits the map as it is now."""
    study, source = snapshot.study, (shows, participant)
    if shows == "fit":
        results = _with_current_fit(snapshot, measure, epoch, participant)
    else:
        results = current_effect(snapshot, measure, epoch)
    if source not in sources_of(results, study):
        raise InputError(f"{results.effect.name} no longer has a {_GONE.get(shows, 'such map')}.")
    shown = shown_map(source, results, study)
    sample, (low, high) = int(shown.map.sample_at(time_ms)), limits or shown.limits
    if shows != "mass" and abs(shown.map.times_ms[sample] - time_ms) > shown.map.step_ms:
        raise InputError(f"The map of {results.effect.name} no longer covers {time_ms:g} ms.")
    overlay = shown.overlay(results, sample)
    overlay = replace(overlay, low=low, high=high, colours=colours, opacity=opacity)
    if borders and isinstance(space := shown.space, Surface):
        regions = region_numbers(read_regions(study.regions, space), space)
        overlay = replace(overlay, regions=regions)
    return shown.plot(overlay, sample, Camera())


def _with_current_fit(snapshot: Snapshot, measure: str, epoch: str, name: str) -> EffectResults:
    results = load_effect(snapshot.folder.results, snapshot.standing, measure, epoch)
    if name not in results.fits:
        raise InputError(f"The study has no fit of {results.effect.name} for {name}.")
    if name in results.stale:
        raise InputError(f"The fit of {name} is stale: {results.stale[name]}. Run the study.")
    return results
