"""Two measures against each other, and a measure's layers and noise ceiling in a region."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from syntrace.analysis.cortex.borders import borders
from syntrace.analysis.progress import Progress
from syntrace.analysis.report import references
from syntrace.analysis.report.clusters import CAUTION, cluster_sheet, mass_sheet
from syntrace.analysis.report.drawing import BLUE, GREY, INK, PALE, legend
from syntrace.analysis.report.maps import draw_cortex
from syntrace.analysis.report.parts import Exhibit, Section, Sheet, current
from syntrace.analysis.steps.comparison import COMPARISON, DOUBLED, LETTERED, Comparison
from syntrace.analysis.steps.group import GENERALISES
from syntrace.analysis.steps.region_fit import COLUMNS, REGION_FIT, RegionChoice, RegionFit
from syntrace.analysis.study.brain_state import EffectKey
from syntrace.analysis.study.circularity import circularity, circularity_mark
from syntrace.analysis.study.findings import Findings, load_findings, on_one_scale
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.survey import Survey
from syntrace.analysis.wording import counted


def comparison_section(store: ResultStore, survey: Survey, progress: Progress) -> Section:
    section, study = Section("Comparisons"), survey.study
    done = {(task.measure, task.epoch): task for task, _ in current(survey, COMPARISON, REGION_FIT)}
    for comparison, _ in progress.each(study.comparisons):
        keys = [(question.name, comparison.epoch) for question in comparison.questions]
        if set(keys) <= done.keys():
            findings = [load_findings(store, survey, *key) for key in keys]
            shows = [task.key for key in keys for task in (done[key], *done[key].needs)]
            exhibit = _two_measures(comparison, findings, study.reporting.marginal_p, shows)
            section.exhibits.append(exhibit)
    regions = [choice for choice in study.region_fits if (choice.name, choice.epoch) in done]
    for choice in regions:
        task = done[choice.name, choice.epoch]
        found = store.read(task.key, RegionFit)
        warning = circularity(store, survey, choice, found.vertices)
        shows = [task.key, *(need.key for need in task.needs)]
        section.exhibits.append(_region(choice, found, warning, shows))
    if regions:
        section.references.append(references.NILI)
        section.tests.append(
            f"Regions: {counted(len(regions), 'cluster test')}, each corrected over its own layers "
            "and times, and not for the others."
        )
    section.references += [references.MARIS] * bool(section.exhibits)
    return section


def _two_measures(
    comparison: Comparison, findings: list[Findings], marginal_p: float, shows: list[str]
) -> Exhibit:
    lettered = list(zip(LETTERED, findings, strict=True))
    overlays = on_one_scale([own.mass_overlay(letters) for letters, own in lettered])
    groups = [own.group for own in findings if own.group]

    def draw(figure: Figure) -> None:
        for axes, overlay in zip(figure.subplots(2, 2).flat, overlays, strict=True):
            draw_cortex(axes, findings[0].mesh, overlay)
            axes.set_title(overlay.title)

    caption = (
        f'A is "{comparison.one}", and B is "{comparison.other}". Above: the paired test of their '
        "fits. Below: each one's partial fit, with the other as a control. Colours are t, summed "
        "over a point's times in a significant cluster. "
        + " ".join(
            f"{name}: {group.verdict()}" for name, group in zip(LETTERED, groups, strict=True)
        )
        + f" {DOUBLED} {groups[0].notes[0]} These p are not corrected for the study's other tests. "
        f"{GENERALISES} {CAUTION}"
    )
    sheets = [
        sheet._replace(name=f"{letters.replace('>', 'over')} {sheet.name}")
        for (letters, own), overlay in zip(lettered, overlays, strict=True)
        for sheet in (cluster_sheet(own, None, marginal_p), mass_sheet(own, overlay.values))
    ]
    title = EffectKey(f"{comparison.one} (A) against {comparison.other} (B)", comparison.epoch).name
    return Exhibit(title, caption, sheets, draw, 4.4, groups[0].simulated, shows)


def _region(choice: RegionChoice, found: RegionFit, warning: str, shows: list[str]) -> Exhibit:
    best, times, layered = found.peak[0], found.times_ms, len(found.layers) > 1

    def draw(figure: Figure) -> None:
        *maps, course = figure.subplots(1, 1 + layered, squeeze=False)[0]
        for axes in maps:
            _draw_layers(axes, found)
        mean, sem, inside = found.mean[best], found.sem[best], found.significant[best]
        name = f"Layer {found.layers[best]}" if any(found.layers) else "Mean"
        course.fill_between(times, *found.ceiling, color=PALE, alpha=0.5, lw=0)
        course.plot(times, found.ceiling[0], color=GREY, lw=0.8, label="Noise ceiling, lower bound")
        course.plot(times, found.ceiling[1], "--", color=GREY, lw=0.8, label="Upper bound")
        course.fill_between(times, mean - sem, mean + sem, color=BLUE, alpha=0.2, lw=0)
        course.plot(times, mean, color=BLUE, label=f"{name} ± SEM")
        course.plot(times[inside], mean[inside], "o", color=INK, ms=2, label="In a cluster")
        course.axhline(0, color=GREY, lw=0.6)
        course.set(xlabel="Time (ms)", ylabel=found.fit_label)
        legend(course)

    caption = (
        f"The region's {len(found.vertices):,} points form one pattern. {found.verdict()} "
        + "Left: the mean fit; outlines mark significant clusters. Right: the best layer. "
        * layered
        + f"The grey band runs from the noise ceiling's lower bound to its upper. {warning}"
    )
    mark = circularity_mark(choice, warning)
    title = EffectKey(choice.name, choice.epoch).name + f" ({mark})" * bool(mark)
    sheet = Sheet("fits", COLUMNS, found.rows(choice, mark))
    return Exhibit(title, caption.strip(), [sheet], draw, 2.9, found.simulated, shows)


def _draw_layers(axes: Axes, found: RegionFit) -> None:
    times, most, count = found.times_ms, np.nanmax(np.abs(found.mean)), len(found.layers)
    step = times[1] - times[0] if len(times) > 1 else 1
    extent = times[0] - step / 2, times[-1] + step / 2, count - 0.5, -0.5
    style = {"aspect": "auto", "interpolation": "none", "clim": (-most, most)}
    image = axes.imshow(found.mean, "RdBu_r", extent=extent, **style)  # type: ignore[arg-type]
    lines = np.pad(borders(found.significant), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    axes.plot(times[0] + step * lines[..., 0].ravel(), lines[..., 1].ravel(), color=INK, lw=0.7)
    every = slice(None, None, 1 + count // 14)
    axes.set_yticks(range(count)[every], found.layers[every])
    axes.set(xlabel="Time (ms)", ylabel="Layer")
    axes.figure.colorbar(image, ax=axes, label=found.fit_label)
