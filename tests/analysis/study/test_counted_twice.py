"""One person never counts twice, and two people are never taken for one."""

import mne
import numpy as np
import pandas as pd
import pytest
from lab_making import CAP, cap_info, write_brainvision, write_eeglab_epochs, write_rows
from making import noise, write_trials
from people_making import IDS, eeg, epochs_of, people, problems, saved, study_of
from saved_studies import run

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.choices import ArrayLayout, Cut
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.signature import signature_of

ONE = "x and s1 are one recording"


def shuffled(epochs, count):
    rows = np.random.default_rng(0).permutation(len(epochs))[:count]
    metadata = epochs.metadata.iloc[rows]
    return mne.EpochsArray(epochs.get_data()[rows], epochs.info, None, -0.1, metadata=metadata)


def with_artefacts(epochs):
    data = epochs.get_data()
    data[::5, :6, 20:40] += 1e-4 * np.hanning(20)
    data[:, 7] *= 50
    return epochs_of(1e6 * data)


CHANGES = {
    "low-pass": lambda e: e.filter(None, 8, method="iir"),
    "high-pass": lambda e: e.filter(3, None, method="iir"),
    "average reference": lambda e: e.set_eeg_reference(),
    "one reference": lambda e: e.set_eeg_reference(["Cz"]),
    "scale and sign": lambda e: e.apply_function(lambda x: -1e3 * x),
    "rate": lambda e: e.resample(250),
    "baseline": lambda e: e.apply_baseline((None, 0)),
    "period": lambda e: e.crop(0.1, 0.45),
    "channels": lambda e: e.drop_channels(e.ch_names[::3]),
    "trials": lambda e: shuffled(e, 25),
    "artefacts": with_artefacts,
}


@pytest.fixture(scope="module")
def group(tmp_path_factory):
    return people(tmp_path_factory.mktemp("group"), 4)


@pytest.mark.parametrize("change", CHANGES)
def test_a_processed_copy_is_refused_by_name(tmp_path, group, change):
    copy = saved(tmp_path, "x", CHANGES[change](epochs_of(eeg(1))))
    found = problems(tmp_path, [copy, *group])
    assert list(found) == ["x"]
    assert found["x"].startswith(ONE)


@pytest.mark.parametrize("seed", range(5))
def test_any_chain_of_changes_is_found(tmp_path, group, seed):
    epochs = shuffled(epochs_of(eeg(1)), 30)
    for change in np.random.default_rng(seed).permutation(list(CHANGES)[:9])[:5]:
        if change != "one reference" or "Cz" in epochs.ch_names:
            epochs = CHANGES["baseline" if change == "period" else change](epochs)
    assert problems(tmp_path, [*group, saved(tmp_path, "x", epochs)])["x"].startswith(ONE)


def test_everyone_may_have_a_copy_and_two_recordings_suffice(tmp_path, group):
    copies = [saved(tmp_path, f"x{n}", CHANGES["low-pass"](epochs_of(eeg(n)))) for n in range(1, 5)]
    found = problems(tmp_path, [*group, *copies])
    assert [text[:9] for text in found.values()] == [f"x{n} and s{n}" for n in range(1, 5)]
    assert list(problems(tmp_path, [group[0], copies[0]])) == ["x1"]


def test_a_copy_in_another_format_is_found(tmp_path, group):
    names, volts, placed = cap_info().ch_names, 1e-6 * eeg(1), {"space": "sensors", "montage": CAP}
    write_eeglab_epochs(tmp_path / "x.set", names, 100, volts[..., 10:], IDS)
    eeglab = Recording(participant="x", path=tmp_path / "x.set", id_column="event", **placed)
    markers = [(10 + 70 * trial, 1) for trial in range(40)]
    write_brainvision(tmp_path / "x.vhdr", names, 100, np.hstack(volts), markers)
    continuous = Recording(
        participant="x",
        path=tmp_path / "x.vhdr",
        log=write_rows(tmp_path / "log.tsv", ["id"], *([name] for name in IDS)),
        cut=Cut(start_ms=0, end_ms=500, baseline_ms=50),
        **placed,
    )
    for copy in (eeglab, continuous):
        assert problems(tmp_path, [*group, copy])["x"].startswith(ONE)


def test_source_estimates_are_found_again_as_an_array(tmp_path):
    recordings = [
        Recording(participant=f"s{n}", path=write_trials(tmp_path / f"s{n}", noise(n), IDS[:12]))
        for n in (1, 2)
    ]
    weights = np.random.default_rng(0).uniform(0.8, 1.2, (1284, 1))
    np.savez(tmp_path / "x.npz", data=weights * noise(1), id=IDS[:12])
    layout = ArrayLayout(
        variable="data",
        axes=("trials", "sources", "times"),
        start_ms=0,
        rate_hz=100,
        on="fsaverage",
    )
    copy = Recording(participant="x", path=tmp_path / "x.npz", array=layout)
    assert problems(tmp_path, [*recordings, copy])["x"].startswith(ONE)


@pytest.mark.parametrize("count", [2, 3, 8])
@pytest.mark.parametrize(("features", "strength"), [(0, 0), (1, 20), (4, 10), (40, 1), (40, 2)])
def test_people_who_share_their_responses_are_not_refused(tmp_path, count, features, strength):
    """The very same patterns in everyone, on every channel, far above the noise."""
    random = np.random.default_rng([count, features])
    effect = np.tensordot(random.standard_normal((40, features)), eeg(99, features), 1)
    shared = 50 * eeg(98, 1) + strength * effect / np.sqrt(features or 1)
    recordings = [
        saved(tmp_path, f"s{n}", epochs_of(eeg(n) + random.uniform(0.5, 1.25) * shared))
        for n in range(count)
    ]
    assert problems(tmp_path, recordings) == {}
    if count == 8:
        copy = mne.read_epochs(recordings[1].path).set_eeg_reference().filter(1, 30, method="iir")
        assert list(problems(tmp_path, [*recordings, saved(tmp_path, "x", copy)])) == ["x"]


def test_real_eeg_is_told_from_other_trials_of_the_same_head(tmp_path, shared_data):
    whole = mne.read_epochs(shared_data / "eeg-words/subject04-epo.fif")
    parts = [whole[40 * n : 40 * n + 40] for n in range(5)]
    for part in parts:
        part.metadata = pd.DataFrame({"id": IDS})
    recordings = [saved(tmp_path, f"s{n}", part) for n, part in enumerate(parts)]
    strongest = np.linalg.svd(np.hstack(parts[1].get_data()), full_matrices=False)[0][:, :3]
    parts[1].apply_function(lambda x: x - strongest @ strongest.T @ x, channel_wise=False)
    copy = saved(tmp_path, "x", parts[1].filter(1, 10, method="iir").set_eeg_reference()[5:])
    found = problems(tmp_path, [*recordings, copy])
    assert list(found) == ["x"]
    assert found["x"].startswith(ONE)


@pytest.mark.parametrize(
    ("names", "refused"),
    [
        (("s1_ses1", "s1_ses2"), True),
        (("s1 day 1", "s1 day 2"), True),
        (("sub-01_ses-a_task-x", "sub-01_ses-b_task-x"), True),
        (("s1", "s1_clean"), True),
        (("s1_ses1", "s2_ses1"), False),
        (("sub-01", "sub-010"), False),
        (("moses1", "moses2"), False),
        (("part1", "part2"), False),
    ],
)
def test_sessions_are_known_by_their_names(tmp_path, group, names, refused):
    renamed = [each.changed(participant=name) for each, name in zip(group, names, strict=False)]
    found = problems(tmp_path, renamed)
    assert ["are one person" in text for text in found.values()] == ([True] if refused else [])


def test_one_file_may_serve_two_epochs(tmp_path, group):
    assert problems(tmp_path, [e.changed(epoch=epoch) for e in group for epoch in "AB"]) == {}


def test_nothing_is_computed_while_someone_counts_twice(tmp_path, group):
    copy = saved(tmp_path, "x", CHANGES["low-pass"](epochs_of(eeg(1))))
    folder = StudyFolder(tmp_path / "study")
    folder.save(study_of([*group, copy]))
    with pytest.raises(InputError, match=ONE):
        run(folder, folder.load())
    assert not folder.results.records(Progress())


def test_taking_a_signature_can_be_cancelled_midway(group):
    progress = Progress(lambda progress: progress.fraction > 0.3 and progress.cancel())
    with pytest.raises(Cancelled):
        signature_of(group[0], progress)
    assert progress.fraction < 0.4


def test_a_damaged_trial_that_is_not_analysed_stops_nothing(tmp_path):
    recordings = []
    for name, scale in (("s1", 1), ("x", 2)):
        path = write_trials(tmp_path / name, scale * noise(1), [*IDS[:2], "i1b", *IDS[3:12]])
        (path / "i1b-lh.stc").write_bytes(b"damaged")
        recordings.append(Recording(participant=name, path=path))
    found = problems(tmp_path, recordings)
    assert list(found) == ["x"]
    assert found["x"].startswith(ONE)
