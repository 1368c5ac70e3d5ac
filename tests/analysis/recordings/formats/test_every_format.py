"""Each format that MNE reads, against MNE's preloaded recording."""

import re

import mne
import numpy as np
import pytest
from format_making import MARKS_PAUSES, MEG, WRITERS, made_for, read_with_mne
from lab_making import assert_same, enrolled, signals
from sensor_reading import run_of

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.choices import Cut
from syntrace.analysis.recordings.finding import find_participants
from syntrace.analysis.recordings.stages.channels import fitting_montage

WITHOUT_CODES = {"nicolet", "eximia"}


def written(name, folder, pauses=()):
    made = made_for(name, pauses)
    (folder := folder / "s é").mkdir()
    return made, WRITERS[name](folder, made)


def preloaded(name, path):
    with mne.use_log_level("error"):  # the reference's own remarks on these bare files
        raw = read_with_mne(name, path)
    return raw.rescale({"eeg": 1e-6}) if name == "eximia" else raw


def code_of(text):
    return int(re.findall(r"\d+", text)[-1])


@pytest.mark.parametrize("name", WRITERS)
def test_signals_and_events_are_those_of_mne_preloaded(tmp_path, name):
    made, path = written(name, tmp_path)
    assert find_participants(tmp_path, Progress()) == [path]
    raw, store = preloaded(name, path), run_of(path).store
    assert store.info.ch_names == raw.ch_names
    rows = [row for row, kind in enumerate(raw.get_channel_types()) if kind != "stim"]
    whole = raw.get_data(rows)
    for first, stop in ((0, 2000), (3, 11), (497, 1262), (1999, 2000)):
        np.testing.assert_allclose(
            store.stretch(first, stop)[rows], whole[:, first:stop], rtol=1e-6
        )
    if name in WITHOUT_CODES:
        return
    table = store.table()
    ours = zip(store.samples(range(len(table.rows))), table.texts("event"), strict=True)
    ours = sorted({(sample, code_of(text)) for sample, text in ours})
    if len(raw.annotations):
        events, _ = mne.events_from_annotations(raw, code_of, regexp=r"(?i)(?!new).*\d")
    else:
        events = mne.find_events(raw, shortest_event=1, mask=0xFFFF, initial_event=False)
    assert ours == [(at - raw.first_samp, code) for at, _, code in events.tolist()] == made.events
    assert store.contents().warnings == () or name in {"bci2000", "fil"}


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {"bci2000"}))
def test_each_format_reaches_the_searchlight(tmp_path, name):
    made, path = written(name, tmp_path)
    events = tmp_path / "events.tsv"
    starts = [100, 400, 900, 1300]
    events.write_text("onset\tid\n" + "".join(f"{at / made.rate}\ti{at}\n" for at in starts))
    info = run_of(path).store.info
    montage = "GSN-HydroCel-32" if name == "egi-raw" else fitting_montage(info)
    ids, cut = [f"i{at}" for at in starts], Cut(start_ms=0, end_ms=80, baseline_ms=0, rate_hz=0)
    person = enrolled(path, ids, space="sensors", montage=montage, events=events, cut=cut)
    assert person.contents.channels == ("mag" if name in MEG else "eeg")
    assert len(person.space.channels) == len(made.names)
    raw, ours = preloaded(name, path), signals(person, ids)
    theirs = raw.get_data(list(person.space.channels))
    assert_same(ours, np.array([theirs[:, at : at + ours.shape[2]] for at in starts]))


@pytest.mark.parametrize("name", sorted(MARKS_PAUSES))
def test_no_trial_reaches_across_a_pause(tmp_path, name):
    made, path = written(name, tmp_path, pauses=[500, 1000, 1500])
    store = run_of(path).store
    table, clear = store.table(), store.contents().clear
    samples = store.samples(range(len(table.rows)))
    assert sorted({*zip(samples, map(code_of, table.texts("event")), strict=True)}) == made.events
    lost = 10 * (name in ("fif", "mff"))
    ends = {at: (at + low, at + high) for at, (low, high) in zip(samples, clear, strict=True)}
    assert ends[451] == (0, 500)
    assert ends[702] == (500 + lost, 1000)
    assert ends[1751] == (1500 + lost, 2000)


@pytest.mark.parametrize("name", ["gdf", "nicolet", "eeglab", "brainvision-vectorised", "fif"])
def test_a_file_that_was_cut_short_is_refused_before_the_run(tmp_path, name):
    _, path = written(name, tmp_path)
    data = max(path.parent.iterdir(), key=lambda file: file.stat().st_size)
    data.write_bytes(data.read_bytes()[: data.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match=r"Copy.* again"):
        run_of(path).store.contents()


@pytest.mark.parametrize(("name", "bits"), [("cnt-16", 16), ("cnt-32", 32)])
def test_a_neuroscan_header_need_not_count_its_samples(tmp_path, name, bits):
    made, path = written(name, tmp_path)
    content = bytearray(path.read_bytes())
    content[864:868] = bytes(4)
    path.write_bytes(content)
    store = run_of(path).store
    assert f"Its samples were read as {bits}-bit numbers." in store.contents().notes
    assert_same(store.stretch(0, 2000), made.data, 0.01)
    assert run_of(path, sample_bits=48 - bits).store.length == 2000 * bits // (48 - bits)


def test_a_part_of_a_recording_points_to_its_main_file(tmp_path):
    _, path = written("brainvision", tmp_path)
    for ending in (".eeg", ".vmrk"):
        with pytest.raises(InputError, match=f"Choose {path.name} instead"):
            run_of(path.with_suffix(ending)).store.contents()


@pytest.mark.parametrize("name", ["ctf", "kit"])
def test_a_bad_meg_sensor_is_interpolated(tmp_path, name):
    made, path = made_for(name), tmp_path
    made.data[3] = 0
    events = tmp_path / "events.tsv"
    events.write_text("onset\tid\n1\ta\n2\tb\n3\tc\n4\td\n")
    cut = Cut(start_ms=0, end_ms=80, baseline_ms=0)
    person = enrolled(WRITERS[name](path, made), [*"abcd"], space="sensors", events=events, cut=cut)
    _, data, notes = person.read_items(slice(None), Progress())
    assert "by field mapping" in notes[0]
    assert data.std(axis=(0, 2)).min() > 1e-15


def test_ctf_counts_bad_stretches_from_their_own_trial(tmp_path):
    _, path = written("ctf-trials", tmp_path, pauses=[500, 1000, 1500])
    (path / "bad.segments").write_text("2\t0.6\t0.8\n")  # from the trigger, 0.4 s into the trial
    (path / "ClassFile.cls").write_text("NAME:\nBAD\nLIST OF TRIALS:\nTRIAL NUMBER\n  +3\n\n")
    store = run_of(path).store
    clear = dict(zip(store.samples(range(12)), store.contents().clear, strict=True))
    assert (clear[153], clear[702], clear[1751]) == ((-153, 347), (-202, 48), (0, 0))
