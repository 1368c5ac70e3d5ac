"""Which kind of scene draws which kind of space."""

from typing import Any

from syntrace.analysis.plots.cortex.scalp import ScalpScene
from syntrace.analysis.plots.cortex.scene import Scene
from syntrace.analysis.plots.cortex.surface_scene import SurfaceScene
from syntrace.analysis.plots.cortex.tiles import TileScene
from syntrace.analysis.plots.cortex.volume_scene import VolumeScene
from syntrace.analysis.spaces.sensors import SensorLayout, UnplacedChannels
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.surface import Surface
from syntrace.analysis.spaces.volume import Volume

_SCENES: dict[type[Space], type[Scene]] = {
    Surface: SurfaceScene,
    Volume: VolumeScene,
    SensorLayout: ScalpScene,
    UnplacedChannels: TileScene,
}


def scene_of(space: Space, **placing: Any) -> Scene:
    """The one place where a kind of space meets its way of being drawn."""
    return _SCENES[type(space)](space, **placing)
