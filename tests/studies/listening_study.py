"""The saved study on the sensors: words of sentences as trials, and a story with its sound."""

import mne
import numpy as np
import pandas as pd
from scipy.io import wavfile
from story_making import write_textgrid
from study_parts import PEOPLE, figure, finish, new_study

from syntrace.analysis.recordings.story_simulation import (
    CHANNELS,
    MONTAGE,
    Response,
    SimulatedPart,
    StorySimulation,
)
from syntrace.analysis.study.address import Address

NAMES = list(CHANNELS[:4])
SENTENCES = [
    f"{subject} {verb} us"
    for subject in ("The boy", "A woman", "Some doctors")
    for verb in ("met", "helped")
]
TEXT = " ".join(["The boy saw a small boat.", "Then the woman near the river called him."] * 6)
ONSETS = 0.5 + np.cumsum(np.random.RandomState(0).randint(4, 12, len(TEXT.split()))) / 20
SURPRISAL = "Surprisal (LSTM)"
SCRIPTED = (Address("erps"), Address("response function"), Address("encoding"))


def _add_story(study, data):
    (text := data / "tale.txt").write_text(TEXT)
    times = write_textgrid(data / "tale.TextGrid", TEXT.split(), ONSETS)
    loud = np.repeat(np.random.RandomState(1).randint(129, 255, round(ONSETS[-1] + 1) * 2), 500)
    wavfile.write(sound := data / "tale.wav", 1000, loud.astype(np.uint8))
    study.add_story(text, times, sound)
    heard = SimulatedPart(event="A", onsets=ONSETS.round(2).tolist())
    reading = {"rate_hz": 20, "band": {"highpass_hz": 0.5}, "story_part": "tale"}
    for seed, name in enumerate(PEOPLE):
        recipe = StorySimulation(
            seed=seed, parts=[heard], responses=[Response(peak_ms=100)], channels=4, rate_hz=20
        )
        (path := data / f"{name}-story.simulation.json").write_text(recipe.model_dump_json())
        study.add_listeners(path, starts={"tale": "A"}, participant=name, **reading)


def _add_trials(study, data):
    """The later samples follow each word's length."""
    words = pd.DataFrame({"id": np.repeat([*"abcdef"], 4), "word_pos": [1, 2, 3, 4] * 6})
    lengths = [len(word) for sentence in SENTENCES for word in sentence.split()]
    effects = np.multiply.outer(lengths, np.outer([1, 1, 0, 0], [0, 1, 1]))
    info = mne.create_info(NAMES, 20, "eeg").set_montage(MONTAGE)
    for seed, name in enumerate(PEOPLE):
        signals = (effects + np.random.RandomState(seed).standard_normal(effects.shape)).round(1)
        epochs = mne.EpochsArray(1e-6 * signals, info, tmin=-0.05, metadata=words, verbose="error")
        epochs.save(path := data / f"{name}-epo.fif", verbose="error")
        study.add_recording(name, path, space="sensors", epoch="words")


def make(place):
    study, data = new_study(place, "Model-written sentences and a story, with simulated EEG.")
    table = {"id": [*"abcdef"], "sentence": SENTENCES, "condition": ["met", "helped"] * 3}
    study.change(stimuli=pd.DataFrame(table), propose_sets=False, word_models=["lstm"])
    _add_story(study, data)
    _add_trials(study, data)
    study.set_covariate("age", dict(zip(PEOPLE, (24, 999, 31), strict=True)))
    words = {"epoch": "words"}
    encoding = words | {"model": "lstm", "controls": ["Position"], "components": 2, "folds": 3}
    lesion = {"units": [70, 71], "random": 2}
    lags = {"start_ms": 0, "end_ms": 150}
    contrast = {"predictors": ["condition"], "levels": {"condition": ["met", "helped"]}}
    study.change(
        missing_values={"age (participant)": [999]},
        erp=words | {"by": "condition", "channels": ["Cz"], "negative_up": True},
        regressions=[words | {"predictors": ["Length"], "baseline_ms": [-50, -50]}],
        windows=[words | contrast | {"places": ["Cz", "Pz"], "start_ms": 0, "end_ms": 50}],
        responses=[lags | {"predictors": [SURPRISAL], "controls": ["Envelope"]}],
        encodings=[encoding | {"last_layer": 1}],
        encoding_lesions=[encoding | {"units": [1, 2], "random": 2}],
        lesions=[
            lesion | words | {"of": "surprisal", "baseline_ms": [-50, -50], "controls": ["Length"]},
            lesion | lags | {"of": "response", "epoch": "story"},
        ],
    )
    study.save()
    study.run(threads=1)
    [encoded] = study.status().query("step == 'encoding'")["measure"]
    layers = {"kind": "encoding layers", "options": words | {"measure": encoded}}
    waves = {"kind": "erps", "options": {"view": "waves", "choices": study.settings()["erp"]}}
    study.change(figures=[figure(layers, waves)])
    finish(study, place, SCRIPTED)
