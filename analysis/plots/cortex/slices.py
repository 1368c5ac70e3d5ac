"""One plane of a volume in the outline of its brain. It needs no OpenGL."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from syntrace.analysis.plots.cortex.figure import FAINT_INK, Canvas, Patch, Text
from syntrace.analysis.plots.cortex.layout import CAPTION_HEIGHT, Box, Placement
from syntrace.analysis.plots.cortex.overlay import PALETTE_STEPS
from syntrace.analysis.plots.cortex.volume_solids import bounds_of, brain_of, section
from syntrace.analysis.spaces.volume import Volume

# For a plane across x, y and z: the directions in the head that are right, down and away.
ROTATIONS = np.array(
    [
        [[0, -1, 0], [0, 0, -1], [1, 0, 0]],
        [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
        [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
    ],
    float,
)
_SIDES = ("AP", "LR", "LR")
_BRAIN, _ELSEWHERE = 246, 234  # greys: the whole brain, and its sources in other planes
_SECTION_INK, _BORDER_INK, _INK, _PAPER = "#8c8c8c", "#505050", "#000000", "#ffffff"
_SILHOUETTE_PIXELS_PER_MM = 3.0


@dataclass(frozen=True, eq=False)
class Slice:
    space: Volume
    axis: int
    box: Box  # in the picture; it fits the bounds exactly
    density: float

    def project(self, points: np.ndarray) -> np.ndarray:
        """(..., 2) in the picture's pixels, from (..., 3) mm."""
        offsets = (points - bounds_of(self.space).mean(axis=0)) @ ROTATIONS[self.axis, :2].T
        return self._scale * offsets + self.box[:2] + np.divide(self.box[2:], 2)

    def paint(
        self, pixels: np.ndarray, through: int, levels: np.ndarray, palette: np.ndarray
    ) -> None:
        """Into the whole picture's pixels, at that voxel's plane. `levels` is (voxels,) or NaN."""
        area, (one, other), grey = self._background
        steps = (np.nan_to_num(levels) * (PALETTE_STEPS - 1)).round().astype(int)
        colours = palette[np.isfinite(levels).astype(int), steps]
        rows = self._plane(through)[one, other]
        pixels[area] = np.where(rows[..., None] >= 0, colours[rows], grey[..., None])

    def draw(
        self, canvas: Canvas, box: Box, through: int, regions: np.ndarray, patch: Patch
    ) -> None:
        """`regions` has a number for each voxel, and lines are drawn where it changes."""
        space, (x, y, width, height) = self.space, self.box
        x, y, level = x + box.x, y + box.y, float(space.voxel_positions[through, self.axis])
        if (brain := brain_of(space)) and (space.cortex or space.in_mni):
            canvas.lines(
                self.project(section(brain, self.axis, level)) + box[:2], 0.6, _SECTION_INK
            )
        canvas.lines(self._borders(through, regions) + box[:2], 0.8, _BORDER_INK)
        if patch.centre is not None and patch.centre >= space.first:
            members = np.zeros(len(space.voxels), int)
            members[space.row_of(patch.members[patch.members >= space.first])] = 1
            border = self._borders(through, members - 1) + box[:2]
            canvas.lines(border, 2.8, _PAPER)
            canvas.lines(border, 1.2, _INK)
            at = self.project(space.positions[patch.centre]) + box[:2]
            canvas.dot(at[0], at[1], 2.8, _PAPER)
            canvas.dot(at[0], at[1], 1.8, _INK)
        caption = f"{'xyz'[self.axis]} = {round(level)}".replace("-", "−")
        canvas.text(Text(caption, Box(x, y + height + 1, width, CAPTION_HEIGHT - 3)))
        for letter, left in zip(_SIDES[self.axis], (x, x + width - 10), strict=True):
            canvas.text(Text(letter, Box(left, y, 10, 12), 10, colour=FAINT_INK))

    def voxel_at(self, x: int, y: int, through: int) -> int | None:
        """The row of that plane's voxel there; or else of the nearest in front or behind."""
        one, other = self._indices(np.array(x + 0.5), np.array(y + 0.5))
        line = self._padded[:, one, other]
        if not (depths := np.flatnonzero(line >= 0)).size:
            return None
        return int(line[depths[abs(depths - self.space.indices[through, self.axis]).argmin()]])

    @property
    def _scale(self) -> float:
        across = np.abs(ROTATIONS[self.axis, 0]) @ np.ptp(bounds_of(self.space), axis=0)
        return float(self.box.width / across)

    @property
    def _others(self) -> list[int]:
        return [axis for axis in range(3) if axis != self.axis]

    @cached_property
    def _padded(self) -> np.ndarray:
        """The voxels' rows by depth and then across the plane, in a frame of -1."""
        planes = np.moveaxis(self.space.rows, self.axis, 0)
        return np.pad(planes, ((0, 0), (1, 1), (1, 1)), constant_values=-1)

    def _plane(self, through: int) -> np.ndarray:
        return self._padded[self.space.indices[through, self.axis]]

    def _indices(self, x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        """Of a padded plane, under those points of the picture."""
        grid, start = self.space.grid, self.project(self.space.grid.origin)
        found = []
        for axis, along, origin, direction in zip(
            self._others, (x, y), start, ROTATIONS[self.axis, :2], strict=True
        ):
            steps = (along - origin) * direction[axis] / (self._scale * grid.step_mm)
            found.append((np.rint(steps).astype(int) + 1).clip(0, grid.shape[axis] + 1))
        return found

    @cached_property
    def _background(self) -> tuple[tuple[slice, slice], list[np.ndarray], np.ndarray]:
        """Its rendered pixels, their indices in a padded plane, and their grey."""
        left, top, width, height = (self.density * side for side in self.box)
        columns, rows = (
            np.arange(int(left), int(left + width)),
            np.arange(int(top), int(top + height)),
        )
        x, y = (columns[None] + 0.5) / self.density, (rows[:, None] + 0.5) / self.density
        indices, shadow = self._indices(x, y), _silhouette(self.space, self.axis)
        fine = _SILHOUETTE_PIXELS_PER_MM / self._scale
        down = ((y - self.box.y) * fine).astype(int).clip(0, shadow.shape[0] - 1)
        across = ((x - self.box.x) * fine).astype(int).clip(0, shadow.shape[1] - 1)
        grey = np.where(shadow[down, across], _BRAIN, 255)
        grey[self._padded.max(axis=0)[*indices] >= 0] = _ELSEWHERE
        area = slice(int(top), int(top + height)), slice(int(left), int(left + width))
        return area, indices, grey

    def _borders(self, through: int, regions: np.ndarray) -> np.ndarray:
        """(lines, 2 ends, 2). Beyond the voxels the number is -1."""
        numbers, grid, lines = np.append(regions, -1)[self._plane(through)], self.space.grid, []
        for across in range(2):
            middles = np.argwhere(np.diff(numbers, axis=across)) - 1 + np.eye(2)[across] / 2
            points = np.zeros((len(middles), 2, 3))
            points[..., self._others] = middles[:, None] + [[-0.5], [0.5]] * np.eye(2)[1 - across]
            lines.append(self.project(grid.origin + grid.step_mm * points))
        return np.concatenate(lines)


@lru_cache(maxsize=6)
def _silhouette(space: Volume, axis: int) -> np.ndarray:
    """(down, across): where the brain hides the paper, over the whole of the bounds."""
    from syntrace.analysis.plots.cortex.raster import rasterise  # numba is slow to import

    if not (brain := brain_of(space)):
        return np.zeros((1, 1), bool)
    scale, rotation = _SILHOUETTE_PIXELS_PER_MM, ROTATIONS[axis]
    corners = scale * bounds_of(space) @ rotation.T
    width, height, _ = np.ptp(corners, axis=0).astype(int) + 1
    placement = Placement(brain, 0, "", rotation, scale, -corners.min(axis=0))
    return rasterise([placement], width, height, 1).triangle >= 0
