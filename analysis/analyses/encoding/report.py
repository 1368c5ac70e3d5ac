"""Each encoding model and each lesion of one, in the report."""

import numpy as np

from syntrace.analysis.analyses.encoding.lesion import ENCODING_LESION, PredictionLoss
from syntrace.analysis.analyses.encoding.plots import encoded, layers_plot, loss_plot, place_plot
from syntrace.analysis.analyses.encoding.state import EncodingStudy
from syntrace.analysis.analyses.encoding.step import ENCODING
from syntrace.analysis.analyses.lesion.report import loss_sheets
from syntrace.analysis.analyses.regression.plots import has_map
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import with_and
from syntrace.analysis.effects.cluster_report import cluster_sheet, effect_exhibits
from syntrace.analysis.effects.findings import Tested, findings_of
from syntrace.analysis.effects.results import EffectResults, load_effect
from syntrace.analysis.effects.views import CAUTION, opening_camera, table_key
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_REFERENCES = references.NADEAU, references.CAMERON_2008, references.CAMERON_2011


def encoding_section(
    section: Section, store: ResultStore, standing: StudyStatus[EncodingStudy], progress: Progress
) -> None:
    tested, counts = list[Tested](), list[list[object]]()
    for (task, _), _ in progress.each(current(standing, ENCODING)):
        results = load_effect(store, standing, task.measure, task.epoch)
        group = encoded(results)
        gain = _gain_exhibit(results, standing.study.reporting.marginal_p)
        section.exhibits += [_layers_exhibit(results), gain]
        if has_map(results) and len(group.significant):
            section.exhibits += effect_exhibits(results, standing.study, section.missing)
        beyond = f" beyond {with_and(group.controls)}" if group.controls else ""
        tested.append(Tested(results, f'"{task.measure}" predicts held-out trials{beyond}', gain))
        people = zip(group.participants, group.trials, strict=True)
        counts += [[results.effect.name, *each] for each in people]
        section.references += _REFERENCES[: 3 if len(group.participants) > 1 else 2]
    section.findings += findings_of(tested, standing)
    if counts:
        sheet = Sheet("Trials of each encoding model", ("test", "participant", "trials"), counts)
        section.samples.append((sheet, standing.simulated))


def _layers_exhibit(results: EffectResults) -> Exhibit:
    group, plot = encoded(results), layers_plot(results)
    caption = (
        "Above: what each layer adds to the controls' prediction of held-out trials. Below: the "
        "tested layer, beyond the controls and with them."
        if len(group.times_ms) > 1
        else "Each layer's prediction of held-out trials, beyond the controls and with them."
    )
    caption += " The untrained network has the same architecture, with random weights."
    caption += " All places are pooled." if has_map(results) else ""
    if np.isfinite(group.ceiling).any():
        caption += " The noise ceiling comes from repeated trials."
    caption += " This describes the layers, and tests no difference between them."
    return _exhibit(results, "Layers", caption, [Sheet("drawn", *plot.table())], plot)


def _gain_exhibit(results: EffectResults, marginal_p: float) -> Exhibit:
    group = encoded(results)
    row, sample = group.strongest
    plot = place_plot(results, row, sample)
    caption = f"{group.verdict()} The gain of {group.layer_text} is {group.size_at(row, sample)}"
    if group.values.size > 1:
        place = results.space.describe(results.vertices[row])
        caption += (
            f" at the strongest point ({place}, {group.times_ms[sample]:z.0f} ms), which was "
            f"chosen from these data, so its size tends to be too large. {table_key(group)} "
            f"{CAUTION}"
        )
    else:
        caption += "."
    sheets = [Sheet("drawn", *plot.table())]
    if not (has_map(results) and len(group.significant)):  # or their own figure prints them
        sheets.insert(0, cluster_sheet(results, marginal_p))
    return _exhibit(results, "Added prediction", caption, sheets, plot)


def lesion_section(
    section: Section, store: ResultStore, standing: StudyStatus[EncodingStudy], progress: Progress
) -> None:
    tested, study = [], standing.study
    asked = {each.effect: each for each in study.encoding_lesions}
    for (task, _), _ in progress.each(current(standing, ENCODING_LESION)):
        results = load_effect(store, standing, task.measure, task.epoch)
        loss = results.group
        assert isinstance(loss, PredictionLoss)
        caption = f"The intact layer's partial r less the lesioned one's. {loss.verdict()}"
        sheets = [cluster_sheet(results, study.reporting.marginal_p)]
        for cluster in loss.leading:
            sheets += loss_sheets(loss, cluster)
            caption += (
                " The cluster with the least p is drawn, beside each random lesion's greatest loss."
            )
        plot = loss_plot(results, asked[results.effect])
        if not loss.leading:
            caption += " Both are drawn at the place where the intact one is greatest."
            sheets.append(Sheet("drawn", *plot.table()))
        section.exhibits.append(exhibit := _exhibit(results, "Lesion", caption, sheets, plot))
        claim = f'"{task.measure}" is greater than with random lesions'
        tested.append(Tested(results, claim, exhibit))
        section.references += _REFERENCES
    section.findings += findings_of(tested, standing)


def _exhibit(
    results: EffectResults, what: str, caption: str, sheets: list[Sheet], plot: Plot
) -> Exhibit:
    if plot.maps:
        plot.camera = opening_camera(results)
    title, shows = f"{what}: {results.effect.name}", [results.records[""].key]
    simulated = results.tested.simulated
    return Exhibit(title, caption, sheets, simulated=simulated, shows=shows, plot=plot)
