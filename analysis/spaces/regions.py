"""Named regions in a space: its own atlas, or the user's files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import stamp_of
from syntrace.analysis.io.tables import column_key, read_table
from syntrace.analysis.spaces.numbering import SLOTS
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.surface import SIDES, Surface
from syntrace.analysis.spaces.volume import Volume, with_direction
from syntrace.analysis.spaces.volume_atlas import is_image, table_beside, voxel_names

Regions = dict[str, np.ndarray]  # places by name; regions may overlap

_SIDE_IN_NAME = re.compile("(?<![A-Za-z])(lh|rh|left|right|L|R)(?![A-Za-z])")
_PARTNERS = {"lh": "rh", "rh": "lh", "left": "right", "right": "left", "L": "R", "R": "L"}
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
_ON_A_CORTEX = (".annot", ".label", ".gii")
_UNNAMED = {"", "???", "unknown", "none"}
# Finer fsaverage grids begin with the vertices of the coarser ones.
_FINER_FSAVERAGE = (40_962, 163_842)
# Of a true atlas nearly every vertex borders its own region; on another brain, few do.
_LEAST_COHESION = 0.8
_FARTHEST_MM = 5.0
_REMEDY = "Choose regions that were made for this mesh, or morph them to it."


@lru_cache(maxsize=2)
def own_regions(space: Space) -> Regions:
    """The atlas's regions; without one, the hemispheres, or each sensor."""
    return _grouped([space.region(vertex) for vertex in range(space.count)], np.arange(space.count))


def with_partners(paths: Sequence[Path]) -> list[Path]:
    """An atlas of one hemisphere brings the other's, and an image its names, if beside it."""
    found = list(paths)
    for path in paths:
        if is_image(path) and len(paths) == 1:
            found += filter(None, [table_beside(path)])
        if path.name.endswith((".annot", ".gii")) and (side := _SIDE_IN_NAME.search(path.name)):
            other = path.name[: side.start()] + _PARTNERS[side[0]] + path.name[side.end() :]
            if path.with_name(other).is_file():
                found.append(path.with_name(other))
    return sorted(set(found))


def read_regions(paths: Sequence[Path], space: Space) -> Regions:
    """From .annot, .label, GIfTI and NIfTI files and tables; the mesh's own if there are none."""
    if not paths:
        return own_regions(space)
    if isinstance(space, Volume):
        return _in_volume(paths, space)
    regions: Regions = {}
    for path in paths:
        for name, vertices in _read(path, space).items():
            if regions.setdefault(name, vertices) is not vertices:
                raise InputError(f'{path} names a second region "{name}". Leave one file out.')
    return regions


def named_by(paths: Sequence[Path], space: Space) -> Space:
    """A volume whose voxels take their names from any image among the files of regions."""
    if not (isinstance(space, Volume) and any(map(is_image, paths))):
        return space
    return _named_by(tuple(paths), space, tuple(p.is_file() and stamp_of(p) for p in paths))


@lru_cache(maxsize=2)
def _named_by(paths: tuple[Path, ...], space: Volume, stamps: object) -> Volume:
    tables = [path for path in paths if not (is_image(path) or path.suffix in _ON_A_CORTEX)]
    names = np.array(space.structures)[space.structure]
    for image in filter(is_image, paths):
        found = voxel_names(image, tables, space)
        names = np.where(found == "", names, found)
    return replace(space, names=names)


def _in_volume(paths: Sequence[Path], space: Volume) -> Regions:
    """The cortex and the voxels each keep their own regions unless a file gives others."""
    if any(map(is_image, paths)):
        paths, named = [p for p in paths if p.suffix in _ON_A_CORTEX], named_by(paths, space)
        assert isinstance(named, Volume)
        space = named
    if paths and not space.cortex:
        raise InputError(
            f"{paths[0]} is no atlas of a volume, which {space.name} is. Choose a NIfTI or .mgz "
            "image, along with its table of names."
        )
    regions = dict(read_regions(paths, space.cortex)) if space.cortex else {}
    for name, rows in _grouped(space.names.tolist(), np.arange(len(space.voxels))).items():
        for direction in range(SLOTS):
            label = with_direction(name, direction)
            if label in regions:  # the cortex's part of a region is another place than its voxels
                label = f"{label}, volume"
            regions[label] = space.place_of(rows) + direction
    return regions


def rows_of(regions: Regions, vertices: np.ndarray) -> dict[str, np.ndarray]:
    """Each region's rows in a map with these sources; regions that have none are left out."""
    rows = {name: np.flatnonzero(np.isin(vertices, own)) for name, own in regions.items()}
    return {name: own for name, own in rows.items() if len(own)}


def region_numbers(regions: Regions, space: Space) -> np.ndarray:
    """(places,): two have the same number only if they lie in the very same regions."""
    numbers = np.zeros(space.count, np.int64)
    for places in regions.values():
        numbers[places] = numbers.max() + 1 + np.unique(numbers[places], return_inverse=True)[1]
    # A table may name only the sources, and each then stands for the vertices around it.
    named = np.flatnonzero(numbers)
    nearest = space.nearest_source(named)
    return np.where((numbers == 0) & (nearest >= 0), numbers[named[nearest]], numbers)


def _read(path: Path, space: Space) -> Regions:
    if not path.is_file():
        raise InputError(f"The regions in {path} were not found. Put it back, or choose others.")
    if is_image(path):
        raise InputError(f"{path} is an atlas of a volume, and {space.name} has none. {_REMEDY}")
    try:
        if path.suffix not in _ON_A_CORTEX:
            regions = _read_table(path, space)
        elif isinstance(space, Surface):
            regions = (_read_label if path.suffix == ".label" else _read_atlas)(path, space)
        else:
            raise InputError(
                f"{path} lies on a cortex, but the results on {space.name}. "
                'Choose a table with the columns "channel" and "region".'
            )
    except InputError:
        raise
    except Exception as error:  # nibabel fails with many classes
        raise InputError(
            f"{path} could not be read as regions ({error}). Choose a FreeSurfer .annot or .label "
            "file, a GIfTI label file, or a table."
        ) from error
    if not regions:
        raise InputError(f"{path} names no vertex of {space.name}. {_REMEDY}")
    if isinstance(space, Surface):
        _check_cohesion(path, space, regions)
    return regions


def _read_atlas(path: Path, mesh: Surface) -> Regions:
    import nibabel

    if path.suffix == ".annot":
        numbers, _, spelled = nibabel.freesurfer.read_annot(path)
        names = {number: bytes(name).decode() for number, name in enumerate(spelled)}
    else:
        image = nibabel.GiftiImage.from_filename(path)
        names = {label.key: label.label for label in image.labeltable.labels}
        if not names or len(image.darrays) != 1:
            raise ValueError("it is not one map with a table of labels")
        numbers = image.darrays[0].data
    side = _side_of(path)
    first, count = mesh.span(side)
    finer = _is_fsaverage(mesh) and len(numbers) in _FINER_FSAVERAGE and len(numbers) > count
    if len(numbers) != count and not finer:
        raise InputError(
            f"{path} has {len(numbers):,} vertices, but {mesh.name} has {count:,} on the {side}, "
            f"so they are of different brains. {_REMEDY}"
        )
    own = [names.get(number) or "" for number in numbers[:count].tolist()]
    return _grouped([_named(side, name) for name in own], first + np.arange(count))


def _read_label(path: Path, mesh: Surface) -> Regions:
    lines = path.read_text("utf-8", errors="replace").splitlines()[2:]
    rows = np.array([line.split()[:4] for line in lines if line.strip()], float).reshape(-1, 4)
    side = _side_of(path)
    first, count = mesh.span(side)
    kept = rows[:, 0] < count
    finer = _is_fsaverage(mesh) and rows[:, 0].max(initial=0) < max(_FINER_FSAVERAGE)
    if (not kept.all() and not finer) or (rows[:, 0] < 0).any():
        raise InputError(
            f"{path} has vertices beyond the {count:,} that {mesh.name} has on the {side}, so "
            f"they are of different brains. {_REMEDY}"
        )
    vertices, places = first + rows[kept, 0].astype(int), rows[kept, 1:]
    if places.any():  # some programs write zeros
        away = (np.linalg.norm(s[vertices] - places, axis=1) for s in mesh.surfaces.values())
        if (least := min(map(np.median, away))) > _FARTHEST_MM:
            raise InputError(
                f"The points of {path} lie {least:.0f} mm from those of {mesh.name}, so they are "
                f"of different brains. {_REMEDY}"
            )
    name = _SIDE_IN_NAME.sub("", path.stem, count=1).strip("._- ") or "label"
    return _grouped([f"{side} {name}"] * len(vertices), vertices)


def _read_table(path: Path, space: Space) -> Regions:
    table = read_table(path)
    # One region typed in two ways would otherwise be split without a word.
    spellings: dict[str, str] = {}
    names = [
        spellings.setdefault(column_key(name.translate(_PLAIN)), " ".join(name.split()))
        for name in table.texts("region")
    ]
    places = space.places_in(table)
    sides = space.columns(places)["hemisphere"]
    names = [_named(side, name) if side else name for side, name in zip(sides, names, strict=True)]
    return _grouped(names, np.array(places, int))


def _check_cohesion(path: Path, mesh: Surface, regions: Regions) -> None:
    """A count proves nothing: another brain's numbers would scatter each region over this one."""
    labelled = np.unique(np.concatenate(list(regions.values())))
    near, bordering = mesh.grid_adjacency(labelled), []
    for rows in rows_of(regions, labelled).values():
        if len(rows) > 2:
            bordering += (near[rows][:, rows].sum(axis=1) > 0).tolist()
    if bordering and np.mean(bordering) < _LEAST_COHESION:
        raise InputError(
            f"The regions of {path} fall into scattered points on {mesh.name}, so they are of "
            f"different brains. {_REMEDY}"
        )


def _grouped(names: Sequence[str], vertices: np.ndarray) -> Regions:
    texts = np.array(names, str)
    return {name: np.unique(vertices[texts == name]) for name in sorted(set(names) - {""})}


def _named(side: str, name: str) -> str:
    return "" if name.casefold() in _UNNAMED else f"{side} {name}"


def _side_of(path: Path) -> str:
    sides = {SIDES[word.lower()] for word in _SIDE_IN_NAME.findall(path.name)}
    if len(sides) != 1:
        raise InputError(f"{path} does not name one hemisphere. Put lh or rh in the file's name.")
    return sides.pop()


def _is_fsaverage(mesh: Surface) -> bool:
    return (mesh.subject or "").rstrip("34567") == "fsaverage"
