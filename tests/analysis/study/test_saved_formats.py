"""A study saved by any release opens whole. These tests and their archives are never loosened."""

import json
import runpy
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from saved_studies import assert_holds, unpacked

from syntrace.analysis.progress import Progress
from syntrace.analysis.study.folder import FORMAT
from syntrace.analysis.study.survey import survey_study

PARTS = {"stimuli", "agreement", "trees"}
every_format = pytest.mark.parametrize("version", range(1, FORMAT + 1))


@every_format
def test_every_setting_and_item_is_kept(tmp_path, version):
    folder = unpacked(tmp_path, version)
    then = json.loads((tmp_path / "study.json").read_bytes())
    study = folder.load()
    first, *_, last = study.items.items
    assert (first.words[first.roles["MV"]], first.values) == ("was", ("3", "NA"))
    assert (last.sentence, last.included) == ('="<unk>"', False)
    assert (len(study.agreement.items), len(study.trees.sentences)) == (16, 12)
    folder.save(study)
    now = json.loads((tmp_path / "study.json").read_bytes())
    assert_holds(now, {name: then[name] for name in then.keys() - PARTS - {"format", "syntrace"}})
    assert folder.load() == study


@every_format
def test_every_result_is_found_and_read(tmp_path, version):
    folder = unpacked(tmp_path, version)
    survey = survey_study(folder, folder.load(), Progress())
    # A later method may make one stale, but it is still shown.
    shown = {status.record.key: task for task, status in survey.status.items() if status.record}
    assert shown.keys() == {path.name for path in (tmp_path / "results").iterdir()}
    assert len({task.step.name for task in shown.values()}) >= 15
    assert survey.simulated
    for key, task in shown.items():
        result = folder.results.read(key, task.step.result)
        values = json.loads((tmp_path / "results" / key / "result.json").read_bytes())["values"]
        read = {field.name: getattr(result, field.name) for field in fields(result)}
        assert_holds(json.loads(json.dumps({name: read[name] for name in values})), values)
        with np.load(tmp_path / "results" / key / "arrays.npz") as arrays:
            for name in arrays:
                np.testing.assert_array_equal(read[name], arrays[name])


@every_format
def test_a_result_goes_stale_only_if_its_method_is_revised(tmp_path, version):
    """An update, even one with new settings, must not ask for a year's work to be run again."""
    folder, revised = unpacked(tmp_path, version), set()
    for task, status in survey_study(folder, folder.load(), Progress()).status.items():
        if not status.record:
            continue
        if status.record.revision < task.step.revision or revised.intersection(task.needs):
            revised.add(task)
        assert status.state == ("stale" if task in revised else "current"), status.reason


@every_format
def test_the_scripts_that_were_copied_from_it_still_run(tmp_path, monkeypatch, version):
    unpacked(tmp_path, version)
    monkeypatch.chdir(tmp_path)
    scripts = sorted((tmp_path / "scripts").iterdir())
    assert len(scripts) >= 11
    with pd.option_context("display.max_columns", 0):  # which the scripts set
        for script in scripts:
            parts = runpy.run_path(str(script))["result"].values()
            assert any(isinstance(part, pd.DataFrame) for part in parts), script.name
