from dataclasses import replace

from making import IDS, noise, small_study, write_trials

from syntrace.analysis.analyses.rsa import run_cost as costs
from syntrace.analysis.core import processor
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.scans import Scans
from syntrace.analysis.study.enrolment import enrol


def test_only_the_ticked_items_are_analysed_and_the_other_trials_are_listed(tmp_path):
    study = small_study(tmp_path, 1)
    write_trials(tmp_path / "p0", noise(1, 2), ["filler", "question"])
    items = tuple(replace(item, included=item.id in IDS[:9]) for item in study.items.items)
    study = study.edited(items=replace(study.items, items=items))
    [each] = enrol(study, Scans(tmp_path / "scans"), Progress())
    assert each.participant.read_items(slice(0, 1), Progress())[0] == IDS[:9]
    assert each.participant.match.details() == [
        "No analysed item for 5 trials: filler, question, s10, s11, s12."
    ]


def test_the_expected_cost_follows_the_work_and_warns_of_too_little_memory(tmp_path, monkeypatch):
    study = small_study(tmp_path, 2)
    people = [each.participant for each in enrol(study, Scans(tmp_path / "scans"), Progress())]
    one, both = (costs.run_cost(study, some, 1) for some in (people[:1], people))
    assert 2 * one.seconds < both.seconds < 4 * one.seconds  # two have a verdict as well
    assert both.memory > one.memory > people[0].read_items(slice(None), Progress())[1].nbytes
    assert costs.run_cost(study, people, 4).seconds < both.seconds / 2
    shorter = study.edited(searchlight=study.searchlight.model_copy(update={"end_ms": 40}))
    assert costs.run_cost(shorter, people, 1).memory < both.memory
    assert "this computer" not in both.describe(1)
    monkeypatch.setattr(processor, "machine_memory", lambda: both.memory)
    assert "this computer can spare" in both.describe(1)
