"""Response functions from files: by command, and in a study."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from listener_making import (
    PLANTED,
    UNRELATED,
    USUAL_RESPONSES,
    planted_kernel,
    simulated_listeners,
)
from response_making import LAGS, planted, words, write_listener

from syntrace.analysis.analyses.response.frame import Frame
from syntrace.analysis.analyses.response.model import ResponseModel, ResponseSettings
from syntrace.analysis.analyses.response.step import RESPONSE, ResponseRequest
from syntrace.analysis.cli import main
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("story")
    words().assign(twin=lambda own: 3 * own.x).to_csv(folder / "words.tsv", sep="\t", index=False)
    paths = [str(write_listener(folder / f"p{n}_raw.fif", n)) for n in range(1, 7)]
    return [*paths, "--events", str(folder / "words.tsv"), "--start-ms=-50", "--end-ms=400"]


def test_the_command_finds_the_planted_response_and_not_its_likeness(files, tmp_path):
    model = "--predictor", "x", "--predictor", "copy", "--control", "kind"
    assert not main(["trf", *files, *model, "--out", str(tmp_path)])
    kernels, clusters = (
        pd.read_csv(tmp_path / n, sep="\t") for n in ("kernels.tsv", "clusters.tsv")
    )
    assert [*kernels][:5] == ["participant", "predictor", "place", "lag_ms", "weight"]
    assert kernels.groupby("predictor").size().to_dict() == dict.fromkeys(
        ["x", "copy", "word onset"], 6 * 5 * 10
    )
    means = kernels.query("place == 'Pz'").groupby(["predictor", "lag_ms"])["weight"].mean()
    assert means["x"].to_numpy() == pytest.approx(planted(means["x"].index), abs=0.25)
    assert abs(means["copy"]).max() < 0.25
    [found] = clusters.query("significant").itertuples()
    assert (found.predictor, found.sign, found.vertices) == ("x", 1, 2)
    assert (found.start_ms, found.peak_ms, found.end_ms) == (-50, 200, 400)
    assert found.p == max(found.p_participants, found.p_items)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--predictor x --control twin", "cannot be told from the rest"),
        ("--predictor kind", "holds categories: a, b, c"),
        ("--predictor x --control x", "both a predictor and a control"),
        ("--predictor nothing", "nothing"),
        ("--predictor x --end-ms -80", "must end after they start"),
    ],
)
def test_the_command_says_what_it_cannot_fit(files, tmp_path, capsys, flags, message):
    assert main(["trf", *files[5:], *flags.split(), "--out", str(tmp_path)])
    assert message in capsys.readouterr().err and not (tmp_path / "kernels.tsv").exists()


def test_folds_are_contiguous_and_a_gap_of_all_lags_lies_between_them():
    [person] = simulated_listeners(participants=1, seconds=900, channels=4, rate_hz=20)
    frame = Frame(ResponseModel(predictors=[PLANTED]), [person])
    [track], fold_of = frame.design(person).tracks, np.full(person.parts[0].samples, -1)
    for segment, start, stop in track.stretches:
        fold_of[start:stop] = frame.folds[segment]
    used = np.flatnonzero(fold_of >= 0)
    steps = np.diff(fold_of[used])
    assert len(track.stretches) > frame.segments == 20 and sorted(steps[steps != 0]) == [1] * 9
    assert (np.diff(used)[steps == 1] > len(frame.lags)).all()
    brief = replace(person.parts[0], good=np.arange(len(fold_of)) < 2000)
    with pytest.raises(InputError, match="cross-validation takes 3"):
        frame.design(replace(person, parts=(brief,)))


def test_two_categories_an_envelope_and_blanks_in_a_story_of_two_parts():
    [person] = simulated_listeners(1, 1, 200, parts=2, channels=4, rate_hz=20, noise_uv=1, spread=0)
    random, parts = np.random.default_rng(0), []
    for part in person.parts:
        sign = np.where(part.values[UNRELATED] > 0, "high", "low")
        sign[::50], loudness = "", random.normal(size=part.samples)
        signal = part.signals.arrays[part.number]
        signal[:, 2:] += 3 * loudness[:-2]
        signal[:, part.onset_samples[sign == "high"] + 1] += 4
        values = {**part.values, "sign": sign}
        parts.append(replace(part, values=values, continuous={"Envelope": loudness}))
    model = ResponseModel(predictors=["Envelope", "sign", PLANTED], **LAGS | {"end_ms": 600})
    people = [replace(person, parts=tuple(parts))]
    requests = pickle.loads(
        pickle.dumps([ResponseRequest(n, people, {}, ()) for n in model.tested])
    )
    sound, sign, word = RESPONSE.run(ResponseSettings(model=model), requests, 2, Progress())
    assert sound.kernels[0, :, sound.lag_at(100)] == pytest.approx(3, abs=0.2)
    assert sign.kernels[0, :, sign.lag_at(50)] == pytest.approx(4, abs=0.6)
    assert sign.units[0] == "µV, high − low" and "with a blank cell" in sign.notes[0]
    truth = planted_kernel(person, USUAL_RESPONSES[1], word.lags_ms)
    assert np.corrcoef(word.kernels[0].ravel(), truth.ravel())[0, 1] > 0.9
    assert len(sound.significant) and sound.marks == ["one participant"]
