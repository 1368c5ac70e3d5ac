"""Directed influence: the factors, and the links under both tests."""

from syntrace.analysis.analyses.influence.factor_maps import LEAST_WEIGHT, FactorMaps, factor_maps
from syntrace.analysis.analyses.influence.plots import factors_plot, matrix_plot
from syntrace.analysis.analyses.influence.step import INFLUENCE, Influence
from syntrace.analysis.analyses.influence.tables import course_table, link_table, map_table
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import load_effect, space_of
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stats.links import TESTS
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

_MOST_FACTORS = 16


def influence_section(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    for task, record in current(standing, INFLUENCE):
        result, space = store.read(record.key, Influence), space_of(standing, task.needs[0].epoch)
        maps = factor_maps(result, space, progress, _MOST_FACTORS)
        exhibit = _links(result, space, record.key)
        section.exhibits += [_factors(result, maps), exhibit]
        text = (
            f"Directed influence ({'; '.join(result.lettered)}), by the calibrated test: "
            f"{result.verdict('calibrated')} The links are corrected among themselves only, and "
            "show prediction rather than cause."
        )
        main = bool(result.significant("calibrated"))
        effects = {(need.measure, need.epoch) for need in task.needs}
        if any(load_effect(store, standing, *effect).corrected for effect in effects):
            text += " They rest on an effect that does not pass the correction across tests."
            main = False
        section.findings.append(Finding(text, exhibit, result.simulated, main))
        links = len(result.links("calibrated"))
        section.tests.append(
            f"Directed influence: {links:,} links under each of two tests, with the false "
            f"discovery rate held at {result.false_discovery_rate:g} within each."
        )
        section.departures.append(
            Departure("Test of links", "calibrated, beside the published", "shuffled blocks only")
        )


def _factors(result: Influence, maps: FactorMaps) -> Exhibit:
    errors = [
        [effect, number, error]
        for effect, own in zip(result.effects, result.errors, strict=True)
        for number, error in zip(result.counts, own, strict=True)
    ]
    kind = "held_out_error" if result.choice == "held-out" else "residual"
    sheets = [
        Sheet("maps", *map_table(result, maps.space)),
        Sheet("courses", *course_table(result)),
        Sheet("number of factors", ("effect", "factors", kind), errors),
    ]
    caption = (
        f"{'; '.join(result.lettered)}. Maps show weights from {LEAST_WEIGHT:g} (purple) to 1 "
        "(yellow), and time courses the mean ± SEM over participants."
    )
    if len(result.owners) > _MOST_FACTORS:
        caption += f" The first {_MOST_FACTORS} factors are drawn."
    plot = factors_plot(result, maps)
    return Exhibit(plot.title, caption, sheets, simulated=result.simulated, plot=plot)


def _links(result: Influence, space: Space, key: str) -> Exhibit:
    sheets, hidden = [], ("from_effect", "to_effect", "from_peak", "to_peak")
    for test in TESTS:
        shown = len(result.significant(test)) if test == "calibrated" else 0
        sheets.append(Sheet(f"{test} links", *link_table(result, space, test), shown, hidden))
    verdicts = " ".join(f"{test.capitalize()} test: {result.verdict(test)}" for test in TESTS)
    caption = (
        f"{'; '.join(result.lettered)}. A dot marks a link that passes. {verdicts} The published "
        "test is too liberal: it links factors that merely rise and fall together. A link says "
        "that the sender's past predicts the receiver, and not that one causes the other."
    )
    plot = matrix_plot(result, TESTS)
    return Exhibit(plot.title, caption, sheets, simulated=result.simulated, shows=[key], plot=plot)
