"""The section of comparisons, and its figure of two measures against each other."""

from dataclasses import replace

from matplotlib.figure import Figure

from syntrace.analysis.analyses.comparison.step import COMPARISON, DOUBLED, LETTERED, Comparison
from syntrace.analysis.analyses.region_fit.circularity import circularity
from syntrace.analysis.analyses.region_fit.report import region_fit_exhibit
from syntrace.analysis.analyses.region_fit.step import REGION_FIT, RegionFit
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.cluster_report import cluster_sheet, mass_sheet
from syntrace.analysis.effects.results import EffectResults, load_effect, on_one_scale
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.effects.views import CAUTION, TABLE_KEY
from syntrace.analysis.plots.map_drawing import colour_scale, draw_cortex
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Exhibit, Section, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def comparison_section(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    study = standing.study
    done = {
        (task.measure, task.epoch): task for task, _ in current(standing, COMPARISON, REGION_FIT)
    }
    for comparison, _ in progress.each(study.comparisons):
        keys = [(question.name, comparison.epoch) for question in comparison.questions]
        if set(keys) <= done.keys():
            findings = [load_effect(store, standing, *key) for key in keys]
            shows = [task.key for key in keys for task in (done[key], *done[key].needs)]
            exhibit = _two_measures(comparison, findings, study.reporting.marginal_p, shows)
            section.exhibits.append(exhibit)
    regions = [choice for choice in study.region_fits if (choice.name, choice.epoch) in done]
    for choice in regions:
        task = done[choice.name, choice.epoch]
        found = store.read(task.key, RegionFit)
        warning = circularity(store, standing, choice, found.vertices)
        shows = [task.key, *(need.key for need in task.needs)]
        section.exhibits.append(region_fit_exhibit(choice, found, warning, shows))
    if regions:
        section.references.append(references.NILI)
        section.tests.append(
            f"Regions: {counted(len(regions), 'cluster test')}, each corrected over its own layers "
            "and times, and not for the others."
        )
    section.references += [references.MARIS] * bool(section.exhibits)


def _two_measures(
    comparison: Comparison, findings: list[EffectResults], marginal_p: float, shows: list[str]
) -> Exhibit:
    lettered = list(zip(LETTERED, findings, strict=True))
    overlays = on_one_scale([own.mass_overlay(letters) for letters, own in lettered])
    groups = [own.group for own in findings if own.group]

    def draw(figure: Figure) -> None:
        plots = figure.subplots(2, 2, gridspec_kw={"wspace": 0.12, "hspace": 0.08})
        for axes, overlay in zip(plots.flat, overlays, strict=True):
            draw_cortex(axes, findings[0].mesh, replace(overlay, label=""))
            axes.set_title(overlay.title)
        figure.colorbar(colour_scale(overlay), ax=plots, label=overlay.label, shrink=0.4, pad=0.02)

    caption = (
        f'A is "{comparison.one}", and B is "{comparison.other}". Above: the paired test of their '
        "fits. Below: each one's partial fit, with the other as a control. Colours are t, summed "
        "over a point's times in a significant cluster. "
        + " ".join(
            f"{name}: {group.verdict()}" for name, group in zip(LETTERED, groups, strict=True)
        )
        + f" {DOUBLED} {groups[0].notes[0]} {TABLE_KEY} {CAUTION}"
    )
    sheets = [
        sheet._replace(name=f"{letters.replace('>', 'over')} {sheet.name}")
        for (letters, own), overlay in zip(lettered, overlays, strict=True)
        for sheet in (cluster_sheet(own, marginal_p), mass_sheet(own, overlay.values))
    ]
    title = EffectKey(
        f"{comparison.one} (A) against {comparison.other} (B)", comparison.epoch
    ).heading
    return Exhibit(title, caption, sheets, draw, 4.9, groups[0].simulated, shows)
