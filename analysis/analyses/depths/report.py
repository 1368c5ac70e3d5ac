"""What the study's cache of depths shows. No model is ever loaded."""

from itertools import compress

import numpy as np

from syntrace.analysis.analyses.depths import plots, results
from syntrace.analysis.analyses.depths.sentence_plots import unfolding_plot
from syntrace.analysis.analyses.depths.view import DepthView, report_view
from syntrace.analysis.analyses.measures.depth import DEPTH
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, span
from syntrace.analysis.plots.description import joined
from syntrace.analysis.stats.condition_tests import TEST_WORDING
from syntrace.analysis.study.report_parts import (
    Departure,
    Exhibit,
    Finding,
    Section,
    Sheet,
    current,
)
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_OVER_SETS = "over the sets, where an item with no set counts as one"


def depths_section(
    section: Section, store: ResultStore, standing: StudyStatus, _: Progress
) -> None:
    if not (view := report_view(store, standing.study)):
        return
    done = {task.measure for task, _ in current(standing, DEPTH)}
    layers = [measure.layers for measure in standing.study.depth_measures if measure.name in done]
    if isinstance(view, str):
        section.missing.append(f"BERT's depths and their correlations: {view}")
    else:
        layers.append(view.where)
        makers = _sentence, _positions, _course, _components
        section.exhibits += [exhibit for make in makers if (exhibit := make(view))]
        _add_trajectories(section, view)
        if view.geometry.readings:
            _add_distances(section, view)
    if used := ", ".join(dict.fromkeys(layers)):
        section.departures.append(Departure("BERT's layers", used, "each of layers 12 to 16"))


def _sentence(view: DepthView) -> Exhibit | None:
    if not (item := next((s for s in view.table.sentences if view.heard in s.roles), None)):
        return None
    words, known = item.words[: item.roles[view.heard] + 1], view.table.depths
    ends = [end for end in range(1, len(words) + 1) if words[:end] in known]
    depths, rows = np.full((len(ends), len(words)), np.nan), []
    for own, end in zip(depths, ends, strict=True):
        own[:end] = known[words[:end]][view.layer]
        rows += [[end, at + 1, words[at], own[at]] for at in range(end)]
    plot = unfolding_plot(words, depths, view.where)
    sheets = [Sheet("depths", ("words_heard", "position", "word", "depth"), rows)]
    caption = f"An example: the first item that has {view.heard}, {item.id}, as its words arrive."
    return Exhibit(plot.title, caption, sheets, plot=plot)


def _positions(view: DepthView) -> Exhibit:
    found = results.positions(view)
    plot, readings = plots.positions_plot(view, found), found.readings.items()
    sheets = [
        Sheet("items", ("id", "condition", *found.roles), view.rows(found.depths)),
        Sheet("readings", ("reading", *found.roles), [[name, *own] for name, own in readings]),
    ]
    caption = "Each point is an item, and each black line a median. Grey is each reading's median."
    return Exhibit(plot.title, caption, sheets, plot=plot)


def _course(view: DepthView) -> Exhibit | None:
    word, stops = view.geometry.roles[-1], view.stops
    if len(stops) < 2:
        return None
    found = results.course(view, word, stops)
    parts = plots.course_plot(found), plots.changes_plot(view, found)
    plot = joined(
        f"{word} depth as words arrive, {view.where}", {(0, 0): parts[0], (0, 1): parts[1]}, 2.6
    )
    means = [[n, stop, *own[at]] for n, own in found.means.items() for at, stop in enumerate(stops)]
    items = view.long_rows(stops, np.dstack([found.depths, found.changes]))
    sheets = [
        Sheet("summary", ("condition", "heard", "n", "mean", "sem"), means),
        Sheet("items", ("id", "condition", "heard", "depth", "change"), items),
    ]
    caption = (
        f"{word} is the last of the trajectory's axes. Left: mean ± SEM {_OVER_SETS}. Right: "
        "each point is an item, and each line a median."
    )
    return Exhibit(plot.title, caption, sheets, plot=plot)


def _components(view: DepthView) -> Exhibit | None:
    if not (found := results.depth_components(view)).sentences:
        return None
    importance, scores = found.importance(), plots.scores_plot(view, found)
    upper, lower = plots.loadings_plot(found), plots.importance_plot(found.words, importance)
    plot = joined(scores.title, {(0, 0, 2, 1): scores, (0, 1): upper, (1, 1): lower}, 3.4)
    words = list(zip(found.words, *found.loadings, importance, strict=True))
    sheets = [
        Sheet("scores", ("id", "condition", "component_1", "component_2"), view.rows(found.scores)),
        Sheet("loadings", ("word", "component_1", "component_2", "importance"), words),
    ]
    caption = (
        f"Principal components of {found.sentences:,} depth vectors. Importance is "
        "1 − Spearman ρ between a sentence's vector and the same with that word's depth taken from "
        f"another sentence; mean of {results.IMPORTANCE_SHUFFLES} shuffles, seed 0."
    )
    return Exhibit(plot.title, caption, sheets, plot=plot)


def _add_trajectories(section: Section, view: DepthView) -> None:
    found, roles, stops = results.trajectories(view), view.geometry.roles, view.stops
    plot, columns = plots.trajectories_plot(view, found), ("heard", *(f"{r} depth" for r in roles))
    middle = [[n, stop, *m[at]] for n, m in found.medians.items() for at, stop in enumerate(stops)]
    middle += [[f"{name} landmark", "", *depths] for name, depths in found.landmarks.items()]
    sheets = [
        Sheet("medians", ("condition", *columns), middle),
        Sheet("items", ("id", "condition", *columns), view.long_rows(stops, found.points)),
    ]
    caption = "Each word's depth as later words arrive, beside its depth in each reading."
    section.exhibits.append(Exhibit(plot.title, caption, sheets, plot=plot))
    metric = view.geometry.metric
    distances = f", and distances to landmarks are {metric}" if view.geometry.readings else ""
    section.methods.append(
        f"Each beginning of a sentence was encoded on its own. Trajectories are the depths of "
        f"{', '.join(roles)} in {view.where}{distances}."
    )
    whole = set(compress(view.items.ids, np.isfinite(found.points[:, -1]).all(axis=1)))
    if lacking := ", ".join(sorted({item.id for item in view.study.sentences} - whole)):
        section.exclusions.append(f"Left out wherever a role is needed and missing: {lacking}.")


def _add_distances(section: Section, view: DepthView) -> None:
    found = results.landmarks(view)
    rows = [
        [name, stop, condition, *own[at]]
        for name, means in found.means.items()
        for at, stop in enumerate(view.stops)
        for condition, own in means.items()
    ]
    sheets = [
        Sheet("means", ("landmark", "heard", "condition", "n", "mean", "sem"), rows),
        Sheet("tests", ("landmark", *results.LandmarkTest._fields[1:]), found.tests),
    ]
    plot = plots.distances_plot(view, found, stacked=False)
    exhibit = Exhibit(plot.title, f"Mean ± SEM {_OVER_SETS}.", sheets, plot=plot)
    section.exhibits.append(exhibit)
    used = []
    for name, wording in TEST_WORDING.items():
        if counts := [test.n for test in found.tests if test.test == name]:
            used.append(f"{wording} (n = {span(counts)} sets)")
    compared = f" Conditions were compared by {' or '.join(used)}." if used else ""
    if any(test.test not in TEST_WORDING for test in found.tests):
        compared += " Each change from one word earlier was tested against zero over the sets."
    section.methods.append(
        "Distances were averaged within each set and condition, and an item with no set counted "
        f"as one.{compared}"
    )
    if not found.tests:
        return
    text = (
        f"In {view.where}, {sum(test.p_holm < 0.05 for test in found.tests)} of "
        f"{counted(len(found.tests), 'test')} of the distances from BERT's parse depths to each "
        "reading passed p < 0.05 after Holm's correction."
    )
    section.findings.append(Finding(text, exhibit, main=True))
    section.tests.append(
        f"Landmark distances: {counted(len(found.tests), 'two-tailed t-test')}, with Holm's "
        "correction across them all."
    )
