"""The user's atlas of a volume: an image of numbers, and a table of their names."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import column_key, read_table
from syntrace.analysis.io.text_files import read_text
from syntrace.analysis.spaces.source_spaces import readable
from syntrace.analysis.spaces.volume import UNNAMED, Volume

_IMAGE = re.compile(r"\.(nii|nii\.gz|mgz)$", re.IGNORECASE)
_TABLE_SUFFIXES = (".tsv", ".csv", ".txt", ".xlsx")
_NUMBER_COLUMNS = ("index", "id", "number", "value", "label")
_NAME_COLUMNS = ("name", "region", "label")
# A number and a name, perhaps with FreeSurfer's colour or AAL's code. "Area 44" keeps its number.
_LISTED = re.compile(r"\s*(\d+)\s+([^\t,;]+?)(?:(?:\s+\d+){4}|\s+\d{4})?\s*")
_FREESURFER_SHAPE = (256, 256, 256)
_MNI152_CODE = 4
_MNI152_SHAPES = {
    *((91, 109, 91), (182, 218, 182), (181, 217, 181)),
    *((193, 229, 193), (197, 233, 189), (97, 115, 97), (99, 117, 95)),
}
# FreeSurfer's, from its page on coordinate systems.
_MNI305_TO_152 = np.array(
    [
        [0.9975, -0.0073, 0.0176, -0.0429],
        [0.0146, 1.0009, -0.0024, 1.5496],
        [-0.0130, -0.0093, 0.9971, 1.1840],
        [0, 0, 0, 1],
    ]
)
_SAME_MM = 0.5
_WHOLE_BRAIN_MM = 120.0
_MARGIN_MM, _MOST_OUTSIDE = 12.0, 0.05  # sources keep clear of the skull, and an atlas does not
_LEAST_OVERLAP = 0.5


def is_image(path: Path) -> bool:
    return bool(_IMAGE.search(path.name))


def table_beside(image: Path) -> Path | None:
    """Of the same name, as in BIDS."""
    stems = _IMAGE.sub("", image.name), image.name.removesuffix(".gz")
    files = (image.with_name(stem + suffix) for stem in stems for suffix in _TABLE_SUFFIXES)
    return next(filter(Path.is_file, files), None)


def voxel_names(image: Path, tables: Sequence[Path], space: Volume) -> np.ndarray:
    """(voxels,): the atlas's name at each, or a blank. `tables` were chosen along with it."""
    import nibabel

    for file in (image, *tables):
        if not file.is_file():
            raise InputError(f"The atlas {file} was not found. Put it back, or choose another.")
    try:
        loaded: Any = nibabel.load(image)
        numbers = np.asanyarray(loaded.dataobj).squeeze()
    except Exception as error:  # nibabel fails with many classes
        raise InputError(
            f"{image} could not be read as an atlas ({error}). Choose a NIfTI or .mgz image."
        ) from error
    numbers = np.nan_to_num(numbers)
    if numbers.ndim != 3 or (numbers % 1).any():
        raise InputError(
            f"{image} is not one volume of whole numbers. Choose an atlas that gives each voxel "
            "the number of its region, and not probabilities."
        )
    if not _is_placed(loaded.affine):
        raise InputError(
            f"The header of {image} does not say where its voxels lie. Restore it, or export the "
            "atlas again."
        )
    from_grid = np.linalg.inv(loaded.affine) @ _to_atlas(image, loaded, space) @ space.grid.affine
    at = np.rint(nibabel.affines.apply_affine(from_grid, space.indices)).astype(int)
    inside = ((at >= 0) & (at < numbers.shape)).all(axis=1)
    found = np.zeros(len(at), np.int64)
    found[inside] = numbers[*at[inside].T]
    known = _names(image, tables) | {0: ""}
    names = np.array([readable(known.get(number, "")) for number in found.tolist()])
    if not (names != "").any():
        _refuse(image, space, "none of the sources lies in a region that its table names")
    _check_extent(image, space, numbers, np.linalg.inv(from_grid))
    for index, structure in enumerate(space.structures):
        own = names[space.structure == index]
        shared = structure in map(readable, known.values()) and len(own)
        if shared and (own == structure).mean() < _LEAST_OVERLAP:
            _refuse(image, space, f"its {structure} lies elsewhere")
    return names


def _is_placed(affine: np.ndarray) -> bool:
    """Within ten metres, with voxels that have a size along each axis."""
    near = (np.abs(affine) < 1e4).all()
    return bool(near and np.linalg.svd(affine[:3, :3], compute_uv=False).min() > 1e-3)


def _to_atlas(image: Path, loaded: Any, space: Volume) -> np.ndarray:
    """(4, 4) from the coordinates of the source space's MRI to the atlas's, in mm."""
    if space.grid.to_scanner is None:
        raise InputError(
            f"{space.name} was made without an MRI, so {image} cannot be laid over it. Make the "
            "source space with its subject."
        )
    shape = tuple(map(int, loaded.shape[:3]))
    if shape == _FREESURFER_SHAPE:  # its centre is that of the subject's own scan
        centre = loaded.affine @ [*np.divide(shape, 2), 1]
        apart = np.abs(centre - space.grid.to_scanner[:, 3]).max()
        if apart > _SAME_MM + 1:  # turning its axes round moves the middle by a voxel
            _refuse(image, space, f"the centres of their MRIs are {apart:.0f} mm apart")
        return np.eye(4)
    coded = "sform_code" in loaded.header and loaded.header["sform_code"] == _MNI152_CODE
    if not (coded or shape in _MNI152_SHAPES):
        return np.eye(4)
    if not space.in_mni:
        _refuse(image, space, "the atlas is of the MNI template, and the sources are not")
    return _MNI305_TO_152


def _check_extent(image: Path, space: Volume, numbers: np.ndarray, to_grid: np.ndarray) -> None:
    """Where the sources fill a brain, its atlas lies among them."""
    from nibabel.affines import apply_affine
    from scipy.spatial import KDTree

    step = space.grid.step_mm
    if space.structures != (UNNAMED,) or np.ptp(space.indices) * step < _WHOLE_BRAIN_MM:
        return
    labelled = apply_affine(to_grid, 3 * np.argwhere(numbers[::3, ::3, ::3]))
    away = step * KDTree(space.indices).query(labelled)[0]
    if len(away) and (share := (away > _MARGIN_MM + step).mean()) > _MOST_OUTSIDE:
        _refuse(image, space, f"{share:.0%} of the atlas lies outside the sources")


def _refuse(image: Path, space: Volume, reason: str) -> NoReturn:
    raise InputError(
        f"{image} and {space.name} seem to be of different brains: {reason}. Choose an atlas of "
        "the brain that the sources lie in."
    )


def _names(image: Path, tables: Sequence[Path]) -> dict[int, str]:
    import mne

    beside = table_beside(image)
    if beside in tables or len(tables) != 1:
        tables = [beside] if beside else []
    if tables:
        return _read_names(tables[0])
    if image.suffix == ".mgz" or "aseg" in image.name:
        return {number: name for name, number in mne.read_freesurfer_lut()[0].items()}
    raise InputError(
        f'{image} needs a table of its regions\' names, with the columns "index" and "name". '
        "Choose it along with the image, or put it beside the image under the same name."
    )


def _read_names(path: Path) -> dict[int, str]:
    if path.suffix.casefold() == ".txt":
        lines = [line for line in read_text(path).splitlines() if line.strip()[:1] not in "#"]
        if lines and all(listed := [*map(_LISTED.fullmatch, lines)]):
            pairs = [(int(found[1]), found[2]) for found in listed if found]
            if twice := {own for own, _ in set(pairs) - dict(pairs).items()}:
                raise InputError(f"{path} gives {min(twice)} two names. Delete or correct one.")
            return dict(pairs)
    table = read_table(path)
    columns = {column_key(name): name for name in table.columns}
    number = next((columns.pop(key) for key in _NUMBER_COLUMNS if key in columns), None)
    name = next((columns[key] for key in _NAME_COLUMNS if key in columns), None)
    if not (number and name):
        raise InputError(f'{path} needs the columns "index" and "name". Head them so.')
    names: dict[int, str] = {}
    for row, (value, text) in enumerate(zip(table.numbers(number), table.texts(name), strict=True)):
        if not float(value).is_integer() or int(value) in names:
            raise InputError(f"{table.place(row, number)}: give each region its own whole number.")
        names[int(value)] = " ".join(text.split())
    return names
