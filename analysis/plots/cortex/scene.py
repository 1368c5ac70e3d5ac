"""A space as placed in one picture. Each kind of space has its own kind of scene."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from syntrace.analysis.plots.cortex.figure import Canvas, Patch, colours_of
from syntrace.analysis.plots.cortex.layout import VIEWS, Box, Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.heat import Table
from syntrace.analysis.spaces.space import Space


class Renderer(Protocol):
    """A faster way to render a scene that turns."""

    def render(self, scene: Any, spread: np.ndarray, palette: np.ndarray) -> np.ndarray: ...

    def close(self) -> None:
        """Free what it holds. It may be used again afterwards."""


@dataclass(frozen=True)
class Scene(ABC):
    small_view: ClassVar[str] = "Lateral"  # for several maps side by side

    space: Space
    camera: Camera = field(default_factory=Camera)
    width: int = 1
    height: int = 1
    density: float = 1  # rendered pixels per picture pixel

    @abstractmethod
    def fitted(self, room: Box) -> Self:
        """At the largest size within that room which it fills."""

    @abstractmethod
    def spread(self, overlay: Overlay | None) -> np.ndarray:
        """The overlay's levels between its sources too. They hold for any camera and size."""

    @abstractmethod
    def render(
        self, spread: np.ndarray, palette: np.ndarray, renderer: Renderer | None = None
    ) -> np.ndarray:
        """(height, width, 3) bytes, on white."""

    @abstractmethod
    def draw(
        self, canvas: Canvas, box: Box, pixels: np.ndarray, overlay: Overlay | None, patch: Patch
    ) -> None:
        """The rendered pixels, with outlines, captions and the patch over them."""

    @abstractmethod
    def vertex_at(self, x: int, y: int) -> int | None:
        """The place that this picture pixel shows."""

    @abstractmethod
    def thumbnails(self, overlay: Overlay) -> dict[str, np.ndarray]:
        """Small pictures of (height, width, 3) bytes that show every place, by their caption."""

    @property
    def views(self) -> tuple[str, ...]:
        """None if it cannot be turned."""
        return ()

    @property
    def surfaces(self) -> list[str]:
        return []

    def largest_view(self, clusters: Sequence[np.ndarray]) -> str:
        """Of those that show these sets of places."""
        return VIEWS[0]

    def pick(self, x: int, y: int, overlay: Overlay | None, patch: Patch) -> int | None:
        """The place at that pixel while this map and this cursor are drawn."""
        return self.vertex_at(x, y)

    def held(self, overlay: Overlay | None, patch: Patch) -> Self:
        """It goes on showing the places that it does with this map and this cursor."""
        return self

    def read_out(self, x: int, y: int, overlay: Overlay | None, patch: Patch) -> str:
        """What to say while the pointer rests on that pixel."""
        return ""

    def numbers(self, overlay: Overlay) -> Table | None:
        """To export in place of the table that any plot has."""
        return None

    def warm_up(self, overlay: Overlay | None) -> None:
        """Do everything slow that a first picture needs; meant for a worker."""
        colours_of(overlay)
        self.spread(overlay)

    def pixels(self, overlay: Overlay | None) -> np.ndarray:
        return self.render(self.spread(overlay), colours_of(overlay))

    def paint(self, canvas: Canvas, box: Box, overlay: Overlay | None) -> None:
        self.draw(canvas, box, self.pixels(overlay), overlay, Patch())

    def picture(self, overlay: Overlay) -> np.ndarray:
        """(height, width, 3) bytes of all that `paint` draws."""
        from syntrace.analysis.plots.cortex.offscreen import ImageCanvas

        paper = ImageCanvas(self.width, self.height, int(self.density))
        self.paint(paper, Box(0, 0, self.width, self.height), overlay)
        return np.array(paper.sheet)
