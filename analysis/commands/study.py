"""`example`, `run` and `report`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.influence.step import INFLUENCE, Influence
from syntrace.analysis.analyses.power.step import LIMITS, POWER, Power
from syntrace.analysis.analyses.region_fit.circularity import circularity
from syntrace.analysis.analyses.region_fit.step import REGION_FIT, RegionFit
from syntrace.analysis.console.flags import add_command, add_scheduler_flag, console_progress, say
from syntrace.analysis.console.printing import print_clusters
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.group_settings import ONE_PARTICIPANT
from syntrace.analysis.effects.overview import out_of_reach, overview, summary, with_correction
from syntrace.analysis.effects.results import Findings, load_findings
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.example.creating import create_example, is_example
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status

if TYPE_CHECKING:
    from syntrace.analysis.console.flags import Commands


def add_commands(commands: "Commands") -> None:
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

    folder = StudyFolder(options.folder)
    with threadpool_limits(options.threads):
        print(write_report(folder, folder.load(), options.out, console_progress()).summary)


def _run_and_print(folder: StudyFolder, options: argparse.Namespace) -> list[Findings]:
    study, log, threads = folder.load(), RunLog(), options.threads
    for warning in study.searchlight.warnings():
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
    everything = [load_findings(folder.results, standing, *effect) for effect in study.tests]
    for findings in everything:
        print(findings.effect.name)
        for name, fit in findings.fits.items():
            for note in fit.notes:
                say(f"{name}: {note}")
        if group := findings.group:
            print_clusters(group, group.verdict(), findings.table, group.significant.tolist())
        else:
            print(f"  {ONE_PARTICIPANT if findings.fits else 'The study has no recordings.'}")
    if len(outcomes := overview(folder.results, standing)) > 1:
        method = study.reporting.correction
        print(summary(with_correction(outcomes, method), method, study.group.cluster_p))
        if warning := out_of_reach(outcomes, method, study.group.cluster_p):
            say(f"Warning: {warning}")
    for task in standing.tasks(INFLUENCE.name, ""):
        if task.unfounded:
            print(task.unfounded)
            continue
        result = folder.results.read(task.key, Influence)
        print(f"Directed influence, calibrated test. {'; '.join(result.lettered)}")
        print(f"  {' '.join([result.verdict('calibrated'), *result.notes])}")
    for choice in study.region_fits:
        [task] = standing.tasks(REGION_FIT.name, choice.name, choice.epoch)
        region = folder.results.read(task.key, RegionFit)
        print(EffectKey(choice.name, choice.epoch).name)
        print(f"  {region.verdict()}{' (Simulated data.)' * region.simulated}")
        if warning := circularity(folder.results, standing, choice, region.vertices):
            print(f"  {warning}")
    for task in standing.tasks(POWER.name, ""):
        power = folder.results.read(task.key, Power)
        print(f"Plan for {power.measure}")
        print(f"  {' '.join([power.verdict(), power.describe_fit(), *power.notes, LIMITS])}")
    return everything


def _save_picture(path: Path, everything: list[Findings]) -> None:
    from syntrace.analysis.plots.cortex.picture import Overlay, save_picture

    overlays = []
    for findings in everything:
        if findings.is_contrast or findings.mesh.from_recordings:
            continue
        if (group := findings.group) and len(group.significant):
            peak = findings.leading
            overlays.append(
                Overlay(
                    vertices=findings.vertices,
                    values=findings.significant.values[:, group.sample_at(peak.peak_ms)],
                    low=group.threshold,
                    high=float(np.nanmax(findings.significant.values)),
                    label="t in significant clusters",
                    title=f"{findings.effect.name}, at {peak.peak_ms:g} ms",
                    simulated=group.simulated,
                )
            )
    if overlays:
        save_picture(path, everything[0].mesh, overlays)
        print(f"A picture of the clusters is in {path}")
