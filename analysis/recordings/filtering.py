"""MNE's band-pass filter, applied to just the samples that are wanted.

A finite filter reaches only so far, so this equals filtering the whole, in far less memory.
"""

from functools import lru_cache

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.choices import Band
from syntrace.analysis.recordings.formats.listening import heeding
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.store import Fetch

_SPECTRUM_ROWS = 64
_LEAST_BLOCK, _MOST_KEPT_BYTES = 1024, 500_000_000


class Filter:
    def __init__(self, recording: Recording, stored: Contents) -> None:
        self._band = band = recording.band
        self._rate, self._continuous = 1000 / stored.step_ms, not stored.samples
        self._kept: dict[tuple[int, int], np.ndarray] = {}
        low, high = band.highpass_hz or 0, band.lowpass_hz or np.inf
        if low >= high:
            raise InputError(
                f"A high-pass at {low:g} Hz and a low-pass at {high:g} Hz leave nothing. "
                "The high-pass is the lower of the two, as in 0.1 and 30."
            )
        if (edge := band.lowpass_hz or low) >= self._rate / 2:
            raise InputError(
                f"{recording.path} holds nothing above {self._rate / 2:.6g} Hz, so it cannot be "
                f"filtered at {edge:g} Hz. Lower that, or leave it blank."
            )
        taps = band_taps(band, self._rate)
        assert taps is not None
        self._taps = taps
        if not self._continuous and (length := len(self._taps)) > stored.samples:
            raise InputError(
                f"This filter is {length / self._rate:.3g} s long, and would distort the trials "
                f"in {recording.path}, which last {stored.samples / self._rate:.3g} s. Raise its "
                "edge or leave it blank, or import the continuous recording instead."
            )

    def over(self, fetch: Fetch, low: int, high: int) -> Fetch:
        """`fetch` has the samples from `low` to before `high`. Beyond them MNE's padding counts."""
        size = max(len(self._taps), _LEAST_BLOCK)

        def filtered(first: int, stop: int) -> np.ndarray:
            parts = []
            for at in range(first - (first - low) % size, stop, size):
                block = self._block(fetch, at, min(at + size, high), low, high)
                parts.append(block[:, max(first - at, 0) : stop - at])
            return np.hstack(parts)

        return filtered

    def _block(self, fetch: Fetch, first: int, stop: int, low: int, high: int) -> np.ndarray:
        """Those of a continuous recording are kept, since each serves many trials."""
        from scipy.signal import fftconvolve

        if (first, stop) in self._kept:
            return self._kept[first, stop]
        reach = len(self._taps) // 2
        known = fetch(max(first - reach, low), min(stop + reach, high))
        level = known[:, :1].astype(float)  # taken out, so that a flat channel stays flat
        lacking = (0, 0), (max(low - first + reach, 0), max(stop + reach - high, 0))
        if self._continuous:
            padded = np.pad(known - level, lacking, "reflect", reflect_type="odd")
        else:
            padded = np.pad(known - level, lacking, "edge")
        block = fftconvolve(padded, self._taps[None], "valid", axes=1) + level * self._taps.sum()
        if self._continuous and (len(self._kept) + 1) * block.nbytes < _MOST_KEPT_BYTES:
            self._kept[first, stop] = block
        return block

    def note(self) -> str:
        low, high = self._band.highpass_hz, self._band.lowpass_hz
        kind = f"high-pass filtered at {low:g}" if low else f"low-pass filtered at {high:g}"
        if low and high:
            kind = f"band-pass filtered from {low:g} to {high:g}"
        what = "continuous data" if self._continuous else "trials"
        return (
            f"The {what} were {kind} Hz with MNE's default zero-phase FIR filter (Hamming window, "
            f"{len(self._taps):,} samples at {self._rate:.6g} Hz)."
        )


def filter_of(recording: Recording, stored: Contents) -> Filter | None:
    return None if recording.band == Band() else Filter(recording, stored)


def spectrum(trial: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies in Hz, and the mean power of the (rows, samples) in dB."""
    from scipy.signal import welch

    rows = trial[np.isfinite(trial).all(axis=1)]
    rows = rows[:: len(rows) // _SPECTRUM_ROWS + 1] if len(rows) else np.zeros_like(trial[:1])
    hertz, power = welch(rows, rate, nperseg=min(rows.shape[1], round(4 * rate)))
    return hertz[1:], 10 * np.log10(power.mean(axis=0)[1:].clip(np.finfo(float).tiny))


@lru_cache(maxsize=8)
def band_taps(band: Band, rate: float) -> np.ndarray | None:
    import mne

    if band == Band():
        return None
    with heeding([]):  # its one warning, of a filter longer than the signal, is refused above
        return mne.filter.create_filter(None, rate, band.highpass_hz, band.lowpass_hz)
