import inspect
import re
from dataclasses import dataclass, replace
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest
from brain_making import CORE, LEFT_SENSORS, SOURCES, sensor_study, trials
from lstm_making import NUMBER_UNIT, nounpp_items, wired_network
from making import ICO3, IDS, SIZES, patch_of, reference_fit, write_items, write_trials

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.rsa import tasks as rsa_plan
from syntrace.analysis.analyses.rsa.group_test import GROUP
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group import Group
from syntrace.analysis.models.lstm.network import write_network
from syntrace.analysis.scripting.results import LIVE
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.spaces.sensors import Sensor, sensor_layout
from syntrace.analysis.stimuli.agreement import write_agreement
from syntrace.analysis.stimuli.grammar import default_grammar, generate_trees
from syntrace.analysis.stimuli.sets import TreeSet
from syntrace.analysis.study.frames import marked, mne_map

MANUAL = (Path(__file__).parents[3] / "docs" / "api.md").read_text("utf-8")


def plain_signature(function):
    found = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in found.parameters.values()]
    return str(inspect.Signature(bare))


def test_the_public_surface_never_changes():
    assert api.__all__ == ["InputError", "Study", "reproduce"]
    assert plain_signature(api.reproduce) == (
        "(folder, name, *, options, settings, inputs=None, threads=None)"
    )
    assert plain_signature(api.Study) == "(folder, *, create=False)"
    assert {n: plain_signature(m) for n, m in vars(api.Study).items() if n[0] != "_"} == {
        "stimuli": "(self)",
        "settings": "(self)",
        "change": "(self, /, **settings)",
        "import_stimuli": "(self, source, *, sheet=None, add=False, **choices)",
        "pick_subset": "(self, size, *, seed=0)",
        "export_lists": "(self, folder)",
        "set_column": "(self, name, values)",
        "add_measure": "(self, source, **settings)",
        "add_recording": "(self, participant, path, **settings)",
        "add_trial_table": (
            "(self, *paths, participant_column='', value_column=(), keep=None, sheet='', unit='', "
            "**settings)"
        ),
        "add_story": "(self, *files, tier='')",
        "add_listeners": "(self, *paths, starts, **settings)",
        "participants": "(self)",
        "set_covariate": "(self, name, values)",
        "predictors": "(self)",
        "save": "(self)",
        "status": "(self)",
        "run": "(self, step=None, *, threads=None)",
        "result": "(self, name, /, **options)",
    }
    options = {n: plain_signature(live.compute)[9:-1].lstrip(", *") for n, live in LIVE.items()}
    assert options == {
        "balance": "",
        "lists": "",
        "word conditions": "choices=None",
        "people": "choices=None",
        "sentence words": "texts, quantity='Surprisal'",
        "long table": "",
        "suite": "suite=''",
        "agreement": "",
        "activity": "sentence",
        "traces": "set, units",
        "decoding": "set, signal='cell', without=()",
        "connections": "set, unit=None",
        "transformer agreement": "set=''",
        "transformer traces": "units, set='', sentence=''",
        "layer decoding": "set=''",
        "word by word": "sentence",
        "arcs": "sentence, layer, neighbours=0, beside=''",
        "probe scores": "",
        "depths": "neighbours=0",
        "landmarks": "layer, neighbours=0",
        "components": "heard, layer, neighbours=0, shuffles=100, seed=0",
        "correlations": "measure, neighbours=0",
        "constraints": "",
        "language models": "name='', epoch=''",
        "overview": "",
        "words": "columns=None",
        "erps": "choices=None",
        "single trials": "choices=None",
        "region": "measure, region, epoch=''",
        "model rdms": "measures",
        "data rdm": "measure, participants, vertex, time_ms, hemisphere='', epoch=''",
    }
    assert all(f"| `{name}` |" in MANUAL for name in LIVE)


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """The names that the manual's examples leave behind."""
    folder, names = tmp_path_factory.mktemp("manual"), {}
    write_items(folder / "stimuli.tsv")
    write_agreement(folder / "agreement.txt", nounpp_items()[:2])
    for n in range(6):
        write_trials(folder / f"p{n}", trials(n, "MV"), vertices=(SOURCES, ICO3[:0]))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for example in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
            exec(example, names)
    return {**names, "folder": folder / "my study"}


def test_the_manuals_examples_find_the_planted_effect(manual):
    group = manual["group"]
    assert group["clusters"]["significant"].tolist()[:2] == [True, False]
    vertex, time = group["map"].get_peak()
    assert vertex in SOURCES[CORE]
    assert time == pytest.approx(group["clusters"]["peak_ms"][0] / 1000)
    inside = group["map"].data[group["labels"].data == 1]
    assert inside.sum() == pytest.approx(group["clusters"]["mass"][0], rel=1e-5)
    assert not group["simulated"]
    assert "data" not in group["clusters"]
    assert manual["tests"]["measure"].tolist() == ["size", "large"]
    assert manual["values"].index.tolist() == ["a", "b"]
    assert manual["ranking"]["worst_loss"].is_monotonic_decreasing
    assert api.Study(manual["folder"]).settings()["tested"] == ["size"]  # the rest was not saved


def test_a_fit_is_scipys_at_the_same_vertex_and_time(manual):
    study = api.Study(manual["folder"])
    study.change(searchlight={"noise": "none"})
    study.run("rsa")
    fit, centre = study.result("rsa", participant="p2")["map"], SOURCES[CORE][0]
    patch = np.flatnonzero(np.isin(SOURCES, patch_of(centre, 20)))
    assert isinstance(fit, mne.SourceEstimate)
    found = fit.data[fit.vertices[0] == centre, np.isclose(fit.times, 0.05)]
    assert found == pytest.approx(reference_fit(trials(2, "MV"), patch, slice(4, 7), SIZES), 1e-4)


def test_what_is_stale_unknown_or_ambiguous_is_refused(manual):
    study = api.Study(manual["folder"])
    before = study.settings()
    for call, message in (
        (lambda: study.result("rsa"), "several results"),
        (lambda: study.result("rsa", participant="p9"), "no result"),
        (lambda: study.result("group", layer=1), "no result"),
        (lambda: study.result("region", measure="size"), "option region: Field required"),
        (lambda: study.result("region", measure="size", region="x"), "left superior temporal"),
        (lambda: study.run("grop"), 'no step "grop".*"rsa", "group"'),
        (lambda: study.change(group={"seeds": 1}), "group.seeds"),
        (lambda: study.change(tested=["x"], group={"permutations": 0}), "group.permutations"),
        (lambda: study.change(stimuli=pd.DataFrame({"size": [1]})), 'no column "id"'),
        (lambda: study.change(items=study.stimuli()), "as `stimuli`"),
        (lambda: study.result("model rdms", measures=[]), "option measures"),
        (lambda: study.set_column("x", {"nobody": 1}), "nobody"),
        (lambda: study.set_column("sentence", {}), "another name"),
        (lambda: study.add_measure("gpt"), "'lstm'"),
        (lambda: api.Study(manual["folder"], create=True), "holds a study already"),
    ):
        with pytest.raises(api.InputError, match=message):
            call()
    assert study.settings() == before
    study.change(group={"seed": 7})
    for name in ("group", "overview"):
        with pytest.raises(api.InputError, match=r"is stale: the .* changed"):
            study.result(name)


def test_items_go_out_and_come_back_and_keep_results_current(manual):
    study = api.Study(manual["folder"])
    items = study.stimuli()
    assert items["size"].to_dict() == dict(zip(IDS, SIZES, strict=True))
    study.change(stimuli=items.assign(note="=1+1"))
    study.set_column("x", pd.Series({"s2": 0.1 + 0.2, "s1": np.nan}))
    pd.testing.assert_frame_equal(study.stimuli()[items.columns], items)
    assert study.stimuli()["x"].dropna().to_dict() == {"s2": 0.1 + 0.2}
    assert set(study.status()["state"]) == {"current"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Later(Group):
    doubled: np.ndarray
    counts: np.ndarray


def test_a_new_kind_of_result_needs_no_code_and_simulation_is_marked_on_each_part(
    manual, monkeypatch
):
    def run(*given):
        for group in GROUP.run(*given):
            more = {"doubled": 2 * group.values, "counts": np.arange(6).reshape(2, 3)}
            yield Later(**vars(group) | {"simulated": True}, **more)

    monkeypatch.setattr(rsa_plan, "GROUP", replace(GROUP, name="later", result=Later, run=run))
    study = api.Study(manual["folder"])
    study.run("later")
    found = study.result("later")
    np.testing.assert_array_equal(found["doubled"]["value"], 2 * found["values"]["value"])
    assert found["counts"].query("axis_0 == 1 and axis_1 == 0")["value"].item() == 3
    assert found["simulated"] is True
    assert {*found["doubled"]["data"], *found["counts"]["data"]} == {"simulated"}
    monkeypatch.undo()
    parts = marked(api.Study(manual["folder"]).result("group"), True)
    assert {parts[name].comment for name in ("map", "labels")} == {"simulated"}
    assert {*parts["clusters"]["data"]} == {"simulated"}


def test_sensors_come_as_an_evoked_with_their_names(tmp_path):
    made = sensor_study(tmp_path)
    StudyFolder(tmp_path / "study").save(made.edited(recordings=made.recordings[:1]))
    study = api.Study(tmp_path / "study")
    study.change(searchlight={"radius_mm": 0})
    study.run()
    fit = study.result("rsa")["map"]
    assert isinstance(fit, mne.Evoked)
    assert fit.ch_names[fit.copy().crop(0.04, 0.06).data.mean(axis=1).argmax()] in LEFT_SENSORS


def test_an_evoked_keeps_times_that_lie_between_samples():
    places = [(80, 0, 0), (-80, 0, 0), (0, 80, 0), (0, 0, 80)]
    layout = sensor_layout(Sensor(name, *at) for name, at in zip("abcd", places, strict=True))
    values = SourceMap(
        left=np.array([1, 3]), right=ICO3[:0], start_ms=13, step_ms=10, values=np.ones((2, 2))
    )
    evoked = mne_map(values, layout)
    assert evoked.times == pytest.approx([0.013, 0.023])
    assert evoked.ch_names == ["b", "d"]


def test_the_lstm_steps_label_the_wired_unit(tmp_path):
    write_network(tmp_path / "wired.safetensors", wired_network(), {})
    write_agreement(tmp_path / "nounpp.txt", nounpp_items())
    trees = generate_trees(default_grammar(), count=12, per_cell=0, seed=0, progress=Progress())
    (tmp_path / "trees.txt").write_text(TreeSet(trees.sentences).text, "utf-8")
    study = api.Study(tmp_path / "study", create=True)
    lstm = {"model": tmp_path / "wired.safetensors", "ablated": [NUMBER_UNIT]}
    study.change(agreement=tmp_path / "nounpp.txt", trees=tmp_path / "trees.txt", lstm=lstm)
    study.change(lstm={"random_groups": {"groups": 5}})
    for step in ("cumulative", "random groups", "tree depth"):
        study.run(step)
    live = study.result("agreement")["scores"].query("network == 'ablated'")
    assert live["accuracy"].min() < 0.9
    for table in (
        study.result("sweep")["scores"].query("unit == @NUMBER_UNIT"),
        study.result("random groups")["tests"],
    ):
        columns = ["set", "condition", "accuracy"]
        assert table[columns].to_numpy().tolist() == live[columns].to_numpy().tolist()
    assert study.result("cumulative")["ranking"]["unit"][0] == NUMBER_UNIT
    units = study.result("tree depth")["units"]["unit"]
    assert units.tolist() == list(range(1, wired_network().units + 1))
