"""A map over time: as a movie, and as a strip of frames."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.io.files import replacing
from syntrace.analysis.plots.cortex import figure
from syntrace.analysis.plots.cortex.layout import Box
from syntrace.analysis.plots.cortex.mp4 import write_mp4
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.scene import Scene

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_IN_MOVIE, MOST_IN_STRIP = 1000, 40
_FRAME_MS = 120
_MOVIE_ROOM, _STRIP_ROOM = Box(0, 0, 760, 520), Box(0, 0, 250, 210)
_STRIP_COLUMNS = 4
_TIME_HEIGHT, _GAP = 20, 12


class FrameSettings(Settings, frozen=True):
    start_ms: float = setting(0.0, "From", "The time of the first frame.", unit="ms")
    end_ms: float = setting(0.0, "To", "No frame is later than this.", unit="ms")
    every_ms: float = setting(
        10.0, "Every", "Each frame shows the sample nearest to its time.", unit="ms", gt=0
    )

    def samples(self, times_ms: np.ndarray, most: int) -> list[int]:
        inside = np.flatnonzero((times_ms >= self.start_ms) & (times_ms <= self.end_ms))
        if not len(inside):
            raise InputError(
                f"The map runs from {times_ms[0]:g} to {times_ms[-1]:g} ms, and has no sample "
                f"from {self.start_ms:g} to {self.end_ms:g} ms. Choose another period."
            )
        times = times_ms[inside]
        every = max(self.every_ms, np.diff(times).min(initial=np.inf) if len(times) > 1 else 0)
        wanted = np.arange(times[0], times[-1] + 1e-3, every)
        samples = np.unique(np.interp(wanted, times, inside).round().astype(int)).tolist()
        if len(samples) > most:
            raise InputError(
                f"That makes {len(samples):,} frames, and the limit is {most:,}. "
                "Choose a shorter period or a longer step."
            )
        return samples


@dataclass(frozen=True, eq=False)
class Film:
    scene: Scene  # of any size
    overlay: Overlay  # with the title of the whole, and (sources, frames) of values
    times_ms: Sequence[float]

    def frame(self, index: int) -> Overlay:
        whole = self.overlay
        marked = None if whole.marked is None else whole.marked[:, index]
        return replace(whole, values=whole.values[:, index], marked=marked)


def save_movie(path: Path, film: Film, progress: Progress) -> None:
    """An MP4 or a GIF that loops, by the path's suffix."""
    frames = _movie_frames(film, progress)
    with replacing(path) as temporary:
        if path.suffix.lower() == ".mp4":
            write_mp4(temporary, frames, _FRAME_MS)
            return
        first, *rest = (frame.reduce(2).quantize() for frame in frames)
        first.save(temporary, "GIF", save_all=True, append_images=rest, duration=_FRAME_MS, loop=0)


def _movie_frames(film: Film, progress: Progress) -> "Iterator[Image]":
    from syntrace.analysis.plots.cortex.offscreen import ImageCanvas

    scene = replace(film.scene.fitted(_MOVIE_ROOM), density=2)
    size, box, title = figure.framed(film.overlay, scene.width, scene.height, spare_lines=1)
    for index, _ in progress.each(range(len(film.times_ms))):
        paper = ImageCanvas(*size, 2)
        scene.paint(paper, box, film.frame(index))
        figure.draw_surround(paper, box, film.overlay, [*title, _time(film, index)])
        yield paper.sheet


def save_strip(path: Path, film: Film, progress: Progress) -> None:
    """A PNG of the frames in rows, under one title and beside one colour bar."""
    from syntrace.analysis.plots.cortex.offscreen import ImageCanvas

    scene, count = replace(film.scene.fitted(_STRIP_ROOM), density=4), len(film.times_ms)
    rows = math.ceil(count / _STRIP_COLUMNS)
    columns = math.ceil(count / rows)
    across, down = scene.width + _GAP, scene.height + _TIME_HEIGHT + _GAP
    size, whole, title = figure.framed(film.overlay, max(columns, 2) * across, rows * down)
    paper = ImageCanvas(*size, 4)
    for index, _ in progress.each(range(count)):
        x, y = whole.x + index % columns * across, whole.y + index // columns * down + _GAP / 2
        paper.text(figure.Text(_time(film, index), Box(x, y, scene.width, _TIME_HEIGHT), 13))
        scene.paint(paper, Box(x, y + _TIME_HEIGHT, scene.width, scene.height), film.frame(index))
    figure.draw_surround(
        paper, whole._replace(height=min(whole.height, 2 * down)), film.overlay, title
    )
    with replacing(path) as temporary:
        paper.sheet.reduce(2).save(temporary, "PNG", dpi=(300, 300))


def _time(film: Film, index: int) -> str:
    return f"{film.times_ms[index]:g} ms".replace("-", "−")
