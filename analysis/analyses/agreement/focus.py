"""The set and the units that the report follows, where the window has a selection."""

from collections.abc import Callable
from dataclasses import dataclass

from syntrace.analysis.analyses.agreement.steps import SWEEP
from syntrace.analysis.analyses.lstm.conditions import task_in_view
from syntrace.analysis.analyses.lstm.state import MOST_PINNED, LstmState
from syntrace.analysis.analyses.units.state import UnitsStudy
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.ablation import Sweep
from syntrace.analysis.models.language_model import Unit, numbered_units
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.report_parts import Section, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


@dataclass(frozen=True)
class Focus:
    lstm: LstmState
    task: str
    items: AgreementSet
    units: list[Unit]
    why: str  # how the units were chosen, for captions


def report_on_focus(
    what: str, add: Callable[[Section, Focus, Progress], None]
) -> Callable[[Section, ResultStore, StudyStatus[UnitsStudy], Progress], None]:
    """The `report` of an analysis that shows single units on the agreement items."""

    def report(
        section: Section, store: ResultStore, standing: StudyStatus[UnitsStudy], progress: Progress
    ) -> None:
        if standing.study.agreement.items and not standing.study.shown_transformer:
            with section.attempting(what):
                add(section, _focus(store, standing, progress), progress)

    return report


def _focus(store: ResultStore, standing: StudyStatus[UnitsStudy], progress: Progress) -> Focus:
    lstm, agreement = standing.study.lstm, standing.study.agreement
    model, task = lstm.source.open(progress), task_in_view(agreement, lstm.sweep.task)
    sweeps = (store.read(record.key, Sweep) for _, record in current(standing, SWEEP))
    number_units = [unit for swept in sweeps for unit in swept.number_units]
    choices = {
        "The units are those pinned in the study.": lstm.pinned,
        "No unit is pinned, so the units are the sweep's strongest number units.": number_units,
        "No unit is pinned, so the units are the first of those switched off.": lstm.ablated,
    }
    present = {why: [u for u in own if u <= len(model.units)] for why, own in choices.items()}
    why = next((why for why, own in present.items() if own), "")
    units = numbered_units(model, present.get(why, [])[:MOST_PINNED])
    return Focus(lstm, task, agreement.of(task), units, why)
