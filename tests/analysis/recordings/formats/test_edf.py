import edfio
import mne
import numpy as np
import pytest
from lab_making import assert_same, signals, write_rows
from sensor_reading import CODES, NAMES, in_file_order, on_sensors, run_of, volts

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.spaces.sensors import channel_key

DATA = volts()
TRIALS = np.array([DATA[:, 100 * code : 100 * code + 21] for code in range(1, 13)])


def write(path, labels=NAMES, more=(), notes=()):
    channels = [
        edfio.EdfSignal(1e6 * row, 100, label=label, physical_dimension="uV")
        for label, row in zip(labels, DATA, strict=True)
    ]
    marks = [edfio.EdfAnnotation(at, None, text) for at, text in (*enumerate(CODES, 1), *notes)]
    edfio.Edf([*channels, *more], annotations=marks).write(path)
    return path


def without_record(path, record, kind=b"EDF+D"):
    content = path.read_bytes()
    header = int(content[184:192])
    size = (len(content) - header) // 14
    start = header + record * size
    head = content[:192] + kind + content[197:236] + b"13      "
    path.write_bytes(head + content[244:start] + content[start + size :])
    return path


@pytest.mark.parametrize("kind", [b"EDF+D", b"EDF+C"])
def test_events_after_a_missing_record_find_their_signals(tmp_path, kind):
    path = without_record(write(tmp_path / "p.edf"), 3, kind)
    kept = [code for code in CODES if code != "3"]
    table = write_rows(tmp_path / "e.tsv", ["onset", "event"], *zip(CODES, CODES, strict=True))
    for events, lost in ((None, []), (table, ["3"])):
        person = on_sensors(path, events=events)
        assert (list(person.match.lost), person.contents.warnings) == (lost, ())
        assert_same(in_file_order(person, signals(person, kept)), np.delete(TRIALS, 2, 0), 1e-4)


def test_gaps_that_cannot_be_placed_are_refused(tmp_path):
    path = without_record(write(tmp_path / "p.edf"), 3)
    path.write_bytes(path.read_bytes().replace(b"+7\x14\x14", b"+2\x14\x14"))
    with pytest.raises(InputError, match="says that it has gaps"):
        on_sensors(path)


@pytest.mark.parametrize("rate", [10, 500])
def test_channels_at_several_rates_are_read_as_if_preloaded(tmp_path, rate):
    other = edfio.EdfSignal(np.sin(np.arange(14 * rate)), rate, label="Audio")
    person = on_sensors(path := write(tmp_path / "p.edf", more=[other]))
    raw = mne.io.read_raw_edf(path, preload=True)
    theirs = mne.Epochs(raw, mne.events_from_annotations(raw, int)[0], None, 0, 0.2, baseline=None)
    ours = in_file_order(person, signals(person, CODES))
    assert_same(ours, theirs.get_data(NAMES))
    assert_same(ours[..., :: max(rate // 100, 1)], TRIALS, 1e-3)


@pytest.mark.parametrize("spelt", ["EEG {}-Ref", "EEG {}", "{}..", "{}-A1", "{}-LE", "{}-AVG"])
def test_labels_find_their_places_as_recorders_write_them(tmp_path, spelt):
    old = {"T7": "T3", "P8": "T6"}
    labels = [spelt.format(old.get(name, name).upper()) for name in NAMES]
    ours, plain = (
        on_sensors(write(tmp_path / f"{n}.edf", each)) for n, each in enumerate([labels, NAMES])
    )
    places = {sensor.name: sensor[1:] for sensor in plain.contents.sensors}
    assert {s.name: s[1:] for s in ours.contents.sensors} == {
        label: places[name] for label, name in zip(labels, NAMES, strict=True)
    }


def test_a_bipolar_channel_is_no_place():
    assert channel_key("Fp1-F7") not in map(channel_key, NAMES)


@pytest.mark.parametrize("encoding", ["latin1", "utf8"])
def test_a_note_in_any_encoding_is_read(tmp_path, encoding):
    text = "Versuchsperson müde, Augen geöffnet"
    filler = "x" * len(text.encode(encoding))
    path = write(tmp_path / "p.edf", notes=[(0.5, filler)])
    path.write_bytes(path.read_bytes().replace(filler.encode(), text.encode(encoding)))
    assert run_of(path).store.table().texts("event") == [text, *CODES]
