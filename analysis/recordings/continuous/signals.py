"""The signals of one participant's hearings, in the study's space and unit."""

import threading
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from syntrace.analysis.recordings.continuous.hearings import Hearing
from syntrace.analysis.recordings.continuous.stream import Stream
from syntrace.analysis.recordings.continuous.survey import continuous_store
from syntrace.analysis.recordings.filtering import band_taps
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.spaces.sensors import Sensor

_RANK_TOLERANCE = 1e-9
_latest = threading.local()


class HeardSignals:
    """Files are opened on demand, and closed when their thread turns to another participant."""

    def __init__(
        self,
        recording: Recording,
        sensors: Sequence[Sensor],
        hearings: Sequence[Hearing],
        dead: Sequence[Sequence[str]],
        per_unit: float,
    ) -> None:
        """`dead` has each run's channels that are mostly flat or NaN."""
        self._recording, self._sensors, self._hearings = recording, sensors, hearings
        self._dead, self._per_unit = dead, per_unit
        self._lock, self._open = threading.RLock(), _Open()

    def __reduce__(self) -> tuple[Any, ...]:
        given = self._recording, self._sensors, self._hearings, self._dead, self._per_unit
        return type(self), given

    def read(self, hearing: int, start: int, stop: int) -> np.ndarray:
        """(places, samples), with zeros outside the clean stretches."""
        with self._lock:
            data = self._stream(hearing).read(start, stop)
            return self._run(self._hearings[hearing].run).staged(data) / self._per_unit

    def basis(self) -> np.ndarray | None:
        """(places, components) with orthonormal columns, which span all that `read` can give.

        None on the sensors, or wherever it would save nothing.
        """
        with self._lock:
            self._take_turn()
            if self._open.mixing is None:
                self._open.mixing = self._mixing()
            return self._open.mixing[0]

    def components(self, hearing: int, start: int, stop: int) -> np.ndarray:
        """(components, samples), such that `basis() @ components` is what `read` gives."""
        with self._lock:
            if self.basis() is None:
                return self.read(hearing, start, stop)
            assert self._open.mixing
            rows, weights = self._open.mixing[1][self._hearings[hearing].run]
            return weights @ self._stream(hearing).read(start, stop)[rows]

    def _mixing(self) -> "_Mixing":
        if self._sensors:
            return None, {}
        kernels = {}
        for number in dict.fromkeys(hearing.run for hearing in self._hearings):
            run = self._run(number)
            identity = np.eye(len(continuous_store(run).info.ch_names))
            kernel = run.staged(identity) / self._per_unit
            if not np.allclose(run.staged(-identity) / self._per_unit, -kernel, atol=0):
                return None, {}  # not linear, or some sources have no values
            rows = np.flatnonzero(kernel.any(axis=0))
            kernels[number] = rows, kernel[:, rows]
        # Scaled alike, since volts and teslas differ by many orders of magnitude.
        columns = np.hstack([own / np.linalg.norm(own, axis=0) for _, own in kernels.values()])
        axes, sizes, _ = np.linalg.svd(columns, full_matrices=False)
        axes = axes[:, sizes > _RANK_TOLERANCE * sizes[0]]
        return axes, {number: (rows, axes.T @ own) for number, (rows, own) in kernels.items()}

    def _stream(self, number: int) -> Stream:
        self._take_turn()
        if not self._open.stream or self._open.stream[0] != number:
            own = self._hearings[number]
            store = continuous_store(self._run(own.run))
            taps, rows = band_taps(self._recording.band, own.rate), len(store.info.ch_names)
            stream = Stream(store.stretch, rows, own.clean, own.zero, own.step, taps)
            self._open.stream = number, stream
        return self._open.stream[1]

    def _run(self, number: int) -> Run:
        if not self._open.run or self._open.run[0] != number:
            self._open.stream = self._open.run = None
            run = Run(self._recording.all_runs[number], self._sensors)
            if self._dead[number] and run.sensor_stage:
                run.sensor_stage.do_without(self._dead[number])
            self._open.run = number, run
        return self._open.run[1]

    def _take_turn(self) -> None:
        last = _latest.signals() if hasattr(_latest, "signals") else None
        if last is not self:
            if last and last._lock.acquire(blocking=False):  # or another thread is using it
                last._open = _Open()
                last._lock.release()
            _latest.signals = weakref.ref(self)


# The basis, and for each run the file's rows that count and their weights in the components.
_Mixing = tuple[np.ndarray | None, dict[int, tuple[np.ndarray, np.ndarray]]]


class _Open:
    def __init__(self) -> None:
        self.run: tuple[int, Run] | None = None
        self.stream: tuple[int, Stream] | None = None
        self.mixing: _Mixing | None = None
