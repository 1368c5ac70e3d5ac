"""Pictures of maps for a paper, made with no display and no OpenGL."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from syntrace.analysis.io.files import replacing
from syntrace.analysis.plots.cortex import figure
from syntrace.analysis.plots.cortex.layout import VIEWS, Box, Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.scalp import ScalpScene
from syntrace.analysis.plots.cortex.scene import Scene
from syntrace.analysis.plots.cortex.surface_scene import SurfaceScene
from syntrace.analysis.spaces.sensors import SensorLayout
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.surface import Surface

_PRINT_DENSITY = 3  # about 2,000 pixels across a figure: a page's width at 300 dpi
_SUPERSAMPLING = 2
_DOTS_PER_INCH = 300
_GUTTER = 90  # between figures, so that a colour bar plainly belongs to the one on its left
_CORTEX_ROOM = Box(0, 0, 620, 450)
_SCENES: dict[type[Space], type[Scene]] = {Surface: SurfaceScene, SensorLayout: ScalpScene}


def scene_of(space: Space, **placing: Any) -> Scene:
    """The one place where a kind of space meets its way of being drawn."""
    return _SCENES[type(space)](space, **placing)


def save_picture(
    path: Path,
    mesh: Space,
    overlays: Sequence[Overlay],
    surface: str = "inflated",
    view: str = VIEWS[0],
) -> None:
    """A PNG with one titled figure per overlay, in a grid; the bare cortex if there are none."""
    scene = scene_of(mesh, surface=surface, camera=Camera(view)).fitted(_CORTEX_ROOM)
    _save(path, scene, [*overlays] or [None], figure.Patch())


def save_scene(path: Path, scene: Scene, overlay: Overlay | None, patch: figure.Patch) -> None:
    """A PNG of a scene as the user left it, at one size for print however large it was shown."""
    growth = _CORTEX_ROOM.width / max(scene.width, scene.height)
    width, height = (max(round(side * growth), 1) for side in (scene.width, scene.height))
    printed = patch if scene.prints_patch else figure.Patch()
    _save(path, replace(scene, width=width, height=height), [overlay], printed)


def _save(path: Path, shown: Scene, overlays: list[Overlay | None], patch: figure.Patch) -> None:
    from PIL import Image

    from syntrace.analysis.plots.cortex.offscreen import Paper

    density = _PRINT_DENSITY * _SUPERSAMPLING
    scene = replace(shown, density=density)
    width, _ = figure.figure_size(scene.width, scene.height, 1)
    titles = [figure.wrapped_title(overlay, width) for overlay in overlays]
    title_lines = max(map(len, titles))
    width, height = figure.figure_size(scene.width, scene.height, title_lines)
    box = figure.cortex_box(width, height, title_lines)

    columns = math.ceil(math.sqrt(len(overlays)))
    rows = math.ceil(len(overlays) / columns)
    across, down = width * _PRINT_DENSITY + _GUTTER, height * _PRINT_DENSITY + _GUTTER
    page = Image.new("RGB", (columns * across - _GUTTER, rows * down - _GUTTER), "white")
    for index, (overlay, title) in enumerate(zip(overlays, titles, strict=True)):
        paper = Paper(width, height, density)
        scene.draw(paper, box, scene.pixels(overlay), overlay, patch)
        if overlay:
            figure.draw_surround(paper, box, overlay, title)
        corner = (index % columns * across, index // columns * down)
        page.paste(paper.sheet.reduce(_SUPERSAMPLING), corner)
    with replacing(path) as temporary:
        page.save(temporary, "PNG", dpi=(_DOTS_PER_INCH, _DOTS_PER_INCH))
