"""A group's caps: bad channels, missing ones, and other nets."""

import json

import mne
import numpy as np
import pandas as pd
import pytest
from lab_making import assert_same, cap_info, enrolled, signals
from making import IDS, SIZES, command, noise, refusal, small_study, write_items
from scipy.spatial.transform import Rotation

from syntrace.analysis import api
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.scans import Scans
from syntrace.analysis.spaces.maps import read_stc
from syntrace.analysis.study.enrolment import enrol

NAMES = cap_info().ch_names


def epochs_of(seed, info, bads=()):
    data = noise(seed, 12, len(info.ch_names)).astype(float)
    epochs = mne.EpochsArray(data, info.copy(), metadata=pd.DataFrame({"id": IDS}))
    epochs.info["bads"] = list(bads)
    return epochs


def saved(folder, group):
    paths = [folder / f"p{number}-epo.fif" for number in range(len(group))]
    for path, epochs in zip(paths, group, strict=True):
        epochs.save(path, fmt="double")
    return paths


def enrolments(folder, paths, **choices):
    recordings = [
        Recording(participant=path.name[:2], path=path, space="sensors", **choices)
        for path in paths
    ]
    study = small_study(folder, 0).edited(recordings=recordings)
    return enrol(study, Scans(folder / "scans"), Progress())


def flags(folder):
    table = ["--items", write_items(folder / "items.tsv"), "--measure", "size"]
    return [*table, "--space", "sensors", "--radius-mm", 60, "--radius-ms", 10, "--out", folder]


def three_bad_in_each():
    return [epochs_of(n, cap_info(), NAMES[3 * n : 3 * n + 3]) for n in range(8)]


@pytest.mark.parametrize(
    ("flag", "tested"), [([], 32), (["--interpolate"], 32), (["--no-interpolate"], 8)]
)
def test_the_command_tests_every_channel_unless_told_not_to(tmp_path, flag, tested):
    assert command("rsa", *saved(tmp_path, three_bad_in_each()), *flags(tmp_path), *flag) == 0
    maps = sorted(tmp_path.glob("p?/size-lh.stc"))
    group = tmp_path / "group"
    assert command("clusters", *maps, "--mesh", tmp_path / "sensors.tsv", "--out", group) == 0
    assert len(read_stc(group / "t-lh.stc").values) == tested
    [about] = (tmp_path / "p0").glob("*.json")
    said = "Interpolated 3 bad channels by spherical splines: AF3, F7, Fp1."
    assert (said in json.loads(about.read_bytes())["notes"]) == (tested == 32)


def test_a_script_interpolates_by_default_and_the_report_says_so(tmp_path):
    study = api.Study(tmp_path / "study", create=True)
    study.change(stimuli=pd.DataFrame({"id": IDS, "size": SIZES}), tested=["size"])
    for path in saved(tmp_path, three_bad_in_each()[:2]):
        study.add_recording(path.name[:2], path, space="sensors")
    study.change(searchlight={"radius_mm": 60, "radius_ms": 10})
    study.run()
    study.save()
    assert command("report", tmp_path / "study", "--out", tmp_path / "report") == 0
    [page] = (tmp_path / "report").glob("*.html")
    methods = page.read_text("utf-8").split('<h2 id="methods">')[1].split("<h2")[0]
    assert "Interpolated 3 bad channels by spherical splines: AF3, F7, Fp1." in methods
    assert "common to all" not in methods


@pytest.mark.parametrize("dropped", [False, True], ids=["marked", "dropped"])
def test_bad_and_missing_channels_equal_mnes_interpolation(tmp_path, dropped):
    group = three_bad_in_each()
    files = [e.copy().drop_channels(e.info["bads"]) for e in group] if dropped else group
    everyone = enrolments(tmp_path, saved(tmp_path, files), average_reference=True)
    for each, epochs in zip(everyone, group, strict=True):
        ours = each.participant
        assert (each.problem, len(ours.vertices)) == ("", 32)
        assert any(f"3 {'missing' if dropped else 'bad'} channels by" in n for n in ours.notes())
        epochs.interpolate_bads(origin="auto").set_eeg_reference()
        assert_same(signals(ours), epochs.get_data(list(ours.space.channels)), 3e-3)


def test_a_bad_magnetometer_equals_mnes_interpolation(tmp_path):
    info = mne.channels.read_meg_canonical_info("neuromag")
    info["dev_head_t"] = mne.transforms.Transform("meg", "head")
    epochs = epochs_of(0, info, ["MEG 0111"]).pick("mag", exclude=())
    ours = enrolled(*saved(tmp_path, [epochs]), space="sensors")
    assert "Interpolated 1 bad channel by field mapping: MEG 0111." in ours.notes()
    epochs.interpolate_bads(origin=(0, 0, 0.04))
    assert_same(signals(ours), epochs.get_data(list(ours.space.channels)))


def test_no_one_is_given_channels_that_most_lack(tmp_path):
    group = [epochs_of(n, cap_info(cap=f"biosemi{size}")) for n, size in enumerate((64, 32, 32))]
    first, *others = (each.participant for each in enrolments(tmp_path, saved(tmp_path, group)))
    assert sorted(first.space.channels) == sorted(NAMES)
    assert_same(signals(first), group[0].get_data(list(first.space.channels)))
    assert any(note.startswith("Left out 32 channels that most others") for note in first.notes())
    assert not any("Interpolated" in note for each in others for note in each.notes())


def test_most_of_a_cap_is_never_interpolated(tmp_path):
    group = [epochs_of(n, cap_info(cap="biosemi16" if n == 3 else "biosemi64")) for n in range(4)]
    group[2].info["bads"] = group[2].ch_names[:40]
    paths = saved(tmp_path, group)
    problems = [each.problem for each in enrolments(tmp_path, paths)]
    assert problems[:2] == ["", ""]
    assert "p2-epo.fif has only 24 good channels of 64" in problems[2]
    assert "p3-epo.fif has only 16 good channels of 64" in problems[3]
    assert not any(each.problem for each in enrolments(tmp_path, paths, interpolate=False))


@pytest.mark.parametrize(
    ("odd", "usual"),
    [
        ("GSN-HydroCel-32", "GSN-HydroCel-64_1.0"),
        ("GSN-HydroCel-64_1.0", "GSN-HydroCel-32"),
        ("biosemi128", "biosemi160"),
    ],
)
def test_another_net_with_the_same_names_is_refused_by_name(tmp_path, capsys, odd, usual):
    group = [epochs_of(n, cap_info(cap=cap)) for n, cap in enumerate((odd, usual, usual))]
    paths, fault = saved(tmp_path, group), "p0-epo.fif was recorded with another net"
    first, *others = (each.problem for each in enrolments(tmp_path, paths))
    assert fault in first
    assert others == ["", ""]
    assert fault in refusal(capsys, "rsa", *paths, *flags(tmp_path))


@pytest.mark.parametrize("seed", range(3))
def test_digitised_heads_pass_and_a_missing_channel_is_placed_on_its_own_head(tmp_path, seed):
    random, group = np.random.default_rng(seed), []
    for number in range(4):
        info = cap_info()
        turn = Rotation.from_rotvec(random.normal(0, 0.1, 3))
        size, shift = (
            random.uniform(0.85, 1.15) * random.normal(1, 0.04, 3),
            random.normal(0, 0.015, 3),
        )
        for channel in info["chs"]:
            place = channel["loc"][:3] + random.normal(0, 0.004, 3)
            channel["loc"][:3] = turn.apply(size * place) + shift
        info["chs"][number]["loc"][:3] *= -1  # the pen slipped
        group.append(epochs_of(number, info))
    true_place = 1000 * info["chs"][NAMES.index("Cz")]["loc"][:3]
    group[3].drop_channels(["Cz"])
    group.append(epochs_of(4, cap_info().set_montage("easycap-M1", on_missing="ignore")))
    everyone = enrolments(tmp_path, saved(tmp_path, group))
    assert [each.problem for each in everyone] == [""] * 5
    [cz] = [each for each in everyone[3].participant.contents.sensors if each.name == "Cz"]
    assert np.linalg.norm(cz[1:] - true_place) < 20


def test_the_new_default_changes_the_keys_of_sensor_recordings_alone(tmp_path):
    """0.1.0 left `interpolate` out of its keys where it was off, and read events wrongly."""
    names = {"participant": "p", "path": tmp_path}

    def key(**choices):
        return Recording(**names, **choices).choices(*names)

    assert key() == key(interpolate=False) == [{}]
    assert key(space="template") == [{"space": "template", "interpolate": True}]
    assert key(space="sensors", interpolate=False) == [{"space": "sensors", "interpolate": False}]
    assert key(space="sensors") == [{"space": "sensors", "interpolate": True}]
