"""A made-up brain with deep structures, and source spaces that MNE makes of it."""

from functools import cache

import mne
import mne.morph
import nibabel
import numpy as np
from scipy import sparse

from syntrace.analysis.spaces.anatomy import fsaverage

# FreeSurfer's number, and an ellipsoid's centre and radii in mm. The first two touch.
STRUCTURES = {
    "Left-Hippocampus": (17, (-26, -24, -14), (10, 19, 10)),
    "Left-Amygdala": (18, (-24, -2, -18), (10, 11, 10)),
    "Right-Hippocampus": (53, (26, -24, -14), (10, 19, 10)),
    "Left-Thalamus-Proper": (10, (-11, -18, 9), (9, 14, 9)),
}
HEAD = (0.0, -20.0, 10.0, 92.0)  # a sphere around the brain, in mm


def write_mri(folder, subject="fsaverage", centre=(0, 0, 0), moved=0):
    """A segmentation in FreeSurfer's orientation, at 2 mm. `centre` is in the scanner."""
    affine = np.array([[-2, 0, 0, 128], [0, 0, 2, -128], [0, -2, 0, 128], [0, 0, 0, 1]], float)
    axes = np.ogrid[:128, :128, :128]
    x, y, z = 128 - 2 * axes[0] - moved, 2 * axes[2] - 128, 128 - 2 * axes[1]
    numbers = np.zeros((128,) * 3, np.uint8)
    for number, (cx, cy, cz), (rx, ry, rz) in STRUCTURES.values():
        numbers[((x - cx) / rx) ** 2 + ((y - cy) / ry) ** 2 + ((z - cz) / rz) ** 2 <= 1] = number
    affine[:3, 3] += centre
    (path := folder / subject / "mri" / "aseg.mgz").parent.mkdir(parents=True)
    nibabel.save(nibabel.MGHImage(numbers, affine), path)
    return path


def volume_space(mri, step=7.0, labelled=True, **options):
    return mne.setup_volume_source_space(
        mri.parents[1].name,
        step,
        mri=mri,
        sphere=HEAD,
        sphere_units="mm",
        mindist=12,
        volume_label={name: each[0] for name, each in STRUCTURES.items()} if labelled else None,
        subjects_dir=mri.parents[2],
        verbose="error",
        **{"add_interpolator": False, **options},
    )


@cache
def cortex_space():
    """fsaverage5, with ico-3 sources."""
    mesh, parts = fsaverage(), []
    for side, number in enumerate((101, 102)):
        first, count = side * mesh.left_count, mesh.left_count
        points = mesh.positions[first : first + count].astype(float) / 1000
        tris, used = (
            each[each[:, 0] // count == side] - first for each in (mesh.triangles, mesh.grids[0])
        )
        surface = mne.surface.complete_surface_info(
            {"rr": points, "tris": tris}, do_neighbor_tri=False, verbose="error"
        )
        inuse = (np.arange(count) < 642).astype(int)
        blank = dict.fromkeys(
            ["nearest", "nearest_dist", "dist", "dist_limit", "pinfo", "patch_inds"]
        )
        parts.append(
            {
                **blank,
                **{"type": "surf", "id": number, "coord_frame": 5, "subject_his_id": "fsaverage"},
                **{"rr": points, "nn": surface["nn"], "tris": tris, "np": count, "ntri": len(tris)},
                **{"inuse": inuse, "nuse": 642, "vertno": np.arange(642)},
                **{"use_tris": used, "nuse_tri": len(used)},
            }
        )
    return mne.SourceSpaces(parts, {"working_dir": ".", "command_line": "none"})


def saved(spaces, path):
    spaces.save(path, verbose="error")
    return path


def saved_morph(path, start, end, precomputed=True):
    """MNE's own object, with a made-up matrix in place of one that DIPY would give."""
    own, last = mne.morph._get_src_data(start, mri_resolution=False)[0], end[-1]
    affine = last["mri_ras_t"]["trans"] @ last["src_mri_t"]["trans"] * [[1000], [1000], [1000], [1]]
    own["to_vox_map"] = last["shape"], affine
    shape = [sum(part["nuse"] for part in each) for each in (end, start)]
    matrix = sparse.random_array(shape, density=0.1, format="csr", rng=0) if precomputed else None
    vertices = [part["vertno"] for part in end]
    morph = mne.SourceMorph(
        "ann", "fsaverage", "volume", *[None] * 7, vertices, *[None] * 4, own, matrix
    )
    morph.save(path, verbose="error")
    return morph


def estimate(spaces, data, step=0.01):
    kinds = (mne.MixedSourceEstimate, mne.MixedVectorSourceEstimate)
    if spaces.kind != "mixed":
        kinds = (mne.VolSourceEstimate, mne.VolVectorSourceEstimate)
    vertices = [part["vertno"] for part in spaces]
    return kinds[data.ndim - 2](data, vertices, 0, step, spaces[0].get("subject_his_id"))


def rows_in(spaces, name):
    names = [part.get("seg_name") for part in spaces for _ in part["vertno"]]
    return np.flatnonzero([each == name for each in names])


def write_planted(folder, spaces, sizes, seed, parts):
    """A trial for each item. From the third sample to the sixth, those sets of rows have a level
    that rises with the item's size, and a pattern that turns with it."""
    rng = np.random.default_rng(seed)
    data = rng.standard_normal((len(sizes), sum(part["nuse"] for part in spaces), 8))
    angles = np.pi * (sizes - sizes.min()) / np.ptp(sizes)
    for rows in parts:
        patterns = rng.standard_normal((2, len(rows), 4))
        turning = np.einsum("pi,prt->irt", [np.cos(angles), np.sin(angles)], patterns)
        data[:, rows, 2:6] += 1.5 * turning + 5 * angles[:, None, None]
    folder.mkdir(parents=True)
    for number, trial in enumerate(data.astype(np.float32), 1):
        one_file = "stc" if len(spaces) == 1 else "h5"
        estimate(spaces, trial).save(folder / str(number), ftype=one_file, verbose="error")
    return folder


@cache
def eeg_info():
    montage = mne.channels.make_standard_montage("biosemi64")
    info = mne.create_info(montage.ch_names, 100, "eeg").set_montage(montage)
    blank = mne.EvokedArray(np.zeros((64, 1)), info, verbose="error")
    return blank.set_eeg_reference(projection=True, verbose="error").info


def forward_and_inverse(spaces, tilt=0.2):
    """In a spherical head, which lies tilted against the MRI by that angle in radians."""
    to_head = mne.transforms.rotation(x=tilt) @ mne.transforms.translation(
        *np.divide(HEAD[:3], -1000)
    )
    trans = mne.transforms.Transform("mri", "head", to_head)
    forward = mne.make_forward_solution(eeg_info(), trans, spaces, _sphere(), verbose="error")
    noise = mne.make_ad_hoc_cov(eeg_info(), verbose="error")
    loose = {"surface": 0.2, "volume": 1.0} if spaces.kind == "mixed" else 1.0
    inverse = mne.minimum_norm.make_inverse_operator(
        eeg_info(), forward, noise, loose=loose, depth=None, verbose="error"
    )
    return forward, inverse


@cache
def _sphere():
    return mne.make_sphere_model((0, 0, 0), 0.11, verbose="error")
