"""Sensors on a head, standing in for a mesh so that the searchlight and the cluster test run."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import sparse

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest
from syntrace.analysis.io.tables import read_table, write_table
from syntrace.analysis.spaces.mesh import Mesh, round_radius

DIGEST_PREFIX = "sensors-"
LAYOUT_FILE = "sensors.tsv"
# The kind before a label, and the reference or the padding after it. Fp1-F7 is no one place.
_AROUND_A_LABEL = re.compile(
    r"^eeg[-_:]?(?=[a-z])|[-_:](?:ref|av[eg]?|ar|car|le|[am][12]|a1a2|m1m2|nz|cz|fcz|cpz)$|\.+$"
)


class Sensor(NamedTuple):
    """In mm: x to the right, y to the nose, z upwards."""

    name: str
    x: float
    y: float
    z: float


def channel_key(name: str) -> str:
    """Recorders differ in writing "FP1", "Fp1." or "EEG Fp1-Ref", and "MEG 0113" or "MEG0113"."""
    return _AROUND_A_LABEL.sub("", name.replace(" ", "").casefold())


@dataclass(frozen=True, eq=False, kw_only=True)
class SensorLayout(Mesh):
    """Every channel counts as a vertex of the left hemisphere."""

    is_sensors: ClassVar[bool] = True

    channels: tuple[str, ...]
    flat: np.ndarray  # (channels, 2): seen from above, with the head's equator at radius 1

    def locate(self, left: np.ndarray, right: np.ndarray, owner: str) -> np.ndarray:
        if len(right) or (len(left) and left.max() >= self.count):
            raise InputError(f"{owner} does not lie on {self.name}. Choose its own mesh.")
        return left.astype(np.int64)

    def adjacency(self, vertices: np.ndarray) -> sparse.csr_array:
        return self.grid_adjacency(vertices)

    def grid_adjacency(self, vertices: np.ndarray) -> sparse.csr_array:
        # Planar gradiometers come in pairs at one place, of which the triangles hold only one.
        together = self._distances == 0
        first = together.argmax(axis=1)
        near = super().grid_adjacency(np.arange(self.count)).toarray()[first][:, first] | together
        np.fill_diagonal(near, False)
        return sparse.csr_array(near[vertices][:, vertices])

    def usual_radius_mm(self, vertices: np.ndarray) -> float:
        """Of the whole cap, whichever channels someone has. A ring is five or six places."""
        places = np.unique((self._distances == 0).argmax(axis=1))
        ordered = np.sort(self._distances[np.ix_(places, places)], axis=1)
        return round_radius(np.median(ordered[:, 1:7][:, -2:], axis=0).mean())

    def within(self, centres: np.ndarray, radius_mm: float) -> sparse.csr_array:
        """In a straight line, since no surface lies between sensors."""
        return sparse.csr_array(self._distances[centres] <= radius_mm)

    def nearest_source(self, vertices: np.ndarray) -> np.ndarray:
        index = np.full(self.count, -1)
        index[vertices] = np.arange(len(vertices))
        return index

    def region(self, vertex: int) -> str:
        return self.channels[vertex]

    @cached_property
    def sensors(self) -> list[Sensor]:
        points = self.surfaces["white"].tolist()
        return [Sensor(name, *point) for name, point in zip(self.channels, points, strict=True)]

    @property
    def spacing_mm(self) -> float:
        """The usual distance between neighbours."""
        return float(np.median(self._distances[self.triangles, np.roll(self.triangles, 1, 1)]))

    @cached_property
    def _distances(self) -> np.ndarray:
        points = self.surfaces["white"]
        return np.linalg.norm(points[:, None] - points, axis=-1)


def sensor_layout(sensors: Iterable[Sensor]) -> SensorLayout:
    """Channels in the order of their names; of several with one name, the first counts."""
    by_key: dict[str, Sensor] = {}
    for sensor in sensors:
        by_key.setdefault(channel_key(sensor.name), sensor)
    return _layout(tuple(by_key[key] for key in sorted(by_key)))


def shared_layout(caps: Sequence[tuple[str, Sequence[Sensor]]]) -> SensorLayout:
    """One layout for a group, from each recording's kind of channel and sensors."""
    from syntrace.analysis.spaces.nets import usual_sensors

    kinds = [kind for kind, _ in caps]
    usual = max(kinds, key=kinds.count)
    return sensor_layout(usual_sensors([sensors for kind, sensors in caps if kind == usual]))


@lru_cache(maxsize=8)
def _layout(sensors: tuple[Sensor, ...]) -> SensorLayout:
    from scipy.spatial import Delaunay, QhullError

    if not sensors:
        raise InputError("The layout holds no sensors. Choose the one that came with the maps.")
    points = np.array([sensor[1:] for sensor in sensors], float).reshape(-1, 3).round(1) + 0.0
    distinct = np.unique(points, axis=0, return_index=True)[1]
    try:
        flat = _flatten(points)
        triangles = distinct[Delaunay(flat[distinct]).simplices]
    except (QhullError, ValueError) as error:
        raise InputError(
            "The sensors' positions do not span a head. Choose a montage, or more channels."
        ) from error
    names = tuple(sensor.name for sensor in sensors)
    return SensorLayout(
        name=f"the layout of {len(names)} sensors",
        digest=DIGEST_PREFIX + digest([names, points.tolist()]),
        subject=None,
        left_count=len(names),
        triangles=triangles,
        surfaces={"white": points},
        channels=names,
        flat=flat,
    )


def sphere_centre(points: np.ndarray) -> np.ndarray:
    """Of the sphere that fits best; the origin where too few points, or flat ones, fix none."""
    terms = np.column_stack([2 * points, np.ones(len(points))])
    solution, _, rank, _ = np.linalg.lstsq(terms, (points**2).sum(axis=1), rcond=1e-6)
    return solution[:3] if rank == 4 else np.zeros(3)


def _flatten(points: np.ndarray) -> np.ndarray:
    """The azimuthal equidistant projection of scalp maps."""
    x, y, z = (points - sphere_centre(points)).T
    radius, angle = np.arctan2(np.hypot(x, y), z) / (np.pi / 2), np.arctan2(y, x)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def write_layout(path: Path, layout: Mesh) -> None:
    rows = [[layout.region(n), *point] for n, point in enumerate(layout.surfaces["white"].tolist())]
    write_table(path, Sensor._fields, rows)


def read_layout(path: Path) -> SensorLayout:
    table = read_table(path)
    sensors = list(map(Sensor, table.ids("name"), *map(table.numbers, "xyz")))
    for line, sensor in zip(table.lines, sensors, strict=True):
        if np.isnan(sensor[1:]).any():
            raise InputError(f"{path}, line {line}: a position is blank. Restore the file.")
    return sensor_layout(sensors)
