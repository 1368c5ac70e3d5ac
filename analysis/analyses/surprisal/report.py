"""Curves by condition and people's data in the report."""

import math
from collections import Counter

from syntrace.analysis.analyses.surprisal import curve_words, people_views
from syntrace.analysis.analyses.surprisal.curve_plots import curves_plot, differences_plot
from syntrace.analysis.analyses.surprisal.design import design_of
from syntrace.analysis.analyses.surprisal.live import (
    find_curves,
    find_scatter,
    saved_curves,
    saved_scatter,
)
from syntrace.analysis.analyses.surprisal.values import Source, WordValues
from syntrace.analysis.analyses.words.steps import WORD_DEPTHS, WORD_SCORES
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.study.references import COUSINEAU, MOREY, ZHANG
from syntrace.analysis.study.report_parts import Exhibit, Finding, Section
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def surprisal_section(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    study = standing.study
    source = Source(study, store, 1, progress.part(0, 0))
    if study.items.items and (study.word_models or study.surprisal_curves.measure):
        with section.attempting("Words by condition"):
            _add_curves(section, source, standing)
    for name in study.people.names:
        with section.attempting(f"Words against {name}"):
            _add_scatter(section, source, standing, name)


def current_keys(standing: StudyStatus, measure: str) -> list[str]:
    """Of the stored result behind a column. A report never makes a model read."""
    names = {m.entropy_column: m.surprisal_column for m in standing.study.word_models}
    keys = []
    for task, status in standing.status.items():
        if task.step in (WORD_SCORES, WORD_DEPTHS) and task.measure == names.get(measure, measure):
            if status.state != "current":
                raise InputError(f"{measure} is not up to date. Run the study.")
            keys.append(task.key)
    return keys


def describe(section: Section, values: WordValues, stored: bool, methods: str) -> None:
    """A stored result has told its own methods."""
    for text in ("" if stored else values.methods, methods):
        if text and text not in section.methods:
            section.methods.append(text)
    section.references += [each for each in values.references if each not in section.references]


def _add_curves(section: Section, source: Source, standing: StudyStatus) -> None:
    study, choices = source.study, saved_curves(source.study)
    if len(design_of(study, choices, study.regions_of_interest).compared) < 2:
        return
    keys, found = current_keys(standing, choices.measure), find_curves(source, choices)
    tests, means, within = curve_words.sheets(found)
    caption = " ".join([*curve_words.notes(found), *found.values.notes])
    curves, steps = curves_plot(found), differences_plot(found)
    section.exhibits += [
        Exhibit(curves.title, found.design.units.statement, [means], shows=keys, plot=curves),
        main := Exhibit(
            f"{found.values.name}: {steps.title}",
            f"Bars are 95% intervals, not corrected. {caption}",
            [tests, within],
            shows=keys,
            plot=steps,
        ),
    ]
    section.findings.append(Finding(curve_words.answer(found), main, main=True))
    describe(section, found.values, bool(keys), curve_words.methods(found))
    made = Counter(e.kind == "difference" for e in found.effects if not math.isnan(e.p_holm))
    if made:
        terms = f", and {made[False]:,} of main effects and interactions" if made[False] else ""
        section.tests.append(
            f"{found.values.name} by condition had {counted(made[True], 'test')} of differences"
            f"{terms}, with Holm's correction as the methods say."
        )
    section.references += [COUSINEAU, MOREY] if found.paired else []
    if any(effect.found.test.startswith("approximate") for effect in found.effects):
        section.references.append(ZHANG)


def _add_scatter(section: Section, source: Source, standing: StudyStatus, name: str) -> None:
    choices = saved_scatter(source.study).model_copy(update={"data": name})
    keys, found = current_keys(standing, choices.measure), find_scatter(source, choices)
    plot = people_views.scatter_plot(found)
    caption = " ".join(["Lines are least-squares fits.", *people_views.notes(found)])
    sheets = [sheet for sheet in people_views.sheets(found) if sheet.rows]
    section.exhibits.append(exhibit := Exhibit(plot.title, caption, sheets, shows=keys, plot=plot))
    section.findings.append(Finding(people_views.answer(found), exhibit, main=True))
    describe(section, found.values, bool(keys), people_views.methods(found))
    if count := sum(not math.isnan(fit.p_holm) for fit in found.fits):
        corrected = ", with Holm's correction" if len(found.fits) > 1 else ""
        section.tests.append(f"{name} had {counted(count, 'test')} of a correlation{corrected}.")
