"""Simulated EEG epochs with an inverse operator on fsaverage ico-3, made with no download."""

import mne
import nibabel
import numpy as np
import pandas as pd
from nilearn.datasets import fetch_surf_fsaverage

from syntrace.analysis.spaces.anatomy import fsaverage


def write_subject(folder, subject="fsaverage"):
    """A FreeSurfer folder of fsaverage5 as nilearn ships it, for MNE to build source spaces on."""
    files, surfaces = fetch_surf_fsaverage("fsaverage5"), folder / subject / "surf"
    surfaces.mkdir(parents=True)
    for hemisphere, side in (("lh", "left"), ("rh", "right")):
        for name in ("white", "sphere"):
            points, triangles = nibabel.load(files[f"{name}_{side}"]).agg_data()
            mne.write_surface(surfaces / f"{hemisphere}.{name}", points, triangles)
    return folder


def source_space(folder, spacing, subject="fsaverage"):
    return mne.setup_source_space(subject, spacing, subjects_dir=folder, add_dist=False)


def make_inverse(folder, subject="fsaverage"):
    """Returns the channels' info; the operator is written to folder/s1-inv.fif."""
    space = source_space(write_subject(folder, subject), "ico3", subject)
    montage = mne.channels.make_standard_montage("biosemi32", head_size=0.12)
    info = mne.create_info(montage.ch_names, 100, "eeg").set_montage(montage)
    centre = fsaverage().surfaces["white"].mean(axis=0) / 1000
    sphere = mne.make_sphere_model(tuple(centre), 0.12)
    forward = mne.make_forward_solution(info, None, space, sphere, meg=False)
    referenced = mne.EvokedArray(np.zeros((32, 1)), info).set_eeg_reference(projection=True).info
    inverse = mne.minimum_norm.make_inverse_operator(
        referenced, forward, mne.make_ad_hoc_cov(info), depth=None
    )
    mne.minimum_norm.write_inverse_operator(folder / "s1-inv.fif", inverse)
    return info


def write_epochs(path, info, data, **metadata):
    epochs = mne.EpochsArray(
        1e-6 * data, info, metadata=pd.DataFrame(metadata) if metadata else None
    )
    epochs.set_eeg_reference(["Cz"]).save(path, overwrite=True)
    return path


def sources_by_mne(epochs_path, inverse_path):
    epochs = mne.read_epochs(epochs_path).set_eeg_reference(projection=True)
    inverse = mne.minimum_norm.read_inverse_operator(inverse_path)
    estimates = mne.minimum_norm.apply_inverse_epochs(
        epochs, inverse, 1 / 9, "MNE", pick_ori="normal"
    )
    return np.array([estimate.data for estimate in estimates]), epochs.metadata
