"""`rsa` on files as labs have them."""

import mne
import numpy as np
import pandas as pd
import pytest
from lab_making import CAP, cap_info, write_rows
from making import command, refusal
from sensor_reading import CODES, NAMES, volts, write_fif

from syntrace.analysis.spaces.maps import read_stc

ON_SCALP = ["--space", "sensors", "--measure", "size"]
CUT = ["--cut-at-event", "--cut-baseline-ms", 0, "--cut-start-ms", 0, "--cut-end-ms", 200]
BY_EVENT = ["--trial-id-column", "event", *CUT]


def rsa(capsys, out, path, items, *flags):
    assert command("rsa", path, "--items", items, *ON_SCALP, *flags, "--out", out) == 0
    return capsys.readouterr().err, read_stc(next(out.glob("*/size-lh.stc")))


@pytest.fixture
def items(tmp_path):
    return write_rows(tmp_path / "i.tsv", ["id", "size"], *([c, int(c) * 5 % 13] for c in CODES))


def test_preparing_here_equals_preparing_in_mne(tmp_path, capsys, items):
    data = volts()
    data[4, 510] = 1e-3
    path = write_fif(tmp_path / "p_raw.fif", data)
    flags = ["--highpass-hz", 1, "--lowpass-hz", 30, "--reference", "T7,T8", "--reject-eeg", 300]
    told, ours = rsa(capsys, tmp_path / "a", path, items, *BY_EVENT, *flags)
    assert f"Rejected 1 of 12 trials by amplitude, most at {NAMES[4]} (1)." in told
    assert "band-pass filtered from 1 to 30 Hz" in told
    raw = mne.io.read_raw(path, preload=True).filter(1, 30).set_eeg_reference(["T7", "T8"])
    events = mne.events_from_annotations(raw, int)
    epochs = mne.Epochs(raw, *events, 0, 0.2, baseline=None, reject={"eeg": 3e-4})
    epochs.save(tmp_path / "p-epo.fif", fmt="double")
    _, theirs = rsa(capsys, tmp_path / "b", tmp_path / "p-epo.fif", items, *BY_EVENT[:2])
    np.testing.assert_allclose(ours.values, theirs.values, atol=1e-6)


def test_a_channel_marked_bad_rejects_no_trial(tmp_path, capsys, items):
    data = volts()
    data[NAMES.index("Cz")] *= 100
    flags = [write_fif(tmp_path / "p_raw.fif", data), items, *BY_EVENT, "--reject-eeg", 150]
    told, _ = rsa(capsys, tmp_path / "a", *flags, "--bad-channels", "cz")
    assert "12 of 12 items" in told
    assert "Interpolated 1 bad channel by spherical splines: Cz." in told


def test_a_mask_takes_the_buttons_out_of_the_codes(tmp_path, capsys, items):
    codes = np.zeros((1, 1400))
    codes[0, 100:1300:100] = range(1, 13)
    codes[0, 450:750] += 1024
    info = mne.create_info([*NAMES, "STI"], 100, ["eeg"] * 32 + ["stim"])
    mne.io.RawArray(np.vstack([volts(), codes]), info).save(path := tmp_path / "p_raw.fif")
    flags = [path, items, *BY_EVENT, "--montage", CAP]
    assert "9 of 12 items" in rsa(capsys, tmp_path / "a", *flags)[0]
    assert "12 of 12 items" in rsa(capsys, tmp_path / "b", *flags, "--trigger-mask", "0xFF")[0]


@pytest.mark.parametrize("flag", ["--id-column", "--trial-id-column"])
def test_a_latin_square_is_matched_by_two_columns(tmp_path, capsys, flag):
    rows = [[f"{n}_{c}", n, c, int(n) * 5 % 13 + (c == "b")] for n in CODES for c in "ab"]
    items = write_rows(tmp_path / "i.tsv", ["id", "item", "condition", "size"], *rows)
    shown = pd.DataFrame({"item": np.arange(1.0, 13), "condition": [*"ab"] * 6})
    trials = volts(samples=240).reshape(32, 12, 20).swapaxes(0, 1)
    mne.EpochsArray(trials, cap_info(), metadata=shown).save(path := tmp_path / "p-epo.fif")
    told, _ = rsa(capsys, tmp_path / "out", path, items, flag, "item", flag, "condition")
    assert "12 of 24 items have a trial" in told
    assert "By design, 12 items belonged to other lists." in told
    assert "No trial for" not in told


def test_one_channel_is_not_a_missing_montage(tmp_path, capsys, items):
    mne.io.read_raw(write_fif(tmp_path / "a_raw.fif")).pick("Cz").save(
        path := tmp_path / "p_raw.fif"
    )
    told = refusal(capsys, "rsa", path, "--items", items, *ON_SCALP, *BY_EVENT, "--out", tmp_path)
    assert "has only 1 EEG channel" in told
    assert "montage" not in told


SAMPLES = {
    "bids-bad-stretch/sub-01_task-x_eeg.vhdr": (11, CUT),
    "bids-inherited-channels/sub-01/eeg/sub-01_task-x_run-1_eeg.vhdr": (12, CUT),
    "brainvision-pause/p.vhdr": (11, [*CUT, "--log", "log.csv"]),
    "edf-gap/d.edf": (20, BY_EVENT),
    "edf-mixed-rates/m.edf": (20, BY_EVENT),
    "eeglab-cut-out/b.set": (20, BY_EVENT),
    "trigger-ramp/p_raw.fif": (11, BY_EVENT),
    "bdf-status-bits/p.bdf": (12, BY_EVENT),
    "eeglab-two-events/p.set": (12, BY_EVENT[:2]),
    "eeglab-event-fields/p.set": (12, [*CUT, "--trial-id-column", "item"]),
    "fieldtrip-ctf-references/p.mat": (12, BY_EVENT[:2]),
    "edf-channel-labels/p.edf": (12, BY_EVENT),
    "egi-simple-binary/p.raw": (12, [*CUT, "--events", "events.tsv"]),
    "neuroscan-cnt/p.cnt": (12, BY_EVENT),
    "eprime-export/p-epo.fif": (12, ["--log", "log.txt", "--trial-id-column", "Item"]),
    "eprime-raw-log/p-epo.fif": (12, ["--log", "log.txt", "--trial-id-column", "Item"]),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_the_sample_files(shared_data, tmp_path, capsys, monkeypatch, name):
    (count, flags), folder = SAMPLES[name], shared_data / "awkward" / name.split("/")[0]
    monkeypatch.chdir(folder)
    [items] = folder.glob("items.*")
    planted = items.suffix == ".tsv"
    montage = "GSN-HydroCel-32" if "egi" in name else CAP if planted else "biosemi64"
    period = ["--cut-start-ms", 100, "--radius-ms", 20] * planted
    path = shared_data / "awkward" / name
    told, fits = rsa(capsys, tmp_path, path, items, *flags, *period, "--montage", montage)
    assert f": {count} of {20 if planted else 12} items have a trial" in told
    assert "MNE warns" not in told
    assert len(fits.values) == (32 if planted or "egi" in name else 12)
    assert ("bad channel by spherical splines: Cz" in told) == ("inherited" in name)
    if planted:
        assert fits.values.mean() > 0.9
