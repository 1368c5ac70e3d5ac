"""The report's Brain section: every tested measure, the RDMs, and two effects together."""

from syntrace.analysis.analyses.rsa.group_test import GROUP
from syntrace.analysis.analyses.rsa.rdm_report import add_data_rdm, add_model_rdms
from syntrace.analysis.analyses.rsa.recordings_report import describe_recordings
from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.analysis.analyses.rsa.trials_report import describe_trials
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.cluster_report import effect_exhibits
from syntrace.analysis.effects.findings import Tested, findings_of
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.overlap_report import overlap_exhibit
from syntrace.analysis.effects.overview_report import add_overview
from syntrace.analysis.effects.pair import pair_of
from syntrace.analysis.effects.results import EffectResults, load_effect
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.recordings.notes import VOLUME_PATCHES
from syntrace.analysis.spaces.volume import Volume
from syntrace.analysis.stats.verdict import Verdict
from syntrace.analysis.study import references
from syntrace.analysis.study.analysis import steps_of_tests
from syntrace.analysis.study.report_parts import Departure, Section, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def brain_section(
    section: Section, store: ResultStore, standing: StudyStatus[RsaStudy], progress: Progress
) -> None:
    study, done = standing.study, [task for task, _ in current(standing)]
    # Other analyses read recordings too, and have nothing to do with the published searchlight.
    reading = [task for task in done if task.reads]
    of_rsa = [t for t in reading if t.step is RSA or hasattr(t.settings, "searchlight")]
    if reading:
        describe_recordings(section, standing, searchlight=bool(of_rsa))
    if of_rsa:
        describe_trials(section, standing)
        section.references.append(references.LYU)
        if study.searchlight.noise != "none":
            section.references.append(references.GUGGENMOS)
    if any(issubclass(task.step.result, Group) for task in done):
        add_overview(section, store, standing)
    if any(task.step in steps_of_tests(study) for task in done):
        section.references.append(references.MARIS)
    found: dict[EffectKey, EffectResults] = {}  # the effects with a significant cluster
    tests, beyond = [], ", beyond the controls," if study.controls else ""
    for (task, _), _ in progress.part(0, 0.3).each(current(standing, GROUP)):
        results = load_effect(store, standing, task.measure, task.epoch)
        exhibits = effect_exhibits(results, study, section.missing)
        section.exhibits += exhibits
        tests.append(Tested(results, f'"{task.measure}"{beyond} fits the recordings', exhibits[0]))
        if results.group and len(results.group.significant):
            found[results.effect] = results
    section.findings += findings_of(tests, standing)
    with section.attempting("Model RDMs"):
        add_model_rdms(section, store, standing, progress.part(0.3, 0.4))
    if any(isinstance(each.results.space, Volume) for each in tests):
        section.methods.append(VOLUME_PATCHES)
    files = ", ".join(path.name for path in study.regions)
    if found or (files and reading):  # an atlas names every analysis's clusters
        atlas = f"those of {files}" if files else "the mesh's own"
        section.methods.append(
            f"Regions were {atlas}. Figures that describe the significant clusters add no test."
        )
    if found:
        strongest = min(
            found.values(), key=lambda f: (f.table["p"][f.leading.cluster - 1], -f.leading.mass)
        )
        with section.attempting("The data's RDM"):
            add_data_rdm(section, standing, strongest, progress.part(0.4, 1))
    _add_overlap(section, study, found)
    if any(issubclass(task.step.result, Verdict) for task in of_rsa):
        section.references.append(references.WINKLER)
        section.departures.append(
            Departure("Significance", "over participants and over items", "over participants")
        )


def _add_overlap(section: Section, study: RsaStudy, found: dict[EffectKey, EffectResults]) -> None:
    if not (effects := study.compared):
        return
    if not (lacking := [effect.name for effect in effects if effect not in found]):
        with section.attempting("Two effects"):
            pair = pair_of([found[effect] for effect in effects])
            section.exhibits.append(overlap_exhibit(pair, effects == study.pair))
    elif effects == study.pair:
        section.missing.append(f"Two effects: {lacking[0]} has no current significant cluster.")
