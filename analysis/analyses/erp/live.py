"""The same views for scripts, saved figures and the report."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal

from syntrace.analysis.analyses.erp import plots, wording
from syntrace.analysis.analyses.erp.request import ErpRequest, erp_request
from syntrace.analysis.analyses.erp.single_trials import find_trials, trials_plot
from syntrace.analysis.analyses.erp.state import ErpChoices, ErpStudy
from syntrace.analysis.analyses.erp.waves import Waves, find_waves
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.analysis import Live
from syntrace.analysis.study.frames import Parts, long_table, rows_table
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.report_parts import Exhibit, Section
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task

Shot = Snapshot[ErpStudy]
View = Literal["waves", "butterfly", "maps", "participant", "trials"]
PLOTS: dict[str, Callable[[Waves], Plot]] = {
    "waves": plots.waves_plot,
    "butterfly": plots.butterfly_plot,
    "maps": plots.maps_plot,
    "participant": plots.own_plot,
}


def lacking(plan: Plan[ErpStudy], request: ErpRequest) -> list[Task]:
    """The results that a model has yet to give for the predictor."""
    return [task for task in request.source.needs if not plan.store.holds(task.key)]


def erp_figure(snapshot: Shot, *, view: View, choices: ErpChoices) -> Plot:
    plan = _plan(snapshot)
    request = _ready(plan, erp_request(plan, choices, sorting=view == "trials"))
    if view == "trials":
        return trials_plot(find_trials(plan, request, snapshot.progress))
    return PLOTS[view](find_waves(request, snapshot.progress))


def erp_section(
    section: Section, store: ResultStore, standing: StudyStatus[ErpStudy], progress: Progress
) -> None:
    """A study of RSA alone, whose ERPs nobody has touched, is spared the reading."""
    study = standing.study
    on_sensors = any(each.space.from_recordings for each in standing.enrolled(study.epochs[0]))
    wanted = study.erp != ErpChoices() or study.regressions or (on_sensors and not study.tests)
    if not (study.recordings and wanted):
        return
    plan = Plan(study, standing.enrolments, store)
    for epoch, part in progress.each(study.epochs):
        with section.attempting(", ".join(filter(None, ["The grand averages", epoch]))):
            choices = study.erp.changed(epoch=epoch, participant="")
            request = _ready(plan, erp_request(plan, choices, lenient=True))
            waves = find_waves(request, part)
            plot = plots.waves_plot(waves)
            told = [wording.summary(waves), "This describes the data, and is not a test."]
            caption = " ".join([*told, *wording.notes(waves)])
            sheets, simulated = wording.sheets(waves), request.source.simulated
            section.exhibits.append(Exhibit(plot.title, caption, sheets, simulated, plot=plot))
            if (text := wording.methods(waves)) not in section.methods:
                section.methods.append(text)


def _plan(snapshot: Shot) -> Plan[ErpStudy]:
    return Plan(snapshot.study, snapshot.standing.enrolments, snapshot.folder.results)


def _ready(plan: Plan[ErpStudy], request: ErpRequest) -> ErpRequest:
    if request.predictor and lacking(plan, request):
        raise InputError(f"{request.predictor.name} is not up to date. Run the study.")
    return request


def _request(snapshot: Shot, choices: ErpChoices | None, sorting: bool) -> ErpRequest:
    asked = choices or snapshot.study.erp
    return erp_request(_plan(snapshot), asked, sorting=sorting, lenient=choices is None)


def _erps(snapshot: Shot, choices: ErpChoices | None = None) -> Parts:
    request = _request(snapshot, choices, sorting=False)
    waves = find_waves(request, snapshot.progress)
    axes = {"wave": waves.everywhere, "channel": request.places, "time_ms": request.frame.times_ms}
    return {
        **{sheet.name: rows_table(sheet.columns, sheet.rows) for sheet in wording.sheets(waves)},
        "channels": long_table(axes, mean=[*waves.everywhere.values()], unit=request.unit),
        "summary": wording.summary(waves),
        "notes": wording.notes(waves),
        "methods": wording.methods(waves),
        "simulated": request.source.simulated,
    }


def _single_trials(snapshot: Shot, choices: ErpChoices | None = None) -> Parts:
    import pandas as pd

    request = _request(snapshot, choices, sorting=True)
    found = find_trials(_plan(snapshot), request, snapshot.progress)
    about = {"participant": found.participants, "trial": found.numbers, "item": found.items}
    signals = pd.DataFrame(found.data, columns=request.frame.times_ms.round(3))
    return {
        "trials": pd.DataFrame({**about, "sorted_by": found.values}).join(signals),
        "notes": found.notes()[1:],
        "simulated": request.source.simulated,
    }


def _needs(sorting: bool, snapshot: Shot, options: Mapping[str, Any]) -> list[Task]:
    slots = {task.slot for task in _request(snapshot, options["choices"], sorting).source.needs}
    return [task for task in snapshot.standing.status if task.slot in slots]


def _recorded(sorting: bool, snapshot: Shot, options: Mapping[str, Any]) -> dict[str, str]:
    return _request(snapshot, options["choices"], sorting).source.inputs


LIVE = {
    name: Live(compute, needs=partial(_needs, sorting), recorded=partial(_recorded, sorting))
    for name, compute, sorting in (("erps", _erps, False), ("single trials", _single_trials, True))
}
