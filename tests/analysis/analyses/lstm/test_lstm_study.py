import numpy as np
import pytest
from lstm_making import NUMBER_UNIT, nounpp_items, wired_network

from syntrace.analysis.analyses.agreement.steps import CURVE, RANDOM_GROUPS, SWEEP
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.lstm.state import LstmState, RandomGroupSettings
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.ablation import Sweep
from syntrace.analysis.models.lstm.network import write_network
from syntrace.analysis.stimuli.grammar import default_grammar, generate_trees
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status


@pytest.fixture
def folder(tmp_path):
    folder, model = StudyFolder(tmp_path), tmp_path / "wired.safetensors"
    write_network(model, wired_network(), {})
    trees = generate_trees(default_grammar(), count=12, per_cell=0, seed=0, progress=Progress())
    lstm = LstmState(
        model=model, ablated=(NUMBER_UNIT,), random_groups=RandomGroupSettings(groups=9)
    )
    study = Study(
        lstm=lstm,
        agreement=AgreementSet(tuple(nounpp_items())),
        trees=TreeSet(trees.sentences),
        wanted=[step.name for step in (SWEEP, CURVE, RANDOM_GROUPS, SYNTAX)],
    )
    folder.save(study)
    assert StudyFolder(tmp_path).load() == study
    return folder


def reasons(folder, study):
    status = study_status(folder, study, Progress()).status
    return {
        task.step.name: s.reason or s.state for task, s in status.items() if s.state != "current"
    }


def test_one_step_runs_with_only_what_it_needs(folder):
    run_study(folder, folder.load(), 1, Progress(), log := RunLog(), "cumulative")
    assert reasons(folder, folder.load()).keys() == {"random groups", "tree depth"}
    swept = folder.results.read(log.done[0], Sweep)
    assert swept.number_units[0] == NUMBER_UNIT
    assert swept.conditions[1].name == "singular_plural"


def test_each_input_makes_stale_just_what_depends_on_it(folder):
    study = folder.load()
    run_study(folder, study, 1, Progress(), RunLog())
    assert reasons(folder, study) == {}
    assert reasons(folder, study.edited(lstm=study.lstm.edited(pinned=[3], lexicon=""))) == {}
    other_group = study.edited(lstm=study.lstm.edited(ablated=[3]))
    assert reasons(folder, other_group) == {"random groups": "the units switched off changed"}
    fewer = study.edited(agreement=AgreementSet(study.agreement.items[1:]))
    assert reasons(folder, fewer).keys() == {"sweep", "cumulative", "random groups"}
    assert len(reasons(folder, study.edited(lstm=study.lstm.edited(warm_up="The boy")))) == 4
    write_network(study.lstm.model, wired_network(seed=1), {})
    assert set(reasons(folder, study).values()) == {"the LSTM changed"}


def test_a_missing_model_is_named(folder):
    folder.load().lstm.model.unlink()
    with pytest.raises(InputError, match=r"wired\.safetensors could not be read"):
        run_study(folder, folder.load(), 1, Progress(), RunLog())


def test_removed_items_leave_no_file_behind(folder):
    folder.save(folder.load().edited(agreement=AgreementSet(), trees=TreeSet()))
    assert not [*folder.path.glob("agreement*"), *folder.path.glob("trees*")]


def test_traces_equal_the_mean_and_deviation_of_each_sentence(folder):
    study, progress = folder.load(), Progress()
    source, items = study.lstm.source, AgreementSet(study.agreement.items * 8)  # several chunks
    model = source.open(progress)
    cells = model.activity(items.sentences, model.units, "cell", progress).values[
        ..., NUMBER_UNIT - 1
    ]
    chosen = cells[[item.condition == "plural_singular" for item in items.items]].astype(float)
    mean, deviation = source.traces(items, (), progress).of("plural_singular", "cell", NUMBER_UNIT)
    np.testing.assert_allclose(
        [mean, deviation], [chosen.mean(0), chosen.std(0, ddof=1)], atol=1e-6
    )
