import numpy as np

from syntrace import resources
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.stories.source import story_source
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.example.story import with_story_example
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.simulation import Simulation
from syntrace.analysis.recordings.story_simulation import StorySimulation
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.problems import find_problems
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.status import study_status


def test_the_story_follows_surprisal_and_leaves_the_other_results_alone(tmp_path):
    items = ItemTable.from_tsv((resources.FOLDER / "example-stimuli.tsv").read_text("utf-8"), "")
    ids, path = [item.id for item in items.items], tmp_path / "s1.simulation.json"
    trials = Simulation(seed=0, ids=ids, start_ms=-30, step_ms=10, samples=20, effects=())
    path.write_text(trials.model_dump_json())
    recording, folder = Recording(participant="s1", epoch="V1", path=path), StudyFolder(tmp_path)
    without = Study(items=items, recordings=[recording], tested=["unrelated"])
    study = with_story_example(without, folder, 1, Progress())
    before, after = (study_status(folder, each, Progress()) for each in (without, study))
    keys = {task.key for task in before.status}
    assert keys < {task.key for task in after.status}
    added = [task.step.name for task in after.status if task.key not in keys]
    assert (added, after.problems) == (["word scores", "response function"], [])
    assert not after.enrolments[0].participant.match.missing
    assert not find_problems(study.items, ["V1"], study.story_parts)

    source = story_source(Plan(study, after.enrolments, folder.results), ["Surprisal (LSTM)"])
    [listener] = source.load()
    assert listener.simulated
    recipe = StorySimulation.model_validate_json(study.recordings[1].path.read_bytes())
    for part, planted in zip(listener.parts, sorted(recipe.parts, key=str), strict=True):
        np.testing.assert_allclose(part.onsets, planted.onsets)
        assert np.nanstd(part.values["Surprisal (LSTM)"] - planted.values["surprisal"]) < 1e-3
