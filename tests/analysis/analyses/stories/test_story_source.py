import pickle
import shutil

import numpy as np
import pytest
from listener_making import (
    PLANTED,
    USUAL_RESPONSES,
    planted_kernel,
    simulated_listeners,
)
from scipy.io import wavfile
from story_making import (
    NAMES,
    TEXTS,
    listeners_of,
    mean_response,
    onsets_of,
    plan_of,
    saved,
    story_raw,
    story_recording,
    story_study,
)

from syntrace.analysis.analyses.stories.events import listeners_from_events
from syntrace.analysis.analyses.stories.source import story_source
from syntrace.analysis.analyses.stories.state import ENVELOPE, Sound
from syntrace.analysis.analyses.trials.source import trial_source
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.choices import (
    FILE_START,
    STORY_BAND,
    Rejection,
    Start,
    StorySettings,
)
from syntrace.analysis.recordings.recording import Recording

BOTH = [("A", "one", 1.0), ("B", "two", 20.0)]
CZ = sorted(NAMES).index("Cz")


def one_listener(folder, raw, **choices):
    recording = story_recording(saved(raw, folder / "s1_raw.fif"), **choices)
    [listener] = listeners_of(story_study(recording), folder)
    return listener


def assert_timed(part):
    response = mean_response(part, CZ)
    assert response.argmax() == 20
    assert response[20] - response[5] == pytest.approx(20, abs=1)


def test_parts_in_any_order_and_files_keep_their_times_and_segments(tmp_path):
    files = {
        "s1_raw.fif": story_raw(BOTH, delay=0.046),
        "s2_raw.fif": story_raw([("B", "two", 2.0), ("A", "one", 19.5)], 40, 512, 1, delay=0.046),
        "s3_1_raw.fif": story_raw([("B", "two", 3.0)], 20, seed=2, delay=0.046),
        "s3_2_raw.fif": story_raw([("A", "one", 1.0)], 20, seed=3, delay=0.046),
        "s4_raw.fif": story_raw([("A", "one", 1.0)], 20, seed=4, delay=0.046),
    }
    choices = {"story": StorySettings(delay_ms=46), "band": STORY_BAND}
    a, b, c, run, d = (story_recording(saved(r, tmp_path / n), **choices) for n, r in files.items())
    study = story_study(d, b, a, c.changed(runs=[run]))
    listeners = pickle.loads(pickle.dumps(listeners_of(study, tmp_path, ["Length"])))
    assert [[part.item for part in each.parts] for each in listeners] == [*[[*TEXTS]] * 3, ["one"]]
    for part in (part for each in listeners for part in each.parts):
        assert_timed(part)
        assert part.good.all()
        assert part.values["Length"].tolist() == [
            len(word.strip(".")) for word in TEXTS[part.item].split()
        ]
        assert part.segments == listeners[0].parts[part.item == "two"].segments
    segments = [segment for part in listeners[0].parts for segment in part.segments]
    assert [segment.number for segment in segments] == list(range(6))
    assert "from 512 to 100 Hz" in " ".join(listeners[1].notes)


def test_words_are_trials_of_the_same_signal_with_segments_as_sets(tmp_path):
    raw = story_raw(BOTH, marks=[(5.0, 1.0, "BAD_blink")])
    plan = plan_of(story_study(story_recording(saved(raw, tmp_path / "s1_raw.fif"))), tmp_path)
    [observed] = trial_source(plan, "story", ["Position"]).load()
    part = story_source(plan, []).load()[0].parts[0]
    read, onsets = observed.read(slice(None), Progress()), onsets_of("one")
    clear = np.flatnonzero((onsets + 0.8 < 4) | (onsets - 0.1 >= 5))
    assert observed.values["Position"][: len(clear)].tolist() == (clear + 1).tolist()
    assert (observed.times_ms[0], observed.times_ms[-1]) == (-100, 800)
    at = part.onset_samples[clear[-1]]
    np.testing.assert_allclose(read.data[len(clear) - 1], part.read(at - 10, at + 81))
    assert observed.sets[len(clear) - 1] == f"segment {part.segments[-1].number + 1:03}"
    assert len(part.words) == len(onsets)


@pytest.mark.parametrize(
    ("heard", "repeats", "counting"),
    [
        ([("A", "two", 1.0), ("A", "one", 6.0)], False, 1),
        ([("A", "two", 1.0), ("A", "one", 20.0)], False, 1),
        ([("A", "one", 1.0), ("A", "one", 20.0)], True, 2),
    ],
)
def test_only_a_restart_counts_unless_parts_were_repeated(tmp_path, heard, repeats, counting):
    raw = story_raw(heard[-counting:], marks=[] if repeats else [(1.0, 0, "A")])
    listener = one_listener(
        tmp_path, raw, story=StorySettings(second_start="repeat" if repeats else "restart")
    )
    assert len(listener.parts) == counting
    for part in listener.parts:
        assert_timed(part)
    assert repeats or "was started 2 times" in " ".join(listener.notes)


def test_a_part_that_another_interrupts_is_left_out(tmp_path):
    listener = one_listener(tmp_path, story_raw(BOTH[1:], marks=[(14.0, 0, "A")]))
    assert [part.item for part in listener.parts] == ["two"]
    assert '"one" is left out' in " ".join(listener.notes)


def test_bad_stretches_swings_gaps_and_all_after_a_pause_are_left_out(tmp_path):
    raw = story_raw(BOTH, marks=[(3.0, 1.0, "BAD_move"), (27.0, 0, "EDGE boundary")])
    raw._data[1, 2000:2025] += 900e-6  # 7 s into the first part
    raw._data[2, 3250] = np.nan  # at 12 s
    raw._data[3] = 0
    listener = one_listener(tmp_path, raw, band=STORY_BAND, rejection=Rejection(eeg=200))
    one, two = listener.parts
    assert not one.good[[200, 299, 700, 710, 1200]].any()
    assert one.good[[199, 300, 640, 770, 1090, 1310]].all()
    assert two.good.tolist() == (np.arange(two.samples) < 700).tolist()
    data = one.read(0, one.samples)
    assert np.abs(data).max() < 25
    assert not data[:, ~one.good].any()
    assert data[sorted(NAMES).index(NAMES[3])].any()
    notes = " ".join(listener.notes)
    for told in ("was paused 7 s into", "most at Pz", "Interpolated 1 flat or NaN channel"):
        assert told in notes


def test_one_event_or_none_can_start_every_part(tmp_path):
    raw = story_raw([("go", "one", 1.0), ("go", "two", 20.0)])
    shared = [Start(part=part, event="go") for part in TEXTS]
    for part in one_listener(tmp_path, raw, starts=shared).parts:
        assert_timed(part)
    raw.annotations.append(38, 0, "go")
    with pytest.raises(InputError, match="has it 3 times"):
        one_listener(tmp_path, raw, starts=shared)
    bare, starts = story_raw([("", "two", 0)], 20), [Start(part=p, event=FILE_START) for p in TEXTS]
    [part] = one_listener(tmp_path, bare, starts=starts, story_part="two").parts
    assert_timed(part)
    with pytest.raises(InputError, match="Say which part each file holds"):
        one_listener(tmp_path, bare, starts=starts)
    with pytest.raises(InputError, match=r"No part of the story starts .* Its events are go"):
        one_listener(tmp_path, raw)


def test_a_processed_copy_is_refused(tmp_path):
    raws = [story_raw(BOTH, seed=seed, noise_uv=5) for seed in range(3)]
    raws.append(raws[0].copy().resample(125, verbose="warning"))
    recordings = [story_recording(saved(r, tmp_path / f"s{n}_raw.fif")) for n, r in enumerate(raws)]
    assert not story_source(plan_of(story_study(*recordings[:3]), tmp_path), []).problem
    problem = story_source(plan_of(story_study(*recordings), tmp_path), []).problem
    assert "s3 and s0 are one recording" in problem


def test_the_envelope_follows_the_sound_and_inputs_follow_contents(tmp_path):
    times, sounds = np.arange(5 * 8000) / 8000, []
    swell = np.exp(-0.5 * ((times - 2.5) / 0.1) ** 2) * np.sin(2 * np.pi * 441 * times)
    stereo = (2**14 * np.column_stack([swell, -swell])).astype(np.int16)
    for part, data in zip(TEXTS, (stereo, swell.astype(np.float32) / 2), strict=True):
        wavfile.write(tmp_path / f"{part}.wav", 8000, data)
        sounds.append(Sound(part=part, path=tmp_path / f"{part}.wav"))
    recording = story_recording(saved(story_raw(BOTH), tmp_path / "s1_raw.fif"))

    def source(recording=recording, sounds=sounds):
        return story_source(plan_of(story_study(recording, sounds=sounds), tmp_path), [ENVELOPE])

    one, two = (part.continuous[ENVELOPE] for part in source().load()[0].parts)
    expected = np.exp(-0.5 * ((np.arange(len(one)) / 100 - 2.5) / 0.1) ** 2) ** 0.6
    np.testing.assert_allclose(one / one.max(), expected, atol=0.01)
    np.testing.assert_allclose(two, one[: len(two)], atol=0.01 * one.max())
    before = source().inputs
    moved = recording.changed(path=shutil.copy(recording.path, tmp_path / "moved_raw.fif"))
    assert source(moved).inputs == before
    assert source(recording.changed(story=StorySettings(delay_ms=10))).inputs != before
    wavfile.write(sounds[0].path, 8000, stereo[::-1][9:])
    assert source().inputs != before
    assert "there is none for two" in source(sounds=sounds[:1]).problem


def test_listeners_from_a_table_of_events(tmp_path):
    onsets = 3 + onsets_of("one")
    rows = [f"{onset}\t0\tword\t{at}" for at, onset in enumerate(onsets)][::-1]
    table = tmp_path / "events.tsv"
    table.write_text("\n".join(["onset\tduration\ttype\trank", "6\t1\tBAD_x\tn/a", *rows]))
    recordings = []
    for seed, seconds in enumerate((22, 15)):
        raw = story_raw([("", "one", 3)], seconds, seed=seed, marks=[(9, 0, "boundary")])
        path = saved(raw, tmp_path / f"s{seed}_raw.fif")
        recordings.append(
            Recording(participant=f"s{seed}", path=path, events=table, space="sensors")
        )
    listeners, _ = listeners_from_events(recordings, ["rank"], StorySettings(), Progress())
    [whole], [short] = (each.parts for each in listeners)
    for part in (whole, short):
        assert_timed(part)
        assert part.values["rank"].tolist() == list(range(len(part.words)))
        assert part.good[[599, 700, 1000]].all()
        assert not part.good[600:700].any()
    assert short.script.segments == whole.script.segments[: len(short.words)]
    assert len(short.words) < len(whole.words)


def test_the_simulator_plants_what_it_says():
    [listener] = simulated_listeners(0, 1, 40, channels=4, noise_uv=0, drift_uv=0, spread=0)
    [part], lags = listener.parts, 10.0 * np.arange(150)
    expected = np.zeros((4, part.samples + 1))
    for response, sizes in zip(USUAL_RESPONSES, (1, part.values[PLANTED]), strict=True):
        impulses = np.zeros(part.samples)
        impulses[part.onset_samples] = sizes
        for row, kernel in enumerate(planted_kernel(listener, response, lags)):
            expected[row] += np.convolve(impulses, kernel)[: part.samples + 1]
    np.testing.assert_allclose(part.read(0, part.samples), expected[:, :-1], atol=1e-9)
