"""Source estimates as bare arrays: one file with all trials, or a folder with a file per trial."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.choices import GRID_SOURCES, ArrayLayout, Dimension
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.store import (
    FILE_NAME,
    Fetch,
    Store,
    cell_text,
    fetcher,
    foreign_volume,
    natural_order,
)
from syntrace.analysis.recordings.variables import (
    ARRAY_SUFFIXES,
    Inventory,
    inventory,
    inventory_of,
    read_variables,
)
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.surface import Surface

_MOST_INFO_COLUMNS = 30
_SLOWEST_HZ = 2


def array_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = (file for file in path.glob("[!.]*") if file.suffix.casefold() in ARRAY_SUFFIXES)
    return sorted(found, key=natural_order)


def dimensions(path: Path) -> tuple[Dimension, ...]:
    return ("sources", "times") if path.is_dir() else ("trials", "sources", "times")


def shape_text(shape: Sequence[int]) -> str:
    return " × ".join(f"{length:,}" for length in shape)


class ArrayStore(Store):
    """Its rows have no vertices until `place_rows` gives them some."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        self._files, self._layout = array_files(self._path), recording.array or ArrayLayout()

    def files(self) -> list[Path]:
        return self._files

    def contents(self) -> Contents:
        start_ms, step_ms = self._times(self._files[0], self._inventory)
        return Contents(
            left=tuple(range(self._sizes["sources"])),
            start_ms=start_ms,
            step_ms=step_ms,
            samples=self._sizes["times"],
            bare=True,
        )

    def table(self) -> Table:
        if self._path.is_dir():
            return Table(str(self._path), [FILE_NAME], [[file.stem] for file in self._files])
        count = self._sizes["trials"]
        columns = {}
        for name, values in self._inventory.small.items():
            if values.shape[:1] != (count,) or name == self._layout.time_variable:
                continue
            if values.ndim == 1:
                columns[name] = values.tolist()
            elif values.shape[1] <= _MOST_INFO_COLUMNS:  # such as FieldTrip's trialinfo
                columns |= {f"{name} {n}": each for n, each in enumerate(values.T.tolist(), 1)}
        columns.setdefault("trial number", list(range(1, count + 1)))
        rows = [[*map(cell_text, row)] for row in zip(*columns.values(), strict=True)]
        return Table(str(self._path), list(columns), rows)

    def fetchers(self, wanted: Sequence[int]) -> Iterator[Fetch]:
        order = [self._layout.axes.index(axis) for axis in self._sizes]
        variable = self._layout.variable
        if self._path.is_dir():
            trials = (self._read_trial(self._files[n]).transpose(order) for n in wanted)
        else:
            everything = read_variables(self._path)[variable].transpose(order)
            trials = (everything[n] for n in wanted)
        return (fetcher(np.array(t, np.result_type(t.dtype, np.float32))) for t in trials)

    def _read_trial(self, file: Path) -> np.ndarray:
        variables, first = read_variables(file), self._files[0]
        found, name = inventory_of(variables), self._layout.variable
        if found.shapes.get(name) != self._inventory.shapes[name] or not np.allclose(
            self._times(file, found), self._times(first, self._inventory), atol=1e-3
        ):
            raise InputError(
                f'"{name}" in {file} is missing, or has other sources or times than in '
                f"{first.name}. Save all of a participant's trials alike."
            )
        return variables[name]

    @cached_property
    def _inventory(self) -> Inventory:
        return inventory(self._files[0])

    @cached_property
    def _sizes(self) -> dict[Dimension, int]:
        file, layout, wanted = self._files[0], self._layout, dimensions(self._path)
        _refuse_volumes(file, self._inventory, layout.variable)
        if not (offered := self._inventory.signals(len(wanted))):
            raise InputError(
                f"{file} holds no array of {' × '.join(wanted)}. Export the full source time "
                "series as real numbers, with all trials equally long."
            )
        if layout.variable not in offered:
            lack = f' has no variable "{layout.variable}"' if layout.variable else " holds arrays"
            raise InputError(f"{file}{lack}. Choose the one with the signals: {listed(offered)}.")
        shape = self._inventory.shapes[layout.variable]
        described = f'"{layout.variable}" in {file} is {shape_text(shape)}'
        if len(shape) > len(wanted):
            raise InputError(
                f"{described}: a volume source space, or several orientations per source. "
                f"Export {' × '.join(wanted)} on the cortical surface."
            )
        if sorted(layout.axes) != sorted(wanted):
            raise InputError(f"{described}. Say which axis is which: {listed(wanted)}, once each.")
        return {axis: shape[layout.axes.index(axis)] for axis in wanted}

    def _times(self, file: Path, found: Inventory) -> tuple[float, float]:
        layout, samples = self._layout, self._sizes["times"]
        if not (name := layout.time_variable):
            if layout.start_ms is None or not layout.rate_hz or layout.rate_hz < 0:
                raise InputError(
                    f"{file} needs its times. Choose the variable that holds them, or give the "
                    "first sample's time and the sampling rate."
                )
            return layout.start_ms, 1000 / layout.rate_hz
        times = found.time_vectors().get(name)
        if times is None or len(times) != samples:
            raise InputError(
                f'"{name}" in {file} is not {samples} evenly spaced times, the same in every '
                "trial. Check which axis is time, or choose another variable."
            )
        step = (times[-1] - times[0]) / (samples - 1)
        if step > 1 / _SLOWEST_HZ:
            raise InputError(
                f'"{name}" in {file} rises by {step:g}, so it is not in seconds. Give the first '
                "sample's time and the sampling rate instead."
            )
        return round(1000 * times[0], 4), float(np.float32(1000 * step))


def _refuse_volumes(file: Path, found: Inventory, variable: str) -> None:
    """By the fields in which Brainstorm and FieldTrip describe their source space."""
    parts = variable.split(".")
    for prefix in ("".join(f"{part}." for part in parts[:depth]) for depth in range(len(parts))):
        if (kind := str(found.small.get(f"{prefix}HeadModelType"))) in ("volume", "mixed"):
            raise foreign_volume(file, kind)
        if found.shapes.get(f"{prefix}dim") == (3,) and f"{prefix}tri" not in found.shapes:
            raise foreign_volume(file, "volume")
        if np.array_equal(found.small.get(f"{prefix}nComponents", 1), 3):
            raise InputError(
                f"{file} has three orientations per source. Export sources that are "
                "constrained to be normal to the cortex."
            )


def place_rows(recording: Recording, rows: int, mesh: Surface) -> np.ndarray:
    """The vertices of an array's rows, on the mesh that the user has said they lie on."""
    on, path = (recording.array or ArrayLayout()).on, recording.path
    if not on:
        raise InputError(
            f"{path} has {rows:,} sources, and a count does not tell which mesh they lie on. "
            "Choose the mesh's file, or say that they are fsaverage's in MNE's order."
        )
    if (on == "fsaverage") != (mesh is fsaverage()):
        own = "fsaverage" if on == "fsaverage" else "a mesh from a file"
        raise InputError(f"{path} lies on {own}, but the mesh is {mesh.name}. Change the mesh.")
    if on == "fsaverage":
        halves = map(np.arange, GRID_SOURCES.values())
        grids = [np.concatenate([half, half + mesh.left_count]) for half in halves]
    else:
        grids = [*map(np.unique, mesh.grids), np.arange(mesh.count)]
    for grid in grids:
        if len(grid) == rows:
            return grid
    counts = " or ".join(f"{len(grid):,}" for grid in grids)
    raise InputError(
        f"{path} has {rows:,} sources, but {mesh.name} has {counts} vertices. Check which axis "
        "holds the sources, and choose the mesh that they were estimated on."
    )
