"""The variables of a MATLAB or NumPy file, by dotted names. No pickle is ever loaded."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from syntrace.analysis.recordings.recording import stamp
from syntrace.analysis.recordings.store import refusing

ARRAY_SUFFIXES = (".mat", ".npy", ".npz")
_SMALL = 1_000_000  # numbers; enough for FieldTrip's vector of times per trial


@dataclass(frozen=True, eq=False)
class Inventory:
    shapes: dict[str, tuple[int, ...]]  # of each array of real numbers
    small: dict[str, np.ndarray]  # whatever may be ids, times or a description

    def signals(self, axes: int) -> list[str]:
        """The variables with at least that many axes, the largest first."""
        names = (name for name, shape in self.shapes.items() if len(shape) >= axes)
        return sorted(names, key=lambda name: -np.prod(self.shapes[name]))

    def time_vectors(self) -> dict[str, np.ndarray]:
        """Those that rise evenly. FieldTrip repeats its vector for every trial."""
        found = {}
        for name, values in self.small.items():
            if name in self.shapes and values.ndim and values.shape[-1] > 1:
                rows = np.atleast_2d(values).astype(float)
                steps = np.diff(rows[0])
                even = steps.min() > 0 and np.ptp(steps) < 0.01 * steps.mean()
                if even and np.abs(rows - rows[0]).max() < 0.01 * steps.mean():
                    found[name] = rows[0]
        return found

    def fieldtrip_structures(self) -> list[str]:
        names = (name.removesuffix(".trial") for name in self.shapes if name.endswith(".trial"))
        return [name for name in names if f"{name}.label" in self.small and "." not in name]

    def sensor_structures(self) -> list[str]:
        """Those of FieldTrip's that describe their sensors, and so hold no virtual channels."""
        parts = ("grad.label", "elec.label")
        names = self.fieldtrip_structures()
        return [name for name in names if any(f"{name}.{part}" in self.small for part in parts)]


def inventory(path: Path) -> Inventory:
    return _inventory(path, stamp([path]))


@lru_cache(maxsize=32)
def _inventory(path: Path, _stamp: str) -> Inventory:
    return inventory_of(read_variables(path))


def inventory_of(variables: dict[str, np.ndarray]) -> Inventory:
    return Inventory(
        {name: values.shape for name, values in variables.items() if values.dtype.kind in "fiu"},
        {n: np.array(v) for n, v in variables.items() if v.ndim <= 2 and v.size <= _SMALL},
    )


def read_variables(path: Path) -> dict[str, np.ndarray]:
    with refusing(
        f"{path} could not be read as arrays",
        "Save plain numeric arrays with MATLAB's save, or with numpy.save or numpy.savez.",
    ):
        return dict(_walk("", _load(path)))


def _load(path: Path) -> dict[str, object]:
    if path.suffix.casefold() == ".mat":
        from pymatreader import read_mat

        # FieldTrip's history can be larger than its data.
        return read_mat(path, ignore_fields=["previous", "#subsystem#"])
    if path.suffix.casefold() == ".npy":
        return {"array": np.load(path, mmap_mode="r", allow_pickle=False)}
    loaded: dict[str, object] = {}
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        for name in archive:
            with suppress(ValueError):  # an array of objects, which only pickle could read
                loaded[name] = archive[name]
    return loaded


def _walk(name: str, value: object) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        value = {key: [each.get(key) for each in value] for key in value[0]}
    if isinstance(value, dict):
        for key in sorted(value):
            if not key.startswith("__") and key != "cfg":
                yield from _walk(f"{name}.{key}" if name else key, value[key])
        return
    try:
        array = np.asarray(value)  # cells of one shape become one more axis
    except ValueError:
        return
    if array.size and array.dtype.kind in "fiuUS":
        yield name, array.astype(str) if array.dtype.kind == "S" else array
