"""For scripts, exports and saved figures: current results only."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from syntrace.analysis.analyses.regression.design import Design
from syntrace.analysis.analyses.regression.frame import frame_of
from syntrace.analysis.analyses.regression.settings import RegressionSettings
from syntrace.analysis.analyses.regression.step import REGRESSION, Regressed, RegressionRequest
from syntrace.analysis.analyses.trials.predictors import predictors_of
from syntrace.analysis.analyses.trials.source import trial_source
from syntrace.analysis.analyses.window.model import ModelComparison
from syntrace.analysis.analyses.window.plots import models_plot, window_plot
from syntrace.analysis.analyses.window.results import (
    COLUMNS,
    MODEL_COLUMNS,
    Compared,
    comparison_tasks,
    load_comparison,
    load_window,
)
from syntrace.analysis.analyses.window.state import WindowStudy
from syntrace.analysis.analyses.window.step import WINDOW, Windowed
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.tables import column_key
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.frames import Parts, rows_table
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task


class TrialTable(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]
    notes: list[str]


class _Amplitudes(NamedTuple):
    """As in `Windowed`."""

    amplitudes: np.ndarray
    baselines: np.ndarray
    owners: np.ndarray
    rows: np.ndarray
    used: np.ndarray
    simulated: bool


def _own_values(snapshot: Snapshot[WindowStudy], task: Task) -> _Amplitudes:
    """Of a regression on one value a trial, which needs no window."""
    tested, request = snapshot.folder.results.read(task.key, Regressed), task.request()
    assert isinstance(task.settings, RegressionSettings) and isinstance(request, RegressionRequest)
    model, people = task.settings.model, request.people
    frame = frame_of(model, [each.participant for each in people])
    if frame.shape != (1, 1):
        raise InputError("These trials have several values each. Test a window, and export that.")
    read = [frame.read(person, bar, 1) for person, bar in snapshot.progress.each(people)]
    usable = Design(model, request.predictors, people).usable
    used = [
        usable[at][own.rows] & (people[at].name in tested.participants)
        for at, own in enumerate(read)
    ]
    return _Amplitudes(
        np.concatenate([own.data.ravel() for own in read]),
        np.concatenate(
            [np.empty(0) if own.baseline is None else own.baseline.ravel() for own in read]
        ),
        np.repeat(np.arange(len(read)), [len(own.rows) for own in read]),
        np.concatenate([own.rows for own in read]),
        np.concatenate(used),
        tested.simulated,
    )


def trial_table(snapshot: Snapshot[WindowStudy], task: Task) -> TrialTable:
    """Each trial's mean amplitude, with every predictor whose values are at hand."""
    snapshot.check_current([task])
    study, store, enrolments = snapshot.study, snapshot.folder.results, snapshot.standing.enrolments
    plan = Plan(study, enrolments, store)
    found = (
        _own_values(snapshot, task) if task.step is REGRESSION else store.read(task.key, Windowed)
    )
    offered = predictors_of(study, enrolments, task.epoch, labels=True)
    sources = {p: trial_source(plan, task.epoch, [p.name]) for p in offered if not p.names_people}
    ready = [
        predictor
        for predictor, own in sources.items()
        if not own.problem and all(store.holds(need.key) for need in own.needs)
    ]
    people = trial_source(plan, task.epoch, [each.name for each in ready]).load()
    places = np.cumsum([0, *(len(each.items) for each in people)])[found.owners] + found.rows

    def joined(parts: list[Any]) -> list[Any]:
        return list(np.concatenate(parts)[places].tolist())

    columns = {"participant": [people[at].name for at in found.owners]}
    if not people[0].averaged:
        columns["item"] = joined([each.items for each in people])
        columns["set"] = joined([each.sets for each in people])
        columns["trial"] = joined([each.numbers + 1 for each in people])
    columns["amplitude"] = found.amplitudes.tolist()
    if found.baselines.size:
        columns["baseline"] = found.baselines.tolist()
    columns["unit"], columns["in_test"] = [people[0].unit] * len(places), found.used.tolist()
    own_names = {*columns, "data"}
    for each in ready:
        name = each.qualified if column_key(each.name) in own_names else each.name
        columns[name] = joined([person.values[each.name] for person in people])
    if found.simulated:
        columns["data"] = ["simulated"] * len(places)
    lacking = [each.name for each in sources if each not in ready]
    note = f"The trials lack {listed(lacking, 20)}, which cannot be read or have yet to be run."
    return TrialTable([*columns], [*zip(*columns.values(), strict=True)], [note] if lacking else [])


def window_tables(found: Windowed, snapshot: Snapshot, task: Task) -> Parts:
    result = load_window(snapshot.folder.results, snapshot.standing, task)
    trials = trial_table(snapshot, task)
    people = zip(found.participants, found.trials, found.each.ravel().tolist(), strict=True)
    return {
        "answer": result.answer,
        "test": rows_table(COLUMNS, [result.row]),
        "participants": rows_table(("participant", "trials", "coefficient"), people),
        "trials": rows_table(trials.columns, trials.rows),
        "spreads": found.spreads,
        "notes": [*found.notes, *trials.notes],
    }


def window_figure(snapshot: Snapshot, *, measure: str, epoch: str) -> Plot:
    task = snapshot.task(Address(WINDOW.name, measure=measure, epoch=epoch))
    snapshot.check_current([task])
    return window_plot(load_window(snapshot.folder.results, snapshot.standing, task))


def models_figure(snapshot: Snapshot, *, name: str, epoch: str) -> Plot:
    return models_plot(_current(snapshot, name, epoch))


def models_tables(snapshot: Snapshot, *, name: str = "", epoch: str = "") -> Parts:
    compared = _current(snapshot, name, epoch)
    trials = trial_table(snapshot, comparison_tasks(snapshot.standing, compared.asked)[0])
    return {
        "answer": compared.answer,
        "tests": rows_table(MODEL_COLUMNS, compared.rows),
        "trials": rows_table(trials.columns, trials.rows),
        "notes": [*compared.notes, *trials.notes],
        "methods": compared.first.record.methods,
    }


def models_needs(snapshot: Snapshot, options: Mapping[str, Any]) -> list[Task]:
    return comparison_tasks(snapshot.standing, _asked(snapshot.study, **options))


def _current(snapshot: Snapshot, name: str, epoch: str) -> Compared:
    asked = _asked(snapshot.study, name, epoch)
    snapshot.check_current(comparison_tasks(snapshot.standing, asked))
    return load_comparison(snapshot.folder.results, snapshot.standing, asked)


def _asked(study: WindowStudy, name: str, epoch: str) -> ModelComparison:
    """Either may be blank where that leaves no doubt."""
    every = study.model_comparisons
    fitting = [each for each in every if name in ("", each.name) and epoch in ("", each.epoch)]
    if len(fitting) != 1:
        names = "; ".join(each.name for each in every) or "none"
        raise InputError(f"Name one of the study's comparisons of models. It has: {names}.")
    return fitting[0]
