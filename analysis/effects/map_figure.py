"""A map in a saved figure: a view of the cortex or the scalp, or one place over time."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.course_plots import map_at_place
from syntrace.analysis.effects.results import EffectResults, current_effect, load_effect
from syntrace.analysis.effects.shown import Shown, shown_map, sources_of
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.cortex.overlay import Overlay, rounded_limits
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.spaces.regions import read_regions, region_numbers
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.surface import Surface
from syntrace.analysis.spaces.volume import Volume
from syntrace.analysis.study.snapshot import Snapshot

Shows = Literal["clusters", "t", "mass", "marginal", "estimate", "fit", "file"]
Limits = tuple[float, float] | None
Opacity = Annotated[float, Field(gt=0, le=1)]
_GONE = {"mass": "significant cluster", "marginal": "marginal cluster"}


def map_options(
    shown: Shown, results: EffectResults | None, files: Sequence[Path]
) -> dict[str, str]:
    """By which the functions here find that map again.

    A file goes by as little of its path as tells it from the others, since a study may move.
    """
    shows, name = shown.source
    if shown.is_file:
        parts = Path(name).parts
        tails = ("/".join(parts[-count:]) for count in range(1, len(parts)))
        name = next((tail for tail in tails if len(_ending_in(tail, files)) < 2), name)
    effect = results.effect if results and not shown.is_file else EffectKey("")
    return {**effect._asdict(), "shows": shows, "participant": name}


def view(
    snapshot: Snapshot,
    *,
    measure: str,
    epoch: str,
    shows: Shows,
    participant: str,
    time_ms: float,
    limits: Limits,
    colours: str,
    opacity: Opacity,
    borders: bool,
) -> Plot:
    """With no limits, the colour bar fits the map as it is now."""
    shown, results = _current_map(snapshot, measure, epoch, shows, participant)
    sample = int(shown.map.sample_at(time_ms))
    if shows != "mass" and abs(shown.map.times_ms[sample] - time_ms) > shown.map.step_ms:
        raise InputError(f"The map of {shown.title} no longer covers {time_ms:g} ms.")
    look = limits or rounded_limits(*shown.limits), colours, opacity, borders
    overlay = styled(snapshot, shown.space, shown.overlay(results, sample), *look)
    return shown.plot(overlay, sample, Camera())


def course(
    snapshot: Snapshot,
    *,
    measure: str,
    epoch: str,
    shows: Shows,
    participant: str,
    space: str,
    vertex: int,
) -> Plot:
    shown, _ = _current_map(snapshot, measure, epoch, shows, participant)
    if space != shown.space.digest or vertex not in shown.vertices:
        raise InputError(f"{shown.title} no longer has a source at this place.")
    row, place = shown.vertices.tolist().index(vertex), shown.space.region(vertex)
    return map_at_place(shown.map, row, place, name=shown.title, quantity=shown.label, stale="")


def styled(
    snapshot: Snapshot,
    space: Space,
    overlay: Overlay,
    limits: Limits,
    colours: str,
    opacity: float,
    borders: bool,
) -> Overlay:
    (low, high), regions = limits or (overlay.low, overlay.high), None
    if borders and isinstance(space, Surface | Volume):
        regions = region_numbers(read_regions(snapshot.study.regions, space), space)
    return replace(overlay, low=low, high=high, colours=colours, opacity=opacity, regions=regions)


def _current_map(
    snapshot: Snapshot, measure: str, epoch: str, shows: Shows, name: str
) -> tuple[Shown, EffectResults | None]:
    study = snapshot.study
    if shows == "file":
        if len(files := _ending_in(name, study.maps)) != 1:
            fault = "now has several files" if files else "no longer has the file"
            raise InputError(f"The study {fault} {name}. Add the plot again.")
        return shown_map((shows, str(files[0])), None, study), None
    if shows == "fit":
        results = _with_current_fit(snapshot, measure, epoch, name)
    else:
        results = current_effect(snapshot, measure, epoch)
    if (shows, name) not in sources_of(results, study):
        raise InputError(f"{results.effect.name} no longer has a {_GONE.get(shows, 'such map')}.")
    return shown_map((shows, name), results, study), results


def _ending_in(tail: str, files: Sequence[Path]) -> list[Path]:
    parts = Path(tail).parts
    return [file for file in dict.fromkeys(files) if file.parts[-len(parts) :] == parts]


def _with_current_fit(snapshot: Snapshot, measure: str, epoch: str, name: str) -> EffectResults:
    results = load_effect(snapshot.folder.results, snapshot.standing, measure, epoch)
    if name not in results.fits:
        raise InputError(f"The study has no fit of {results.effect.name} for {name}.")
    if name in results.stale:
        raise InputError(f"The fit of {name} is stale: {results.stale[name]}. Run the study.")
    return results
