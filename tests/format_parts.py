"""What the writers of recordings share. Tests use format_making."""

import math
import struct
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np

START = datetime(2020, 3, 4, 12, tzinfo=UTC)
PULSE = 3  # samples for which a trigger channel holds a code
PAUSE = 2  # seconds that a pause lasts, in formats that leave it out and keep a clock
LOST = 10  # samples that a pause lasts, in formats that keep its place (FILLS_PAUSES)


@dataclass
class Made:
    names: list[str]
    data: np.ndarray  # channels × samples, in volts or tesla
    rate: float
    events: list[tuple[int, int]] = field(default_factory=list)  # sample and code
    pauses: list[int] = field(default_factory=list)  # the first sample after each

    @property
    def length(self):
        return self.data.shape[1]

    @property
    def microvolts(self):
        return self.data * 1e6

    @property
    def stretches(self):
        """The start and stop of each run of samples between pauses."""
        return list(pairwise([0, *self.pauses, self.length]))

    @property
    def record(self):
        """The most samples, up to a second's, into which every stretch divides."""
        return math.gcd(round(self.rate), self.length, *self.pauses)

    @property
    def trigger(self):
        line = np.zeros(self.length, int)
        for sample, code in self.events:
            line[sample : sample + PULSE] = code
        return line

    @property
    def by_code(self):
        codes = sorted({code for _, code in self.events})
        return {code: [at for at, other in self.events if other == code] for code in codes}

    def clock(self, sample):
        """Seconds since the start, with the pauses."""
        return sample / self.rate + PAUSE * sum(pause <= sample for pause in self.pauses)


def stored(values, kind):
    """As the type of number given; a value that does not fit is a mistake in the test."""
    if np.dtype(kind).kind == "f":
        return np.asarray(values, kind)
    whole, limits = np.rint(values), np.iinfo(kind)
    assert limits.min <= whole.min() <= whole.max() <= limits.max, "too large for the format"
    return whole.astype(kind)


def multiplexed(rows, kind):
    return stored(rows, kind).T.tobytes()


def block(size, *fields):
    """Zeros but for the fields, each an offset, a struct format and its values."""
    made = bytearray(size)
    for offset, form, *values in fields:
        struct.pack_into(form, made, offset, *values)
    return bytes(made)


def save(path, *parts):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(part.encode() if isinstance(part, str) else part for part in parts))
    return path


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def tabbed(*rows):
    return lines(*("\t".join(map(str, row)) for row in rows))


def hemisphere(count):
    """Unit vectors spread evenly over the upper half of a sphere."""
    height, turn = 1 - (np.arange(count) + 0.5) / count, np.arange(count) * np.pi * (3 - 5**0.5)
    width = np.sqrt(1 - height**2)
    return np.column_stack([width * np.cos(turn), width * np.sin(turn), height])
