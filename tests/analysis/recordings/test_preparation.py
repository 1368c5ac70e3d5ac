"""The filter, the reference and the rejection, against MNE's."""

import mne
import numpy as np
import pandas as pd
import pytest
from lab_making import assert_same, cap_info, signals
from sensor_reading import CODES, NAMES, in_file_order, on_sensors, volts, write_fif

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.choices import Band, Cut, Rejection

CUT = Cut(start_ms=0, end_ms=500, baseline_ms=200, rate_hz=0)
BANDS = [(0.5, 30), (1, None), (None, 20)]


def drifting(seed=0):
    return volts(seed) + 1e-6 * volts(seed + 1).cumsum(axis=1) * 1e5 + 0.01


def by_mne(raw, **choices):
    events, _ = mne.events_from_annotations(raw, int, regexp=r"\d+$")
    return mne.Epochs(raw, events, None, -0.2, 0.5, baseline=(-0.2, 0), preload=True, **choices)


def ours(person):
    ids = [code for code in CODES if code in person.match.trials]
    return in_file_order(person, signals(person, ids))


@pytest.mark.parametrize(("low", "high"), BANDS)
@pytest.mark.parametrize("paused", [False, True])
def test_the_filter_equals_mnes_on_the_whole_recording(tmp_path, low, high, paused):
    data = drifting()
    data[:, 670:] += 0.02 * paused  # the step that a pause leaves
    marks = [(6.7, 0, "EDGE boundary")] * paused + [(2.6, 0.1, "BAD_blink")]
    path = write_fif(tmp_path / "p_raw.fif", data, marks)
    person = on_sensors(path, cut=CUT, band=Band(highpass_hz=low, lowpass_hz=high))
    theirs = by_mne(mne.io.read_raw(path, preload=True).filter(low, high))
    assert_same(ours(person), theirs.get_data(tmin=0), 1e-9)
    assert "MNE's default zero-phase FIR filter" in person.preparation()[0]


def test_epochs_are_filtered_as_mne_would_or_not_at_all(tmp_path):
    trials = volts(samples=1200).reshape(32, 12, 100).swapaxes(0, 1)
    epochs = mne.EpochsArray(trials, cap_info(), metadata=pd.DataFrame({"event": CODES}))
    epochs.save(path := tmp_path / "p-epo.fif", fmt="double")
    person = on_sensors(path, cut=None, band=Band(lowpass_hz=20))
    assert_same(ours(person), epochs.filter(None, 20).get_data(), 1e-9)
    with pytest.raises(InputError, match=r"33 s long, and would distort .* last 1 s"):
        on_sensors(path, cut=None, band=Band(highpass_hz=0.1))


@pytest.mark.parametrize(
    ("low", "high", "fault"),
    [(30, 1, "leave nothing"), (1, 50, "nothing above 50 Hz"), (60, None, "filtered at 60 Hz")],
)
def test_an_impossible_band_is_refused_before_the_run(tmp_path, low, high, fault):
    with pytest.raises(InputError, match=fault):
        on_sensors(write_fif(tmp_path / "p_raw.fif"), band=Band(highpass_hz=low, lowpass_hz=high))


def test_a_flat_channel_is_still_found_after_a_filter_and_a_reference(tmp_path):
    data = drifting()
    data[[3, 9]] = 0.003
    choices = {"band": Band(highpass_hz=1), "reference": ["T7"]}
    person = on_sensors(write_fif(tmp_path / "p_raw.fif", data), cut=CUT, **choices)
    assert "Interpolated 2 flat" in person.read_items(slice(None), Progress()).notes[0]


@pytest.mark.parametrize("reference", [["T7", "T8"], ["Cz"]])
def test_the_reference_equals_mnes(tmp_path, reference):
    data = volts()
    data[NAMES.index("Fz")] = 0  # the recording's own reference, which the new one gives back
    path = write_fif(tmp_path / "p_raw.fif", data)
    person = on_sensors(path, cut=CUT, reference=[name.upper() for name in reference])
    theirs = by_mne(mne.io.read_raw(path, preload=True).set_eeg_reference(reference))
    assert_same(ours(person), theirs.get_data(tmin=0), 1e-9)
    assert "re-referenced to" in person.preparation()[0]


def test_a_reference_that_is_absent_bad_or_nan_is_refused(tmp_path):
    data = volts()
    data[NAMES.index("T7")] = np.nan
    raw = mne.io.read_raw(path := write_fif(tmp_path / "p_raw.fif", data))
    with pytest.raises(InputError, match='has no channel "M1"'):
        on_sensors(path, reference=["M1"])
    with pytest.raises(InputError, match="T7 holds NaN"):
        signals(on_sensors(path, reference=["T7"]), CODES)
    raw.info["bads"] = ["T8"]
    raw.save(path := tmp_path / "q_raw.fif")
    with pytest.raises(InputError, match='marks as bad its channel "T8"'):
        on_sensors(path, reference=["T8"])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("reference", ["", "average", "T7"])
def test_the_rejected_trials_are_mnes(tmp_path, seed, reference):
    raw = mne.io.read_raw(write_fif(tmp_path / "a_raw.fif", drifting(seed)), preload=True)
    raw.apply_function(lambda signal: 100 * signal, "Pz").info["bads"] = ["Pz"]
    raw.save(path := tmp_path / "p_raw.fif", fmt="double")
    raw.filter(1, 30)
    if reference:
        raw.set_eeg_reference(reference if reference == "average" else [reference])
    sizes = np.ptp(by_mne(raw).get_data("eeg"), axis=2).max(axis=1)
    limit = 1e6 * np.median(sizes)
    person = on_sensors(
        path,
        cut=CUT,
        band=Band(highpass_hz=1, lowpass_hz=30),
        average_reference=reference == "average",
        reference=["T7"] * (reference == "T7"),
        rejection=Rejection(eeg=limit),
    )
    theirs = by_mne(raw, reject={"eeg": 1e-6 * limit})
    assert sorted(map(int, person.match.trials)) == theirs.events[:, 2].tolist()
    assert person.rejections()[0].startswith("Rejected 6 of 12 trials by amplitude, most at ")


def test_a_limit_that_keeps_nothing_or_concerns_nothing_is_refused(tmp_path):
    path = write_fif(tmp_path / "p_raw.fif")
    with pytest.raises(InputError, match=r"0 items of .* stay within 1 µV. Rejected 12 of 12"):
        on_sensors(path, rejection=Rejection(eeg=1))
    with pytest.raises(InputError, match="No magnetometer channel"):
        on_sensors(path, rejection=Rejection(mag=4000))
