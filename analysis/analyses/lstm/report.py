"""The LSTM's section."""

from dataclasses import replace

from syntrace.analysis.analyses.lstm.ablation_report import (
    curve_exhibit,
    random_groups_exhibit,
    sweep_exhibit,
)
from syntrace.analysis.analyses.lstm.agreement_report import add_agreement
from syntrace.analysis.analyses.lstm.connections_report import add_connections
from syntrace.analysis.analyses.lstm.decoding_report import add_decoding
from syntrace.analysis.analyses.lstm.report_view import lstm_view
from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.analyses.lstm.steps import CURVE, RANDOM_GROUPS, SWEEP, SYNTAX
from syntrace.analysis.analyses.lstm.traces_report import add_traces
from syntrace.analysis.analyses.lstm.tree_depth_report import regression_exhibit, syntax_traces
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.ablation import Curve, GroupTest, Sweep
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Departure, Section, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def lstm_section(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    study = standing.study
    lstm, number_units, fit = study.lstm, [], None
    if study.agreement.items:
        with section.attempting("Agreement by condition"):
            add_agreement(section, study, progress.part(0, 0.3))
    for task, record in current(standing, SWEEP, CURVE, RANDOM_GROUPS, SYNTAX):
        result = store.read(record.key, task.step.result)
        if isinstance(result, Sweep):
            exhibit, number_units = sweep_exhibit(result), result.number_units
            items, scored = study.agreement.of(lstm.sweep.task).items, result.item_margins.shape[1]
            section.methods.append(f"The sweep scored {counted(scored, 'agreement item')}.")
            if lost := len(items) - scored:
                section.exclusions.append(
                    f"The sweep left out {counted(lost, 'item')} with an unknown verb form."
                )
        elif isinstance(result, Curve):
            exhibit = curve_exhibit(result)
        elif isinstance(result, GroupTest):
            exhibit = random_groups_exhibit(result)
            tests = counted(len(result.conditions), "test")
            section.tests.append(f"Random groups: {tests}, one per condition, uncorrected.")
        else:
            exhibit, fit = regression_exhibit(result), result
            section.methods.append(f"Word frequency came from {result.frequency_source}.")
            if unknown := ", ".join(result.unknown_words):
                section.exclusions.append(f"The regression read these as <unk>: {unknown}.")
            if result.warning:
                section.departures.append(
                    Departure("Tree-depth sample", result.warning, "balanced for position")
                )
        section.exhibits.append(replace(exhibit, shows=[record.key]))
    if fit:
        with section.attempting("Activity and tree depth"):
            section.exhibits.append(syntax_traces(study, fit, progress))
    if study.agreement.items:
        with section.attempting("LSTM traces, decoding and connections"):
            _add_units(section, study, number_units, progress.part(0.3, 1))
    if not section.exhibits:
        return
    model = f"the one in {lstm.model.name}" if lstm.model else "Syntrace's own small one"
    warm_up = counted(len(lstm.source.warm_up), "token")
    section.methods.insert(0, f"The LSTM was {model}. It first read a warm-up of {warm_up}.")
    if not lstm.model:
        used = (
            "Syntrace's small model, trained with a penalty that encourages single units to carry "
            "information, so its number units are no evidence about other models"
        )
        section.departures.append(Departure("LSTM", used, "Gulordava et al. (2018), 2 × 650 units"))
    section.references += [references.LAKRETZ]


def _add_units(section: Section, study: LstmStudy, found: list[int], progress: Progress) -> None:
    view = lstm_view(study, found, progress)
    with section.attempting("LSTM traces"):
        add_traces(section, view, study.lstm.ablated, progress.part(0, 0.4))
    with section.attempting("Decoding"):
        add_decoding(section, view, progress.part(0.4, 0.9))
    with section.attempting("Connections"):
        add_connections(section, view, progress.part(0.9, 1))
