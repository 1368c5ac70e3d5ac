"""Sensors, the template head and morphs, against MNE."""

import mne
import numpy as np
import pandas as pd
import pytest
from epochs_making import write_subject
from lab_making import CAP, assert_same, cap_info, enrolled, signals, write_brainvision, write_rows
from making import (
    ICO3,
    IDS,
    SIZES,
    command,
    noise,
    reference_fit,
    refusal,
    write_items,
    write_trials,
)
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.choices import Cut
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.stages.channels import ChannelStage
from syntrace.analysis.recordings.stages.template import TemplateStage
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.maps import read_stc
from syntrace.analysis.spaces.sensors import read_layout, sensor_layout
from syntrace.analysis.spaces.surface import coarsen


def save_epochs(path, data, info=None, ids=IDS):
    epochs = mne.EpochsArray(data, info or cap_info(), metadata=pd.DataFrame({"id": ids}))
    epochs.save(path, fmt="double")
    return epochs


def test_sensor_fits_equal_scipy_and_the_planted_channels_form_the_cluster(tmp_path, capsys):
    info, paths = cap_info(), [tmp_path / f"p{n}-epo.fif" for n in range(6)]
    planted = [info.ch_names.index(name) for name in ("T7", "FC5", "CP5", "C3")]
    turn = np.column_stack([np.cos(SIZES / 4), np.sin(SIZES / 4)])
    for number, path in enumerate(paths):
        data = noise(number, 12, 32).astype(float)
        data[:, planted, 4:8] += 4 * np.tensordot(turn, noise(number + 9, 2, 4, 4), 1)
        order = np.random.default_rng(number).permutation(32)  # each file has its own
        save_epochs(path, data[:, order], mne.pick_info(info, order))
    flags = ["--items", write_items(tmp_path / "items.tsv"), "--measure", "size", "--noise", "none"]
    flags += ["--space", "sensors", "--radius-mm", 60, "--radius-ms", 10, "--out", tmp_path]
    assert command("rsa", *paths, *flags) == 0
    layout, maps = tmp_path / "sensors.tsv", sorted(tmp_path.glob("p?/size-lh.stc"))
    places = 1000 * np.array([channel["loc"][:3] for channel in info["chs"]])
    for name, fits in zip(read_layout(layout).channels, read_stc(maps[5]).values, strict=True):
        patch = cdist(places, places)[info.ch_names.index(name)] <= 60
        assert fits[4] == pytest.approx(reference_fit(data, patch, slice(4, 7), SIZES), abs=1e-6)

    assert "needs the sensors.tsv" in refusal(capsys, "clusters", *maps, "--out", tmp_path)
    assert command("clusters", *maps, "--mesh", layout, "--out", tmp_path) == 0
    clusters = pd.read_csv(tmp_path / "clusters.tsv", sep="\t")
    assert list(clusters.p < 0.05)[:2] in ([True], [True, False])
    t_values = read_stc(tmp_path / "t-lh.stc").values
    channels = read_layout(layout).channels
    assert t_values[channels.index("T7"), 4] > 5 > t_values[channels.index("T8"), 4]


def test_bad_channels_are_left_out_or_interpolated_as_mne_does(tmp_path):
    info = cap_info()
    info["bads"] = ["C3"]
    epochs = save_epochs(tmp_path / "p-epo.fif", noise(0, 12, 32), info)
    without = enrolled(tmp_path / "p-epo.fif", space="sensors", interpolate=False)
    assert [without.space.channels[n] for n in without.vertices] == sorted(
        set(info.ch_names) - {"C3"}, key=str.casefold
    )
    assert "Left out 1 bad channel: C3." in without.notes()
    ours = enrolled(tmp_path / "p-epo.fif", space="sensors", average_reference=True)
    epochs.interpolate_bads(origin="auto").set_eeg_reference()
    assert_same(signals(ours), epochs.get_data(list(ours.space.channels)), 1e-3)


def test_a_file_without_positions_needs_a_montage_and_bids_marks_bad_channels(tmp_path):
    names = [name.upper() for name in cap_info().ch_names]
    markers = [(30 + 5 * n, n) for n in range(1, 6)]
    path = write_brainvision(
        tmp_path / "sub-1_eeg.vhdr", names, 100, noise(0, 1, 32, 200)[0], markers
    )
    write_rows(tmp_path / "sub-1_channels.tsv", ["name", "status"], ["Cz", "bad"], ["PZ", "good"])
    ids = [f"Stimulus/S  {n}" for n in range(1, 6)]
    choices = {"space": "sensors", "id_column": "event", "cut": Cut()}
    with pytest.raises(InputError, match=r"sub-1_eeg\.vhdr has no positions .* Choose the montage"):
        enrolled(path, ids, **choices)
    notes = enrolled(path, ids, montage=CAP, **choices).notes()
    assert "Interpolated 1 bad channel by spherical splines: CZ." in notes


def test_the_template_head_finds_dipoles_that_another_head_model_made(tmp_path):
    """MNE's spherical head, and its own fsaverage transform, make the signals."""
    info, mesh = cap_info(cap="biosemi64"), fsaverage()
    sphere = mne.make_sphere_model("auto", "auto", info)
    vertices = np.concatenate([ICO3, ICO3 + mesh.left_count])
    white = mesh.surfaces["white"][vertices] / 1000
    heads = mne.transforms.apply_trans(
        mne.transforms.invert_transform(mne.transforms._get_trans("fsaverage", "head", "mri")[0]),
        white,
    )
    depth = np.linalg.norm(heads - sphere["r0"], axis=1)
    chosen = np.flatnonzero((depth > 0.055) & (depth < 0.075) & (white[:, 2] > 0))[::10]
    outwards = (heads - sphere["r0"])[chosen] / depth[chosen, None]
    count = len(chosen)
    dipoles = mne.Dipole(
        np.arange(count) / 100, heads[chosen], np.ones(count), outwards, np.ones(count)
    )
    forward, _ = mne.make_forward_dipole(dipoles, sphere, info)
    ids = [str(number) for number in range(count)]
    save_epochs(tmp_path / "p-epo.fif", forward["sol"]["data"].T[:, :, None], info, ids)
    ours = enrolled(tmp_path / "p-epo.fif", ids, space="template", grid="ico3", method="sLORETA")
    peaks = np.abs(signals(ours, ids)[:, :, 0]).argmax(axis=1)
    errors = 1000 * np.linalg.norm(white[peaks] - white[chosen], axis=1)
    assert np.median(errors) < 20
    assert errors.max() < 45
    assert any("approximate to a few centimetres" in note for note in ours.notes())


def test_the_template_head_refuses_too_few_electrodes(tmp_path):
    save_epochs(tmp_path / "p-epo.fif", noise(0, 12, 8), mne.pick_info(cap_info(), range(0, 32, 4)))
    with pytest.raises(InputError, match="has 8 good electrodes, and a template head needs 16"):
        enrolled(tmp_path / "p-epo.fif", space="template")


def test_the_template_head_refuses_landmarks_in_another_unit(tmp_path):
    info = cap_info()
    for point in info["dig"][:3]:
        point["r"] = 10 * point["r"]
    save_epochs(tmp_path / "p-epo.fif", noise(0, 12, 32), info)
    with pytest.raises(InputError, match="do not lie on the head that its ears and nasion mark"):
        enrolled(tmp_path / "p-epo.fif", space="template")


def test_real_eeg_lies_the_right_way_round_on_the_scalp_and_the_template(shared_data):
    recording = Recording(participant="p", path=shared_data / "eeg-words" / "subject04-epo.fif")
    info = mne.io.read_info(recording.path)
    layout = sensor_layout(ChannelStage(recording, info).changes()["sensors"])
    for points in (layout.flat, TemplateStage(recording, info).electrodes):
        place = dict(zip(layout.channels, points, strict=True))
        assert place["T7"][0] < place["C3"][0] < 0 < place["C4"][0] < place["T8"][0]
        assert place["Oz"][1] < place["Pz"][1] < place["Fz"][1] < place["Fp1"][1]


def test_meg_uses_one_kind_of_channel_and_a_gradiometer_pair_are_neighbours(tmp_path):
    info = mne.channels.read_meg_canonical_info("neuromag")
    epochs = save_epochs(tmp_path / "p-epo.fif", noise(0, 12, 306, 2), info)
    for kind, count in (("mag", 102), ("grad", 204)):
        ours = enrolled(tmp_path / "p-epo.fif", space="sensors", channels=kind)
        assert len(ours.vertices) == count
        assert_same(signals(ours), epochs.copy().pick(kind).get_data(list(ours.space.channels)))
    near = ours.space.adjacency(ours.vertices).toarray()
    assert near[::2, 1::2].diagonal().all()
    assert near.sum(axis=1).min() >= 5


def test_morphs_equal_mne_and_another_brain_is_refused(tmp_path):
    turn = Rotation.from_euler("z", 25, degrees=True)
    for subject in ("fsaverage", "anna"):
        surfaces = write_subject(tmp_path, subject) / subject / "surf"
        for side in ("lh", "rh"):
            points, triangles = mne.read_surface(surfaces / f"{side}.sphere")
            points, triangles = points[:2562], coarsen(triangles, 2562)  # for speed
            points = turn.apply(points) if subject == "anna" else points
            mne.write_surface(surfaces / f"{side}.sphere", points, triangles, overwrite=True)
            mne.write_surface(surfaces / f"{side}.sphere.reg", points, triangles)
    vertices, data = [np.arange(0, 2562, 3), np.arange(1, 2562, 3)], noise(0, 4, 1708, 3)
    folder = write_trials(tmp_path / "p", data, IDS[:4], vertices=vertices)
    choices = {"subjects_dir": tmp_path, "subject": "anna", "grid": "ico3"}
    ours = signals(enrolled(folder, **choices), IDS[:4])
    assert ours.shape == (4, 1284, 3)
    estimate = mne.SourceEstimate(data[2], vertices, 0, 0.01, "anna")
    morph = mne.compute_source_morph(estimate, spacing=3, subjects_dir=tmp_path)
    morph.save(saved := tmp_path / "anna-morph.h5")
    assert_same(ours[2], morph.apply(estimate).data)
    assert_same(signals(enrolled(folder, morph=saved), IDS[:4]), ours)

    other = write_trials(tmp_path / "q", noise(0, 4), IDS[:4])
    with pytest.raises(InputError, match=r"anna-morph\.h5 was made for other vertices .*q \(1,284"):
        enrolled(other, morph=saved)
    with pytest.raises(InputError, match=r'no subject "bo" .* Choose one of anna, fsaverage'):
        enrolled(folder, **{**choices, "subject": "bo"})
