"""Directed influence: the factors, and the links under both tests."""

import numpy as np
from matplotlib.figure import Figure

from syntrace.analysis.analyses.influence.step import INFLUENCE, Influence
from syntrace.analysis.analyses.influence.tables import course_table, link_table, map_table
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import mesh_of
from syntrace.analysis.plots.colours import BLUE, ORANGE
from syntrace.analysis.plots.cortex.thumbnails import LEAST_WEIGHT, thumbnails, whereabouts
from syntrace.analysis.plots.drawing import brief, heat_map
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stats.links import TESTS
from syntrace.analysis.study.report_parts import Departure, Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_MOST_FACTORS = 16


def add_influence(section: Section, store: ResultStore, standing: StudyStatus) -> None:
    for task, record in current(standing, INFLUENCE):
        result, mesh = store.read(record.key, Influence), mesh_of(standing, task.needs[0].epoch)
        section.exhibits += [_factors(result, mesh), _links(result, mesh, record.key)]
        links = len(result.owners) * (len(result.owners) - 1)
        section.tests.append(
            f"Directed influence: {links:,} links under each of two tests, with the false "
            f"discovery rate held at {result.false_discovery_rate:g} within each."
        )
        section.departures.append(
            Departure("Test of links", "calibrated, beside the published", "shuffled blocks only")
        )


def _factors(result: Influence, mesh: Space) -> Exhibit:
    count = min(len(result.owners), _MOST_FACTORS)

    def draw(figure: Figure) -> None:
        pictures = thumbnails(mesh, result.vertices, result.maps[:count], Progress())
        sides = len(pictures[0])
        plots = figure.subplots(count, sides + 1, squeeze=False, width_ratios=[1] * sides + [2.4])
        for at, (*maps, axes) in enumerate(plots):
            for side, (caption, picture) in zip(maps, pictures[at].items(), strict=True):
                side.imshow(picture)
                side.set_axis_off()
                side.set_title(caption * (not at), fontsize=7)
            courses, ink = result.courses[at], (BLUE, ORANGE)[result.owners[at]]
            mean, sem = courses.mean(0), courses.std(0, ddof=1) / np.sqrt(len(courses))
            axes.fill_between(result.times_ms, mean - sem, mean + sem, color=ink, alpha=0.3, lw=0)
            axes.plot(result.times_ms, mean, color=ink)
            where = whereabouts(mesh, result.vertices, result.maps[at])
            axes.set(title=f"{result.names[at]}: {brief(where)}", ylabel="SD")
            axes.tick_params(labelbottom=at == count - 1)
        axes.set_xlabel("Time (ms)")

    errors = [
        [effect, number, error]
        for effect, own in zip(result.effects, result.errors, strict=True)
        for number, error in zip(result.counts, own, strict=True)
    ]
    kind = "held_out_error" if result.choice == "held-out" else "residual"
    sheets = [
        Sheet("maps", *map_table(result, mesh, "")),
        Sheet("courses", *course_table(result, "")),
        Sheet("number of factors", ("effect", "factors", kind), errors),
    ]
    caption = (
        f"{'; '.join(result.lettered)}. Maps show weights from {LEAST_WEIGHT:g} (purple) to 1 "
        "(yellow), and time courses the mean ± SEM over participants."
        + f" The first {count} factors are drawn."
        * (count < len(result.owners))
    )
    title = "Directed influence: factors"
    return Exhibit(title, caption, sheets, draw, 0.7 + 0.85 * count, result.simulated)


def _links(result: Influence, mesh: Space, key: str) -> Exhibit:
    def draw(figure: Figure) -> None:
        for axes, test in zip(figure.subplots(1, len(TESTS)), TESTS, strict=True):
            links, names = result.under(test), result.names
            passed, top = links.q < result.false_discovery_rate, np.nanmax(links.causality)
            image = heat_map(axes, links.causality, names, names, (0, top), passed)
            title = f"{test.capitalize()} test, order {links.order}"
            axes.set(title=title, xlabel="To", ylabel="From")
            axes.tick_params(labelsize=min(8, 80 / len(names)))
            figure.colorbar(image, label="Granger causality")

    sheets = []
    for test in TESTS:
        shown = len(result.significant(test)) * (test == "calibrated")
        hidden = ("from_effect", "to_effect", "from_peak", "to_peak")
        sheets.append(Sheet(f"{test} links", *link_table(result, mesh, test, ""), shown, hidden))
    verdicts = " ".join(f"{test.capitalize()} test: {result.verdict(test)}" for test in TESTS)
    caption = (
        f"{'; '.join(result.lettered)}. A dot marks a link that passes. {verdicts} The published "
        "test is too liberal: it links factors that merely rise and fall together. A link says "
        "that the sender's past predicts the receiver, and not that one causes the other."
    )
    return Exhibit("Directed influence: links", caption, sheets, draw, 3.1, result.simulated, [key])
