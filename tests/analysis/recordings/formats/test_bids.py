import json

import mne
import mne_bids
import numpy as np
import pytest
from lab_making import assert_same, cap_info, signals, write_brainvision, write_rows
from sensor_reading import CODES, EVERY_SECOND, NAMES, in_file_order, on_sensors, run_of, volts

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.finding import family, find_participants, new_recordings
from syntrace.analysis.recordings.formats import bids
from syntrace.analysis.recordings.pairing import plain_id_columns
from syntrace.analysis.recordings.recording import stamp

RUN = "sub-01/ses-a/eeg/sub-01_ses-a_task-x_run-1"
SENTENCES = [[code, 0, "sentence", code] for code in CODES]


@pytest.fixture
def root(tmp_path):
    return tmp_path / "study [é]"


def recorded(root, name=RUN, *rows):
    write_rows(
        root / f"{name}_events.tsv", ["onset", "duration", "trial_type", "id"], *SENTENCES, *rows
    )
    return write_brainvision(root / f"{name}_eeg.vhdr", NAMES, 100, volts(), EVERY_SECOND)


def channels(path, **own):
    rows = ([name, *own.get(name, "EEG good").split()] for name in NAMES)
    return write_rows(path, ["name", "type", "status"], *rows)


def by_events(path):
    return on_sensors(path, events=bids.own_events(path), id_column="id")


@pytest.mark.parametrize(
    ("row", "lost"),
    [
        ([4.9, 0.5, "BAD_blink", "n/a"], ["5"]),
        ([4.9, 2.2, "bad_muscle", "n/a"], ["5", "6", "7"]),
        ([5.1, "n/a", "BAD", "n/a"], ["5"]),
        ([5.1, 30, "boundary", "n/a"], ["5"]),
        ([5.1, 0, "New Segment/", "n/a"], ["5"]),
        ([5.1, 0.2, "badblink", "n/a"], ["5"]),
        ([5.1, 0.2, "badger", "filler"], []),
        ([5.1, 0, "bad_agreement", "n/a"], []),
        ([5.1, 0, "edge", "n/a"], []),
        (["n/a", "n/a", "BAD", "n/a"], []),
    ],
)
def test_a_stretch_marked_in_the_events_is_left_out(root, row, lost):
    path = recorded(root, RUN, row)
    assert list(by_events(path).match.lost) == lost
    # Also where the trials come from the file's own triggers.
    assert list(on_sensors(path, id_trim=(2, 0)).match.lost) == lost


@pytest.mark.parametrize(
    "place",
    [
        f"{RUN}_channels.tsv",
        "sub-01/ses-a/eeg/sub-01_ses-a_task-x_channels.tsv",
        "sub-01/ses-a/sub-01_ses-a_channels.tsv",
        "sub-01/sub-01_task-x_channels.tsv",
        "task-x_channels.tsv",
    ],
)
def test_channels_are_described_at_any_level(root, place):
    path = recorded(root)
    channels(root / "channels.tsv", Pz="EEG bad")
    channels(root / "task-y_channels.tsv", Oz="EEG bad")
    channels(root / "sub-01/ses-a/eeg/sub-01_ses-a_task-x_run-2_channels.tsv", O1="EEG bad")
    sidecar = channels(root / place, Cz="EEG bad", Fp1="VEOG good", Fp2="n/a n/a")
    before = sorted(root.rglob("*")), stamp([path.parent])
    person = by_events(path)
    assert "Fp1" not in person.space.channels
    assert "Fp2" in person.space.channels
    assert "Interpolated 1 bad channel by spherical splines: Cz." in person.notes()
    assert person.contents.warnings == ()
    assert sidecar in run_of(path).files()
    assert before == (sorted(root.rglob("*")), stamp([path.parent]))


def test_the_events_of_one_run_are_not_those_of_the_joined_runs(root):
    recorded(root)
    joined = write_brainvision(root / f"{RUN[:-6]}_eeg.vhdr", NAMES, 100, volts())
    assert bids.own_events(joined) is None


def test_a_sidecar_saved_by_a_spreadsheet_still_counts(root):
    path = recorded(root)
    rows = "".join(
        f"{name.upper()}\teeg\t{'Bad' if name == 'Cz' else ''}\r\n" for name in NAMES[::-1]
    )
    (root / f"{RUN}_channels.tsv").write_text(f"Name\tType\tStatus\r\n{rows}", "utf-16")
    assert run_of(path).store.info["bads"] == ["Cz"]
    write_rows(root / f"{RUN}_channels.tsv", ["name", "status"], ["E1", "bad"])
    with pytest.raises(InputError, match="names none of the channels"):
        by_events(path)


@pytest.mark.parametrize("epochs", [False, True])
def test_bad_channels_are_known_before_a_projector(root, epochs):
    data = volts()
    data[NAMES.index("Cz")] *= 1000
    raw = mne.io.RawArray(data, cap_info()).set_eeg_reference(projection=True)
    raw.set_annotations(mne.Annotations(np.arange(1, 13), 0, CODES))
    channels(root / "sub-01/eeg/sub-01_channels.tsv", Cz="EEG bad")
    path = root / f"sub-01/eeg/sub-01_task-x_{'epo' if epochs else 'eeg'}.fif"
    events = mne.events_from_annotations(raw, dict(zip(CODES, range(1, 13), strict=True)))
    cut = {"tmin": 0, "tmax": 0.2, "baseline": None, "preload": True}
    (mne.Epochs(raw, *events, proj=False, **cut) if epochs else raw).save(path, fmt="double")
    raw.info["bads"] = ["Cz"]
    good = [name for name in NAMES if name != "Cz"]
    person = on_sensors(path)
    theirs = mne.Epochs(raw, *events, **cut).get_data(good)
    assert_same(in_file_order(person, signals(person, CODES), good), theirs)


@pytest.mark.parametrize(("system", "unit"), [("CapTrak", "mm"), ("EEGLAB", "cm"), ("CTF", "m")])
def test_electrodes_take_their_places_in_any_coordinate_system(root, system, unit):
    path, true = recorded(root), cap_info().get_montage().get_positions()["ch_pos"]
    scale = {"mm": 1000, "cm": 100, "m": 1}[unit]
    turned = {
        n: p if system == "CapTrak" else np.array([p[1], -p[0], p[2]]) for n, p in true.items()
    }
    rows = [[name, *(scale * point)] for name, point in turned.items() if name != "O2"]
    stem = root / f"sub-01/ses-a/eeg/sub-01_ses-a_space-{system}"
    write_rows(
        stem.with_name(f"{stem.name}_electrodes.tsv"), ["name", *"xyz"], *rows, ["O2", *["n/a"] * 3]
    )
    described = {"EEGCoordinateSystem": system, "EEGCoordinateUnits": unit}
    stem.with_name(f"{stem.name}_coordsystem.json").write_text(json.dumps(described))
    contents = run_of(path).signals
    assert len(contents.sensors) == 31
    assert "Left out 1 channel with no position: O2." in contents.notes
    for name, *place in contents.sensors:
        np.testing.assert_allclose(place, 1000 * true[name], atol=0.01)


def test_a_dataset_that_mne_bids_wrote_reads_as_it_does_there(tmp_path):
    raw = mne.io.RawArray(volts(), cap_info())
    raw.set_channel_types({"Fp1": "eog"})
    raw.info["bads"], raw.info["line_freq"] = ["Pz"], 50
    raw.set_annotations(mne.Annotations([*range(1, 13), 4.9], [0] * 12 + [0.5], [*CODES, "BAD_x"]))
    place = mne_bids.BIDSPath("01", "a", "x", run="1", datatype="eeg", root=tmp_path / "bids")
    with mne.use_log_level("error"):  # of the conversion to BrainVision
        place = mne_bids.write_raw_bids(raw, place, allow_preload=True, format="BrainVision")
        theirs = mne_bids.read_raw_bids(place).load_data()
    [recording] = new_recordings(find_participants(place.root, Progress()), ())
    person = on_sensors(recording.path, events=recording.events, id_column="trial_type", montage="")
    info = run_of(recording.path).store.info
    assert (info["bads"], info.get_channel_types()) == (["Pz"], theirs.get_channel_types())
    np.testing.assert_allclose(
        *([c["loc"][:3] for c in i["chs"][1:]] for i in (info, theirs.info)), atol=1e-6
    )
    events, names = mne.events_from_annotations(theirs)
    epochs = mne.Epochs(theirs, events, names, 0, 0.2, baseline=None, preload=True)
    kept = [code for code in CODES if code != "5"]
    assert sorted(person.match.trials) == sorted(kept) and len(epochs) == 11
    good = [name for name in NAMES if name not in ("Fp1", "Pz")]
    assert_same(in_file_order(person, signals(person, kept), good), epochs.get_data(good))


def test_a_root_gives_its_people_whatever_else_it_holds(root):
    for name in (
        "dataset_description.json",
        "code/pilot.edf",
        "stimuli/check.set",
        "sub-01/eeg/sub-01_task-x_eeg.vhdr",
        "sub-02/eeg/sub-02_task-x_eeg.edf",
        "sub-02/meg/sub-02_task-x_markers.sqd",
    ):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    paths = find_participants(root, Progress())
    assert [each.participant for each in new_recordings(paths, ())] == ["sub-01", "sub-02"]
    assert set(map(family, paths)) == {"BIDS EEG recordings"}


def test_a_condition_called_bad_keeps_its_trials(root):
    path = recorded(root)
    rows = ([code, 0.5, ("good", "bad")[int(code) % 2], code] for code in CODES)
    write_rows(bids.own_events(path), ["onset", "duration", "trial_type", "id"], *rows)
    assert len(by_events(path).match.trials) == 12


@pytest.mark.parametrize("artefacts_id", ["n/a", CODES[1]])
def test_a_trial_of_that_condition_may_lack_what_other_trials_lack(root, artefacts_id):
    path = recorded(root)
    rows = ([c, 0.5, ("good", "bad")[int(c) % 2], c, "n/a" if int(c) % 3 else 1] for c in CODES)
    artefact = [CODES[1], 0.1, "bad_blink", artefacts_id, "n/a"]
    columns = ["onset", "duration", "trial_type", "id", "rt"]
    write_rows(bids.own_events(path), columns, *rows, artefact)
    assert {*CODES} - {*by_events(path).match.trials} == {CODES[1]}


def test_marks_that_may_be_a_condition_are_warned_of(root):
    path = recorded(root)
    rows = [[code, 0.5, "good", code] for code in CODES]
    for name, warned in (("bad/7", True), ("BAD_blink", False)):
        columns = ["onset", "duration", "trial_type", "id"]
        write_rows(bids.own_events(path), columns, *rows, [CODES[1], 0.1, name, "n/a"])
        assert any(name in text for text in by_events(path).contents.warnings) == warned


def test_the_numbers_that_mne_bids_gave_to_names_are_not_taken_for_ids():
    codes = [str(number * 5 % 13) for number in range(1, 13)]

    def suggested(names):
        table = Table("events", ["trial_type", "value"], list(zip(names, codes, strict=True)))
        return plain_id_columns(table, set(CODES))

    assert suggested([f"item{number}" for number in CODES]) == ()
    assert suggested(["sentence"] * 12) == ("value",)
    rows = [["1", code, f"item{item}"] for code, item in zip(codes, CODES, strict=True)]
    assert plain_id_columns(Table("events", ["onset", "value", "word"], rows), set(CODES)) == ()
    bare = Table("events", ["onset", "value"], [row[:2] for row in rows])
    assert plain_id_columns(bare, set(CODES)) == ("value",)
