"""A transformer's scores and ablations in the report."""

from dataclasses import astuple, replace

from syntrace.analysis.analyses.agreement.live import score_agreement
from syntrace.analysis.analyses.agreement.plots import agreement_plot
from syntrace.analysis.analyses.agreement.report import add_group_test
from syntrace.analysis.analyses.agreement.tables import SCORE_COLUMNS, SWEEP_COLUMNS, sweep_rows
from syntrace.analysis.analyses.heads import plots
from syntrace.analysis.analyses.heads.steps import (
    HEAD_CURVE,
    HEAD_GROUPS,
    HEAD_SWEEP,
    NEURON_SCREEN,
    HeadCurve,
    HeadSweep,
)
from syntrace.analysis.analyses.heads.tables import ranking_rows
from syntrace.analysis.analyses.lstm.conditions import key_for
from syntrace.analysis.analyses.units.inputs import analysed_items, set_of, transformer_of
from syntrace.analysis.analyses.units.names import names_in
from syntrace.analysis.analyses.units.state import UnitsStudy
from syntrace.analysis.analyses.units.wording import MARGIN, ablation_methods, model_methods
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, span
from syntrace.analysis.models.language_model import unit_list
from syntrace.analysis.study.report_parts import Exhibit, Finding, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def heads_section(
    section: Section, store: ResultStore, standing: StudyStatus[UnitsStudy], progress: Progress
) -> None:
    study = standing.study
    if (own := study.transformer) is None or not study.agreement.items:
        return
    stored = current(standing, HEAD_SWEEP, NEURON_SCREEN, HEAD_CURVE, HEAD_GROUPS)
    if own.shown or stored:
        with section.attempting(f"The scores of {own.title}"):
            _add_scores(section, study, progress)
    if stored or (own.shown and own.ablated):
        section.methods.append(ablation_methods(own.ablation))
    for task, record in stored:
        result = store.read(record.key, task.step.result)
        if task.step is HEAD_GROUPS:
            add_group_test(section, result, plots.head_groups_plot(result, "", True), record.key)
            continue
        exhibit, text = _curve(result) if task.step is HEAD_CURVE else _sweep(result)
        section.exhibits.append(exhibit := replace(exhibit, shows=[record.key]))
        section.findings.append(Finding(text, exhibit, main=task.step is not NEURON_SCREEN))


def _add_scores(section: Section, study: UnitsStudy, progress: Progress) -> None:
    own, items = transformer_of(study), analysed_items(study)
    model = own.opened_here(progress)
    found = score_agreement(model, items, own.ablated, progress)
    off = {"intact": "", "ablated": " ".join(own.ablated)}
    rows = [[off[run], *astuple(score)] for run, scores in found.runs.items() for score in scores]
    sheet = Sheet("accuracy", ("switched_off", "task", *SCORE_COLUMNS), rows, len(rows))
    caption = (
        "The share of items whose correct form is the likelier, with Wilson's 95% interval. "
        f"{MARGIN} {key_for(score.condition for score in found.intact)}"
    )
    plot = replace(agreement_plot(found), title=f"{own.title}: accuracy by condition")
    section.exhibits.append(exhibit := Exhibit(plot.title, caption.strip(), [sheet], plot=plot))
    percent = span(round(100 * score.accuracy) for score in found.intact)
    text = (
        f"Intact, {own.title} preferred the correct form in {percent}% of each condition's items."
    )
    section.findings.append(Finding(text, exhibit))
    scored = f'It was scored on {counted(len(found.scorer.items), "item")} of "{set_of(study)}"'
    if own.ablated:
        scored += f", intact and without {', '.join(own.ablated)}"
    section.methods += [model_methods(model, own.model.origin), f"{scored}."]
    section.exclusions += [f"{own.title}: {warning}" for warning in found.scorer.warnings()]


def _sweep(swept: HeadSweep) -> tuple[Exhibit, str]:
    kind, (columns, rows) = swept.kinds[0], ranking_rows(swept)
    sheets = [
        Sheet("ranking", columns, rows, 10),
        Sheet("sweep", ("unit", "task", "condition", *SWEEP_COLUMNS), sweep_rows(swept)),
    ]
    caption = f"{MARGIN} Its loss is averaged over the conditions."
    if screened := swept.attribution.size:
        caption += (
            f" Attribution picked these among {screened:,} neurons on half of the items, and "
            "they were ablated on all."
        )
    plot = plots.neurons_plot(swept) if screened else plots.head_map(swept)
    text = (
        f"Of {counted(len(swept.units), kind)} of {swept.model} removed one at a time, the margin "
        f"lost most without {', '.join(f'{row[0]} ({row[1]:.2f} nats)' for row in rows[:3])}. "
        "This describes them and is not a test."
    )
    return Exhibit(plot.title, caption, sheets, plot=plot), text


def _curve(curve: HeadCurve) -> tuple[Exhibit, str]:
    names = names_in(curve, curve.units)
    rows = [
        [k, unit, *condition, curve.counts[at], curve.accuracy[k, at], curve.margin[k, at]]
        for k, unit in enumerate(["", *names])
        for at, condition in enumerate(curve.conditions)
    ]
    columns = ("units_removed", "last_unit", "task", "condition", "n", "accuracy", "margin")
    caption = (
        f"Removed in the order {unit_list(names, 20)}, and scored on items that had no part in "
        f"that order. {MARGIN} {key_for(each.name for each in curve.conditions)}"
    )
    plot, overall = plots.head_curve_plot(curve), curve.overall
    text = (
        f"On {counted(int(curve.counts.sum()), 'held-out item')}, the accuracy of {curve.model} "
        f"was {overall[0]:.0%} intact and {overall[-1]:.0%} without {unit_list(names, 20)}."
    )
    return Exhibit(plot.title, caption.strip(), [Sheet("curve", columns, rows)], plot=plot), text
