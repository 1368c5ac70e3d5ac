"""The loudness of a WAV file over time."""

import math
import warnings
from functools import lru_cache
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import Stamp, stamp_of
from syntrace.analysis.recordings.continuous.stream import resampled
from syntrace.analysis.recordings.store import refusing

POWER = 0.6  # as loudness grows with amplitude
_COARSE_HZ = 2000
_BLOCK = 2**16  # of the coarse samples
_RATES = 1000, 1_000_000


def sound_seconds(path: Path) -> float:
    """Refuses what is no sound."""
    level, _, rate = _rectified(stamp_of(path))
    return len(level) / rate


def envelope(path: Path, rate: float, samples: int) -> np.ndarray:
    """(samples,) from the sound's start: its absolute value, low-pass filtered and compressed."""
    level, first, own_rate = _rectified(stamp_of(path))

    def silent_around(start: int, stop: int) -> np.ndarray:
        padded, low, high = np.zeros((1, stop - start)), max(start, 0), min(stop, len(level))
        if low < high:
            padded[0, low - start : high - start] = level[low:high]
        return padded

    [smooth] = resampled(silent_around, 1, -first, own_rate / rate)(0, samples)
    return smooth.clip(0) ** POWER


@lru_cache(maxsize=4)
def _rectified(stamp: Stamp) -> tuple[np.ndarray, float, float]:
    """Short means of the absolute value; the first one's middle, in their own steps; their rate."""
    rate, sound = _read(stamp.path)
    size = math.ceil(rate / _COARSE_HZ)
    count = len(sound) // size
    if not (count and _RATES[0] <= rate <= _RATES[1]):
        raise InputError(f"{stamp.path} holds no sound at a usual rate. Save it again as WAV.")
    # Only 8-bit files are unsigned. Full scale is 1, since parts may differ in their format.
    middle = 128 if sound.dtype == np.uint8 else 0
    scale = 1.0 if sound.dtype.kind == "f" else 2.0 ** (8 * sound.itemsize - 1)
    level = np.empty(count, np.float32)
    for at in range(0, count, _BLOCK):
        part = sound[at * size : min(at + _BLOCK, count) * size].astype(np.float32) - middle
        level[at : at + _BLOCK] = np.abs(part).reshape(len(part) // size, -1).mean(axis=1) / scale
    if not (np.isfinite(level).all() and level.any()):
        raise InputError(f"{stamp.path} is silent or holds NaN. Choose the sound that was played.")
    return level, (size - 1) / 2 / size, rate / size


def _read(path: Path) -> tuple[int, np.ndarray]:
    from scipy.io import wavfile

    remedy = "Save it as an uncompressed WAV file, as Audacity and Praat can."
    with refusing(f"{path} is not a WAV file that can be read", remedy), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Chunk .non-data. not understood")  # such as its tags
        warnings.filterwarnings("error", "Reached EOF prematurely")
        try:
            return wavfile.read(path, mmap=True)
        except ValueError:  # 24 bits cannot be mapped; any other fault comes again
            return wavfile.read(path)
