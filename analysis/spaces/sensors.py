"""Sensors on a head, as a space in which each channel is a place."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy import sparse

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.files import digest
from syntrace.analysis.io.tables import Table, read_table, write_table
from syntrace.analysis.spaces.space import Space, round_radius, triangle_edges

DIGEST_PREFIX = "sensors-"
LAYOUT_FILE = "sensors.tsv"
# The kind before a label, and the reference or the padding after it. Fp1-F7 is no one place.
_AROUND_A_LABEL = re.compile(
    r"^eeg[-_:]?(?=[a-z])|[-_:](?:ref|av[eg]?|ar|car|le|[am][12]|a1a2|m1m2|nz|cz|fcz|cpz)$|\.+$"
)


class Sensor(NamedTuple):
    """In mm: x to the right, y to the nose, z upwards. All are 0 where the place is unknown."""

    name: str
    x: float
    y: float
    z: float


def channel_key(name: str) -> str:
    """Recorders differ in writing "FP1", "Fp1." or "EEG Fp1-Ref", and "MEG 0113" or "MEG0113"."""
    return _AROUND_A_LABEL.sub("", name.replace(" ", "").casefold())


@dataclass(frozen=True, eq=False, kw_only=True)
class SensorLayout(Space):
    noun: ClassVar[str] = "sensor"
    place_noun: ClassVar[str] = "sensor"
    map_noun: ClassVar[str] = "scalp"
    place_plural: ClassVar[str] = "sensors"
    from_recordings: ClassVar[bool] = True

    sensors: tuple[Sensor, ...]
    flat: np.ndarray  # (channels, 2): seen from above, with the head's equator at radius 1
    triangles: np.ndarray  # (triangles, 3)

    @cached_property
    def channels(self) -> tuple[str, ...]:
        return tuple(sensor.name for sensor in self.sensors)

    @cached_property
    def positions(self) -> np.ndarray:
        return np.array([sensor[1:] for sensor in self.sensors])

    def adjacency(self, sources: np.ndarray) -> sparse.csr_array:
        # Planar gradiometers come in pairs at one place, of which the triangles hold only one.
        together = self._distances == 0
        first = together.argmax(axis=1)
        near = triangle_edges(self.triangles, self.count).toarray()[first][:, first] | together
        np.fill_diagonal(near, False)
        return sparse.csr_array(near[sources][:, sources])

    def usual_radius_mm(self, sources: np.ndarray) -> float:
        """Of the whole cap, whichever channels someone has. A ring is five or six places."""
        places = np.unique((self._distances == 0).argmax(axis=1))
        ordered = np.sort(self._distances[np.ix_(places, places)], axis=1)
        return round_radius(np.median(ordered[:, 1:7][:, -2:], axis=0).mean())

    def radius_advice(self, radius_mm: float) -> str:
        spacing = np.median(self._distances[self.triangles, np.roll(self.triangles, 1, 1)])
        if radius_mm >= spacing:
            return ""
        return (
            f"Neighbouring sensors lie about {spacing:.0f} mm apart, so a patch needs a radius of "
            f"about {self.usual_radius_mm(np.arange(self.count)):g} mm to hold its neighbours."
        )

    def region(self, place: int) -> str:
        return self.channels[place]

    place_name = describe = region

    def region_noun(self, name: str) -> str:
        return "sensor" if name in self.channels else "region"

    def places_in(self, table: Table) -> list[int]:
        places = {name.casefold(): place for place, name in enumerate(self.channels)}
        for row, channel in enumerate(table.texts("channel")):
            if channel.casefold() not in places:
                raise InputError(
                    f'{table.place(row, "channel")}: {self.name} has no "{channel}". '
                    "Correct it, or delete the row."
                )
        return [places[channel.casefold()] for channel in table.texts("channel")]

    def to_mne(self, sources: np.ndarray, values: np.ndarray, start: float, step: float) -> Any:
        import mne

        # As EEG or MEG channels, MNE would scale a correlation to microvolts or femtotesla.
        info = mne.create_info([self.channels[place] for place in sources], 1 / step, "misc")
        for channel, position in zip(info["chs"], self.positions[sources], strict=True):
            channel["loc"][:3] = position / 1000
        # EvokedArray's own tmin is rounded to a whole number of samples.
        return mne.EvokedArray(values, info, verbose="warning").shift_time(start, relative=False)

    def write_beside_maps(self, folder: Path) -> None:
        write_table(folder / LAYOUT_FILE, Sensor._fields, self.sensors)

    @cached_property
    def _distances(self) -> np.ndarray:
        return np.linalg.norm(self.positions[:, None] - self.positions, axis=-1)


@dataclass(frozen=True, eq=False, kw_only=True)
class UnplacedChannels(SensorLayout):
    """A table's lone value, or its channels of unknown names. Their positions are all zero."""

    map_noun: ClassVar[str] = "channels"
    has_map: ClassVar[bool] = False

    def adjacency(self, sources: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((len(sources), len(sources)), dtype=bool)

    def within(self, centres: np.ndarray, radius_mm: float) -> sparse.csr_array:
        return sparse.csr_array(np.asarray(centres)[:, None] == np.arange(self.count))

    def usual_radius_mm(self, sources: np.ndarray) -> float:
        return 0.0

    def radius_advice(self, radius_mm: float) -> str:
        return ""


def sensor_layout(sensors: Iterable[Sensor]) -> SensorLayout:
    """Channels in the order of their names; of several with one name, the first counts."""
    by_key: dict[str, Sensor] = {}
    for sensor in sensors:
        by_key.setdefault(channel_key(sensor.name), sensor)
    return _layout(tuple(by_key[key] for key in sorted(by_key)))


@lru_cache(maxsize=8)
def _layout(sensors: tuple[Sensor, ...]) -> SensorLayout:
    from scipy.spatial import Delaunay, QhullError

    if not sensors:
        raise InputError("The layout holds no sensors. Choose the one that came with the maps.")
    points = np.array([sensor[1:] for sensor in sensors], float).reshape(-1, 3).round(1) + 0.0
    names = tuple(sensor.name for sensor in sensors)
    if not points.any():
        return UnplacedChannels(
            name=f"{counted(len(names), 'channel')} with no map",
            digest=DIGEST_PREFIX + digest(names),
            triangles=np.empty((0, 3), int),
            sensors=sensors,
            flat=points[:, :2],
        )
    distinct = np.unique(points, axis=0, return_index=True)[1]
    try:
        flat = _flatten(points)
        triangles = distinct[Delaunay(flat[distinct]).simplices]
    except (QhullError, ValueError) as error:
        raise InputError(
            "The sensors' positions do not span a head. Choose a montage, or more channels."
        ) from error
    return SensorLayout(
        name=f"the layout of {len(names)} sensors",
        digest=DIGEST_PREFIX + digest([names, points.tolist()]),
        triangles=triangles,
        sensors=tuple(map(Sensor, names, *points.T.tolist())),
        flat=flat,
    )


def sphere_centre(points: np.ndarray) -> np.ndarray:
    """(3,) of the sphere that best fits (points, 3); the origin if they are too few, or flat."""
    terms = np.column_stack([2 * points, np.ones(len(points))])
    solution, _, rank, _ = np.linalg.lstsq(terms, (points**2).sum(axis=1), rcond=1e-6)
    return solution[:3] if rank == 4 else np.zeros(3)


def _flatten(points: np.ndarray) -> np.ndarray:
    """(points, 2) from (points, 3): the azimuthal equidistant projection of scalp maps."""
    x, y, z = (points - sphere_centre(points)).T
    radius, angle = np.arctan2(np.hypot(x, y), z) / (np.pi / 2), np.arctan2(y, x)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def read_layout(path: Path) -> SensorLayout:
    table = read_table(path)
    sensors = list(map(Sensor, table.ids("name"), *map(table.numbers, "xyz")))
    for line, sensor in zip(table.lines, sensors, strict=True):
        if np.isnan(sensor[1:]).any():
            raise InputError(f"{path}, line {line}: a position is blank. Restore the file.")
    return sensor_layout(sensors)
