"""Its plots in a saved figure, made from the study's cache, so that no model is loaded."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import FiniteFloat, NonNegativeInt

from syntrace.analysis.analyses.depths import plots, results
from syntrace.analysis.analyses.depths.view import DepthView, script_view
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.transformer.depth_table import every_stop
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot

Part = Literal["positions", "course", "changes", "scores", "loadings", "importance", "distances"]


def depths(
    snapshot: Snapshot,
    *,
    part: Part,
    layer: int,
    neighbours: NonNegativeInt,
    heard: str,
    word: str = "",
) -> Plot:
    """`word` is the role that "course" and "changes" follow."""
    study = snapshot.study
    needed = [word or heard, *(study.bert.trajectory if part == "distances" else ())]
    view = read_view(snapshot, layer, neighbours, heard, needed)
    if part == "positions":
        return plots.positions_plot(view, results.positions(view))
    if part == "distances":
        if not study.bert.readings:
            raise InputError("The study no longer has readings, which the landmarks come from.")
        return plots.distances_plot(view, results.landmarks(view), stacked=True)
    if part in ("course", "changes"):
        found = results.course(view, word or heard, view.stops_from(word or heard))
        if part == "course":
            return plots.course_plot(found)
        if len(found.stops) < 2:
            raise InputError(f"No word is heard after {found.word}.")
        return plots.changes_plot(view, found)
    return _components(view, part)


def _components(view: DepthView, part: Part) -> Plot:
    if not (found := results.depth_components(view)).sentences:
        raise InputError(f"Up to {view.heard} the depth vectors do not vary in two directions.")
    if part == "importance":
        return plots.importance_plot(found.words, found.importance())
    return plots.scores_plot(view, found) if part == "scores" else plots.loadings_plot(found)


def trajectories(
    snapshot: Snapshot,
    *,
    layer: int,
    neighbours: NonNegativeInt,
    heard: str,
    sentences: bool,
    medians: bool,
    item: str | None,
    azimuth: FiniteFloat,
    elevation: FiniteFloat,
) -> Plot:
    """That item's path is drawn bold."""
    view = read_view(snapshot, layer, neighbours, heard, snapshot.study.bert.trajectory)
    if not (found := results.trajectories(view)).any_whole:
        raise InputError(f"No item has all of {', '.join(view.geometry.roles)} any longer.")
    box = plots.trajectories_box(replace(view, selected=item), found, sentences, medians)
    return replace(box, azimuth=azimuth, elevation=elevation).plot()


def read_view(
    snapshot: Snapshot, layer: int, neighbours: int, heard: str, roles: Sequence[str] = ()
) -> DepthView:
    """It is refused unless items have those roles, and BERT has read them already."""
    study, needed = snapshot.study, [heard, *roles]
    if lacking := [role for role in needed if role not in study.items.role_names]:
        raise InputError(f"No item has the role {lacking[0]} any longer.")
    sentences = [item for item in study.items.analysed() if item.roles]
    stops = every_stop(study.items.role_names)
    if study.bert_source.unread(sentences, stops, snapshot.folder.results.cache):
        raise InputError(
            "BERT has yet to read these sentences. Open one of its panels, and let it."
        )
    return script_view(snapshot, layer, neighbours, heard)
