"""A volume's structures and lit voxels inside a translucent cortex. It needs no OpenGL."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.plots.cortex.figure import FAINT_INK, Canvas, Patch, Text
from syntrace.analysis.plots.cortex.hemispheres import AMBIENT, DIFFUSE, Hemisphere
from syntrace.analysis.plots.cortex.layout import CAPTION_HEIGHT, Box, Camera, Placement
from syntrace.analysis.plots.cortex.overlay import PALETTE_STEPS
from syntrace.analysis.plots.cortex.slices import ROTATIONS
from syntrace.analysis.plots.cortex.volume_solids import Blocks, bounds_of, brain_of, cubes, shell
from syntrace.analysis.spaces.volume import UNNAMED, Volume

if TYPE_CHECKING:
    from syntrace.analysis.plots.cortex.raster import Raster

_OPENING = Camera().turned(0.6, 0).turned(0, 0.3).turn @ ROTATIONS[0]  # from the left, front, above
_MOST_NAMED = 3
_MOST_LIT = 0.5  # of a whole volume; more would be one block that hides all its peaks
_STRUCTURE, _STRUCTURE_COVER, _CORTEX_COVER = np.array([176, 190, 208]), 0.6, 0.6
_INK, _PAPER = "#1c1c1c", "#ffffff"
_LETTER_WIDTH, _COMPASS = 6.0, 11.0
_LEAST_FOR_A_COMPASS, _LEAST_FOR_NAMES = 130, 260  # pixels; a smaller pane would be covered


@dataclass(frozen=True, eq=False)
class Contents:
    """What a map puts inside the cortex."""

    lit: np.ndarray  # rows of voxels
    named: list[str]  # the regions that hold the strongest of them
    thinned: bool

    @classmethod
    def of(cls, space: Volume, sizes: np.ndarray) -> "Contents":
        """`sizes` is (voxels,), and NaN where nothing is drawn."""
        lit = np.flatnonzero(np.isfinite(sizes))
        lit = lit[np.argsort(-sizes[lit], kind="stable")]
        if thinned := space.structures == (UNNAMED,) and len(lit) > _MOST_LIT * len(sizes):
            lit = lit[: len(lit) // 20 + 1]
        names = [name for name in dict.fromkeys(space.names[lit].tolist()) if name != UNNAMED]
        return cls(np.sort(lit), names[:_MOST_NAMED], thinned)


@dataclass(frozen=True, eq=False)
class Glass:
    space: Volume
    camera: Camera
    box: Box  # in the picture
    density: float
    _last: dict[object, list[tuple["Raster", np.ndarray]]] = field(default_factory=dict)

    def paint(
        self,
        pixels: np.ndarray,
        contents: Contents,
        levels: np.ndarray,
        cortex: np.ndarray,
        palette: np.ndarray,
    ) -> None:
        """Into the whole picture's pixels. `levels` is (voxels,), and `cortex` its own spread."""
        left, top, width, height = self._area
        image, glass = np.full((height, width, 3), 255, np.float32), np.ones((height, width, 1))
        if brain := self._brain:  # it is darkest where it is seen edge on
            seen = brain.triangle >= 0
            facing = (brain.blend[seen, 2:] - AMBIENT) / DIFFUSE
            glass[seen] = 0.97 - 0.3 * (1 - facing) ** 2
        (voxels, owners), (shells, _) = self._rasters(contents)
        seen = shells.triangle >= 0
        image[seen] += _STRUCTURE_COVER * (_STRUCTURE * shells.blend[seen, 2:] - 255)
        image *= glass**0.8
        seen = voxels.triangle >= 0
        steps = (levels[owners[voxels.triangle[seen]]] * (PALETTE_STEPS - 1)).round().astype(int)
        image[seen] = palette[1, steps] * (0.3 + 0.7 * voxels.blend[seen, 2:])
        if brain and len(cortex) and cortex[:, 1].any():
            marks = np.array([[[0] * 3], [[255] * 3]], np.uint8)
            seen = (brain.coloured(cortex, marks)[..., 0] > 0) & (brain.triangle >= 0)
            # The more of it is coloured, the clearer it must be for the structures to show.
            cover = _CORTEX_COVER * (1 - 0.65 * seen.sum() / max((brain.triangle >= 0).sum(), 1))
            image[seen] += cover * (brain.coloured(cortex, palette)[seen] - image[seen])
        pixels[top : top + height, left : left + width] = image + 0.5

    def draw(self, canvas: Canvas, box: Box, contents: Contents, patch: Patch) -> None:
        corner = np.add(box[:2], self.box[:2])
        (x, y), (width, height) = corner, self.box[2:]
        if patch.centre is not None and self._shows(at := self._project(patch.centre)):
            canvas.dot(x + at[0], y + at[1], 3.2, _PAPER)
            canvas.dot(x + at[0], y + at[1], 2.1, _INK)
        if width > _LEAST_FOR_A_COMPASS:
            self._draw_compass(canvas, corner + np.array([_COMPASS + 8, height - _COMPASS - 8]))
        if contents.thinned:
            below = Box(x, y + height + 1, width, CAPTION_HEIGHT - 3)
            canvas.text(Text("The strongest 5%", below))
        if width > _LEAST_FOR_NAMES:
            self._draw_names(canvas, corner, contents)

    def place_at(self, x: int, y: int, contents: Contents) -> int | None:
        """A lit voxel, or else a structure, or else the cortex."""
        left, top, width, height = self._area
        column, row = int((x + 0.5) * self.density) - left, int((y + 0.5) * self.density) - top
        if not (0 <= column < width and 0 <= row < height):
            return None
        for raster, owners in self._rasters(contents):
            if (triangle := raster.triangle[row, column]) >= 0:
                return int(self.space.place_of(owners[triangle]))
        brain = self._brain
        if self.space.cortex and brain and (triangle := brain.triangle[row, column]) >= 0:
            return int(brain.corners[triangle, 0])
        return None

    def _draw_compass(self, canvas: Canvas, middle: np.ndarray) -> None:
        """Towards the left, the front and the top of the head."""
        for letter, direction in zip("LAS", (self._rotation[:2] * (-1, 1, 1)).T, strict=True):
            canvas.lines(np.array([[middle, middle + _COMPASS * direction]]), 0.8, FAINT_INK)
            if np.hypot(*direction) > 0.3:
                end = middle + (_COMPASS + 5 / np.hypot(*direction)) * direction - 5
                canvas.text(Text(letter, Box(end[0], end[1], 10, 10), 9, colour=FAINT_INK))

    def _draw_names(self, canvas: Canvas, corner: np.ndarray, contents: Contents) -> None:
        """Down the right edge from the bottom, each with a line to its lit voxels."""
        space, ends = self.space, {}
        for name in contents.named:
            own = contents.lit[space.names[contents.lit] == name]
            if self._shows(end := self._project(space.place_of(own)).mean(axis=0)):
                ends[name] = corner + end
        right, bottom = corner + self.box[2:]
        width = min(_LETTER_WIDTH * max(map(len, ends), default=0) + 6, self.box.width / 2)
        # By their angle from the names, so that the lines do not cross.
        start_of_all = np.array([right - width, bottom - len(ends) * CAPTION_HEIGHT / 2])
        angles = {name: np.arctan2(*(start_of_all - end)[::-1]) for name, end in ends.items()}
        for line, name in enumerate(sorted(ends, key=angles.__getitem__)):
            room = Box(right - width, bottom - (line + 1) * CAPTION_HEIGHT, width, CAPTION_HEIGHT)
            start = room.x - 2, room.y + CAPTION_HEIGHT / 2
            canvas.lines(np.array([[start, ends[name]]]), 0.7, _INK)
            canvas.text(Text(name, room, align="left"))

    def _shows(self, point: np.ndarray) -> bool:
        return bool(((point >= 0) & (point < self.box[2:])).all())

    def _project(self, places: int | np.ndarray) -> np.ndarray:
        scale, offset = self._fit
        return (scale * self.space.positions[places] @ self._rotation.T + offset)[..., :2]

    @property
    def _rotation(self) -> np.ndarray:
        return self.camera.turn @ _OPENING

    @cached_property
    def _fit(self) -> tuple[float, np.ndarray]:
        """The scale at which the opening view fills the box, and the offset within the box."""
        brain, camera, size = brain_of(self.space), self.camera, np.array(self.box[2:])
        points = [self.space.voxel_positions, *([brain.points[::7]] if brain else [])]
        seen = np.concatenate(points) @ _OPENING.T
        extent = np.ptp(seen[:, :2], axis=0) + 2 * self.space.grid.step_mm
        scale = camera.zoom * float((size / extent).min())
        middle = bounds_of(self.space).mean(axis=0)
        nudge = ((seen.min(axis=0) + seen.max(axis=0)) / 2 - _OPENING @ middle) * scale
        centre = np.append(size * (camera.zoom / 2 + np.array(camera.shift)), 0)
        return scale, centre - nudge - scale * self._rotation @ middle

    @property
    def _area(self) -> tuple[int, int, int, int]:
        left, top, width, height = (int(self.density * side) for side in self.box)
        return left, top, width, height

    def _raster(self, solids: list[Hemisphere]) -> "Raster":
        from syntrace.analysis.plots.cortex.raster import rasterise  # numba is slow to import

        placements = [Placement(solid, 0, "", self._rotation, *self._fit) for solid in solids]
        return rasterise(placements, *self._area[2:], self.density)

    @cached_property
    def _brain(self) -> "Raster | None":
        return self._raster([brain]) if (brain := brain_of(self.space)) else None

    def _rasters(self, contents: Contents) -> list[tuple["Raster", np.ndarray]]:
        """Of the lit voxels and of the structures, with each triangle's voxel."""
        if (key := (contents.lit.tobytes(), *contents.named)) not in self._last:
            space = self.space
            labelled = {space.structures[index] for index in np.unique(space.structure)} - {UNNAMED}
            shells = [shell(space, name, True) for name in sorted(labelled)]
            shells = shells or [shell(space, name, False) for name in contents.named]
            layers: list[list[Blocks]] = [
                [cubes(space, contents.lit)] if len(contents.lit) else [],
                shells,
            ]
            self._last.clear()
            self._last[key] = [
                (
                    self._raster([each.solid for each in layer]),
                    np.concatenate([np.empty(0, int), *(each.owners for each in layer)]),
                )
                for layer in layers
            ]
        return self._last[key]
