"""A study saved by any release opens whole. These tests and their archives are never loosened,
beyond what a migration is known to change.
"""

import json
import re
import runpy
from dataclasses import fields
from itertools import product
from zipfile import ZipFile

import mne
import numpy as np
import pandas as pd
import pytest
from saved_studies import OTHERS, assert_holds, unpacked

from syntrace.analysis import api
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.io.files import digest
from syntrace.analysis.stats.verdict import Verdict
from syntrace.analysis.study.folder import FORMAT
from syntrace.analysis.study.rebuilding import rebuild_panel
from syntrace.analysis.study.result_arrays import checksums
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.status import study_status

PARTS = {"stimuli", "agreement", "trees", "words", "people"}
NO_SETTINGS = {"format", "syntrace", "folder", "item_tested"}
REVISED_SINCE_FORMAT_1 = {
    "group",
    "item test",
    "lesion",
    "overview",
    "region",
    "region fit",
    "simulated power",
}
every_format = pytest.mark.parametrize("version", range(1, FORMAT + 1))
SAVED = [(1, "cortex"), *product(range(2, FORMAT + 1), ("cortex", *OTHERS))]
every_study = pytest.mark.parametrize(("version", "name"), SAVED)


@every_format
def test_every_item_is_kept(tmp_path, version):
    study = unpacked(tmp_path, version).load()
    first, *_, last = study.items.items
    assert (first.words[first.roles["MV"]], first.values) == ("was", ("3", "NA"))
    assert (last.sentence, last.included) == ('="<unk>"', False)
    assert (len(study.agreement.items), len(study.trees.sentences)) == (16, 12)


@pytest.mark.parametrize("version", range(2, FORMAT + 1))
def test_word_times_and_peoples_data_are_kept(tmp_path, version):
    onsets = unpacked(tmp_path / "a", version, "listening").load().word_onsets()
    assert [onsets[f"tale#{at}"] for at in (1, 2, 3)] == [900, 1450, 1900]
    [times] = unpacked(tmp_path / "b", version, "reading").load().people.tables
    assert [row.value for row in times.rows[:4]] == [300, 301, 304, 309]


@every_study
def test_every_setting_is_kept(tmp_path, version, name):
    folder = unpacked(tmp_path, version, name)
    then = json.loads((tmp_path / "study.json").read_bytes())
    folder.save(study := folder.load())
    now = json.loads((tmp_path / "study.json").read_bytes())
    assert_holds(now, {key: then[key] for key in then.keys() - PARTS - NO_SETTINGS})
    assert "item_tested" not in now
    assert folder.load() == study


@every_study
def test_every_result_is_found_and_read(tmp_path, version, name):
    folder = unpacked(tmp_path, version, name)
    standing = study_status(folder, folder.load(), Progress())
    # A later method may make one stale, but it is still shown.
    shown = {status.record.key: task for task, status in standing.status.items() if status.record}
    # Format 1's separate item tests have no place beside the verdict.
    stored = {key for key, own in folder.results.records().items() if own.slot[0] != "item test"}
    assert shown.keys() == stored
    assert len(stored) == len([*(tmp_path / "results").iterdir()]) - (version == 1)
    assert len({task.step.name for task in shown.values()}) >= (14 if name == "cortex" else 4)
    assert standing.simulated == (name in ("cortex", "listening"))
    for key, task in shown.items():
        result = folder.results.read(key, task.step.result)
        values = json.loads((tmp_path / "results" / key / "result.json").read_bytes())["values"]
        read = {field.name: getattr(result, field.name) for field in fields(result)}
        assert_holds(json.loads(json.dumps({part: read[part] for part in values})), values)
        with np.load(tmp_path / "results" / key / "arrays.npz") as arrays:
            for part in arrays:
                now = "p_participants" if part == "p" and isinstance(result, Verdict) else part
                np.testing.assert_array_equal(read[now], arrays[part])


@every_study
def test_a_result_goes_stale_only_if_its_method_is_revised(tmp_path, version, name):
    """An update, even one with new settings, must not ask for a year's work to be run again."""
    folder, revised = unpacked(tmp_path, version, name), set()
    for task, status in study_status(folder, folder.load(), Progress()).status.items():
        if not status.record:
            continue
        if status.record.revision < task.step.revision or revised.intersection(task.needs):
            revised.add(task)
        assert status.state == ("stale" if task in revised else "current"), status.reason


@pytest.mark.parametrize(("version", "name"), [each for each in SAVED if each[1] in OTHERS])
def test_the_figures_for_a_paper_can_still_be_drawn(tmp_path, version, name):
    folder = unpacked(tmp_path, version, name)
    snapshot = Snapshot(folder, folder.load())
    [figure] = snapshot.study.figures
    assert {rebuild_panel(snapshot, panel).fault for panel in figure.panels} == {""}


@every_study
def test_the_scripts_that_were_copied_from_it_still_run(tmp_path, monkeypatch, version, name):
    unpacked(tmp_path, version, name)
    monkeypatch.chdir(tmp_path)
    scripts = sorted((tmp_path / "scripts").iterdir())
    assert len(scripts) >= (11 if name == "cortex" else 2)
    with pd.option_context("display.max_columns", 0):  # which the scripts set
        for script in scripts:
            if version == 1 and script.stem in REVISED_SINCE_FORMAT_1:
                with pytest.raises(api.InputError, match=r"method changed|item_tested"):
                    runpy.run_path(str(script))
                if script.stem == "item test":
                    continue
                # The upgrade step in the changelog.
                text = re.sub(r"    inputs=.*?\n\)", ")", script.read_text("utf-8"), flags=re.S)
                script.write_text(re.sub(".*'item_tested'.*", "", text), "utf-8")
            parts = runpy.run_path(str(script))["result"].values()
            assert any(isinstance(part, pd.DataFrame | mne.SourceEstimate) for part in parts), (
                script.name
            )


def test_the_tests_of_format_1_are_stale_with_the_reason_and_claim_nothing(tmp_path):
    folder = unpacked(tmp_path, 1)
    standing = study_status(folder, folder.load(), Progress())
    states = {(t.step.name, s.state, s.reason) for t, s in standing.status.items() if s.record}
    for step in ("group", "lesion", "comparison", "region fit", "simulated power"):
        assert (step, "stale", "significance now needs a test over items too") in states
    assert {state for step, state, _ in states if step == "rsa"} == {"current"}
    for effect in standing.study.tests:
        if group := (results := load_effect(folder.results, standing, *effect)).group:
            assert len(group.p_participants) == len(results.table["p"])
            assert not any(results.table["significant"])


def test_format_1_gets_interpolation_and_loses_only_the_fits_that_lost_sources(tmp_path):
    folder = unpacked(tmp_path, 1)
    saved = json.loads((tmp_path / "study.json").read_bytes())
    saved["recordings"][-2] |= {"space": "sensors", "inverse": None}
    (tmp_path / "study.json").write_text(json.dumps(saved))
    study = folder.load()
    assert [each.interpolate for each in study.recordings[-2:]] == [True, False]

    key = next(key for key, record in folder.results.records().items() if record.slot[0] == "rsa")
    record = json.loads((file := tmp_path / "results" / key / "result.json").read_bytes())
    del record["checksum"]
    record["values"]["notes"] = ["Left out 12 sources that are flat or hold NaN."]
    with ZipFile(file.with_name("arrays.npz")) as archive:
        file.write_text(json.dumps(record | {"checksum": digest([record, checksums(archive)])}))
    study = study.edited(recordings=study.recordings[:3])
    [task] = study_status(folder, study, Progress()).only("rsa").to_run
    assert task.key == key
    run_study(folder, study, 1, Progress(), RunLog(), "rsa")
    assert not study_status(folder, study, Progress()).only("rsa").to_run
