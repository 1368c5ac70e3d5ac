"""A trial that lacks values costs that trial, and a dead channel costs no trial."""

import mne
import numpy as np
import pandas as pd
import pytest
from epochs_making import make_inverse, sources_by_mne, write_epochs, write_subject
from lab_making import CAP, assert_same, cap_info, enrolled, signals, write_brainvision
from making import IDS, SIZES, command, noise, reference_fit, write_items, write_trials

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.choices import ArrayLayout, Cut
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.spaces.maps import read_stc
from syntrace.analysis.spaces.surface import coarsen

S4 = "Left out 1 trial with NaN, infinite values or no signal: s4."
OTHERS = [item for item in IDS if item != "s4"]
every_gap = pytest.mark.parametrize("gap", [np.nan, np.inf, -np.inf])


def read(participant, samples=slice(None)):
    return participant.read_items(samples, Progress())


def save(path, data, info=None, ids=IDS):
    metadata = pd.DataFrame({"id": ids})
    mne.EpochsArray(data, info or cap_info(), metadata=metadata).save(path, fmt="double")
    return path


def assert_only_s4_is_lost(spoilt, clean):
    ids, _, notes = read(spoilt)
    assert (sorted(ids), notes) == (sorted(OTHERS), [S4])
    assert_same(signals(spoilt, OTHERS), signals(clean, OTHERS), 1e-12)


@pytest.fixture(scope="module")
def inverse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inverse")
    return make_inverse(folder), folder / "s1-inv.fif"


def test_the_group_keeps_the_channels_of_a_trial_with_nan(tmp_path, capsys):
    data = noise(0, 12, 32).astype(float)
    data[3, :12] = np.nan
    paths = [save(tmp_path / "a-epo.fif", data), save(tmp_path / "b-epo.fif", noise(1, 12, 32))]
    flags = ["--items", write_items(tmp_path / "items.tsv"), "--measure", "size", "--noise", "none"]
    flags += ["--space", "sensors", "--radius-mm", 250, "--radius-ms", 10, "--out", tmp_path]
    assert command("rsa", *paths, *flags) == 0
    assert S4 in capsys.readouterr().err
    fits, kept = read_stc(tmp_path / "a/size-lh.stc").values, np.arange(12) != 3
    expected = reference_fit(data[kept], slice(None), slice(4, 7), SIZES[kept])
    np.testing.assert_allclose(fits[:, 4], np.full(32, expected), atol=1e-6)


@every_gap
@pytest.mark.parametrize(
    "choices", [{}, {"average_reference": True}, {"cut": Cut(start_ms=0, end_ms=80, baseline_ms=0)}]
)
def test_a_trial_of_epochs(tmp_path, gap, choices):
    info, data = cap_info(), noise(0, 12, 32).astype(float)
    info["bads"] = ["Cz"]
    clean = enrolled(save(tmp_path / "a-epo.fif", data, info), space="sensors", **choices)
    data[3, :12, 5] = data[:, info.ch_names.index("Cz")] = gap
    spoilt = enrolled(save(tmp_path / "b-epo.fif", data, info), space="sensors", **choices)
    assert_only_s4_is_lost(spoilt, clean)


@every_gap
@pytest.mark.parametrize("offset", [20, -20], ids=["in the epoch", "in the baseline"])
def test_a_stretch_of_a_continuous_recording(tmp_path, gap, offset):
    volts, markers = noise(0, 1, 32, 4000)[0], [(300 * n, n) for n in range(1, 13)]
    choices = {"space": "sensors", "montage": CAP, "id_column": "event", "id_trim": (2, 0)}
    choices |= {"ids": [str(n) for n in range(1, 13)], "cut": Cut(end_ms=100)}

    def recorded(name):
        path = write_brainvision(tmp_path / name, cap_info().ch_names, 400, volts, markers)
        return read(enrolled(path, **choices))

    clean = recorded("a.vhdr")
    volts[:12, 1200 + offset] = gap
    ids, data, notes = recorded("b.vhdr")
    assert notes == [S4.replace("s4", "4")]
    np.testing.assert_array_equal(data, clean.data[[item != "4" for item in clean.ids]])
    assert len(ids) == 11


@every_gap
def test_a_trial_of_sources_beside_a_masked_wall(tmp_path, gap):
    data, layout = noise(0), {"variable": "array", "start_ms": 0, "rate_hz": 100, "on": "fsaverage"}
    data[:, :100], data[:, 100:200], data[2:, 200] = gap, 0, 0
    data[3, 300:312, 2] = gap
    np.save(tmp_path / "p.npy", data)
    array = ArrayLayout(axes=("trials", "sources", "times"), **layout)
    numbers = [item[1:] for item in IDS]
    for participant, names in (
        (enrolled(write_trials(tmp_path / "p", data)), IDS),
        (enrolled(tmp_path / "p.npy", numbers, array=array, id_column="trial number"), numbers),
    ):
        ids, found, notes = read(participant)
        assert notes == [S4.replace("s4", names[3])]
        np.testing.assert_array_equal(found[:, 201:], data[[*map(names.index, ids)], 201:])
        assert np.isnan(found[:, [*range(100), 200]]).all()
        assert len(ids) == 11


def test_nan_outside_the_period_costs_nothing(tmp_path):
    data = noise(0)
    data[3, :12, 0] = np.nan
    ids, found, notes = read(enrolled(write_trials(tmp_path, data)), slice(1, None))
    assert (len(ids), notes, np.isfinite(found).all()) == (12, [], True)


@pytest.mark.parametrize("seed", range(5))
def test_repeats_are_averaged_over_the_sound_ones_as_a_plain_loop_does(tmp_path, seed):
    random, ids = np.random.default_rng(seed), IDS * 3
    data = noise(seed, 36, 32).astype(float)
    spoilt = random.choice(36, random.integers(1, 15), replace=False)
    for trial in spoilt:
        data[trial, random.random(32) < random.uniform(0.3, 1.2), 3] = np.nan
    participant = enrolled(save(tmp_path / "p-epo.fif", data, ids=ids), space="sensors")
    found, means, [note] = read(participant)
    order = [cap_info().ch_names.index(name) for name in participant.space.channels]
    sound = {item: [n for n in range(36) if ids[n] == item and n not in spoilt] for item in IDS}
    assert set(found) == {item for item in IDS if sound[item]}
    for item, mean in zip(found, means, strict=True):
        assert_same(mean, data[sound[item]].mean(axis=0)[order])
    assert all(f"{ids[n]} (repeat {n // 12 + 1})" in note for n in spoilt)


@pytest.mark.parametrize("average", [False, True])
def test_dead_channels_are_interpolated_as_mne_does_or_left_out(tmp_path, average):
    info, data = cap_info(), noise(0, 12, 32).astype(float)
    epochs = mne.EpochsArray(data.copy(), info)
    epochs.info["bads"] = dead = ["C3", "O2", "Pz"]
    c3, o2, pz = map(info.ch_names.index, dead)
    data[:, c3], data[4:, o2], data[2:, pz] = np.nan, 7.0, np.inf
    data[3, :4] = np.nan
    choices = {"space": "sensors", "average_reference": average}
    ours = enrolled(save(tmp_path / "p-epo.fif", data), **choices)
    [interpolated, lost] = read(ours).notes
    assert interpolated.startswith("Interpolated 3 flat or NaN channels by spherical splines")
    assert lost == S4
    names, kept = list(ours.space.channels), np.arange(12) != 3
    theirs = epochs.copy().interpolate_bads(origin="auto")
    if average:
        theirs.set_eeg_reference()
        epochs.set_eeg_reference()
    assert_same(signals(ours, OTHERS), theirs.get_data(names)[kept], 1e-3)

    without = signals(enrolled(tmp_path / "p-epo.fif", interpolate=False, **choices), OTHERS)
    good = [name for name in names if name not in dead]
    assert np.isnan(without[:, np.isin(names, dead)]).all()
    assert_same(without[:, np.isin(names, good)], epochs.get_data(good)[kept])


def test_the_reference_electrode_is_not_dead_where_the_average_gives_it_back(tmp_path):
    path = write_epochs(tmp_path / "p-epo.fif", cap_info(), noise(0, 12, 32), id=IDS)
    ours = enrolled(path, space="sensors", average_reference=True)
    assert read(ours).notes == []
    theirs = mne.read_epochs(path).set_eeg_reference()
    assert_same(signals(ours), theirs.get_data(list(ours.space.channels)))


def test_a_channel_that_dies_in_one_run_is_interpolated_there_alone(tmp_path):
    data = noise(0, 12, 32).astype(float)
    data[8:, 0] = np.nan
    second = save(tmp_path / "b-epo.fif", data[8:], ids=IDS[8:])
    runs = [Recording(participant="p", path=second, space="sensors")]
    ours = enrolled(save(tmp_path / "a-epo.fif", data[:8], ids=IDS[:8]), space="sensors", runs=runs)
    found = signals(ours)[:, ours.space.channels.index("Fp1")]
    assert_same(found[:8], data[:8, 0])
    assert np.isfinite(found).all()


def test_an_inverse_gets_neither_a_spoilt_trial_nor_a_bad_or_dead_channel(tmp_path, inverse):
    (info, operator), data = inverse, noise(0, 12, 32).astype(float)
    clean = mne.read_epochs(write_epochs(tmp_path / "a-epo.fif", info.copy(), data, id=IDS))
    spoilt, values = clean.copy(), clean.get_data()
    values[3, :12] = values[:, info.ch_names.index("O2")] = np.nan
    values[:, info.ch_names.index("C4")] *= 1000
    spoilt.apply_function(lambda _: values, channel_wise=False)
    spoilt.info["bads"], clean.info["bads"] = ["C4"], ["C4", "O2"]
    spoilt.save(tmp_path / "b-epo.fif")
    # This cap is a sphere about its montage's origin, and too large for MNE to fit unwarned.
    places = clean.get_montage().get_positions()
    origin = np.mean([places["ch_pos"][name] for name in ("T7", "T8")], axis=0)
    origin[2] = places["ch_pos"]["Cz"][2] - 0.12
    clean.interpolate_bads(origin=tuple(origin)).save(tmp_path / "a-epo.fif", overwrite=True)
    ours = enrolled(tmp_path / "b-epo.fif", inverse=operator, average_reference=True)
    assert "Interpolated 1 bad channel by spherical splines: C4." in ours.notes()
    assert read(ours).notes == ["Interpolated 1 flat or NaN channel by spherical splines: O2.", S4]
    theirs, _ = sources_by_mne(tmp_path / "a-epo.fif", operator)
    assert_same(signals(ours, OTHERS), np.delete(theirs, 3, 0), 1e-3)


def test_the_template_head_does_without_a_dead_channel(tmp_path):
    info, data, choices = cap_info(), noise(0, 12, 32), {"space": "template", "grid": "ico3"}
    data[3, :12] = data[:, info.ch_names.index("O2")] = np.nan
    ours = enrolled(save(tmp_path / "a-epo.fif", data), **choices)
    info["bads"] = ["O2"]
    marked = enrolled(save(tmp_path / "b-epo.fif", noise(0, 12, 32), info), **choices)
    assert read(ours).notes == ["Left out 1 flat or NaN channel: O2.", S4]
    assert_same(signals(ours, OTHERS), signals(marked, OTHERS))


def test_a_morph_loses_only_what_a_dead_source_reaches(tmp_path):
    for subject in ("fsaverage", "anna"):
        surfaces = write_subject(tmp_path, subject) / subject / "surf"
        for side in ("lh", "rh"):
            points, triangles = mne.read_surface(surfaces / f"{side}.sphere")
            coarse = points[:642], coarsen(coarsen(triangles, 2562), 642)
            for name in ("sphere", "sphere.reg"):
                mne.write_surface(surfaces / f"{side}.{name}", *coarse, overwrite=True)
    choices, data = {"subjects_dir": tmp_path, "subject": "anna", "grid": "ico3"}, noise(0)
    clean = signals(enrolled(write_trials(tmp_path / "a", data), **choices), OTHERS)
    data[3, 500:512] = data[:, 7] = np.nan
    ours = enrolled(write_trials(tmp_path / "b", data), **choices)
    assert read(ours).notes == [S4]
    found = signals(ours, OTHERS)
    whole = np.isfinite(found).all(axis=(0, 2))
    assert 1 <= (~whole).sum() < 20
    assert_same(found[:, whole], clean[:, whole])


def test_nan_in_every_trial_costs_a_few_sources_or_is_refused(tmp_path):
    data = noise(0)
    data[range(12), range(12), 0] = np.nan
    ids, found, _ = read(enrolled(write_trials(tmp_path / "few", data)))
    assert len(ids) == 12
    np.testing.assert_array_equal(np.flatnonzero(np.isnan(found).any(axis=(0, 2))), range(12))
    with pytest.raises(InputError, match=r"Most trials in .*many-epo\.fif hold NaN"):
        read(enrolled(save(tmp_path / "many-epo.fif", data[:, :32]), space="sensors"))
    with pytest.raises(InputError, match=r"Every trial in .*none is flat or holds NaN"):
        read(enrolled(write_trials(tmp_path / "none", np.nan * data)))


def test_trials_are_read_one_by_one_with_their_repeats_apart(tmp_path):
    data, ids = noise(0, 14, 32).astype(float), [*IDS, "s4", "s4"]
    data[12, 0] = np.nan
    path = save(tmp_path / "a-epo.fif", data, ids=ids)
    person = enrolled(path, space="sensors")
    data = data[:, [cap_info().ch_names.index(sensor.name) for sensor in person.contents.sensors]]
    trials, notes = person.read_trials(slice(2, 5), list, Progress())
    assert notes == [S4.replace("s4", "s4 (repeat 2)")]
    assert sorted(trial.number for trial in trials) == [*range(12), 13]
    for trial in trials:
        assert trial.item == ids[trial.number]
        np.testing.assert_array_equal(trial.data, data[trial.number, :, 2:5])
    items, means, _ = read(person, slice(2, 5))
    np.testing.assert_allclose(means[items.index("s4")], data[[3, 13], :, 2:5].mean(axis=0))
