"""A table's channels that have no place on a head."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from syntrace.analysis.recordings.stages.stage import Stage
from syntrace.analysis.spaces.sensors import Sensor, channel_key


class UnplacedStage(Stage):
    """Its rows are in the order of the channels' names, whatever the file's."""

    def __init__(self, names: Sequence[str], wanted: Sequence[Sensor] = ()) -> None:
        rows = {channel_key(name): row for row, name in enumerate(names)}
        keys = [channel_key(sensor.name) for sensor in wanted] or sorted(rows)
        self._names, self._rows = names, [rows[key] for key in keys]

    def changes(self) -> dict[str, Any]:
        sensors = tuple(Sensor(self._names[row], 0, 0, 0) for row in self._rows)
        note = "The channels have no places on a map, so none counted as another's neighbour."
        notes = (note,) if sensors[1:] else ()
        return {"left": tuple(range(len(sensors))), "sensors": sensors, "notes": notes}

    def apply(self, trial: np.ndarray) -> np.ndarray:
        return trial[self._rows]
