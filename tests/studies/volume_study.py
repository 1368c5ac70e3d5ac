"""The saved study in a volume, with an atlas."""

import mne
import nibabel
import numpy as np
import pandas as pd
from study_parts import figure, finish, new_study
from volume_making import estimate

from syntrace.analysis.analyses.influence.settings import FEWEST_PARTICIPANTS
from syntrace.analysis.study.address import Address

SIZES, OTHERS = np.array([3, 7, 0, 5, 2, 6, 1, 4.0]), np.array([2, 0, 4, 7, 6, 3, 1, 5.0])
IDS = [str(number) for number in range(1, 9)]
CAMERA = {"view": "Slices", "surface": "pial", "turn": np.eye(3).tolist(), "zoom": 1}
CAMERA |= {"shift": [0, 0], "cut": [-15, 0, 5]}
SHOWN = {"measure": "size", "epoch": "", "shows": "t", "participant": "", "time_ms": 20}
SHOWN |= {"limits": None, "colours": "", "opacity": 1, "borders": False}
SCRIPTED = (Address("influence"), Address("regression"))


def _space(data):
    """Two structures of eight voxels in a made-up MRI, which is also the atlas."""
    affine = np.array([[-10, 0, 0, 40], [0, 0, 10, -40], [0, -10, 0, 40], [0, 0, 0, 1]], float)
    numbers = np.zeros((8, 8, 8), np.uint8)
    numbers[5:7, 3:5, 2:4], numbers[5:7, 3:5, 4:6] = 17, 18
    (atlas := data / "someone" / "mri" / "aseg.mgz").parent.mkdir(parents=True)
    nibabel.save(nibabel.MGHImage(numbers, affine), atlas)
    (names := data / "names.tsv").write_text("index\tname\n17\tback\n18\tfront\n")
    spaces = mne.setup_volume_source_space(
        "someone",
        10.0,
        mri=atlas,
        sphere=(-15, 0, 5, 26),
        sphere_units="mm",
        mindist=0,
        volume_label={"Left-Hippocampus": 17, "Left-Amygdala": 18},
        subjects_dir=data,
        single_volume=True,
        add_interpolator=False,
        verbose="error",
    )
    spaces.info.update(working_dir=".", command_line="none")
    for part in spaces:
        part["mri_file"] = part["mri_volume_name"] = "aseg.mgz"
    spaces.save(mesh := data / "deep-src.fif", verbose="error")
    return spaces, mesh, [atlas, names]


def _trials(seed, count):
    """One half follows the sizes, and a little later the other follows the other column."""
    random, first = np.random.RandomState(seed), count // 2
    trials = random.standard_normal((len(IDS), count, 16))
    for values, where in ((SIZES, np.s_[:, :first, 1:5]), (OTHERS, np.s_[:, first:, 3:8])):
        turning = np.column_stack([np.cos(values / 3), np.sin(values / 3)])
        shapes = random.standard_normal((2, *trials[where].shape[1:]))
        trials[where] += 4 * np.tensordot(turning, shapes, 1)
    return trials.round().astype(np.float32)


def make(place):
    study, data = new_study(place, "Simulated sources in a made-up brain.")
    spaces, mesh, regions = _space(data)
    study.change(stimuli=pd.DataFrame({"id": IDS, "size": SIZES, "other": OTHERS}), mesh=mesh)
    for seed in range(1, FEWEST_PARTICIPANTS + 1):
        (folder := data / f"p{seed}").mkdir()
        for item, trial in zip(IDS, _trials(seed, spaces[0]["nuse"]), strict=True):
            estimate(spaces, trial).save(folder / item, verbose="error")
        study.add_recording(folder.name, folder)
    study.change(
        regions=regions,
        maps=[data / "p1" / "1-vl.stc"],
        tested=["size", "other"],
        standardise_states=False,
        searchlight={"radius_mm": 15, "radius_ms": 0, "noise": "none"},
        group={"cluster_p": 0.5},
        reporting={"correction": "none", "marginal_p": 0.6},
        regressions=[{"predictors": ["size"], "end_ms": 20}],
        pair=[["size", ""], ["other", ""]],
        influence={"choice": "fixed", "count": 1, "surrogates": 200, "longest_lag_ms": 20},
        wanted=["influence"],
        figures=[figure({"kind": "cortex", "options": SHOWN, "camera": CAMERA})],
    )
    finish(study, place, SCRIPTED)
    study.change(model_folder=place / "away", probes=place / "away" / "probes.safetensors")
    study.save()
