"""All the group tests, what was recorded, and what was left out of it."""

from collections import defaultdict

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from syntrace.analysis.analyses.rsa.group_test import GROUP
from syntrace.analysis.analyses.rsa.rdm_report import add_data_rdm, add_model_rdms
from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.effects import overview
from syntrace.analysis.effects.cluster_report import effect_exhibits
from syntrace.analysis.effects.group_settings import BOTH_TESTS
from syntrace.analysis.effects.overlap_report import overlap_exhibit
from syntrace.analysis.effects.overview import Outcome
from syntrace.analysis.effects.results import EffectResults, load_effect
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.effects.views import CAUTION
from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE
from syntrace.analysis.plots.drawing import legend, wrapped
from syntrace.analysis.stats.verdict import Verdict
from syntrace.analysis.study import references
from syntrace.analysis.study.analysis import steps_of_tests
from syntrace.analysis.study.report_parts import Departure, Exhibit, Section, Sheet, current
from syntrace.analysis.study.settings_in_words import departures_of, in_words
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_PUBLISHED = "8,196 sources at 200 Hz"


def brain_section(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    study = standing.study
    done = [task for task, _ in current(standing)]
    if any(task.reads for task in done):
        _describe_recordings(section, standing)
        section.references += [references.LYU]
        section.references += [references.GUGGENMOS] * (study.searchlight.noise != "none")
    groups = current(standing, GROUP)
    if current(standing, *steps_of_tests(standing.study)):
        _add_overview(section, store, standing)
        section.references.append(references.MARIS)
    found: dict[EffectKey, EffectResults] = {}  # the effects with a significant cluster
    for (task, _), _ in progress.part(0, 0.3).each(groups):
        findings = load_effect(store, standing, task.measure, task.epoch)
        section.exhibits += effect_exhibits(findings, study, section.missing)
        if findings.group and len(findings.group.significant):
            found[findings.effect] = findings
    with section.attempting("Model RDMs"):
        add_model_rdms(section, store, standing, progress.part(0.3, 0.4))
    if found:
        atlas = ", ".join(path.name for path in study.regions) or "the mesh's own"
        section.methods.append(
            f"Regions were {'those of ' * bool(study.regions)}{atlas}. Their time courses and "
            "effect sizes, overlaps and RDMs describe the significant clusters, and add no test."
        )
        strongest = min(
            found.values(), key=lambda f: (f.table["p"][f.leading.cluster - 1], -f.leading.mass)
        )
        with section.attempting("The data's RDM"):
            add_data_rdm(section, standing, strongest, progress.part(0.4, 1))
    _add_overlap(section, study, found)
    if any(issubclass(task.step.result, Verdict) for task in done):
        section.references.append(references.WINKLER)
        section.departures.append(
            Departure("Significance", "over participants and over items", "over participants")
        )


def _add_overlap(section: Section, study: RsaStudy, found: dict[EffectKey, EffectResults]) -> None:
    if not (pair := study.compared):
        return
    if not (lacking := [effect.name for effect in pair if effect not in found]):
        with section.attempting("Two effects"):
            one, other = (found[effect] for effect in pair)
            section.exhibits.append(overlap_exhibit(one, other, pair == study.pair))
    elif pair == study.pair:
        section.missing.append(f"Two effects: {lacking[0]} has no current significant cluster.")


def _describe_recordings(section: Section, standing: StudyStatus) -> None:
    study, alike, prepared = standing.study, defaultdict(list), defaultdict(set)
    for enrolment in standing.enrolments:
        recording = enrolment.recording
        if enrolment.note:
            section.exclusions.append(enrolment.note)
        if enrolment.left_out:
            continue
        if not (person := enrolment.participant):
            section.exclusions.append(f"{recording.title} could not be used: {enrolment.problem}")
            continue
        contents, kind = person.contents, person.mesh.noun
        points = counted(len(person.vertices), kind)
        text = f"{points} at {1000 / contents.step_ms:.4g} Hz" + ", simulated" * contents.simulated
        if text != _PUBLISHED:
            section.departures.append(Departure("Recordings", text, _PUBLISHED))
        if not contents.sensors and (recording.inverse or recording.space == "template"):
            head = " on a template head" * (recording.space == "template")
            text += f", estimated by {recording.method}{head} with SNR {recording.snr:g}"
            if head or recording.method != "MNE":
                section.departures.append(Departure("Inverse", recording.method + head, "MNE"))
        if cutter := person.cutter:
            whole = "longer trials" if cutter.stored.samples else "continuous data"
            text += f", cut from {whole} ({in_words(cutter.cut)})"
            section.departures += departures_of("Epochs", cutter.cut)
        alike[recording.epoch, text].append(recording.participant)
        for sentence in person.preparation():
            prepared[sentence].add(recording.participant)
    for (epoch, text), people in alike.items():
        where = f"The {epoch} epoch" if epoch else "The study"
        section.methods.append(f"{where} had {counted(len(people), 'participant')} with {text}.")
    everyone = {name for people in alike.values() for name in people}
    for sentence, names in prepared.items():
        whose = "" if names == everyone else f" ({listed(sorted(names), 50)})"
        section.methods.append(f"{sentence.removesuffix('.')}{whose}.")
    section.methods += _rejection_rates(standing)
    period = study.searchlight.start_ms, study.searchlight.end_ms
    if period != (None, None):
        start, end = ("the epoch's edge" if ms is None else f"{ms:g} ms" for ms in period)
        section.methods.append(f"Fits were limited to the period from {start} to {end}.")
        if period != (0, 600):
            section.departures.append(Departure("Period", f"{start} to {end}", "0 to 600 ms"))
    section.methods.append(f"The controls were: {'; '.join(study.controls) or 'none'}.")


def _rejection_rates(standing: StudyStatus) -> list[str]:
    people = (
        each.participant for each in standing.enrolments if each.participant and not each.left_out
    )
    shares = [
        len(person.match.rejected) / (len(person.match.rejected) + len(person.moments))
        for person in people
        if person.recording.rejection.limits and person.moments
    ]
    if not shares:
        return []
    mean, span = sum(shares) / len(shares), f"{min(shares):.1%} to {max(shares):.1%}"
    return [f"That rejected {mean:.1%} of a recording's trials on average (range {span})."]


def _only_current(outcome: Outcome) -> Outcome:
    """A test that is out of date still counts in the correction, but shows no number."""
    if outcome.state == "current":
        return outcome
    return Outcome(outcome.effect, outcome.method, outcome.state)


def _add_overview(section: Section, store: ResultStore, standing: StudyStatus) -> None:
    method, level = standing.study.reporting.correction, standing.study.group.cluster_p
    outcomes = [_only_current(outcome) for outcome in overview.overview(store, standing)]
    outcomes = overview.with_correction(outcomes, method)
    summary = overview.summary(outcomes, method, level)
    summary = f"{summary} {overview.out_of_reach(outcomes, method, level)}".strip()
    section.tests.append(f"Brain: {summary}")
    planned = {task.slot for task in standing.status}
    every = (step for analysis in standing.study.analyses() for step in analysis.tables)
    steps = {step.name for step in every if issubclass(step.result, Verdict)}
    slots = {r.slot for r in store.records().values() if r.slot[0] in steps} - planned
    if dropped := sorted(EffectKey(slot[1], *slot[3:]).name for slot in slots):
        section.tests.append(
            f"Also run, since removed from the study, and in no correction: {'; '.join(dropped)}."
        )

    def draw(figure: Figure) -> None:
        axes, places = figure.subplots(), np.arange(len(outcomes))
        marks = [
            ("Over participants", "p_participants", "o", BLUE, "none", -0.2),
            ("Over items", "p_items", "s", ORANGE, "none", 0),
            (f"Corrected ({method})", "corrected_p", "D", INK, INK, 0.2),
        ]
        for name, field, shape, ink, face, shift in marks[: 2 if method == "none" else 3]:
            p = [getattr(outcome, field) for outcome in outcomes]
            axes.plot(p, places + shift, shape, color=ink, mfc=face, ms=4, label=name)
        axes.axvline(level, color=GREY, ls="--", label=f"p = {level:g}")
        axes.set(
            xscale="log", xlabel="p of the test's best cluster", ylim=(len(places) - 0.5, -0.5)
        )
        axes.set_xlim(min(axes.get_xlim()[0], 0.008), 1.2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        names = [
            wrapped(o.effect.name, 48) + f" ({o.state})" * (o.state != "current") for o in outcomes
        ]
        axes.set_yticks(places, names)
        legend(axes, 4)

    rows = [
        row if o.state == "current" else [*row[:3], "", "", *row[5:]]
        for o, row in zip(outcomes, overview.table_rows(outcomes, method), strict=True)
    ]
    hidden = ["start_ms", "end_ms", "peak_region", "tests", "correction", "data"]
    section.exhibits.append(
        Exhibit(
            "All group tests",
            f"{summary} A test with no cluster has p = 1. {BOTH_TESTS} {CAUTION}",
            [Sheet("tests", overview.COLUMNS, rows, len(rows), hidden)],
            draw,
            1.4 + 0.3 * len(outcomes),
            any(outcome.simulated for outcome in outcomes),
        )
    )
