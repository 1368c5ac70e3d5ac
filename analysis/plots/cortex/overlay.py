"""Values on the cortex, and the colours and colour-bar ticks that stand for them."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

PALETTE_STEPS = 256
_BARE_GREY = 222
# Matplotlib's name, and the part that is used: black and near white would get lost on grey.
_SEQUENTIAL = {
    "Inferno": ("inferno", 0.25, 0.93),
    "Viridis": ("viridis", 0.1, 1.0),
    "Red to yellow": ("autumn", 0.0, 1.0),
    "Blue to green": ("winter", 0.0, 1.0),
}
_DIVERGING = {"Blue and red": "RdBu_r", "Purple and orange": "PuOr_r", "Green and pink": "PiYG_r"}
_DIVERGING_REACH = 0.46  # the darkest colours of the two signs look alike once shaded


@dataclass(frozen=True, eq=False)
class Overlay:
    vertices: np.ndarray  # the sources, in the space's numbering
    values: np.ndarray  # one per source; nothing is drawn where it is NaN
    low: float
    high: float
    label: str = ""  # the colour bar's caption
    title: str = ""
    simulated: bool = False
    colours: str = ""  # one of `colour_maps` for its limits; otherwise the first of them
    opacity: float = 1.0
    regions: np.ndarray | None = None  # a number for each place of a cortex, to draw their borders
    marked: np.ndarray | None = None  # like `values`: the sensors to mark as a cluster's
    marked_as: str = "In a cluster"
    has_bar: bool = True  # not where a map beside it shows the same scale

    @property
    def limits(self) -> tuple[float, float]:
        """Finite and in order, even when they were taken from a map with no values."""
        ends = [float(end) for end in (self.low, self.high) if math.isfinite(end)] or [0.0]
        return min(ends), max(ends)

    def levels(self) -> np.ndarray:
        """Each source's place on the colour bar, from 0 to 1, or NaN."""
        low, high = self.limits
        values = np.asarray(self.values, np.float64)
        if low == high:
            return np.where(np.isnan(values), np.nan, 0.5)
        return (values.clip(low, high) - low) / (high - low)


def rounded_limits(low: float, high: float) -> tuple[float, float]:
    """Outwards, to two digits."""
    step = 10.0 ** (math.floor(math.log10(max(abs(low), abs(high)) or 1)) - 1)
    below, above = math.floor(low / step) * step, math.ceil(high / step) * step
    return float(f"{below:.3g}"), float(f"{above:.3g}")


def colour_maps(low: float, high: float) -> list[str]:
    """Those that suit the limits. Values of both signs are only ever shown in diverging ones."""
    return list(_DIVERGING if low < 0 < high else _SEQUENTIAL)


@lru_cache(maxsize=8)
def palette(low: float, high: float, name: str = "", opacity: float = 1.0) -> np.ndarray:
    """(2, PALETTE_STEPS, 3) bytes: a row for bare cortex, and a row of colours from low to high."""
    from matplotlib import colormaps

    if name not in (suited := colour_maps(low, high)):
        name = suited[0]
    if name in _DIVERGING:
        # One slope for both signs, so that equal sizes look equally strong.
        signed = np.linspace(low, high, PALETTE_STEPS) / max(-low, high)
        colours = colormaps[_DIVERGING[name]](0.5 + _DIVERGING_REACH * signed, bytes=True)
    else:
        known_as, start, stop = _SEQUENTIAL[name]
        if low == high:
            start = stop = 0.6
        colours = colormaps[known_as](np.linspace(start, stop, PALETTE_STEPS), bytes=True)
    bare = np.full((PALETTE_STEPS, 3), _BARE_GREY)
    # Shading multiplies both rows alike, so this is the colour laid over the shaded cortex.
    seen = opacity * colours[:, :3] + (1 - opacity) * bare
    return np.stack([bare, seen]).round().astype(np.uint8)


def ticks(low: float, high: float, room: int) -> list[tuple[float, str]]:
    """(place from 0 to 1, text) for the limits and round values between; `room` labels fit."""
    span = high - low
    if span == 0:
        return [(0.5, _number(low, 3))]
    rough = span / min(max(room // 2, 2), 6)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough * 0.999)
    rounds = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    clear = [value for value in rounds if min(value - low, high - value) >= span / max(room, 2)]
    largest = max(abs(low), abs(high))
    digits = max(3, math.floor(math.log10(largest)) - math.floor(math.log10(step)) + 2)
    return [((value - low) / span, _number(value, digits)) for value in (low, *clear, high)]


def _number(value: float, digits: int) -> str:
    rounded = float(f"{value:.{digits}g}") + 0.0  # adding zero drops the sign of -0
    plain = rounded == 0 or 1e-4 <= abs(rounded) < 1e6
    return f"{rounded:.{15 if plain else digits}g}".replace("-", "−")
