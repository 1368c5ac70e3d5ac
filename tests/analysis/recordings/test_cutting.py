import mne
import numpy as np
import pandas as pd
import pytest
from lab_making import assert_same, cap_info, enrolled, signals, write_rows
from making import IDS

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.choices import Cut, Keep

EVENTS = 1000 + 2000 * np.arange(12)  # in ms
ONSETS = dict(zip(IDS, 300.0 + 37 * np.arange(12), strict=True))
ON_SCALP = {"space": "sensors", "id_column": "event"}


def save_raw(folder, data, rate=1000, bad=None):
    raw = mne.io.RawArray(data, cap_info(rate), first_samp=4321).set_meas_date(1e9)
    notes = mne.Annotations(EVENTS / 1000, 0, IDS)
    if bad:
        notes.append(*bad, "BAD_blink")
    raw.set_annotations(notes).save(folder / "p_raw.fif", fmt="double")
    return folder / "p_raw.fif"


@pytest.fixture(scope="module")
def data():
    return np.random.default_rng(0).standard_normal((32, 25_000)) + np.arange(32)[:, None]


def test_epochs_equal_mne_with_the_delay_and_the_baseline_before_the_sentence(data, tmp_path):
    path, cut = save_raw(tmp_path, data), Cut(role="V1", delay_ms=26, rate_hz=0)
    ours = enrolled(path, onsets=ONSETS, cut=cut, **ON_SCALP)
    raw = mne.io.read_raw(path, preload=True).reorder_channels(list(ours.space.channels))
    sounds = mne.event.shift_time_events(mne.events_from_annotations(raw)[0], None, 0.026, 1000)
    words = sounds + np.outer(list(ONSETS.values()), [1, 0, 0]).astype(int)
    before = mne.Epochs(raw, sounds, tmin=-0.2, tmax=0, baseline=None).get_data()
    theirs = mne.Epochs(raw, words, tmin=-0.03, tmax=0.63, baseline=None).get_data()
    assert_same(signals(ours), theirs - before.mean(axis=2, keepdims=True), 1e-9)
    assert (ours.contents.start_ms, ours.contents.end_ms) == (-30, 630)

    whole = mne.Epochs(raw, sounds - [26, 0, 0], tmin=-0.2, tmax=1.5, baseline=None, preload=True)
    whole.metadata = pd.DataFrame({"id": IDS})
    whole.save(tmp_path / "p-epo.fif", fmt="double")
    again = enrolled(tmp_path / "p-epo.fif", onsets=ONSETS, cut=cut, space="sensors")
    assert_same(signals(again), signals(ours), 1e-9)


@pytest.mark.parametrize("rate", [1000, 512, 600.615])
def test_resampling_keeps_the_timing_and_removes_what_would_alias(tmp_path, rate):
    seconds = np.arange(round(25 * rate)) / rate
    wave = 1000 + np.sin(2 * np.pi * 11 * seconds) + np.sin(2 * np.pi * 170 * seconds)
    path = save_raw(tmp_path, np.tile(wave, (32, 1)), rate)
    ours = enrolled(path, onsets=ONSETS, cut=Cut(role="V1", baseline_ms=0), **ON_SCALP)
    assert (ours.contents.start_ms, ours.contents.step_ms, ours.contents.samples) == (-30, 5, 133)
    # The event and the word each fall on the recording's nearest sample.
    onsets = np.array(list(ONSETS.values()))
    zeros = (np.round(EVENTS * rate / 1000) + np.round(onsets * rate / 1000)) / rate
    expected = np.sin(2 * np.pi * 11 * (zeros[:, None] + np.arange(-6, 127) / 200))
    np.testing.assert_allclose(signals(ours)[:, 0] - 1000, expected, atol=0.01)


@pytest.mark.parametrize("blink", [3.6, 3.1], ids=["in the epoch", "after the baseline"])
def test_bad_stretches_and_blank_onsets_lose_their_items_by_name(data, tmp_path, blink):
    path = save_raw(tmp_path, data, bad=(blink, 0.1))
    onsets = {**ONSETS, "s5": np.nan, "s12": 1900.0}
    match = enrolled(path, onsets=onsets, cut=Cut(role="V1"), **ON_SCALP).match
    assert len(match.trials) == 9
    assert match.details() == [
        "Left out 1 item with no V1 onset: s5.",
        "Left out 2 items with a bad stretch, a pause or the data's edge in the baseline, the "
        "epoch or between: s12, s2.",
    ]


def test_times_in_the_wrong_unit_are_refused(data, tmp_path):
    path, seconds = save_raw(tmp_path, data), {item: t / 1000 for item, t in ONSETS.items()}
    with pytest.raises(InputError, match=r'"V1 onset" is below 10, so .* in seconds'):
        enrolled(path, onsets=seconds, cut=Cut(role="V1"), **ON_SCALP)
    events = write_rows(tmp_path / "e.tsv", ["onset", "event"], *zip(EVENTS, IDS, strict=True))
    with pytest.raises(InputError, match=r"Most onsets in .*e\.tsv lie beyond the 25 s"):
        enrolled(path, events=events, cut=Cut(), **ON_SCALP)
    with pytest.raises(InputError, match="is continuous"):
        enrolled(path, **ON_SCALP)


def test_events_out_of_order_are_not_paired_with_a_log(data, tmp_path):
    rows = [[time / 1000, "word"] for time in EVENTS[[0, 2, 1, *range(3, 12)]]]
    events = write_rows(tmp_path / "e.tsv", ["onset", "kind"], *rows)
    log = write_rows(tmp_path / "log.tsv", ["event"], *zip(IDS))
    with pytest.raises(InputError, match=r'e\.tsv, line 4, column "onset": .* Sort the events'):
        enrolled(save_raw(tmp_path, data), events=events, log=log, cut=Cut(), **ON_SCALP)


def test_real_events_pair_with_their_log_by_order(shared_data, tmp_path):
    events, log = (
        shared_data / f"word-times/sub-001_task-words_{k}.tsv" for k in ("events", "beh")
    )
    heard = pd.read_csv(events, sep="\t").query("value in (162, 163)")
    words = pd.read_csv(log, sep="\t", keep_default_na=False).query("Event_Type == 'Sound'").Code
    # Each sample holds its own time, so an epoch shows where it was cut.
    clock = np.arange(round(50 * heard.onset.max()) + 100) / 50
    raw = mne.io.RawArray(np.tile(clock, (16, 1)), cap_info(50, "biosemi16"))
    raw.save(tmp_path / "p_raw.fif")
    choices = {"space": "sensors", "events": events, "log": log, "id_column": "Code"}
    choices["cut"] = Cut(start_ms=0, end_ms=0, baseline_ms=0)
    with pytest.raises(InputError, match=r"events\.tsv gives 1,097 events, .* gives 1,194 rows"):
        enrolled(tmp_path / "p_raw.fif", list(words), **choices)
    choices["keep_log"] = [Keep(column="Event_Type", values=("Sound",))]
    choices["keep_events"] = [Keep(column="trial_type", values=("item", "item_post_probe"))]
    ours = enrolled(tmp_path / "p_raw.fif", list(words), **choices)
    assert len(ours.match.trials) == 1000
    np.testing.assert_allclose(signals(ours, words)[:, 0, 0], heard.onset, atol=0.0101)
