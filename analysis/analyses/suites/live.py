"""Suites scored by each of the study's models, for the panel, figures and scripts."""

from collections.abc import Sequence
from dataclasses import replace

from syntrace.analysis.analyses.suites import views
from syntrace.analysis.analyses.suites.scoring import Scored, score_suite
from syntrace.analysis.analyses.suites.state import SuitesStudy
from syntrace.analysis.analyses.suites.suite import SUITE_COLUMN, Suite
from syntrace.analysis.analyses.surprisal.live import READ, item_inputs, source_of, tables
from syntrace.analysis.analyses.surprisal.values import Source, word_values
from syntrace.analysis.analyses.words.table import word_needs
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.analysis import Live
from syntrace.analysis.study.frames import Parts
from syntrace.analysis.study.snapshot import Snapshot


def find_scores(source: Source, suites: Sequence[Suite]) -> list[Scored]:
    study, found = source.study, []
    if not study.word_models:
        raise InputError("The study has no language model. Add one in the Surprisal workspace.")
    items = {suite.name: suite.among(study.items, study.items.analysed()) for suite in suites}
    for name in (name for name, own in items.items() if not own):
        raise InputError(
            f'No ticked item has "{name}" in the column "{SUITE_COLUMN}". Tick its items in '
            "Stimuli, or import the suite again."
        )
    for model, part in source.progress.each(study.word_models):
        values = word_values(replace(source, progress=part), model.surprisal_column, "bits")
        found += [score_suite(s, model.title, items[s.name], values) for s in suites]
    return found


def scores_figure(snapshot: Snapshot[SuitesStudy], *, suites: list[str]) -> Plot:
    chosen = [snapshot.study.suite_named(name) for name in suites or [""]]
    return views.scores_plot(find_scores(source_of(snapshot), chosen))


def _parts(snapshot: Snapshot[SuitesStudy], suite: str = "") -> Parts:
    found = find_scores(source_of(snapshot), [snapshot.study.suite_named(suite)])
    methods = [*(own.values.methods for own in found), views.methods(found[0])]
    return tables(views.sheets(found)) | {
        "answer": views.answer(found),
        "notes": views.notes(found, boundary=False),
        "methods": " ".join(methods),
    }


LIVE = {
    "suite": Live(
        _parts,
        (*READ, "suites"),
        item_inputs,
        lambda shot, _: word_needs(shot, [m.surprisal_column for m in shot.study.word_models]),
    )
}
