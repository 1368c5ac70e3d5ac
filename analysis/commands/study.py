"""`example`, `run` and `report`."""

import argparse
from pathlib import Path

import numpy as np

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.console.flags import (
    Commands,
    add_command,
    add_scheduler_flag,
    console_progress,
    say,
)
from syntrace.analysis.console.printing import print_clusters
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.group_settings import ONE_PARTICIPANT
from syntrace.analysis.effects.overview import out_of_reach, overview, summary, with_correction
from syntrace.analysis.effects.results import EffectResults, load_effect
from syntrace.analysis.example.creating import create_example, is_example
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.report.sections import SECTIONS, sections_named
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status


def add_commands(commands: Commands) -> None:
    summary = "Create the example study and run it."
    example = add_command(commands, "example", summary, _example, out=False)
    example.add_argument("folder", type=Path, metavar="DIR")
    example.add_argument("--model", type=Path, metavar="FOLDER", help="a local copy of BERT")
    run = add_command(commands, "run", "Compute what is missing or stale.", _run, out=False)
    run.add_argument("folder", type=Path, metavar="STUDY")
    add_scheduler_flag(example)
    add_scheduler_flag(run)
    report = add_command(commands, "report", "Write a report of the current results.", _report)
    report.add_argument("folder", type=Path, metavar="STUDY")
    report.add_argument(
        "--sections",
        default=",".join(SECTIONS),
        metavar="A,B",
        help=f"any of {', '.join(SECTIONS).lower()}; all by default. Every test is counted and "
        "corrected for, whichever you choose",
    )


def _example(options: argparse.Namespace) -> None:
    folder = StudyFolder(options.folder)
    if not is_example(folder):
        create_example(folder, options.model, options.threads, console_progress())
    print(folder.load().description)
    _save_picture(folder.path / "clusters.png", _run_and_print(folder, options))


def _run(options: argparse.Namespace) -> None:
    _run_and_print(StudyFolder(options.folder), options)


def _report(options: argparse.Namespace) -> None:
    from threadpoolctl import threadpool_limits

    from syntrace.analysis.report.page import write_report

    folder, chosen = StudyFolder(options.folder), sections_named(options.sections.split(","))
    with threadpool_limits(options.threads):
        print(write_report(folder, folder.load(), options.out, console_progress(), chosen).summary)


def _run_and_print(folder: StudyFolder, options: argparse.Namespace) -> list[EffectResults]:
    study, log, threads = folder.load(), RunLog(), options.threads
    for analysis in study.analyses():
        for warning in analysis.warnings(study):
            say(f"Warning: {warning}")
    before = study_status(folder, study, Progress())
    for note in filter(None, (each.note for each in before.enrolments)):
        say(note)
    for task in before.to_run:
        if task.key in folder.results.damaged:
            say(f"The result {task.key} ({', '.join(filter(None, task.slot))}) was damaged.")
    run_study(folder, study, threads, console_progress(), log, scheduler=options.scheduler)
    say(f"Computed {counted(len(log.done), 'result')}." if log.done else "Nothing was stale.")
    standing = study_status(folder, study, Progress())
    everything = [load_effect(folder.results, standing, *effect) for effect in study.tests]
    for results in everything:
        print(results.effect.name)
        for name, fit in results.fits.items():
            for note in fit.notes:
                say(f"{name}: {note}")
        if group := results.group:
            print_clusters(group, group.verdict(), results.table, group.significant.tolist())
        else:
            print(f"  {ONE_PARTICIPANT if results.fits else 'The study has no recordings.'}")
    if len(outcomes := overview(folder.results, standing)) > 1:
        method = study.reporting.correction
        print(summary(with_correction(outcomes, method), method, study.group.cluster_p))
        if warning := out_of_reach(outcomes, method, study.group.cluster_p):
            say(f"Warning: {warning}")
    for analysis in study.analyses():
        for line in analysis.printed(folder.results, standing):
            print(line)
    return everything


def _save_picture(path: Path, everything: list[EffectResults]) -> None:
    from syntrace.analysis.plots.matplotlib_renderer import save_plot

    plot = Plot("Significant clusters, each at its peak")
    for results in everything:
        if results.method.first_level and (group := results.group) and len(group.significant):
            t, peak_ms = results.significant.values, results.leading.peak_ms
            overlay = Overlay(
                vertices=results.vertices,
                values=t[:, group.sample_at(peak_ms)],
                low=group.threshold,
                high=float(np.nanmax(t)),
                label="t in significant clusters",
                title=f"{results.effect.name}, at {peak_ms:g} ms",
                simulated=group.simulated,
                marked=group.inside[:, group.sample_at(peak_ms)],
            )
            plot.map(results.space, overlay, at=divmod(len(plot.maps), 2))
    if plot.maps:
        plot.height = 0.4 + 2.2 * plot.shape[0]
        save_plot(plot, [path], Progress())
        print(f"A picture of the clusters is in {path}")
