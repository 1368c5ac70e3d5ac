"""Neuroscan's CNT, whose header often does not say how wide a sample is."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import mne
import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.formats.axes import NAMES_THAT_ARE_PLACES
from syntrace.analysis.recordings.formats.opened import PAUSE, Opened, annotated

_HEADER, _CHANNEL_HEADER = 900, 75  # bytes
_CHANNEL_COUNT_AT, _SAMPLE_COUNT_AT, _BLOCK_AT = 370, 864, 894
_SAMPLES_SEEN = 200
_RECOUNTED_BYTES = 2_000_000_000  # beyond this MNE cannot count the samples itself


def open_neuroscan(path: Path, bits: int) -> Opened:
    # With its default header, MNE marks each channel with a long name as bad.
    read = partial(mne.io.read_raw_cnt, path, header="new")
    raw = None
    if not bits:
        with suppress(RuntimeError):
            raw = read()
    if raw is None:
        bits = bits or _bits_by_the_signal(path)
        recount = path.stat().st_size < _RECOUNTED_BYTES
        raw = read(data_format=f"int{bits}", recompute_n_samples=recount)
        stated = _number(path, _SAMPLE_COUNT_AT, "<i4")
        # Some files have other things after the samples, and in others the count is nonsense.
        least = max(raw.n_times / 2, *raw.annotations.onset * raw.info["sfreq"], 0)
        if least < stated < raw.n_times:
            raw.crop(tmax=raw.times[stated - 1])
    opened = annotated(raw)
    _place_by_name(opened)
    opened.rename("0", PAUSE)  # a restart or a DC reset
    opened.loads_whole = _number(path, _BLOCK_AT, "<i4") > 1
    if bits:
        opened.notes.append(f"Its samples were read as {bits}-bit numbers.")
    return opened


def _place_by_name(opened: Opened) -> None:
    """MNE makes positions up from where the traces lay on the screen."""
    raw, standard = opened.data, mne.channels.make_standard_montage(NAMES_THAT_ARE_PLACES)
    known = {name.casefold() for name in standard.ch_names}
    if 2 * sum(name.casefold() in known for name in raw.ch_names) > len(raw.ch_names):
        raw.set_montage(standard, match_case=False, on_missing="ignore")
        opened.notes.append("The file has no positions; its names are of the 10-20 system.")
    else:
        raw.set_montage(None)


def _number(path: Path, offset: int, kind: str) -> int:
    return np.fromfile(path, kind, 1, offset=offset).item()


def _bits_by_the_signal(path: Path) -> int:
    """The upper half of a 32-bit sample hardly changes. In 16 bits it is just another channel."""
    channels = _number(path, _CHANNEL_COUNT_AT, "<u2")
    start = _HEADER + _CHANNEL_HEADER * channels
    words = np.fromfile(path, "<i2", 2 * channels * _SAMPLES_SEEN, offset=start)
    halves = words[: len(words) - len(words) % (2 * channels)].reshape(-1, channels, 2)
    lower, upper = np.median(np.abs(np.diff(halves.astype(int), axis=0)), axis=(0, 1))
    if lower > 16 * upper:
        return 32
    if lower and 1 / 4 < upper / lower < 4 and lower < 2**13:
        return 16
    raise InputError(
        f"{path} does not say whether its samples have 16 or 32 bits. Choose that under Sample "
        "width, or give --sample-bits; the wrong one gives noise in the preview."
    )
