"""`rsa` with several participants gives the verdict that a study does."""

import numpy as np
import pandas as pd
import pytest
from brain_making import CORE, SOURCES, sensor_study
from making import ICO3, command, refusal, write_items, write_trials

from syntrace.analysis import api

IDS = [f"i{number:02}" for number in range(24)]
PAIRS = np.arange(24) // 2
FLAGS = "--radius-mm", 20, "--radius-ms", 10


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Pairs share a pattern and a value of "paired". Only "real" has an effect of its own."""
    folder, random = tmp_path_factory.mktemp("lab"), np.random.default_rng(0)
    real, paired = random.standard_normal(24), random.standard_normal(12)[PAIRS]
    features = np.c_[np.cos(real), np.sin(real), np.eye(12)[PAIRS]]
    for person in range(8):
        data = random.standard_normal((24, len(SOURCES), 8))
        data[:, CORE] += np.tensordot(features, random.standard_normal((14, CORE.sum(), 8)), 1)
        write_trials(folder / f"p{person}", data.astype("f4"), IDS, vertices=(SOURCES, ICO3[:0]))
    words = [f"a{pair} b{pair} c{pair} {item}" for pair, item in zip(PAIRS, IDS, strict=True)]
    measures = {"real": real.round(4), "paired": paired.round(4)}
    write_items(folder / "sets.tsv", IDS, set=PAIRS, **measures)
    write_items(folder / "named.tsv", IDS, frame=PAIRS, **measures)
    write_items(folder / "words.tsv", IDS, sentence=words, **measures)
    return folder


def verdicts(lab, out, items, *flags):
    measures = "--measure", "real", "--measure", "paired"
    arguments = *sorted(lab.glob("p?")), "--items", lab / items, *measures, *FLAGS, *flags
    assert command("rsa", *arguments, "--out", out) == 0
    return pd.read_csv(out / "clusters.tsv", sep="\t")


def test_the_command_and_the_api_give_one_verdict_and_clusters_its_published_half(lab, tmp_path):
    table = verdicts(lab, tmp_path / "out", "sets.tsv")
    first = "measure cluster sign mass p p_participants p_items significant start_ms end_ms"
    assert list(table)[:10] == first.split()
    assert table["p"].equals(table[["p_participants", "p_items"]].max(axis=1))
    assert set(table.query("p_participants < 0.05")["measure"]) == {"real", "paired"}
    assert set(table.query("significant")["measure"]) == {"real"}

    study = api.Study(tmp_path / "study", create=True)
    study.change(stimuli=lab / "sets.tsv", tested=["real", "paired"])
    study.change(searchlight={"radius_mm": 20, "radius_ms": 10})
    for path in lab.glob("p?"):
        study.add_recording(path.name, path)
    study.run()
    for name, own in table.groupby("measure"):
        expected = study.result("group", measure=name)["clusters"]
        pd.testing.assert_frame_equal(
            own[[*expected]].reset_index(drop=True), expected, check_dtype=False
        )

    maps = sorted(tmp_path.glob("out/*/paired-lh.stc"))
    assert command("clusters", *maps, "--out", tmp_path / "half") == 0
    half = pd.read_csv(tmp_path / "half" / "clusters.tsv", sep="\t")
    assert half["p"].tolist() == table.query("measure == 'paired'")["p_participants"].tolist()


def test_sets_are_proposed_from_words_unless_declined_or_named(lab, tmp_path, capsys):
    given = verdicts(lab, tmp_path, "sets.tsv")
    pd.testing.assert_frame_equal(verdicts(lab, tmp_path, "words.tsv"), given)
    assert "12 sets of 2, proposed from the words" in capsys.readouterr().err
    pd.testing.assert_frame_equal(
        verdicts(lab, tmp_path, "named.tsv", "--set-column", "frame"), given
    )
    declined = verdicts(lab, tmp_path, "words.tsv", "--no-proposed-sets")
    assert set(declined.query("significant")["measure"]) == {"real", "paired"}


def test_a_study_proposes_sets_too_and_says_beside_the_result_if_they_are_declined(lab, tmp_path):
    study = api.Study(tmp_path, create=True)
    study.change(stimuli=lab / "words.tsv", tested=["paired"], searchlight={"radius_mm": 20})
    for path in lab.glob("p?"):
        study.add_recording(path.name, path)
    for propose in (True, False):
        study.change(propose_sets=propose)
        study.run()
        group = study.result("group")
        assert group["design"]["sets"].item() == (12 if propose else 24)
        assert any("Sets were declined" in note for note in group["notes"]) != propose
        assert group["clusters"]["significant"].any() != propose


def test_a_column_named_set_is_used_however_few_its_sets(lab, tmp_path, capsys):
    items = write_items(tmp_path / "few.tsv", IDS, set=np.arange(24) // 12, real=np.arange(24) % 7)
    flags = "--items", items, "--measure", "real", "--out", tmp_path
    assert command("rsa", *lab.glob("p[01]"), *flags) == 0
    assert "2 sets of 12" in capsys.readouterr().err


def test_the_people_and_the_values_are_settled_before_the_run(lab, tmp_path, capsys):
    random, layout = np.random.default_rng(1), {"vertices": (SOURCES, ICO3[:0])}
    few = write_trials(
        tmp_path / "few", random.normal(size=(5, len(SOURCES), 8)), IDS[:5], **layout
    )
    flags = "--items", lab / "sets.tsv", "--measure", "real", *FLAGS, "--out", tmp_path / "out"
    people = sorted(lab.glob("p[0-2]"))
    assert command("rsa", *people, few, *flags) == 0
    assert "few was left out for having only 5 items" in capsys.readouterr().err
    assert not (tmp_path / "out" / "few").exists()
    assert command("rsa", *people, few, *flags, "--include", "few") == 0
    assert (tmp_path / "out" / "few").exists()

    data = random.normal(size=(24, len(SOURCES), 16))
    fast = write_trials(tmp_path / "fast", data, IDS, step=0.005, **layout)
    assert "fast is sampled at 200 Hz" in refusal(capsys, "rsa", *people, fast, *flags)
    assert not (tmp_path / "out" / "fast").exists()

    coded = write_items(tmp_path / "coded.tsv", IDS, real=[-999, *range(23)])
    assert "--real-value=-999" in refusal(capsys, "rsa", people[0], *flags, "--items", coded)
    assert command("rsa", people[0], *flags, "--items", coded, "--real-value=-999") == 0


def test_the_default_radius_follows_the_sensors(tmp_path, capsys):
    people = [each.path for each in sensor_study(tmp_path).recordings]
    flags = (
        "--items",
        write_items(tmp_path / "items.tsv"),
        "--measure",
        "size",
        "--space",
        "sensors",
    )
    assert command("rsa", *people, *flags, "--out", tmp_path / "out") == 0
    errors = capsys.readouterr().err
    assert "Patch radius: 70 mm" in errors
    assert "one source only" not in errors
    assert pd.read_csv(tmp_path / "out" / "clusters.tsv", sep="\t")["significant"].any()
