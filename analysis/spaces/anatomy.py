"""Meshes: the bundled fsaverage, or the user's own file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from syntrace import resources
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest, stamp_of, stamped_digest
from syntrace.analysis.spaces.sensors import read_layout
from syntrace.analysis.spaces.source_spaces import volume_of
from syntrace.analysis.spaces.space import Space, triangle_edges
from syntrace.analysis.spaces.surface import Surface, coarsen
from syntrace.analysis.spaces.volume import Volume

_ICO4, _ICO3 = 2562, 642
_ICO5_AND_FINER = (10_242, 40_962, 163_842)  # each begins with the vertices of the one before
_SAME_PLACE_MM = 1.0
_DISTORTED = re.compile(r"(?<![a-z])(infl|inflated|sphere|flat)[._]|\.(inflated|sphere)$")
# FreeSurfer runs the words of a region's name together.
_REGION_WORDS = re.compile(
    "(anterior|caudal|frontal|inferior|isthmus|lateral|medial|middle|pars|posterior|rostral"
    "|superior|temporal|transverse)(?=.)"
)
_REGION_NAMES = {
    "bankssts": "banks of the superior temporal sulcus",
    "corpuscallosum": "medial wall",
    "unknown": "medial wall",
}


def load_mesh(path: Path | None) -> Space:
    """The mesh in that file, or fsaverage for None."""
    if path is None:
        return fsaverage()
    if path.name.endswith((".fif", ".fif.gz")):
        return _read_source_space(path, _contents([path]))
    return read_layout(path) if path.suffix == ".tsv" else load_surface(path)


def load_surface(path: Path) -> Surface:
    if _DISTORTED.search(path.name):
        raise InputError(
            f"{path} is an inflated, flat or spherical surface, which distorts distances. "
            "Choose the white surface."
        )
    files = _both_hemispheres(path)
    return _read_mesh(files, _contents(files))


def _contents(files: Sequence[Path]) -> str:
    for file in files:
        if not file.is_file():
            raise InputError(f"The mesh {file} was not found. Put it back, or choose another.")
    return digest([stamped_digest(stamp_of(file)) for file in files])


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # MNE and nibabel fail with many classes
        raise InputError(
            f"{path} could not be read as a mesh ({error}). Choose an MNE source space, "
            "or a FreeSurfer or GIfTI white surface."
        ) from error


@cache
def fsaverage() -> Surface:
    """fsaverage5, with its ico-4 and ico-3 grids and the Desikan-Killiany atlas."""
    path = resources.FOLDER / "fsaverage" / "fsaverage5.npz"
    with np.load(path) as stored:
        parts = {key[3:]: (stored[key], stored[f"rh_{key[3:]}"]) for key in stored if "lh_" in key}
    count = len(parts["sulc"][0])
    ico4 = [coarsen(triangles, _ICO4) for triangles in parts["triangles"]]
    ico3 = [coarsen(triangles, _ICO3) for triangles in ico4]
    names, of_vertex = np.unique(np.concatenate(parts["regions"]), return_inverse=True)
    readable = [_REGION_NAMES.get(name, _REGION_WORDS.sub(r"\1 ", name)) for name in names]
    return Surface(
        name="the bundled fsaverage",
        digest="fsaverage5",
        subject="fsaverage",
        left_count=count,
        triangles=_joined(*parts["triangles"], count),
        surfaces={name: np.concatenate(parts[name]) for name in ("inflated", "pial", "white")},
        grids=tuple(_joined(left, right, count) for left, right in (ico3, ico4)),
        sulc=np.concatenate(parts["sulc"]),
        regions=np.array(readable)[of_vertex],
        in_mni=True,
    )


def _is_template(left: np.ndarray, right: np.ndarray) -> bool:
    """By where its vertices lie. A name would also pass a scaled copy, or head coordinates."""
    bundled = np.split(fsaverage().positions, 2)
    return all(
        len(own) in _ICO5_AND_FINER
        and np.median(np.linalg.norm(own[: len(known)] - known, axis=1)) < _SAME_PLACE_MM
        for own, known in zip((left, right), bundled, strict=True)
    )


def _joined(left: np.ndarray, right: np.ndarray, left_count: int) -> np.ndarray:
    return np.concatenate([left, right + left_count]).astype(np.int64)


def _both_hemispheres(path: Path) -> tuple[Path, ...]:
    """The pair of files; or the one, if its name has no side and so it must hold both."""
    for left, right in (("lh", "rh"), ("left", "right"), ("L", "R")):
        side = re.compile(f"(?<![A-Za-z])({left}|{right})(?![A-Za-z])")
        if side.search(path.name):
            return tuple(path.with_name(side.sub(own, path.name)) for own in (left, right))
    return (path,)


@lru_cache(maxsize=2)
def _read_mesh(files: tuple[Path, ...], contents: str) -> Surface:
    with _reading(files[0]):
        surfaces = [_read_surface(file) for file in files]
        halves = surfaces if len(files) == 2 else _halves(files[0], *surfaces[0])
        (left, left_triangles), (right, right_triangles) = halves
    white = np.concatenate([left, right])
    if np.ptp(white, axis=0).max() < 1:  # Brainstorm and FieldTrip may export metres
        white = 1000 * white
    if not 30 < (length := np.ptp(white, axis=0).max()) < 400:
        raise InputError(f"{files[0]} is {length:.3g} long, which is no cortex in mm. Scale it.")
    return Surface(
        name=files[0].name,
        digest=contents,
        left_count=len(left),
        triangles=_joined(left_triangles, right_triangles, len(left)),
        surfaces={"white": white},
        in_mni=_is_template(white[: len(left)], white[len(left) :]),
    )


def _halves(
    path: Path, points: np.ndarray, triangles: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The hemispheres of a surface that holds both, as SPM's and Brainstorm's do."""
    from scipy.sparse.csgraph import connected_components

    pieces, piece = connected_components(triangle_edges(triangles, len(points)), directed=False)
    count = int((piece == piece[0]).sum())
    if pieces != 2 or (piece[:count] != piece[0]).any():
        raise InputError(
            f"{path} does not name its hemisphere, nor hold two, one after the other. Choose an "
            "MNE source space (.fif), or one of a pair such as lh.white and rh.white."
        )
    apart = points[count:].mean(axis=0) - points[:count].mean(axis=0)
    # The right lies towards +x in MRI coordinates, and towards -y in Brainstorm's and CTF's.
    if apart[0] < 0 if abs(apart[0]) > abs(apart[1]) else apart[1] > 0:
        raise InputError(
            f"{path} has the right hemisphere first. Export it and the sources with the left first."
        )
    first = triangles[:, 0] < count
    return [(points[:count], triangles[first]), (points[count:], triangles[~first] - count)]


def _read_surface(path: Path) -> tuple[np.ndarray, np.ndarray]:
    import nibabel

    if ".gii" in path.suffixes:
        return nibabel.GiftiImage.from_filename(path).agg_data(("pointset", "triangle"))
    return nibabel.freesurfer.read_geometry(path)


@lru_cache(maxsize=2)
def _read_source_space(path: Path, contents: str) -> Surface | Volume:
    import mne

    with _reading(path):
        spaces = mne.read_source_spaces(path, verbose="warning")
        if spaces.kind == "surface":
            return _cortex_of(path, contents, *spaces)
    if any(part["coord_frame"] != mne.io.constants.FIFF.FIFFV_COORD_MRI for part in spaces):
        raise InputError(
            f"{path} lies in one participant's head coordinates. Choose the source space that "
            "their forward solution was made from."
        )
    cortex = (
        _with_names(_cortex_of(path, contents, *spaces[:2])) if spaces.kind == "mixed" else None
    )
    return volume_of(path, contents, spaces, cortex)


def _with_names(cortex: Surface) -> Surface:
    """A copy of fsaverage takes the bundled one's regions."""
    from scipy.spatial import KDTree

    known = fsaverage()
    if not (cortex.in_mni and known.regions is not None):
        return cortex
    names = []
    for own, bundled, regions in zip(
        np.split(cortex.positions, [cortex.left_count]),
        np.split(known.positions, 2),
        np.split(known.regions, 2),
        strict=True,
    ):
        names.append(regions[KDTree(bundled).query(own)[1]])
    return replace(cortex, regions=np.concatenate(names))


def _cortex_of(path: Path, contents: str, left: Any, right: Any) -> Surface:
    decimated = left["use_tris"] is not None and right["use_tris"] is not None
    return Surface(
        name=path.name,
        digest=contents,
        subject=left.get("subject_his_id"),
        left_count=left["np"],
        triangles=_joined(left["tris"], right["tris"], left["np"]),
        surfaces={"white": 1000 * np.concatenate([left["rr"], right["rr"]])},
        grids=(_joined(left["use_tris"], right["use_tris"], left["np"]),) if decimated else (),
        in_mni=_is_template(1000 * left["rr"], 1000 * right["rr"]),
    )
