import mne
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sensor_reading import NAMES, run_of, volts

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.formats import triggers
from syntrace.analysis.recordings.formats.triggers import away_from_rest, find_triggers


def channel(*steps, rest=0, length=600):
    """Each step is a first sample, the sample after its last, and a level."""
    signal = np.full(length, float(rest))
    for first, stop, level in steps:
        signal[first:stop] = level
    return signal


def events(signal, mask=None, rate=100, **kind):
    found = find_triggers("STI", signal, rate, mask, **kind)
    return list(zip(found.steps[found.events].tolist(), found.levels[found.events], strict=True))


@pytest.mark.parametrize(
    ("signal", "expected"),
    [
        # Lines that switch a sample apart, on the way up and down.
        (channel((99, 100, 3), (100, 105, 7), (105, 106, 4)), [(100, 7)]),
        (channel((98, 99, 1), (99, 100, 3), (100, 105, 7)), [(100, 7)]),
        (channel((100, 200, 9), (200, 201, 13), (201, 300, 4)), [(100, 9), (201, 4)]),
        # Pulses of one sample are codes, even beside long ones.
        (channel((100, 101, 3), (200, 220, 7)), [(100, 3), (200, 7)]),
        # Codes that follow each other with no rest between, whichever is larger.
        (channel((100, 200, 9), (200, 300, 4), (300, 400, 7)), [(100, 9), (200, 4), (300, 7)]),
        (channel((100, 200, 7), (200, 300, 3), (300, 600, 7)), [(100, 7), (200, 3), (300, 7)]),
        (channel((100, 105, -32765)), [(100, 32771)]),
        (channel((100, 120, 254), (200, 220, 252), rest=255), [(100, 254), (200, 252)]),
        (channel((100, 120, 1), (200, 220, 2), rest=255), [(100, 1), (200, 2)]),
        # Lines that never change.
        (channel((100, 103, 65281), (200, 203, 65292), rest=65280), [(100, 1), (200, 12)]),
        (channel((100, 103, 129), (200, 203, 140), rest=128), [(100, 1), (200, 12)]),
        (channel((100, 103, -255), rest=-256), [(100, 1)]),
        # The recording starts within a pulse.
        (channel((0, 5, 8), (100, 105, 2)), [(100, 2)]),
        (channel((0, 5, 65288), (100, 105, 65282), rest=65280), [(100, 2)]),
        # A button is pressed while a code is held, which must not start its trial again.
        (channel((100, 200, 5), (130, 150, 261)), [(100, 5), (130, 261)]),
        (channel((50, 150, 256), (100, 101, 261)), [(50, 256), (100, 261)]),
        (channel((100, 101, 5), (101, 150, 256)), [(100, 5), (101, 256)]),
        # The port is switched on after the recording starts.
        (channel((0, 5, 0), (100, 105, 3), (200, 205, 4), rest=255), [(100, 3), (200, 4)]),
        (channel(), []),
    ],
)
def test_the_events_are_those_that_were_sent(signal, expected):
    assert events(signal) == expected


def test_a_ramp_may_last_a_millisecond():
    assert events(channel((98, 100, 3), (100, 120, 7)), rate=2048) == [(100, 7)]


def test_a_mask_separates_codes_from_buttons():
    signal = channel((90, 150, 256), (100, 110, 261), (300, 310, 6))
    assert events(signal, 0xFF) == [(100, 5), (300, 6)]
    assert events(signal, 0xFF00) == [(90, 256)]


def test_biosemi_marks_a_pause_and_no_event():
    signal = channel((0, 3, 2**16), (100, 105, 4), (300, 303, 2**16))
    assert events(signal, biosemi=True) == [(100, 4)]
    assert find_triggers("Status", signal, 100, None, biosemi=True).restarts.tolist() == [300]


def test_a_channel_read_in_blocks_gives_the_same_events(monkeypatch):
    monkeypatch.setattr(triggers, "_BLOCK", 104)
    signal = channel((100, 110, 6), (207, 208, 1), (208, 312, 5), rest=0)
    values, edges = triggers.changes_in(lambda first, stop: signal[first:stop], len(signal))
    whole = find_triggers("", signal, 1000, None)
    packed = find_triggers("", values, 1000, None, edges=edges)
    assert packed.steps[packed.events].tolist() == whole.steps[whole.events].tolist() == [100, 208]


def test_each_line_counts_from_its_own_rest():
    assert events(away_from_rest(channel((100, 110, 0b0110), rest=0b0011))) == [(100, 0b0101)]


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(1, 9), st.integers(1, 2**15)), min_size=1))
def test_separate_pulses_give_what_mne_finds(pulses):
    signal = [x for gap, length, code in pulses for x in [0] * gap + [code] * length] + [0] * 400
    raw = mne.io.RawArray([signal], mne.create_info(["STI"], 100, "stim"))
    theirs = mne.find_events(raw, shortest_event=1)
    assert events(np.array(signal)) == [(at, code) for at, _, code in theirs.tolist()]


def test_any_channel_can_hold_the_triggers(tmp_path):
    lines = [channel((100, 105, 7), length=1400), channel((300, 305, 2), length=1400)]
    info = mne.create_info([*NAMES, "UPPT001", "UPPT002", "Mark"], 100, "eeg")
    info.set_channel_types({"UPPT001": "stim", "UPPT002": "stim"}, on_unit_change="ignore")
    path = tmp_path / "p_raw.fif"
    mne.io.RawArray(np.vstack([volts(), *lines, 3 * lines[1]]), info, 50).save(path)
    assert run_of(path).store.table().rows == (
        ("1.0000", "7", "trigger", "UPPT001"),
        ("3.0000", "2", "trigger", "UPPT002"),
    )
    assert run_of(path, trigger_channel="Mark").store.table().rows == (("3.0000", "6", "trigger"),)
    with pytest.raises(InputError, match=r'no channel "STI".*UPPT001'):
        run_of(path, trigger_channel="STI").store.table()
