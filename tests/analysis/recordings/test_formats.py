"""One simulated recording, saved in every format, against MNE's own sources."""

import mne
import numpy as np
import pandas as pd
import pytest
from epochs_making import make_inverse, sources_by_mne
from lab_making import (
    CAP,
    assert_same,
    cells,
    enrolled,
    signals,
    write_brainvision,
    write_edf,
    write_eeglab_epochs,
    write_gifti,
    write_mat73,
    write_rows,
)
from making import (
    ICO3,
    SIZES,
    command,
    noise,
    patch_of,
    reference_fit,
    refusal,
    write_items,
    write_trials,
)
from scipy.io import savemat

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.choices import Cut
from syntrace.analysis.spaces.maps import read_stc

# Neither the table's order, nor that of the text or of the numbers.
HEARD = [str(number) for number in np.random.default_rng(3).permutation(12) + 1]
NUMBERS, TIMES = np.array(HEARD, float), np.arange(12) / 100  # 12 trials of 12 samples
VOLTS = 1e-6 * noise(0, 12, 32).astype(float)
STARTS = 20 + 15 * np.arange(12)
CUT = ["--cut-at-event", "--cut-start-ms", 0, "--cut-end-ms", 110, "--cut-baseline-ms", 0]
TIMED = ["--time-variable", "time", "--on-fsaverage"]


class Lab:
    def __init__(self, folder):
        self.folder, self.info = folder, make_inverse(folder)
        self.inverse = ["--inverse", folder / "s1-inv.fif"]
        self.epochs = folder / "s1-epo.fif"
        metadata = pd.DataFrame({"id": HEARD})
        mne.EpochsArray(VOLTS, self.info, metadata=metadata).save(self.epochs, fmt="double")
        self.sources, _ = sources_by_mne(self.epochs, folder / "s1-inv.fif")
        self.continuous = np.zeros((32, 220))
        for start, trial in zip(STARTS, VOLTS, strict=True):
            self.continuous[:, start : start + 12] = trial
        write_items(folder / "items.tsv", HEARD[::-1], size=SIZES[::-1])

    def arguments(self, out, path, *flags):
        given = ["--items", self.folder / "items.tsv", "--measure", "size", "--noise", "none"]
        return ["rsa", path, *given, "--radius-mm", 25, "--radius-ms", 40, *flags, "--out", out]

    def fit(self, out, *arguments):
        assert command(*self.arguments(out, *arguments)) == 0
        return read_stc(next(out.glob("*/size-lh.stc")))


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return Lab(tmp_path_factory.mktemp("lab é"))


@pytest.fixture(scope="module")
def expected(lab):
    fits = lab.fit(lab.folder / "out", lab.epochs, *lab.inverse)
    for source in (5, 900):
        reference = reference_fit(lab.sources, patch_of(source, 25), slice(1, 10), SIZES)
        assert fits.values[source, 1] == pytest.approx(reference, abs=1e-6)
    return fits


def log(folder):
    return ["--log", write_rows(folder / "log.tsv", ["id", "kind"], *([i, "x"] for i in HEARD))]


def stc_folder(lab, folder):
    return [write_trials(folder / "p", lab.sources, HEARD)]


def hdf5_estimates(lab, folder):
    for name, trial in zip(HEARD, lab.sources, strict=True):
        mne.SourceEstimate(trial, [ICO3, ICO3], 0, 0.01, "fsaverage").save(folder / name, "h5")
    return [folder]


def packed_epochs(lab, folder):
    mne.read_epochs(lab.epochs).save(folder / "p-epo.fif.gz", fmt="double")
    return [folder / "p-epo.fif.gz", *lab.inverse]


def continuous_fif(lab, folder):
    raw = mne.io.RawArray(lab.continuous, lab.info, first_samp=777)
    raw.set_annotations(mne.Annotations(STARTS / 100, 0, HEARD)).save(folder / "p_raw.fif")
    return [folder / "p_raw.fif", *lab.inverse, *CUT, "--trial-id-column", "event"]


def trigger_channel(lab, folder):
    codes = np.zeros((1, 220))
    codes[0, STARTS], codes[0, STARTS + 5] = 7, 99
    info = mne.create_info([*lab.info.ch_names, "STI"], 100, ["eeg"] * 32 + ["stim"])
    mne.io.RawArray(np.vstack([lab.continuous, codes]), info, 31).save(folder / "p_raw.fif")
    return [folder / "p_raw.fif", *lab.inverse, *CUT, "--keep-events", "event=7", *log(folder)]


def brainvision(lab, folder):
    markers = [(start, 1) for start in STARTS]
    names, volts = lab.info.ch_names[::-1], lab.continuous[::-1]
    path = write_brainvision(folder / "p.vhdr", names, 100, volts, markers)
    return [path, *lab.inverse, *CUT, *log(folder)]


def bids(lab, folder):
    rows = ([start / 100, 0, name] for start, name in zip(STARTS, HEARD, strict=True))
    write_rows(folder / "sub-1_task-a_events.tsv", ["onset", "duration", "id"], *rows)
    path = folder / "sub-1_task-a_eeg.vhdr"
    return [write_brainvision(path, lab.info.ch_names, 100, lab.continuous), *lab.inverse, *CUT]


def eeglab(lab, folder):
    path = write_eeglab_epochs(folder / "p.set", lab.info.ch_names, 100, VOLTS, HEARD)
    return [path, *lab.inverse, "--trial-id-column", "event"]


def npy(lab, folder):
    np.save(folder / "p.npy", lab.sources.transpose(2, 1, 0))
    layout = ["--variable", "array", "--axes", "times,sources,trials", "--on-fsaverage"]
    return [folder / "p.npy", *layout, "--array-start-ms", 0, "--array-rate-hz", 100, *log(folder)]


def npz(lab, folder):
    np.savez(folder / "p.npz", x=lab.sources, id=HEARD, time=TIMES)
    return [folder / "p.npz", "--variable", "x", "--axes", "trials,sources,times", *TIMED]


def matlab_5(lab, folder):
    source = {"trial": cells(lab.sources), "time": cells([TIMES] * 12), "item": cells(HEARD)}
    savemat(folder / "p.mat", {"source": source}, do_compression=True)
    layout = ["--variable", "source.trial", "--axes", "trials,sources,times", "--on-fsaverage"]
    named = ["--time-variable", "source.time", "--trial-id-column", "source.item"]
    return [folder / "p.mat", *layout, *named]


def matlab_73(lab, folder):
    path = write_mat73(folder / "p.mat", J=lab.sources.transpose(1, 2, 0), time=TIMES, id=NUMBERS)
    return [path, "--variable", "J", "--axes", "sources,times,trials", *TIMED]


def brainstorm(lab, folder):
    (folder / "p").mkdir()
    for number, trial in enumerate(lab.sources, 1):
        contents = {"ImageGridAmp": trial, "time": TIMES, "HeadModelType": "surface"}
        savemat(folder / "p" / f"results_trial{number}.mat", contents)
    layout = ["--variable", "ImageGridAmp", "--axes", "sources,times"]
    return [folder / "p", *layout, *TIMED, *log(folder)]


@pytest.mark.parametrize(
    "save",
    [
        *(stc_folder, hdf5_estimates, packed_epochs, continuous_fif, trigger_channel),
        *(brainvision, bids, eeglab, npy, npz, matlab_5, matlab_73, brainstorm),
    ],
)
def test_every_format_gives_the_same_fits(lab, expected, tmp_path, save):
    fits = lab.fit(tmp_path / "out", *save(lab, tmp_path))
    np.testing.assert_array_equal(fits.times_ms, expected.times_ms)
    np.testing.assert_array_equal(fits.right, expected.right)
    # Single precision may swap two nearly equal distances, which moves a fit a little.
    differences = np.abs(fits.values - expected.values)
    assert np.mean(differences > 1e-6) < 0.005
    assert differences.max() < 0.005


def test_arrays_on_a_gifti_mesh_equal_estimates_on_it(lab, tmp_path):
    estimates = *stc_folder(lab, tmp_path), "--mesh", write_gifti(tmp_path / "mm.gii")
    arrays = *npz(lab, tmp_path)[:-1], "--mesh", write_gifti(tmp_path / "metres.gii", 0.001)
    ours, theirs = lab.fit(tmp_path / "a", *arrays), lab.fit(tmp_path / "b", *estimates)
    assert np.mean(np.abs(ours.values - theirs.values) > 1e-6) < 0.005


@pytest.mark.parametrize("name", ["p.edf", "p.bdf"])
def test_edf_and_biosemi_files_give_the_trials_that_were_written(lab, tmp_path, name):
    microvolts, names = np.round(1e8 * np.pad(lab.continuous, [(0, 0), (0, 80)])), lab.info.ch_names
    markers = list(zip(STARTS, map(int, HEARD), strict=True))
    path = write_edf(tmp_path / name, names, 100, microvolts, markers)
    cut = Cut(start_ms=0, end_ms=110, baseline_ms=0)
    ours = enrolled(path, HEARD, cut=cut, id_column="event", space="sensors", montage=CAP)
    order = [names.index(channel) for channel in ours.space.channels]
    assert_same(signals(ours, HEARD), 1e-6 * np.round(1e8 * VOLTS[:, order]))


def test_fieldtrip_sensors_equal_mne_epochs(lab, tmp_path):
    data = {"trial": cells(VOLTS), "time": cells([TIMES] * 12), "label": cells(lab.info.ch_names)}
    data |= {"fsample": 100.0, "trialinfo": np.column_stack([np.ones(12), NUMBERS])}
    savemat(tmp_path / "p.mat", {"clean": data})
    choices = {"space": "sensors", "montage": CAP}
    ours = enrolled(tmp_path / "p.mat", HEARD, fieldtrip="clean", id_column="1", **choices)
    assert_same(signals(ours, HEARD), signals(enrolled(lab.epochs, HEARD, **choices), HEARD))


@pytest.mark.parametrize(("method", "snr"), [("MNE", 1), ("dSPM", 3), ("sLORETA", 5)])
def test_the_method_and_snr_reach_mne(lab, method, snr):
    path = lab.inverse[1]
    choices = {"inverse": path, "method": method, "snr": snr}
    theirs = mne.minimum_norm.apply_inverse_epochs(
        mne.read_epochs(lab.epochs).set_eeg_reference(projection=True),
        mne.minimum_norm.read_inverse_operator(path),
        1 / snr**2,
        method,
        pick_ori="normal",
    )
    ours = enrolled(lab.epochs, HEARD, average_reference=True, **choices)
    assert_same(signals(ours, HEARD), np.array([each.data for each in theirs]))
    assert f"at SNR {snr}" in ours.notes()[0]
    with pytest.raises(InputError, match="does not have the average reference"):
        enrolled(lab.epochs, HEARD, **choices)


@pytest.mark.parametrize(
    ("flags", "fault"),
    [
        (["--variable", "x", *TIMED], "is 12 × 1,284 × 12. Say which axis is which"),
        (["--variable", "x", "--axes", "trials,sources,trials", *TIMED], "Say which axis"),
        (["--axes", "trials,sources,times", *TIMED], "Choose the one with the signals: x"),
        (["--variable", "x", "--axes", "trials,sources,times"], "needs its times"),
        (["--variable", "x", "--axes", "trials,sources,times", *TIMED[:2]], "a count does not"),
        (["--variable", "x", "--axes", "trials,times,sources", *TIMED], "which axis is time"),
    ],
)
def test_nothing_about_an_array_is_guessed(lab, tmp_path, capsys, flags, fault):
    message = refusal(capsys, *lab.arguments(tmp_path, npz(lab, tmp_path)[0], *flags))
    assert fault in message
    assert "p.npz" in message


def test_volume_sources_need_their_own_source_space_and_mne_files(lab, tmp_path, capsys):
    def refused(path, *flags):
        return refusal(capsys, *lab.arguments(tmp_path / "out", path, *flags))

    for name in ("volume", "mixed"):
        (tmp_path / name).mkdir()
    mne.VolSourceEstimate(np.ones((3, 2)), [ICO3[:3]], 0, 1).save(tmp_path / "volume" / "1")
    mixed = mne.MixedSourceEstimate(np.ones((3, 2)), [ICO3[:1]] * 3, 0, 1)
    mixed.save(tmp_path / "mixed" / "1")
    for name in ("volume", "mixed"):
        assert f"{name} has sources in a volume, but the bundled" in refused(tmp_path / name)
    flags = ["--variable", "s.trial", "--axes", "trials,sources,times", *TIMED]
    for kind, fields in ("mixed", {"HeadModelType": "mixed"}), ("volume", {"dim": [2, 6, 107]}):
        savemat(tmp_path / "p.mat", {"s": {"trial": lab.sources, **fields}, "time": TIMES})
        assert f"p.mat has a {kind} source space" in refused(tmp_path / "p.mat", *flags)


def test_damaged_and_pickled_files_are_named(lab, tmp_path, capsys):
    np.save(tmp_path / "objects.npy", np.array([{"a": 1}]), allow_pickle=True)
    whole = matlab_5(lab, tmp_path)[0]
    whole.write_bytes(whole.read_bytes()[:5000])
    for path in (tmp_path / "objects.npy", whole):
        message = refusal(capsys, *lab.arguments(tmp_path, path))
        assert f"{path.name} could not be read as arrays" in message


def test_a_surface_that_would_mislead_is_refused(lab, tmp_path, capsys):
    run = npz(lab, tmp_path)[:-1]
    for mesh, fault in [
        (write_gifti(tmp_path / "a.gii", right_first=True), "has the right hemisphere first"),
        (write_gifti(tmp_path / "b.gii", 0.1), "no cortex in mm"),
        (write_gifti(tmp_path / "inflated.gii"), "distorts distances"),
    ]:
        assert fault in refusal(capsys, *lab.arguments(tmp_path, *run, "--mesh", mesh))
    np.savez(run[0], x=noise(0, 12, 8196), id=HEARD, time=TIMES)
    message = refusal(
        capsys, *lab.arguments(tmp_path, *run, "--mesh", write_gifti(tmp_path / "c.gii"))
    )
    assert "p.npz has 8,196 sources, but c.gii has 1,284 vertices" in message
    assert "has 8,196 sources" in refusal(capsys, *lab.arguments(tmp_path, *run, "--on-fsaverage"))
