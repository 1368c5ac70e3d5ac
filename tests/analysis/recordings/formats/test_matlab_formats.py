"""EEGLAB's and FieldTrip's files."""

import numpy as np
import pytest
from lab_making import assert_same, cap_info, cells, signals
from scipy.io import savemat
from sensor_reading import CODES, NAMES, in_file_order, on_sensors, run_of, volts

from syntrace.analysis.recordings.pairing import plain_id_columns

PLACES = cap_info().get_montage().get_positions()["ch_pos"]
TRIALS = volts(samples=12 * 30).reshape(len(NAMES), 12, 30).swapaxes(0, 1)


def records(rows):
    return np.array([tuple(row.values()) for row in rows], [(name, object) for name in rows[0]])


def write_set(path, data, events, **more):
    fields = {"data": 1e6 * data, "nbchan": len(NAMES), "pnts": data.shape[1], "srate": 100.0}
    fields |= {"trials": 1, "xmin": 0.0, "xmax": (data.shape[1] - 1) / 100}
    fields |= {"chanlocs": records([{"labels": name} for name in NAMES]), "event": records(events)}
    savemat(path, {"EEG": fields | more}, appendmat=False)
    return path


def write_epochs(path, **more):
    """Time 0 is the eleventh sample. A cue comes before it, and sometimes a response after."""
    events, epochs = [], []
    for number, code in enumerate(CODES):
        own = [("cue", -80.0, ""), (code, 0.0, f"w{code}"), *[("99", 90.0, "")] * (number % 2)]
        epochs.append(
            {"eventtype": cells([e[0] for e in own]), "eventlatency": cells([e[1] for e in own])}
        )
        events += [
            {
                "type": name,
                "latency": 30 * number + 11 + ms / 10,
                "epoch": number + 1.0,
                "word": word,
            }
            for name, ms, word in own
        ]
    timing = {"trials": 12, "xmin": -0.1, "xmax": 0.19, "epoch": records(epochs)}
    return write_set(path, TRIALS.transpose(1, 2, 0), events, **timing, **more)


def sentences(**more):
    return [
        {"type": code, "latency": 100.0 * int(code) + 1, "duration": 0.0, **more} for code in CODES
    ]


@pytest.mark.parametrize("name", ["boundary", -99.0, "-99"])
@pytest.mark.parametrize(("latency", "lost"), [(550.5, []), (510.5, ["5"]), (500.5, [])])
def test_a_boundary_takes_no_room(tmp_path, name, latency, lost):
    events = [*sentences(), {"type": name, "latency": latency, "duration": 3000.0}]
    person = on_sensors(write_set(tmp_path / "p.set", volts(), events))
    assert (list(person.match.lost), person.match.unmatched) == (lost, ())
    assert person.contents.warnings == ()


def test_the_fields_of_events_are_columns(tmp_path):
    items = [str(number) for number in np.random.default_rng(0).permutation(12) + 101]
    events = [e | {"type": 7.0, "item": float(i)} for e, i in zip(sentences(), items, strict=True)]
    path = write_set(tmp_path / "p.set", volts(), events)
    table = run_of(path).store.table()
    assert (table.texts("event"), table.texts("item")) == (["7"] * 12, items)
    assert plain_id_columns(table, set(items)) == ("item",)


def test_an_epoch_is_named_by_its_event_at_time_0(tmp_path):
    person = on_sensors(path := write_epochs(tmp_path / "p.set"), cut=None)
    assert_same(in_file_order(person, signals(person, CODES)), TRIALS)
    assert run_of(path).store.table().texts("word") == [f"w{code}" for code in CODES]
    assert person.contents.warnings == ()


def test_epochs_that_erplab_flagged_are_left_out(tmp_path):
    flags = {"rejmanual": np.arange(12) == 4, "rejthresh": np.arange(12) == 7}
    person = on_sensors(write_epochs(tmp_path / "p.set", reject=flags), cut=None)
    assert person.match.lost == {"5": "an epoch that the file marks as rejected"}


@pytest.mark.parametrize(
    ("nose", "stored"),
    [
        ("+X", lambda x, y: (y, -x)),
        ("+Y", lambda x, y: (x, y)),
        ("-X", lambda x, y: (-y, x)),
        ("-Y", lambda x, y: (-x, -y)),
    ],
)
def test_the_nose_may_point_any_way(tmp_path, nose, stored):
    rows = [
        {"labels": name, **dict(zip("XYZ", 1000 * np.array([*stored(x, y), z]), strict=True))}
        for name, (x, y, z) in PLACES.items()
    ]
    path = write_set(
        tmp_path / "p.set", volts(), sentences(), chanlocs=records(rows), chaninfo={"nosedir": nose}
    )
    for name, *place in run_of(path).signals.sensors:
        np.testing.assert_allclose(place, 1000 * PLACES[name], atol=0.01)


def write_fieldtrip(path, trials, names=NAMES, **parts):
    times = [np.arange(trial.shape[1]) / 100 for trial in trials]
    data = {"trial": cells(trials), "time": cells(times), "label": cells(names), "fsample": 100.0}
    savemat(path, {"data": data | parts})
    return path


@pytest.mark.parametrize(("system", "axes"), [("ctf", "als"), ("neuromag", "ras"), ("lps", "lps")])
@pytest.mark.parametrize("part", ["elec", "grad"])
def test_fieldtrip_sensors_face_forwards_and_references_are_none(tmp_path, part, system, axes):
    turned = {"als": lambda x, y: (y, -x), "ras": lambda x, y: (x, y), "lps": lambda x, y: (-x, -y)}
    points = np.array([[*turned[axes](x, y), z] for x, y, z in PLACES.values()])
    kinds = ["meggrad"] * 30 + ["refmag", "refgrad"]
    sensors = {"label": cells(NAMES), "chanpos": 100 * points, "unit": "cm", "coordsys": system}
    sensors |= {"chanori": points / np.linalg.norm(points, axis=1)[:, None], "type": "ctf275"}
    path = write_fieldtrip(
        tmp_path / "p.mat", TRIALS, **{part: sensors | {"chantype": cells(kinds)}}
    )
    contents = run_of(path, fieldtrip="data").signals
    assert {s.name for s in contents.sensors} == set(NAMES[: 30 if part == "grad" else 32])
    for name, *place in contents.sensors:
        np.testing.assert_allclose(place, 1000 * PLACES[name], atol=0.01)
    assert contents.warnings == ()


def test_fieldtrip_may_be_continuous_and_in_microvolts(tmp_path):
    path = write_fieldtrip(tmp_path / "p.mat", [1e6 * volts()])
    assert_same(run_of(path, fieldtrip="data").store.stretch(0, 1400), volts())
