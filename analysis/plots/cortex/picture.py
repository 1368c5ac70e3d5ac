"""Pictures of maps for a paper, made with no display and no OpenGL."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from syntrace.analysis.io.files import replacing
from syntrace.analysis.plots.cortex import figure
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.scalp import ScalpScene
from syntrace.analysis.plots.cortex.scene import Scene
from syntrace.analysis.plots.cortex.surface_scene import SurfaceScene
from syntrace.analysis.spaces.sensors import SensorLayout
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.surface import Surface

_PRINT_DENSITY = 3  # about 2,000 pixels across a figure: a page's width at 300 dpi
_SUPERSAMPLING = 2
_LONGER_SIDE = 620
_SCENES: dict[type[Space], type[Scene]] = {Surface: SurfaceScene, SensorLayout: ScalpScene}


def scene_of(space: Space, **placing: Any) -> Scene:
    """The one place where a kind of space meets its way of being drawn."""
    return _SCENES[type(space)](space, **placing)


def save_scene(path: Path, scene: Scene, overlay: Overlay | None, patch: figure.Patch) -> None:
    """A PNG of a scene as the user left it, at one size for print however large it was shown."""
    from syntrace.analysis.plots.cortex.offscreen import ImageCanvas

    growth, density = _LONGER_SIDE / max(scene.width, scene.height), _PRINT_DENSITY * _SUPERSAMPLING
    width, height = (max(round(side * growth), 1) for side in (scene.width, scene.height))
    scene = replace(scene, width=width, height=height, density=density)
    size, box, title = figure.framed(overlay, width, height)
    paper = ImageCanvas(*size, density)
    printed = patch if scene.prints_patch else figure.Patch()
    scene.draw(paper, box, scene.pixels(overlay), overlay, printed)
    if overlay:
        figure.draw_surround(paper, box, overlay, title)
    with replacing(path) as temporary:
        paper.sheet.reduce(_SUPERSAMPLING).save(temporary, "PNG", dpi=(300, 300))
