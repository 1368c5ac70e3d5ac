"""Where signals lie, as every analysis sees it: numbered places, and which are near which."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, TypedDict

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table


class Stored(Protocol):
    """Files keep places as MNE does, in two rising lists. Only a space can tell what they mean."""

    @property
    def left(self) -> ArrayLike: ...

    @property
    def right(self) -> ArrayLike: ...


class Sides(TypedDict):
    left: np.ndarray
    right: np.ndarray


class Address(NamedTuple):
    """A place as tables and scripts give it."""

    hemisphere: str  # blank in a space that has none
    vertex: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Space(ABC):
    """Its places are numbered from 0. The sources are those places at which a map has values."""

    noun: ClassVar[str] = "source"
    place_noun: ClassVar[str] = "place"
    map_noun: ClassVar[str] = "cortex"  # what its maps are of
    place_plural: ClassVar[str] = "places"
    map_ending: ClassVar[str] = "-lh.stc"  # of the file that a command writes a map to
    has_map: ClassVar[bool] = True  # or else its places have no positions, and no neighbours
    from_recordings: ClassVar[bool] = False  # or else the user chooses it, as the study's mesh

    name: str
    digest: str
    subject: str | None = None  # the FreeSurfer subject, where it is known

    @property
    @abstractmethod
    def positions(self) -> np.ndarray:
        """(places, 3) in mm."""

    @abstractmethod
    def adjacency(self, sources: np.ndarray) -> sparse.csr_array:
        """(sources, sources): which are neighbours in a cluster. Give all the sources of a map."""

    @abstractmethod
    def usual_radius_mm(self, sources: np.ndarray) -> float:
        """A round radius at which a typical patch holds a source and its ring of neighbours."""

    @abstractmethod
    def region(self, place: int) -> str:
        """Such as "left superior temporal", or "Cz"."""

    @abstractmethod
    def to_mne(self, sources: np.ndarray, values: np.ndarray, start: float, step: float) -> Any:
        """MNE's own object for (sources, times) values. The times are in seconds."""

    @property
    def count(self) -> int:
        return len(self.positions)

    def within(self, centres: np.ndarray, radius_mm: float) -> sparse.csr_array:
        """(centres, places): true within that distance, by default in a straight line."""
        distances = np.linalg.norm(self.positions[centres, None] - self.positions, axis=-1)
        return sparse.csr_array(distances <= radius_mm)

    def patches(self, sources: np.ndarray, radius_mm: float) -> sparse.csr_array:
        """(centres, sources): each row marks the searchlight patch around one of `centres`."""
        return self.within(self.centres(sources), radius_mm)[:, sources].sorted_indices()

    def centre_of(self, places: np.ndarray) -> np.ndarray:
        """Each place itself, but one place for all the directions of a voxel."""
        return places

    def centres(self, sources: np.ndarray) -> np.ndarray:
        """The places at which a searchlight over these rising sources has its fits."""
        centres = self.centre_of(sources)
        return centres[np.diff(centres, prepend=-1) != 0]

    def pooled(self, sources: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The centres, and of (sources, ...) values those furthest from zero at each."""
        starts = np.flatnonzero(np.diff(centres := self.centre_of(sources), prepend=-1))
        if len(starts) == len(sources):
            return centres, values
        high, low = np.fmax.reduceat(values, starts), np.fmin.reduceat(values, starts)
        return centres[starts], np.where(-low > high, low, high)

    def automatic_radius_mm(self, sources: np.ndarray) -> float:
        """The patch radius where the user leaves it blank."""
        return self.usual_radius_mm(sources)

    def radius_advice(self, radius_mm: float) -> str:
        """A sentence if patches of that radius are known to pool nothing, and otherwise blank."""
        return ""

    def nearest_source(self, sources: np.ndarray) -> np.ndarray:
        """(places,): the index in `sources` of the one that stands for each place, or -1."""
        index = np.full(self.count, -1)
        index[sources] = np.arange(len(sources))
        return index

    def address(self, place: int) -> Address:
        return Address("", int(place))

    def columns(self, places: Iterable[int]) -> dict[str, list[Any]]:
        """The hemisphere, vertex and region of each, for a table."""
        rows = [(*self.address(place), self.region(place)) for place in places]
        names = (*Address._fields, "region")
        return {name: [row[column] for row in rows] for column, name in enumerate(names)}

    def place_name(self, place: int) -> str:
        """What tells it from the others of its region, such as "Vertex 12"."""
        return f"{self.place_noun.capitalize()} {self.address(place).vertex}"

    def describe(self, place: int) -> str:
        """Such as "left insula, vertex 12"."""
        return f"{self.region(place)}, {self.place_name(place).lower()}"

    def mni(self, place: int) -> np.ndarray | None:
        """(3,) in mm, in MNI305 as MNE and FreeSurfer give it. None unless that is known."""
        return None

    def region_noun(self, name: str) -> str:
        """What to call the region of that name."""
        return "region"

    def find(self, vertex: int, hemisphere: str = "") -> int:
        """The place at an address that the user gave."""
        if hemisphere or vertex >= self.count:
            raise InputError(
                f"There is no {f'{hemisphere} vertex'.strip()} {vertex}. "
                f"Give no hemisphere for a {self.noun}."
            )
        return vertex

    def places_in(self, table: Table) -> list[int]:
        """The place that each row of the user's table names."""
        raise InputError(f"A table cannot name the places of {self.name}. Use its own regions.")

    def sources_of(self, stored: Stored, owner: str = "The result") -> np.ndarray:
        """The places of a map's or a recording's rows. Refuses those of another space."""
        left, right = np.asarray(stored.left, np.int64), np.asarray(stored.right, np.int64)
        return self.locate(left, right, owner)

    def locate(self, left: np.ndarray, right: np.ndarray, owner: str) -> np.ndarray:
        """The reverse of `stored`."""
        if len(right) or (len(left) and left.max() >= self.count):
            raise InputError(f"{owner} does not lie on {self.name}. Choose its own mesh.")
        return left

    def stored(self, sources: np.ndarray) -> Sides:
        """Rising places as files keep them. Without hemispheres, all are in the first list."""
        return {"left": sources, "right": sources[:0]}

    def write_beside_maps(self, folder: Path) -> None:  # noqa: B027
        """Whatever a later command needs in order to place the maps in that folder."""


def round_radius(least_mm: float) -> float:
    return 5.0 * math.ceil(least_mm / 5)


def triangle_edges(triangles: np.ndarray, count: int) -> sparse.csr_array:
    """(count, count): which corners share an edge."""
    starts = triangles.ravel().astype(np.int32)
    ends = np.roll(triangles, 1, axis=1).ravel().astype(np.int32)
    edges = sparse.csr_array((np.ones(len(starts), bool), (starts, ends)), shape=(count, count))
    return edges + edges.T
