"""Small pictures of the factors' maps, which the figures of factors and of links share."""

from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.influence.step import Influence
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.spaces.space import Space

LEAST_WEIGHT = 0.4  # below it lies the noise that every non-negative map has everywhere
_MANY = 16
_GAP = 6  # pixels


@dataclass(frozen=True, eq=False)
class FactorMaps:
    space: Space
    names: list[str]  # each with the place of its peak
    sides: str  # what a picture shows, from the left
    pictures: np.ndarray  # (factors, height, width, 3) bytes

    @property
    def width(self) -> float:
        """Of a picture whose height is 1."""
        return float(self.pictures.shape[2] / self.pictures.shape[1])


def factor_maps(
    result: Influence, space: Space, progress: Progress, most: int | None = None
) -> FactorMaps:
    """Of every factor, or of the first few."""
    if space.digest != result.mesh:
        raise InputError(f"The last result does not lie on {space.name}. Run it again.")
    maps = result.maps[:most]
    drawn = thumbnails(space, result.vertices, maps, progress)
    places = (_whereabouts(space, result.vertices, weights) for weights in maps)
    return FactorMaps(
        space,
        [f"{name}: {place}" for name, place in zip(result.names, places, strict=False)],
        ", ".join(drawn[0]).capitalize(),
        np.array([_side_by_side([*sides.values()]) for sides in drawn]),
    )


def thumbnails(
    space: Space, vertices: np.ndarray, maps: np.ndarray, progress: Progress
) -> list[dict[str, np.ndarray]]:
    """For each of (maps, sources) weights up to 1, (height, width, 3) bytes by their caption."""
    scene = scene_of(space, width=440, height=340, density=1 if len(maps) > _MANY else 2)
    shown = [
        Overlay(vertices, own, LEAST_WEIGHT, 1)
        for own in np.where(maps >= LEAST_WEIGHT, maps, np.nan)
    ]
    return [scene.thumbnails(overlay) for overlay, _ in progress.each(shown)]


def _whereabouts(space: Space, vertices: np.ndarray, weights: np.ndarray) -> str:
    """The peak of a map that covers most sources, as the noise's does, says nothing."""
    if (weights >= LEAST_WEIGHT).mean() > 0.5:
        return "widespread"
    return space.region(vertices[weights.argmax()])


def _side_by_side(pictures: list[np.ndarray]) -> np.ndarray:
    height = max(map(len, pictures))
    margins = (((height - len(each), 0), (_GAP, _GAP), (0, 0)) for each in pictures)
    padded = zip(pictures, margins, strict=True)
    return np.hstack([np.pad(each, margin, constant_values=255) for each, margin in padded])
