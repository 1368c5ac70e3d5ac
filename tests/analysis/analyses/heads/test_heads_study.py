"""A transformer's units by command, by script and in the report."""

from dataclasses import replace

import pandas as pd
import pytest
from circuit_making import WIRED_HEAD, WIRED_NEURON, circuit_items, random_model, wired_model

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.heads.steps import HEAD_CURVE, HEAD_GROUPS, HEAD_SWEEP
from syntrace.analysis.cli import main
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.reference import Reference
from syntrace.analysis.scripting.script import write_script
from syntrace.analysis.stimuli.agreement import write_agreement
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.current import current_result
from syntrace.analysis.study.rebuilding import rebuild
from syntrace.analysis.study.report_parts import Section
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.snapshot import Snapshot

STEPS = "neuron screen", "transformer cumulative", "transformer random groups", "patching"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("heads")
    write_agreement(folder / "nounpp.txt", circuit_items())
    return folder / "nounpp.txt", wired_model(folder / "wired")


def command(name, files, out, *flags):
    return main([name, str(files[0]), "--model", str(files[1]), "--out", str(out), *flags])


def finished(path, model, items, **settings):
    own = {"model": model, "random_groups": {"groups": 5}, "screen": {"best": 2}, **settings}
    study = Study(agreement=AgreementSet(tuple(items)), transformer=own, wanted=STEPS)
    (folder := StudyFolder(path)).save(study)
    run_study(folder, study, 1, Progress(), RunLog())
    return Snapshot(folder, study)


def sections_of(snapshot):
    sections = {name: Section(name) for name in ("LSTM", "Transformer")}
    for analysis in Study.analyses():
        if analysis.section in sections:
            store, standing = snapshot.folder.results, snapshot.standing
            analysis.report(sections[analysis.section], store, standing, Progress())
    return sections.values()


@pytest.mark.parametrize("ablation", ["mean", "zero"])
def test_the_commands_and_a_study_agree(files, tmp_path, ablation):
    flags, off = ("--ablation", ablation), f"{WIRED_HEAD},{WIRED_NEURON}"
    assert command("agreement", files, tmp_path, *flags, "--ablate", off) == 0
    assert command("sweep", files, tmp_path, *flags, "--ablate", WIRED_NEURON) == 0
    scores, swept = (pd.read_csv(tmp_path / f"{n}.tsv", sep="\t") for n in ("accuracy", "sweep"))
    study = api.Study(tmp_path / "study", create=True)
    own = {"model": files[1], "ablation": ablation, "ablated": off}
    study.change(agreement=files[0], transformer=own)
    scripted = study.result("transformer agreement")["scores"].query("network == 'ablated'")
    assert scores.accuracy.tolist() == [1, 0, 0, 1]
    assert swept.unit.nunique() == 12
    for table in (swept.query("unit == @WIRED_HEAD"), scripted):
        assert table.margin.tolist() == pytest.approx(scores.margin.tolist(), abs=1e-4)


def test_random_groups_score_the_items_that_the_curve_holds_out(files, tmp_path):
    done = finished(tmp_path, files[1], circuit_items(), ablated=WIRED_HEAD, curve={"seed": 3})
    curve, test = (current_result(done, step) for step in (HEAD_CURVE, HEAD_GROUPS))
    assert test.margins[:2] == pytest.approx(curve.margin[:2], abs=1e-5)
    assert test.margins[0] != pytest.approx(
        current_result(done, HEAD_SWEEP).intact_margin, abs=1e-5
    )


def test_one_models_flags_are_refused_for_the_other(files, tmp_path, capsys):
    for model, flags, message in (
        (files[1], ["--ablate", "22"], "no unit of this model"),
        (files[1], ["--warm-up", str(files[0])], "are for an LSTM"),
        ("lstm", ["--ablation", "mean"], "always zeroed"),
        ("lstm", ["--ablate", "L1H1"], "L1H1"),
        ("missing.pt", [], "missing.pt"),
    ):
        assert command("agreement", (files[0], model), tmp_path / "out", *flags) != 0
        assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_the_report_scripts_and_figures_are_of_the_transformer_alone(files, tmp_path):
    snapshot = finished(tmp_path / "study", files[1], circuit_items(), ablated=[WIRED_HEAD])
    lstm, own = sections_of(snapshot)
    assert not (lstm.exhibits or lstm.methods or own.missing)
    assert [each.plot.title[:5] for each in own.exhibits] == ["wired"] * 8
    assert any(f"100% intact and 50% without {WIRED_HEAD}" in each.text for each in own.findings)
    assert any("5 random groups, which is too few" in each.text for each in own.findings)
    assert str(files[1].parent) not in " ".join(own.methods)
    for address, part in (
        (Address("head sweep"), "ranking"),
        (Address("transformer traces", units=[WIRED_HEAD], sentence="The boy"), "traces"),
    ):
        exec(write_script(snapshot, address), names := {})
        assert names["result"][part]["unit"][0] == WIRED_HEAD

    zeroed = snapshot.study.edited(**snapshot.study.studied_with(ablation="zero"))
    status = replace(snapshot, study=zeroed).standing.status
    assert [task.step.name for task in status if status[task].state == "current"] == ["patching"]
    with pytest.raises(api.InputError, match="It is of gpt2"):
        rebuild(snapshot, Reference(kind="transformer curve", options={"model": "gpt2"}))


def test_a_masked_model_takes_pairs_that_say_nothing_of_number(tmp_path):
    random_model(tmp_path / "masked", "bert")
    items = [
        replace(item, task="own", condition="all", wrong=item.correct, wrong_context=twin.context)
        for item, twin in zip(circuit_items()[::4], circuit_items()[2::4], strict=True)
    ]
    snapshot = finished(tmp_path / "study", tmp_path / "masked", items, ablated=["L1attn"])
    _, own = sections_of(snapshot)
    assert (len(own.exhibits), own.missing) == (7, [])
    assert "singular" not in " ".join(each.caption for each in own.exhibits)
