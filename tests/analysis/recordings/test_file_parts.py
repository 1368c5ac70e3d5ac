"""A recording lists every file that is read, so that a change to any makes results stale."""

import gc

import mne
import numpy as np
import pandas as pd
import pytest
from lab_making import CAP, cap_info, signals, write_brainvision, write_eeglab_epochs
from making import IDS, noise, small_study, write_trials
from scipy.io import loadmat, savemat

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.reading import RecordingReader
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.scans import Scans
from syntrace.analysis.recordings.stores.sensors import SensorStore
from syntrace.analysis.study.enrolment import enrol


def files_of(path, **choices):
    files = RecordingReader(Recording(participant="p", path=path, **choices)).files()
    return {file.relative_to(path.parent).as_posix() for file in files}


def write_fdt(path, microvolts):
    path.write_bytes(microvolts.transpose(0, 2, 1).astype("<f4").tobytes())


@pytest.mark.parametrize("nested", [True, False], ids=["in a structure", "as variables"])
def test_a_renamed_set_follows_the_fdt_that_it_names(tmp_path, nested):
    path = write_eeglab_epochs(
        tmp_path / "new.set", cap_info().ch_names, 100, noise(0, 12, 32), IDS
    )
    assert files_of(path) == {"new.set"}
    structure = loadmat(path, appendmat=False)["EEG"][0, 0]
    fields = {name: structure[name] for name in structure.dtype.names} | {"data": "old.fdt"}
    savemat(path, {"EEG": fields} if nested else fields, appendmat=False)
    choices = {"space": "sensors", "montage": CAP, "id_column": "event"}
    recording = Recording(participant="p", path=path, **choices)
    study, scans = small_study(tmp_path, 0).edited(recordings=[recording]), Scans(tmp_path / "s")
    digests = set()
    for seed in (1, 2):
        write_fdt(tmp_path / "old.fdt", noise(seed, 12, 32))
        [each] = enrol(study, scans, Progress())
        assert signals(each.participant).sum() == pytest.approx(
            1e-6 * noise(seed, 12, 32).sum(), rel=1e-4
        )
        digests.add(each.digest)
    assert len(digests) == 2
    (tmp_path / "old.fdt").rename(tmp_path / "new.fdt")
    assert files_of(path) == {"new.set", "new.fdt"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_brainvision_parts_are_those_that_mne_opens(tmp_path, encoding):
    old = write_brainvision(tmp_path / "raw/né.vhdr", ["Cz"], 100, np.ones((1, 50)), [(5, 1)])
    header = old.read_text("utf-8").replace("DataFile=", "datafile = raw/")
    header = header.replace("MarkerFile=", "MarkerFile=raw/").replace("UTF-8", encoding)
    (path := tmp_path / "new.vhdr").write_text(header, encoding)
    raw = mne.io.read_raw(path)
    assert (raw.filenames[0], len(raw.annotations)) == (tmp_path / "raw/né.eeg", 1)
    assert files_of(path) == {"new.vhdr", "raw/né.eeg", "raw/né.vmrk"}
    (tmp_path / "raw/né.vmrk").rename(tmp_path / "new.vmrk")
    assert files_of(path) == {"new.vhdr", "raw/né.eeg", "new.vmrk"}


@pytest.mark.parametrize(
    ("name", "naming"),
    [("a_raw.fif", "neuromag"), ("a_eeg.fif", "bids"), ("a-epo.fif", "neuromag")],
)
def test_a_renamed_fif_keeps_its_splits(tmp_path, name, naming):
    data = noise(0, 12, 32, 2000)
    if "epo" in name:
        whole = mne.EpochsArray(data, cap_info(), metadata=pd.DataFrame({"id": IDS}))
    else:
        whole = mne.io.RawArray(np.hstack(data), cap_info())
    first, *later = whole.save(tmp_path / name, split_size="2MB", split_naming=naming)
    path = first.rename(tmp_path / f"new-{name}")
    (tmp_path / f"{path.stem}-1.fif").write_text("another recording's")
    assert len(later) >= 2
    assert files_of(path) == {path.name, *(part.name for part in later)}


def test_saved_morph_maps_count(tmp_path):
    names = {f"{s}/surf/{h}.sphere.reg" for s in ("anna", "fsaverage") for h in ("lh", "rh")}
    names.add("morph-maps/anna-fsaverage-morph.fif")
    for name in (*names, "morph-maps/bo-fsaverage-morph.fif"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    folder = write_trials(tmp_path / "p", noise(0, 1), ["s1"])
    found = files_of(folder, subjects_dir=tmp_path, subject="anna")
    assert found == {"p/s1-lh.stc", "p/s1-rh.stc", *names}


def test_a_reader_that_is_collected_in_a_cycle_closes_its_file(tmp_path, recwarn):
    info = mne.create_info(["Cz", "Pz"], 100, "eeg")
    mne.EpochsArray(np.ones((2, 2, 5)), info, verbose="error").save(path := tmp_path / "a-epo.fif")
    store = SensorStore(Recording(participant="a", path=path))
    assert store.contents().samples == 5
    cycle = [store]  # as the frames of an error that was kept make one
    cycle.append(cycle)
    del store, cycle
    gc.collect()
    assert not recwarn.list
