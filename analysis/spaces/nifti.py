"""A map's voxels as NIfTI images, on the source space's own grid."""

import gzip
import json
import re
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import replacing, write_text
from syntrace.analysis.io.text_files import read_bytes
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.spaces.numbering import DIRECTIONS, SLOTS, has_volume
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.volume import Volume


def write_nifti(path: Path, source_map: SourceMap, space: Space, about: dict[str, object]) -> None:
    """Nothing, unless the map has voxels. Outside them the image is zero.

    Of a map with directions it holds each voxel's strongest, and an image of each lies beside it.
    """
    if not (isinstance(space, Volume) and has_volume(source_map.right)):
        return
    sources = space.sources_of(source_map)
    deep = sources >= space.first
    sources, values = sources[deep], source_map.values[deep]
    stem = re.sub(r"\.nii(\.gz)?$", "", path.name)
    notes = path.with_name(f"{stem}.json")
    # The user agreed to replace only the image, and "study.nii" lies beside "study.json".
    if notes.is_file() and b'\n  "coordinates": ' not in read_bytes(notes):
        raise InputError(f"The image's notes would replace {notes}. Give the image another name.")
    _write(path, space, source_map, *space.pooled(sources, values))
    for direction in range(1, SLOTS):
        if (own := (sources - space.first) % SLOTS == direction).any():
            name = f"{stem}-{DIRECTIONS[direction]}{path.name.removeprefix(stem)}"
            _write(path.with_name(name), space, source_map, sources[own], values[own])
    told = {**about, "coordinates": _coordinates(space), "simulated": source_map.simulated}
    write_text(notes, json.dumps(told, indent=2, ensure_ascii=False))


def _coordinates(space: Volume) -> str:
    if space.grid.to_scanner is None:
        return "the source space's own"
    return "MNI305" if space.in_mni else "the MRI's scanner RAS"


def _write(
    path: Path, space: Volume, frame: SourceMap, places: np.ndarray, values: np.ndarray
) -> None:
    import nibabel

    data = np.zeros((*space.grid.shape, values.shape[1]), np.float32)
    data[*space.indices[space.row_of(places)].T] = values
    image = nibabel.Nifti1Image(data, space.grid.affine)
    code = "aligned" if space.grid.to_scanner is None else "scanner"  # "mni" would claim MNI152
    image.set_sform(space.grid.affine, code)
    image.set_qform(space.grid.affine, code)
    header = image.header
    header.set_xyzt_units("mm", "msec")
    header["pixdim"][4], header["toffset"] = frame.step_ms, frame.start_ms
    marks = ["Simulated data"] if frame.simulated else []
    header["descrip"] = ". ".join([*marks, f"Coordinates: {_coordinates(space)}"])
    content = image.to_bytes()
    with replacing(path) as temporary:
        temporary.write_bytes(gzip.compress(content, 3) if path.suffix == ".gz" else content)
