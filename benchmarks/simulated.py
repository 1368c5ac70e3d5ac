"""Simulated files for the brain benchmarks, quick to make and as a lab would have saved them."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import mne
import nibabel
import numpy as np
from scipy import ndimage, sparse
from scipy.spatial import ConvexHull, KDTree

from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.surface import Surface
from syntrace.analysis.stimuli.items import Item, ItemTable

# The published design: 600 ms at 200 Hz, and a margin of 30 ms each side for the windows.
PARTICIPANTS, ITEMS, SOURCES, TIMES, MARGIN, STEP_MS = 16, 120, 8196, 121, 6, 5
SAMPLES = TIMES + 2 * MARGIN
_MIDDLE = 500  # in each hemisphere, a vertex among patches of about average size


def measures(count: int, items: int = ITEMS) -> dict[str, np.ndarray]:
    values = np.random.default_rng(0).normal(size=(count, items)).round(6)
    return {f"m{number}": row for number, row in enumerate(values, 1)}


def item_table(columns: Mapping[str, np.ndarray]) -> ItemTable:
    rows = enumerate(zip(*columns.values(), strict=True))
    return ItemTable(tuple(Item(f"s{n}", values=(*map(str, row),)) for n, row in rows), (*columns,))


def write_items(path: Path, columns: Mapping[str, np.ndarray]) -> Path:
    lines = [("id", *columns), *((item.id, *item.values) for item in item_table(columns).items)]
    path.write_text("".join("\t".join(line) + "\n" for line in lines), "utf-8")
    return path


def middles(mesh: Surface) -> tuple[int, int]:
    return _MIDDLE, mesh.left_count + _MIDDLE


def piece(mesh: Surface, count: int) -> np.ndarray:
    """So many vertices, in one round stretch of each hemisphere."""
    white, sides = mesh.surfaces["white"], np.split(np.arange(mesh.count), [mesh.left_count])
    nearest = [
        side[np.linalg.norm(white[side] - white[middle], axis=1).argsort()[: count // 2]]
        for side, middle in zip(sides, middles(mesh), strict=True)
    ]
    return np.sort(np.concatenate(nearest))


def write_published_mesh(folder: Path) -> Path:
    """fsaverage's white surface, thinned evenly to the published number of vertices."""
    spheres = str(files("mne") / "data" / "icos.fif.gz")  # numbered as fsaverage is
    sphere = mne.read_bem_surfaces(spheres, s_id=9005, verbose="error")["rr"]
    steps = np.arange(SOURCES // 2)
    heights, turns = 1 - (2 * steps + 1) / len(steps), np.pi * (3 - np.sqrt(5)) * steps
    radii = np.sqrt(1 - heights**2)
    spiral = np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])
    kept = np.sort(KDTree(sphere).query(spiral)[1])
    triangles = ConvexHull(sphere[kept]).simplices
    inward = np.linalg.det(sphere[kept][triangles]) < 0
    triangles[inward] = triangles[inward, ::-1]
    for side, white in zip(("lh", "rh"), np.split(fsaverage().surfaces["white"], 2), strict=True):
        nibabel.freesurfer.write_geometry(folder / f"{side}.white", white[kept], triangles)
    return folder / "lh.white"


def write_recording(
    folder: Path,
    mesh: Surface,
    vertices: np.ndarray,
    seed: int,
    items: int = ITEMS,
    effect: tuple[np.ndarray, np.ndarray] | None = None,
) -> Path:
    """A pair of .stc files per item: white noise, and any effect.

    effect: (items, features), and a mask of where and when they show, as (sources, samples).
    """
    folder.mkdir(parents=True)
    random = np.random.default_rng(seed)
    if effect:
        features, where = effect[0], np.nonzero(effect[1])
        patterns = random.standard_normal((features.shape[1], len(where[0])))
    for item in range(items):
        trial = random.standard_normal((SAMPLES, len(vertices)), np.float32).T
        if effect:
            trial[where] += features[item] @ patterns
        _save(folder / f"s{item}", trial, mesh, vertices, -MARGIN * STEP_MS)
    return folder


def smooth_map(adjacency: sparse.csr_array, seed: int) -> np.ndarray:
    """Noise about as smooth as a searchlight leaves it, with one effect."""
    count = adjacency.shape[0]
    values = np.random.default_rng(seed).standard_normal((count, TIMES), np.float32)
    values[adjacency[[count // 4]].indices, 40:70] += 1
    values = ndimage.uniform_filter1d(values, 2 * MARGIN + 1)
    for _ in range(3):
        values = (values + adjacency @ values) / 7
    return values


def write_maps(folder: Path, mesh: Surface, vertices: np.ndarray, participants: int) -> list[Path]:
    adjacency = mesh.adjacency(vertices)
    for number in range(participants):
        _save(folder / f"p{number}", smooth_map(adjacency, number), mesh, vertices, 0)
    return [folder / f"p{number}-lh.stc" for number in range(participants)]


def _save(
    stem: Path, values: np.ndarray, mesh: Surface, vertices: np.ndarray, start_ms: int
) -> None:
    estimate = mne.SourceEstimate(
        values, [*mesh.stored(vertices).values()], start_ms / 1000, STEP_MS / 1000
    )
    estimate.save(stem, ftype="stc", verbose="error")
