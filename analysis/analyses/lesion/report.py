"""Each lesion: its clusters, both fits over time, and its loss among the random lesions."""

from dataclasses import replace

import numpy as np

from syntrace.analysis.analyses.lesion.plots import draw_loss
from syntrace.analysis.analyses.lesion.results import Loss
from syntrace.analysis.analyses.lesion.step import LESION, AnySettings
from syntrace.analysis.analyses.measures.lstm import unit_ranges
from syntrace.analysis.analyses.response.report import cited
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.cluster_report import cluster_sheet, effect_exhibits
from syntrace.analysis.effects.findings import Tested, findings_of
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Departure, Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_CAPTION = (
    "Left: the mean {} over participants and over the cluster's places. They were chosen for "
    "their loss, so the gap tends to be too wide. Right: the loss summed over the cluster, and "
    "each random lesion's greatest."
)
_ONE_SLOPE = (
    "Left: each participant's slope of surprisal, per SD of what the controls leave of it. Right: "
    "the mean loss, and that of each random lesion."
)


def lesion_section(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    tests = []
    for (task, _), _ in progress.each(current(standing, LESION)):
        results = load_effect(store, standing, task.measure, task.epoch)
        loss = results.group
        assert isinstance(loss, Loss) and isinstance(task.settings, AnySettings)
        exhibits, what = [], "slope" if loss.is_slope else "gain" if loss.is_gain else "fit"
        if not loss.is_one_slope:
            clusters, *others = effect_exhibits(results, standing.study, section.missing)
            toward = ", signed toward the intact one" if loss.is_slope else ""
            caption = f"The intact {what} less the lesioned one{toward}. {clusters.caption}"
            exhibits += [replace(clusters, caption=caption), *others]
        for cluster in loss.leading:
            plot = Plot(f"Loss of {what}: {results.effect.name}", height=2.6, column_ratios=(3, 2))
            draw_loss(plot, loss, task.settings.lesion, cluster)
            caption, sheets = _CAPTION.format(what), loss_sheets(loss, cluster)
            shows = [task.needs[0].key]
            if loss.is_one_slope:
                caption, shows = f"{loss.verdict()} {_ONE_SLOPE}", [*shows, task.key]
                sheets.insert(0, cluster_sheet(results, 1))
            exhibits.append(
                Exhibit(
                    plot.title, caption, sheets, simulated=loss.simulated, shows=shows, plot=plot
                )
            )
        section.exhibits += exhibits
        lost = "surprisal more of its effect" if loss.unit else "the layer more of its fit"
        claim = f'"{task.measure}" costs {lost} than random lesions do'
        tests.append(Tested(results, claim, exhibits[0]))
        section.references += [references.LAKRETZ, references.MARIS]
        if loss.is_slope:
            section.references += [references.SMITH, references.CAMERON_2008]
            section.references += [references.CAMERON_2011]
            section.references += [references.ALDAY] if task.settings.lesion.baseline_ms else []
        section.references += cited(len(loss.participants)) if loss.is_gain else []
        section.departures.append(Departure("Lesion to brain", "added", "none"))
    section.findings += findings_of(tests, standing)


def loss_sheets(loss: Loss, cluster: int) -> list[Sheet]:
    courses = loss.courses[cluster - 1]
    means, sems = courses.mean(axis=1), courses.std(axis=1, ddof=1) / np.sqrt(courses.shape[1])
    fits = zip(loss.times_ms, *means, *sems, strict=True)
    losses = zip(range(1, len(loss.p) + 1), loss.p, loss.losses, loss.random_p, strict=True)
    units = loss.random_names or map(unit_ranges, loss.random_units.tolist())
    random = zip(units, loss.random_losses, strict=True)
    return [
        Sheet("losses", ("cluster", "p", "summed_loss", "random_p"), [*losses]),
        Sheet("fits", ("time_ms", "intact", "lesioned", "intact_sem", "lesioned_sem"), [*fits]),
        Sheet("random lesions", ("units", "greatest_summed_loss"), [*random]),
    ]
