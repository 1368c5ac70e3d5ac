"""A volume as placed in one picture: three slices, the brain in 3D, and any cortex that it has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from syntrace.analysis.plots.cortex.figure import FAINT_INK, Canvas, Patch, Text, colours_of
from syntrace.analysis.plots.cortex.glass import Contents, Glass
from syntrace.analysis.plots.cortex.layout import CAPTION_HEIGHT, VIEWS, VOLUME_VIEWS, Box, Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.scene import Renderer, Scene
from syntrace.analysis.plots.cortex.slices import Slice
from syntrace.analysis.plots.cortex.smoothing import spread
from syntrace.analysis.plots.cortex.surface_scene import SurfaceScene
from syntrace.analysis.plots.cortex.volume_solids import bounds_of
from syntrace.analysis.spaces.volume import UNNAMED, Volume

_EVERYTHING, _SLICES_AND_3D, _SLICES, _IN_3D = VOLUME_VIEWS
_GAP = 8.0
_ONE_LINE_KEY = 440  # pixels of width; in less, each of the key's sentences has its own line
_CORTEX_SHAPE = 0.19  # the height of four hemispheres in a row, to their width


class _Panes(NamedTuple):
    boxes: list[Box]  # the slices, and then any for 3D and for the cortex
    scale: float  # in pixels per mm
    width: float
    height: float


@dataclass(frozen=True)
class VolumeScene(Scene):
    """The slices go through the camera's cut, or else the cursor, or else the map's peak."""

    small_view: ClassVar[str] = VIEWS[0]

    space: Volume

    @property
    def views(self) -> tuple[str, ...]:
        return (*VOLUME_VIEWS, *VIEWS[1:]) if self.space.cortex else VOLUME_VIEWS[1:]

    def fitted(self, room: Box) -> Self:
        width, height = room.width, room.height
        if self._view == _IN_3D:
            width, height = min(width, 1.3 * height), min(height, width / 1.3 + CAPTION_HEIGHT)
        elif self._view in VOLUME_VIEWS:
            width, height = self._arranged(width, height)[2:]
        elif self._cortex:
            fitted = self._cortex[0].fitted(room)
            width, height = fitted.width, fitted.height
        return replace(self, width=max(round(width), 1), height=max(round(height), 1))

    def held(self, overlay: Overlay | None, patch: Patch) -> Self:
        x, y, z = self.space.voxel_positions[self._through(overlay, patch)].tolist()
        return replace(self, camera=replace(self.camera, cut=(x, y, z)))

    def warm_up(self, overlay: Overlay | None) -> None:
        replace(self, width=120, height=120).pixels(overlay)

    def spread(self, overlay: Overlay | None) -> np.ndarray:
        """The cortex's own, and then each voxel's level and size, or NaN."""
        voxels = self._voxels(overlay)
        cortex = [spread(self.space.cortex, self._on_cortex(overlay))] if self.space.cortex else []
        return np.concatenate([*cortex, voxels], dtype=np.float32)

    def render(
        self, spread: np.ndarray, palette: np.ndarray, renderer: Renderer | None = None
    ) -> np.ndarray:
        """All but the slices, which depend on the cursor."""
        size = round(self.height * self.density), round(self.width * self.density)
        pixels = np.full((size[0] + 2, size[1] + 2, 3), 255, np.uint8)  # panes are rounded too
        cortex, voxels = np.split(spread, [self.space.first])
        if self._glass:
            contents = Contents.of(self.space, voxels[:, 1])
            self._glass.paint(pixels, contents, voxels[:, 0], cortex, palette)
        if self._cortex:
            scene, box = self._cortex
            own, (left, top) = scene.render(cortex, palette, renderer), self._rendered(box)
            pixels[top : top + own.shape[0], left : left + own.shape[1]] = own
        return pixels[: size[0], : size[1]]

    def draw(
        self, canvas: Canvas, box: Box, pixels: np.ndarray, overlay: Overlay | None, patch: Patch
    ) -> None:
        space, through, voxels = self.space, self._through(overlay, patch), self._voxels(overlay)
        pixels, regions = pixels.copy(), space.structure
        for each in self._slices:
            each.paint(pixels, through, voxels[:, 0], colours_of(overlay))
        canvas.image(pixels, box)
        if overlay and overlay.regions is not None:
            regions = overlay.regions[space.place_of(np.arange(len(space.voxels)))]
        for each in self._slices:
            each.draw(canvas, box, through, regions, patch)
        if self._glass:
            self._glass.draw(canvas, box, Contents.of(space, voxels[:, 1]), patch)
        if self._cortex:
            scene, own = self._cortex
            centre = None if patch.centre is None or patch.centre >= space.first else patch.centre
            cortical = Patch(centre, patch.members[patch.members < space.first])
            own = own._replace(x=box.x + own.x, y=box.y + own.y)
            scene.draw_marks(canvas, own, self._on_cortex(overlay), cortical)
        if self._view in VOLUME_VIEWS:
            lines, rows = self._key(overlay, through), _key_rows(self.width) if self._slices else 1
            for at, line in enumerate(lines if rows > 1 else [". ".join(lines)]):
                top = box.y + self.height - (rows - at) * CAPTION_HEIGHT + 2
                canvas.text(Text(line, Box(box.x, top, self.width, 14), colour=FAINT_INK))

    def vertex_at(self, x: int, y: int) -> int | None:
        return self.pick(x, y, None, Patch())

    def pick(self, x: int, y: int, overlay: Overlay | None, patch: Patch) -> int | None:
        """Of a voxel's directions, the one that is drawn."""
        space, place = self.space, None
        for each in (each for each in self._slices if _holds(each.box, x, y)):
            row = each.voxel_at(x, y, self._through(overlay, patch))
            place = None if row is None else int(space.place_of(row))
        if self._glass and _holds(self._glass.box, x, y):
            place = self._glass.place_at(x, y, Contents.of(space, self._voxels(overlay)[:, 1]))
        if self._cortex and _holds(own := self._cortex[1], x, y):
            return self._cortex[0].vertex_at(int(x - own.x), int(y - own.y))
        if overlay and len(own_rows := np.flatnonzero(space.centre_of(overlay.vertices) == place)):
            sizes = np.nan_to_num(abs(overlay.values[own_rows]), nan=-1)
            return int(overlay.vertices[own_rows[sizes.argmax()]])
        return place

    def read_out(self, x: int, y: int, overlay: Overlay | None, patch: Patch) -> str:
        if (place := self.pick(x, y, overlay, patch)) is None:
            return ""
        name = self.space.region(place)
        if overlay and np.isfinite(values := overlay.values[overlay.vertices == place]).any():
            return f"{name}\n{overlay.label}: {values[0]:.3g}"
        return name

    def thumbnails(self, overlay: Overlay) -> dict[str, np.ndarray]:
        small = replace(self, camera=Camera(_IN_3D), width=200, height=175)
        return {"The brain from the left and front": small.pixels(overlay)}

    def largest_view(self, clusters: Sequence[np.ndarray]) -> str:
        deep = clusters and all((cluster >= self.space.first).all() for cluster in clusters)
        return _SLICES_AND_3D if deep else self.views[0]

    def _key(self, overlay: Overlay | None, through: int) -> list[str]:
        space, told = self.space, []
        if self._slices:
            frame = "MNI305" if space.in_mni else "surface RAS"
            name = space.names[through]
            told.append(f"Slices {'' if name == UNNAMED else f'through {name}, '}in {frame} mm")
        if overlay and (space.centre_of(overlay.vertices) != overlay.vertices).any():
            told.append("Each voxel's strongest direction")
        return told

    def _voxels(self, overlay: Overlay | None) -> np.ndarray:
        """(voxels, 2): each one's level on the colour bar and its size, or NaN."""
        space, found = self.space, np.full((len(self.space.voxels), 2), np.nan, np.float32)
        if overlay:
            deep = overlay.vertices >= space.first
            places, values = space.pooled(overlay.vertices[deep], overlay.values[deep])
            found[space.row_of(places), 0] = replace(overlay, values=values).levels()
            found[space.row_of(places), 1] = abs(values)
        return found

    def _on_cortex(self, overlay: Overlay | None) -> Overlay | None:
        if overlay is None:
            return None
        own = overlay.vertices < self.space.first
        return replace(overlay, vertices=overlay.vertices[own], values=overlay.values[own])

    def _through(self, overlay: Overlay | None, patch: Patch) -> int:
        """The row of the voxel at which the slices cross. The overlay may be a film's."""
        space, cut = self.space, self.camera.cut
        if cut is None and patch.centre is not None and patch.centre >= space.first:
            return int(space.row_of(patch.centre))
        if cut is None and overlay:
            deep = overlay.vertices >= space.first
            if np.isfinite(sizes := abs(overlay.values[deep])).any():
                peak = np.unravel_index(np.nanargmax(sizes), sizes.shape)[0]
                return int(space.row_of(overlay.vertices[deep][peak]))
        middle = space.voxel_positions[space.structure == space.structure[0]].mean(axis=0)
        return int(np.linalg.norm(space.voxel_positions - (cut or middle), axis=1).argmin())

    @property
    def _view(self) -> str:
        return self.camera.view if self.camera.view in self.views else self.views[0]

    def _rendered(self, box: Box) -> tuple[int, int]:
        return int(box.x * self.density), int(box.y * self.density)

    @cached_property
    def _boxes(self) -> list[Box]:
        panes = self._arranged(self.width, self.height)
        x, y = max(self.width - panes.width, 0) / 2, max(self.height - panes.height, 0) / 2
        return [Box(box.x + x, box.y + y, box.width, box.height) for box in panes.boxes]

    @cached_property
    def _slices(self) -> list[Slice]:
        if self._view not in (_EVERYTHING, _SLICES_AND_3D, _SLICES) or self._is_tiny:
            return []
        return [Slice(self.space, axis, self._boxes[axis], self.density) for axis in range(3)]

    @cached_property
    def _glass(self) -> Glass | None:
        if self._is_tiny:
            return None
        if self._view == _IN_3D:
            whole = Box(0, 0, self.width, self.height - 2 * CAPTION_HEIGHT)
            return Glass(self.space, self.camera, whole, self.density)
        if self._view not in (_EVERYTHING, _SLICES_AND_3D):
            return None
        return Glass(self.space, Camera(turn=self.camera.turn), self._boxes[3], self.density)

    @cached_property
    def _cortex(self) -> tuple[SurfaceScene, Box] | None:
        box, camera = Box(0, 0, self.width, self.height), self.camera
        if not self.space.cortex or self._view in VOLUME_VIEWS[1:]:
            return None
        if self._view == _EVERYTHING:
            if self._is_tiny:
                return None
            box, camera = self._boxes[4], Camera()
            box = box._replace(height=box.height + CAPTION_HEIGHT)  # it writes its own captions
        size = int(box.width), int(box.height)
        return SurfaceScene(self.space.cortex, camera, *size, self.density), box

    @property
    def _is_tiny(self) -> bool:
        """The captions alone would fill it."""
        return self.width < 8 * _GAP or self.height < 4 * CAPTION_HEIGHT

    def _arranged(self, width: float, height: float) -> _Panes:
        """In one row or two, whichever is larger. Any cortex comes last, beside them or below."""
        x, y, z = np.ptp(bounds_of(self.space), axis=0).tolist()
        sizes = [(y, z), (x, z), (x, y), (y, max(z, 0.85 * y))][: 3 if self._view == _SLICES else 4]
        options = [[sizes], [sizes[:2], sizes[2:]]]
        if self._view == _EVERYTHING:
            widths = (max(sum(size[0] for size in row) for row in rows) for rows in options)
            below = [
                [*rows, [(w, _CORTEX_SHAPE * w)]] for rows, w in zip(options, widths, strict=True)
            ]
            options = [*below, [[*sizes, (4 * y, 4 * y * _CORTEX_SHAPE)]]]
        return max((_in_rows(rows, width, height) for rows in options), key=lambda own: own.scale)


def _in_rows(rows: list[list[tuple[float, float]]], width: float, height: float) -> _Panes:
    """Panes of those sizes in mm, with room for a caption under each row and for the key."""
    across = max(sum(size[0] for size in row) for row in rows)
    down = sum(max(size[1] for size in row) for row in rows)
    key = _key_rows(width) * CAPTION_HEIGHT
    spare = _GAP * len(rows[0]), (CAPTION_HEIGHT + 2) * len(rows) + key
    scale = max(min((width - spare[0]) / across, (height - spare[1]) / down), 0.01)
    whole, boxes, top = scale * across + spare[0], [], 0.0
    for row in rows:
        high = scale * max(size[1] for size in row)
        left = (whole - sum(scale * size[0] + _GAP for size in row) + _GAP) / 2
        for wide, tall in scale * np.array(row):
            boxes.append(Box(left, top + high - tall, wide, tall))
            left += wide + _GAP
        top += high + CAPTION_HEIGHT + 2
    return _Panes(boxes, scale, whole, top + key)


def _key_rows(width: float) -> int:
    return 1 if width >= _ONE_LINE_KEY else 2


def _holds(box: Box, x: int, y: int) -> bool:
    return box.x <= x < box.x + box.width and box.y <= y < box.y + box.height
