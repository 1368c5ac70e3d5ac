import threading
import warnings

import mne
from lab_making import write_edf
from sensor_reading import EVERY_SECOND, NAMES, on_sensors, volts, write_fif

from syntrace.analysis.recordings.formats.listening import heeding


def test_a_readers_warning_is_shown_with_the_recording(tmp_path):
    path = write_edf(tmp_path / "p.edf", NAMES, 100, (1e6 * volts()).round(), EVERY_SECOND)
    content = path.read_bytes()
    path.write_bytes(content[:236] + b"7       " + content[244:])
    with mne.use_log_level("error"):  # as a script may have set it
        person = on_sensors(path)
    [warning] = person.contents.warnings
    assert warning.startswith("MNE warns: Number of records from the header does not match")
    assert warning in person.notes()


def test_one_that_bears_on_nothing_is_not(tmp_path):
    path = write_fif(tmp_path / "p_raw.fif").rename(tmp_path / "p.fif")
    assert on_sensors(path).contents.warnings == ()


def test_a_warning_names_no_folder(tmp_path):
    with heeding(shown := []):
        warnings.warn(f"Invalid tag in {tmp_path / 'my data' / 'p.fif'}", stacklevel=1)
    assert shown == ["MNE warns: Invalid tag in p.fif."]


def test_each_thread_hears_only_its_own():
    before, both = (warnings.filters[:], warnings.showwarning), threading.Barrier(2)
    heard = {"a": [], "b": []}

    def read(name):
        with heeding(heard[name]):
            both.wait()
            mne.utils.warn(name)
            both.wait()

    threads = [threading.Thread(target=read, args=[name]) for name in heard]
    for act in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            act(thread)
    assert heard == {"a": ["MNE warns: a."], "b": ["MNE warns: b."]}
    assert before == (warnings.filters, warnings.showwarning)
