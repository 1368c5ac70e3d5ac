"""Each lesion: its clusters, both fits over time, and its loss among the random lesions."""

import numpy as np
from matplotlib.figure import Figure

from syntrace.analysis.analyses.lesion.loss import Loss
from syntrace.analysis.analyses.lesion.step import LESION
from syntrace.analysis.analyses.measures.lstm import unit_ranges
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.cluster_report import effect_exhibits
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE
from syntrace.analysis.plots.drawing import legend
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Departure, Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def lesion_section(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    for (task, _), _ in progress.each(current(standing, LESION)):
        findings = load_effect(store, standing, task.measure, task.epoch)
        loss = findings.group
        assert isinstance(loss, Loss)
        section.exhibits += effect_exhibits(findings, standing.study, section.missing)
        if len(loss.p):
            section.exhibits.append(_loss(findings.effect.name, loss, task.needs[0].key))
        section.references += [references.LAKRETZ, references.MARIS]
        section.departures.append(Departure("Lesion to brain", "added", "none"))


def _loss(name: str, loss: Loss, layer_key: str) -> Exhibit:
    [number], times, count = loss.leading, loss.times_ms, len(loss.random_losses)
    at, (means, sems) = number - 1, loss.mean_courses(number)
    which = f"Cluster {number}" + ("" if len(loss.significant) else " (not significant)")

    def draw(figure: Figure) -> None:
        course, among = figure.subplots(1, 2, width_ratios=(2, 1))
        inside = (loss.labels == number).any(axis=0)
        styles = ("Intact", BLUE, "-"), ("Lesioned", ORANGE, "--")
        for (label, ink, dash), mean, sem in zip(styles, means, sems, strict=True):
            course.fill_between(times, mean - sem, mean + sem, color=ink, alpha=0.2, lw=0)
            course.plot(times, mean, dash, color=ink, label=f"{label} ± SEM")
        course.plot(times[inside], means[0, inside], "o", color=INK, ms=2, label="In the cluster")
        course.axhline(0, color=GREY, lw=0.6)
        course.set(
            xlabel="Time (ms)", ylabel=loss.fit_label, title=f"{which}: p = {loss.p[at]:.3g}"
        )
        among.plot(np.linspace(-0.3, 0.3, count), loss.random_losses, "o", color=GREY)
        among.plot([1], [loss.losses[at]], "o", color=ORANGE, ms=6)
        among.set_xticks([0, 1], [f"{count} random", "Chosen"])
        among.set_title(f"Against random lesions: p = {loss.random_p[at]:.3g}" * bool(count))
        among.set(xlim=(-0.5, 1.5), ylabel="Summed loss (ρ)")
        legend(course)

    caption = (
        "Left: the mean fit over participants and over the cluster's sources. They were chosen for "
        "their loss, so the gap tends to be too wide. Right: the loss summed over the cluster, and "
        "each random lesion's greatest."
    )
    losses = zip(range(1, len(loss.p) + 1), loss.p, loss.losses, loss.random_p, strict=True)
    random = zip(map(unit_ranges, loss.random_units.tolist()), loss.random_losses, strict=True)
    sheets = [
        Sheet("losses", ("cluster", "p", "summed_loss", "random_p"), [*losses]),
        Sheet(
            "fits",
            ("time_ms", "intact", "lesioned", "intact_sem", "lesioned_sem"),
            [*zip(times, *means, *sems, strict=True)],
        ),
        Sheet("random lesions", ("units", "greatest_summed_loss"), [*random]),
    ]
    return Exhibit(f"Loss of fit: {name}", caption, sheets, draw, 2.5, loss.simulated, [layer_key])
