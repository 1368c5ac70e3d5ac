"""Where each hemisphere goes in a picture.

The projection is parallel. Picture coordinates are x rightwards, y downwards and depth away from
the viewer, all in pixels of an ordinary screen.
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from syntrace.analysis.plots.cortex.hemispheres import Hemisphere

CAPTION_HEIGHT = 17.0
_PANE_GAP = 8.0
_MOST_SPREAD = 1.15  # panes stay together in a picture that is wider or taller than they need
_WORTH_A_ROW = 1.3  # how much larger four panes must be in a row, to give up their usual square
_MOST_ZOOM = 12.0
_LEFT, _RIGHT = 0, 1


class _Pane(NamedTuple):
    sides: tuple[int, ...]
    name: str
    rightwards: tuple[int, int, int]  # the direction in the head that points right in the picture
    downwards: tuple[int, int, int] = (0, 0, -1)


_LATERAL = (_Pane((_LEFT,), "lateral", (0, -1, 0)), _Pane((_RIGHT,), "lateral", (0, 1, 0)))
_MEDIAL = (_Pane((_LEFT,), "medial", (0, 1, 0)), _Pane((_RIGHT,), "medial", (0, -1, 0)))
_PANES = {
    "Lateral and medial": _LATERAL + _MEDIAL,
    "Lateral": _LATERAL,
    "Medial": _MEDIAL,
    "Left hemisphere": (_LATERAL[_LEFT], _MEDIAL[_LEFT]),
    "Left lateral": (_LATERAL[_LEFT],),
    "Left medial": (_MEDIAL[_LEFT],),
    "Right hemisphere": (_LATERAL[_RIGHT], _MEDIAL[_RIGHT]),
    "Right lateral": (_LATERAL[_RIGHT],),
    "Right medial": (_MEDIAL[_RIGHT],),
    "Dorsal": (_Pane((_LEFT, _RIGHT), "dorsal", (1, 0, 0), (0, -1, 0)),),
    "Ventral": (_Pane((_LEFT, _RIGHT), "ventral", (-1, 0, 0), (0, -1, 0)),),
    "Front": (_Pane((_LEFT, _RIGHT), "front", (-1, 0, 0)),),
    "Back": (_Pane((_LEFT, _RIGHT), "back", (1, 0, 0)),),
}
VIEWS = tuple(_PANES)
VOLUME_VIEWS = ("Slices and cortex", "Slices and 3D", "Slices", "3D")
EVERY_VIEW = (*VIEWS, *VOLUME_VIEWS)  # a scene shows its first in place of one that it lacks


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, eq=False)
class Camera:
    """A standard view, and what the user has done to it since."""

    view: str = VIEWS[0]
    surface: str = "inflated"  # a mesh that lacks it shows its white one
    turn: np.ndarray = field(default_factory=lambda: np.eye(3))
    zoom: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)  # as a share of the picture's width and height
    cut: tuple[float, float, float] | None = None  # in mm: where a volume's slices are held

    def __post_init__(self) -> None:
        if self.view not in EVERY_VIEW:
            raise ValueError(f"The view must be one of {', '.join(EVERY_VIEW)}, not {self.view!r}.")

    def turned(self, rightwards: float, downwards: float) -> Self:
        """With the near side of the cortex rolled that way, by angles in radians."""
        cos, sin = math.cos(rightwards), math.sin(rightwards)
        about_y = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
        cos, sin = math.cos(downwards), math.sin(downwards)
        about_x = np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])
        return replace(self, turn=about_x @ about_y @ self.turn)

    def zoomed(self, factor: float, about: tuple[float, float]) -> Self:
        """`about` stays in place; it is a share of the width and height, as `shift` is."""
        zoom = min(max(self.zoom * factor, 1.0), _MOST_ZOOM)
        fixed = np.array(about)
        shift = (fixed - (fixed - self.shift) * zoom / self.zoom).clip(1 - zoom, 0)
        return replace(self, zoom=zoom, shift=(shift[0], shift[1]))


@dataclass(frozen=True, eq=False)
class Placement:
    """One appearance of a hemisphere."""

    hemisphere: Hemisphere
    pane: int
    caption: str
    rotation: np.ndarray  # (3, 3)
    pixels_per_mm: float
    offset: np.ndarray  # (3,)

    def project(self, points: np.ndarray) -> np.ndarray:
        return points @ (self.pixels_per_mm * self.rotation.T) + self.offset


def arrange(
    pair: tuple[Hemisphere, Hemisphere], camera: Camera, width: float, height: float
) -> list[Placement]:
    """The view's panes at one scale, as large as fits with a caption under each."""
    panes = _PANES.get(camera.view, _PANES[VIEWS[0]])
    centres, extent = _measure(pair, panes)

    def scale_in(columns: int) -> float:
        across = width / columns - _PANE_GAP
        down = height / (len(panes) // columns) - CAPTION_HEIGHT - _PANE_GAP / 2
        return max(min(across / extent[0], down / extent[1]), 1e-3)

    if len(panes) == 4:
        columns = 4 if scale_in(4) > _WORTH_A_ROW * scale_in(2) else 2
    else:
        columns = max((len(panes), 1), key=scale_in)
    scale = scale_in(columns)
    size, grid = np.array([width, height]), np.array([columns, len(panes) // columns])
    cell = np.minimum(size / grid, _MOST_SPREAD * scale * extent + (_PANE_GAP, CAPTION_HEIGHT))
    first = (size - cell * (grid - 1)) / 2 - (0, CAPTION_HEIGHT / 2)
    standard = np.allclose(camera.turn, np.eye(3))

    placements = []
    for index, (pane, centre) in enumerate(zip(panes, centres, strict=True)):
        middle = (first + cell * (index % columns, index // columns)) * camera.zoom
        rotation = camera.turn @ _rotation(pane)
        offset = (
            np.append(middle + size * camera.shift, 0) - scale * camera.zoom * rotation @ centre
        )
        for side in pane.sides:
            caption = f"{pair[side].side} {pane.name}" if standard else pair[side].side
            placements.append(
                Placement(pair[side], index, caption, rotation, scale * camera.zoom, offset)
            )
    return placements


def natural_size(pair: tuple[Hemisphere, Hemisphere], view: str, most: Box) -> tuple[float, float]:
    """The width and height, within `most`, that the view fills with nothing to spare."""
    placed = arrange(pair, Camera(view), most.width, most.height)
    points = np.concatenate([each.project(each.hemisphere.points) for each in placed])
    width, height = np.ptp(points[:, :2], axis=0)
    return (
        min(width + 4 * _PANE_GAP, most.width),
        min(height + CAPTION_HEIGHT + _PANE_GAP, most.height),
    )


def _measure(
    pair: tuple[Hemisphere, Hemisphere], panes: tuple[_Pane, ...]
) -> tuple[list[np.ndarray], np.ndarray]:
    """Each pane's centre in the head, and the width and height in mm that hold any of them."""
    centres, extents = [], []
    for pane in panes:
        corners = np.concatenate([pair[side].bounds for side in pane.sides])
        centres.append((corners.min(axis=0) + corners.max(axis=0)) / 2)
        extents.append(np.abs(_rotation(pane)[:2] @ np.ptp(corners, axis=0)))
    return centres, np.max(extents, axis=0).clip(1e-9)


def _rotation(pane: _Pane) -> np.ndarray:
    away = np.cross(pane.rightwards, pane.downwards)
    return np.array([pane.rightwards, pane.downwards, away], np.float64)
