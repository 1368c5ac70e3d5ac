"""Compare a finished example study with what was planted in it. It exits 1 if they disagree."""

import argparse
from pathlib import Path

import numpy as np

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.influence.step import INFLUENCE, Influence
from syntrace.analysis.analyses.lesion.results import Loss
from syntrace.analysis.analyses.rsa.cohorts import searchlight_of
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import EffectResults, load_effect
from syntrace.analysis.recordings.simulation import Effect, Simulation
from syntrace.analysis.study.status import study_status

LEAST_COVERED, LEAST_INSIDE = 0.5, 0.9


def judge(
    results: EffectResults, planted: Effect | None, reach: tuple[float, float]
) -> tuple[bool, str]:
    """A searchlight spreads an effect by its `reach`, in mm and in ms."""
    group = results.group
    assert group
    if not planted or not len(group.significant):
        return not (planted or len(group.significant)), group.verdict()

    def points(mm: float, ms: float) -> np.ndarray:
        near = results.space.within(np.array([planted.centre]), planted.radius_mm + mm).toarray()
        when = (group.times_ms >= planted.start_ms - ms) & (group.times_ms <= planted.end_ms + ms)
        return np.outer(near[0, results.vertices], when)

    found, core = group.inside, points(0, 0)
    covered, inside = found[core].mean(), points(*reach)[found].mean()
    maps = [each.values for each in results.fits.values()]
    what, maps = (
        ("loss", [group.intact - group.lesioned]) if isinstance(group, Loss) else ("fit", maps)
    )
    fit = np.mean([each[core].mean() for each in maps])
    return bool(covered >= LEAST_COVERED and inside >= LEAST_INSIDE), (
        f"{group.verdict()} They cover {covered:.0%} of the planting, where the mean {what} is "
        f"{fit:.3f}, and {inside:.0%} of them lie within the searchlight's reach of it."
    )


def verdicts(folder: StudyFolder) -> dict[str, tuple[bool, str]]:
    study = folder.load()
    standing = study_status(folder, study, Progress())
    if standing.to_run or standing.problems or not study.compared:
        raise SystemExit(f"{folder.path} is not a finished example. Run `syntrace example` on it.")
    planted = {
        (effect.measure, recording.epoch): effect
        for recording in study.recordings
        if not recording.story
        for effect in Simulation.model_validate_json(recording.path.read_bytes()).effects
    }
    results = {effect: load_effect(folder.results, standing, *effect) for effect in study.effects}
    reach = searchlight_of(standing).patch_mm, study.searchlight.radius_ms
    said = {key.name: judge(own, planted.get(key), reach) for key, own in results.items()}
    driving, others, dropped = (
        load_effect(folder.results, standing, lesion.name, lesion.epoch) for lesion in study.lesions
    )
    units = planted[study.word_measures[0].name, driving.effect.epoch]
    for lesion, effect in ((driving, units), (others, None), (dropped, units)):
        said[lesion.effect.name] = judge(lesion, effect, reach)
    both = np.isfinite(sum(results[effect].significant.values for effect in study.compared))
    said["Overlap"] = bool(both.any()), f"{both.any(axis=1).sum()} sources are in both at once."
    result = folder.results.read(standing.tasks(INFLUENCE.name, "")[0].key, Influence)
    links = result.between("calibrated")
    said["Influence"] = bool(links[0, 1] and not links[1, 0]), result.verdict("calibrated")
    return said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="made by `syntrace example`")
    said = verdicts(StudyFolder(parser.parse_args().folder))
    for name, (agrees, text) in said.items():
        print(f"{'ok  ' if agrees else 'MISS'} {name}: {text}")
    raise SystemExit(int(not all(agrees for agrees, _ in said.values())))


if __name__ == "__main__":
    main()
