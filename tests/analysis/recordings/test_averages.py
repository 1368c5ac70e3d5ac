import mne
import numpy as np
import pytest
from table_making import averages, observed

from syntrace.analysis.api import Study
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.finding import find_participants, new_recordings
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.recording import Recording


def on_sensors(folder):
    found = new_recordings(find_participants(folder, Progress()), [])
    return [each.changed(space="sensors") for each in found]


def test_each_average_is_a_row_and_a_standard_error_is_none(tmp_path):
    true = [averages(tmp_path / f"p{n}-ave.fif", n) for n in (1, 2)]
    found = observed(tmp_path, on_sensors(tmp_path), "condition", "nave")
    for (person, read), own, name in zip(found, true, ("p1", "p2"), strict=True):
        assert (person.name, person.averaged, person.unit) == (name, True, "µV")
        assert person.values["condition"].tolist() == ["Control", "Violation"]
        assert list(map(int, person.values["nave"])) == [37, 18]
        assert "Left out what is not an average: Control (standard error)." in person.notes()
        channels = list(person.participant.space.channels)
        expected = [each.get_data(channels, "uV") for each in own]
        np.testing.assert_allclose(read.data, expected, rtol=1e-6)
        np.testing.assert_allclose(person.times_ms, 1000 * own[0].times, atol=1e-4)


def test_a_script_keeps_averages_on_the_sensors_and_hears_of_unlike_times(tmp_path):
    one, other = averages(path := tmp_path / "p-ave.fif")
    study = Study(tmp_path / "study", create=True)
    study.add_recording("p", path)
    recording = Recording(**study.settings()["recordings"][0])
    assert len(Run(recording).contents.sensors) == 32
    mne.write_evokeds(path, [one, other.shift_time(0.01)], overwrite=True)
    with pytest.raises(InputError, match=r'"Violation" in .* has other times'):
        _ = Run(recording).contents


def test_an_inverse_gives_what_mne_does(tmp_path, shared_data):
    folder = shared_data / "eeg-words"
    average = mne.read_epochs(folder / "subject04-epo.fif", preload=False)[:5].average()
    average.set_eeg_reference(projection=True).save(path := tmp_path / "p-ave.fif")
    run = Run(Recording(participant="p", path=path, inverse=folder / "subject04-inv.fif"))
    inverse = mne.minimum_norm.read_inverse_operator(folder / "subject04-inv.fif")
    fixed = inverse["source_ori"] == mne.io.constants.FIFF.FIFFV_MNE_FIXED_ORI
    true = mne.minimum_norm.apply_inverse(
        average, inverse, method="MNE", pick_ori=None if fixed else "normal"
    ).data
    np.testing.assert_allclose(run.glimpse(), true, atol=1e-5 * np.abs(true).max())


def test_the_textbooks_n400_at_cz(shared_data):
    differences = []
    for recording in on_sensors(shared_data / "n400-averages"):
        contents = (run := Run(recording)).contents
        times = contents.start_ms + contents.step_ms * np.arange(contents.samples)
        cz = [sensor.name for sensor in contents.sensors].index("Cz")
        moments = [(contents.trial_ids.index(name), 0) for name in ("Violation", "Control")]
        one, other = (run.staged(trial)[cz] for trial in run.stored_trials(moments))
        differences.append(1e6 * (one - other)[(times >= 400) & (times <= 600)].mean())
    assert (len(differences), np.mean(differences)) == (26, pytest.approx(-1.96, abs=0.005))
