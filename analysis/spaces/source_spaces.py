"""The volume of one of MNE's source spaces: its grid, its structures and whose brain it is."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.spaces.surface import Surface
from syntrace.analysis.spaces.volume import UNNAMED, Volume, VoxelGrid, other_grids

_SAME_MM = 0.01
_FREESURFER_NAME = re.compile(r"(Left|Right|Brain)-")


def volume_of(path: Path, contents: str, spaces: Any, cortex: Surface | None) -> Volume:
    grid, parts = grid_of(path, spaces), [part for part in spaces if part["type"] != "surf"]
    voxels = [np.flatnonzero(part["inuse"]) for part in parts]
    every = np.concatenate(voxels)
    if not len(every):
        raise InputError(f"{path} has no source in its volume. Make it again with a finer grid.")
    if len(np.unique(every)) < len(every):
        raise InputError(
            f"The structures of {path} share voxels. Make them all in one call of MNE's "
            "setup_volume_source_space."
        )
    names = [" + ".join(map(readable, part.get("seg_name", UNNAMED).split("+"))) for part in parts]
    structure = np.repeat(np.arange(len(parts)), [len(each) for each in voxels])
    subject = spaces[0].get("subject_his_id")
    # Only fsaverage's MRI is centred on the origin, so a name alone is not taken for it.
    centred = grid.to_scanner is not None and np.allclose(grid.to_scanner, np.eye(4), atol=_SAME_MM)
    return Volume(
        name=path.name,
        digest=contents,
        subject=subject,
        grid=grid,
        structures=tuple(names),
        voxels=every,
        structure=structure,
        names=np.array(names)[structure],
        cortex=cortex,
        in_mni=centred and (cortex.in_mni if cortex else subject == "fsaverage"),
    )


def readable(name: str) -> str:
    """FreeSurfer's "Left-Hippocampus" as "left hippocampus". Other names stay as they are."""
    if not _FREESURFER_NAME.match(name):
        return name
    return " ".join(word.lower() if word.istitle() else word for word in name.split("-"))


def grid_of(path: Path, spaces: Any, mri_to_head: Any = None) -> VoxelGrid:
    """An inverse operator keeps its sources in head coordinates, and gives the way back."""
    first, *rest = (_grid(path, part, mri_to_head) for part in spaces if part["type"] != "surf")
    if any(other_grids(first.mark, other.mark) for other in rest):
        raise InputError(
            f"The structures of {path} lie on different grids. Make them all in one call of MNE's "
            "setup_volume_source_space."
        )
    return first


def _grid(path: Path, part: Any, mri_to_head: Any) -> VoxelGrid:
    import mne

    if part["type"] == "vol":
        to_surface, to_scanner = 1000 * part["src_mri_t"]["trans"], None
        if "mri_ras_t" in part:
            to_scanner = np.array(part["mri_ras_t"]["trans"], float)
            to_scanner[:3, 3] *= 1000
        x, y, z = map(int, part["shape"])
        step = round(float(to_surface[0, 0]), 4)
        return VoxelGrid((x, y, z), to_surface[:3, 3].round(3), step, to_scanner)
    # A grid that was made with no MRI is saved as a list of all its points, used or not.
    points = part["rr"]
    if mri_to_head is not None and part["coord_frame"] == mri_to_head["to"]:
        points = mne.transforms.apply_trans(np.linalg.inv(mri_to_head["trans"]), points)
    points = 1000 * points
    step = round(float(np.linalg.norm(points[1] - points[0])), 3) if len(points) > 1 else 0.0
    if step > 0:
        x, y, z = (round(extent / step) + 1 for extent in np.ptp(points, axis=0).tolist())
        if x * y * z == len(points):
            indices = np.column_stack(np.unravel_index(range(len(points)), (x, y, z), order="F"))
            if np.allclose(points, points[0] + step * indices, rtol=0, atol=step / 100):
                return VoxelGrid((x, y, z), points[0].round(3), step)
    raise InputError(
        f"The volume sources of {path} lie on no regular grid, so they have no neighbours. Make "
        "the source space with a spacing in mm, such as pos=5."
    )
