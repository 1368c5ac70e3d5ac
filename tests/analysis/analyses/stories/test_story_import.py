import json
import shutil

import numpy as np
import pytest
from epochs_making import make_inverse
from scipy.io import wavfile
from story_making import (
    TEXTS,
    listeners_of,
    onsets_of,
    plan_of,
    saved,
    story_raw,
    story_recording,
    story_study,
    write_textgrid,
)

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.stimuli.report import stimuli_section
from syntrace.analysis.analyses.stories.importing import StoryFiles, bring_story
from syntrace.analysis.analyses.stories.report import story_section
from syntrace.analysis.analyses.stories.source import story_source
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.choices import Band
from syntrace.analysis.recordings.story_simulation import SimulatedPart, StorySimulation
from syntrace.analysis.study.moved_files import find_moved
from syntrace.analysis.study.report_parts import Section
from syntrace.analysis.study.status import study_status

WORDS, ONSETS = TEXTS["one"].split(), onsets_of("one")


def brought(folder, **files):
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text, "utf-8")
    paths = sorted(path for path in folder.iterdir() if path.is_file())
    found = bring_story(Study(), StoryFiles.by_their_endings(paths), Progress())
    return found, np.array([*Study().edited(**found.changes).word_onsets().values()]) / 1000


def whisper(words, onsets):
    pairs = zip(words, onsets, strict=True)
    return json.dumps({"words": [{"word": w, "start": at, "end": at + 0.1} for w, at in pairs]})


@pytest.mark.parametrize(("heading", "scale"), [("onset", 1), ("Start", 1000), ("onset_ms", 1000)])
def test_a_table_of_times_in_either_unit(tmp_path, heading, scale):
    rows = (f"{word},{scale * onset:g}" for word, onset in zip(WORDS, ONSETS, strict=True))
    table = "\n".join([f"word,{heading}", *rows])
    found, onsets = brought(tmp_path, tale_txt=TEXTS["one"], times_csv=table)
    assert found.parts == ["tale"]
    np.testing.assert_allclose(onsets, ONSETS)


def test_a_transcript_may_mishear_drop_and_split_a_few_words(tmp_path):
    heard, times = ["the", "kipper", *WORDS[2:8], *WORDS[9:]], [*ONSETS[:8], *ONSETS[9:]]
    heard[16:17], times[16:17] = ["la", "mp"], [times[16], times[16] + 0.1]
    found, onsets = brought(tmp_path, a_txt=f"Title\n{TEXTS['one']}", a_json=whisper(heard, times))
    np.testing.assert_allclose(onsets, [np.nan, *ONSETS[:8], np.nan, *ONSETS[9:]])
    assert found.remarks["a"] == 'No time for 2 words, left out: "Title" (1), "boat" (10).'


def test_a_transcript_can_give_the_text(tmp_path):
    words = ["[music]", "Silence.", *WORDS[2:]]
    found, onsets = brought(tmp_path, a_json=whisper(words, ONSETS))
    assert found.changes["items"].items[0].words == tuple(words[1:])
    np.testing.assert_allclose(onsets, ONSETS[1:])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a_txt": TEXTS["two"], "a_json": whisper(WORDS, ONSETS)}, "differ too much"),
        ({"a_txt": "{\\rtf1 Once}"}, "no plain prose"),
        ({"a_csv": "word,onset\nA,0\nb,20\nc,40"}, "neither seconds nor ms"),
        ({"a_csv": "word,onset\nA,0\nb,1\nc,0.5"}, "line 4.*before the one above"),
        ({"a_csv": "word,onset,part\nA,0,x\nb,1,x\nc,2,y\nd,3,y"}, "run on from one"),
        ({"a_csv": "word,onset\n,0\n,1"}, "has nothing under"),
        ({"a_txt": "Once", "a_wav": "RIFF"}, "not a WAV file"),
    ],
)
def test_what_cannot_be_trusted_is_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        brought(tmp_path, **files)


def test_a_script_brings_a_story_that_is_reported_and_survives_a_move(tmp_path):
    data = tmp_path / "data"
    for seed, name in enumerate(("s1_one", "s1_two", "s2_two")):
        saved(story_raw([("7", name[3:], 1)], 19, seed=seed), data / f"{name}_raw.fif")
    for part, text in TEXTS.items():
        (data / f"{part}.txt").write_text(text)
        write_textgrid(data / f"{part}.TextGrid", text.split(), onsets_of(part))
        wavfile.write(data / f"{part}.wav", 2000, np.sin(np.arange(34_000.0)))
    script = api.Study(tmp_path / "study", create=True)
    assert script.add_story(*(p for p in data.iterdir() if p.suffix != ".fif")) == [*TEXTS]
    starts = dict.fromkeys(TEXTS, 7)
    assert script.add_listeners(data, starts=starts, delay_ms=20) == ["s1", "s2"]
    script.save()
    study, section = (folder := StudyFolder(tmp_path / "study")).load(), Section("Brain")
    for write in (story_section, stimuli_section):
        write(section, folder.results, study_status(folder, study, Progress()), Progress())
    methods = " ".join(section.methods)
    assert "whose segments were the units" in methods and "independent" not in methods
    for told in ("2 participants heard a story of 2 parts", "0.1 to 30 Hz", "200 µV", "of 20 ms"):
        assert told in methods
    assert [row[1] for row in section.samples[0][0].rows] == ["one, two", "two"]

    before = story_source(plan_of(study, tmp_path), ["Envelope", "Length"])
    shutil.move(data, tmp_path / "elsewhere")
    moves = find_moved(study, tmp_path / "elsewhere", Progress())
    after = story_source(
        plan_of(study.edited(**moves.changes_to(study)), tmp_path), ["Envelope", "Length"]
    )
    assert (after.problem, after.inputs) == ("", before.inputs)


def test_sources_are_mixed_from_a_few_orthonormal_components(tmp_path):
    make_inverse(tmp_path)
    part = SimulatedPart(event="A", onsets=ONSETS.tolist())
    path = tmp_path / "s1-story.simulation.json"
    path.write_text(StorySimulation(seed=0, parts=[part]).model_dump_json())
    on_cortex = {"space": "sources", "inverse": tmp_path / "s1-inv.fif", "average_reference": True}
    recording = story_recording(path, **on_cortex, band=Band(highpass_hz=1), bad_channels=["Oz"])
    [listener] = listeners_of(story_study(recording), tmp_path)
    basis, [heard] = listener.basis(), listener.parts
    assert (basis.shape, listener.unit, listener.simulated) == ((1284, 30), "nAm", True)
    np.testing.assert_allclose(basis.T @ basis, np.eye(30), atol=1e-9)
    sources = heard.read(100, 300)
    mixed = basis @ heard.read_components(100, 300)
    np.testing.assert_allclose(mixed, sources, atol=1e-6 * sources.std())
