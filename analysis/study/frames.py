"""Arrays as the pandas and MNE objects that a script is given."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.spaces.space import Space

if TYPE_CHECKING:
    import pandas as pd  # the window opens without it

Parts = dict[str, Any]


def long_table(axes: Mapping[str, Iterable[Any]], **columns: Any) -> "pd.DataFrame":
    """A row for each combination of the axes' labels. The columns broadcast to the axes."""
    import pandas as pd

    labels = [list(axis) for axis in axes.values()]
    shape = tuple(map(len, labels))
    table = pd.MultiIndex.from_product(labels, names=list(axes)).to_frame(index=False)
    return table.assign(**{name: np.broadcast_to(v, shape).ravel() for name, v in columns.items()})


def from_one(things: np.ndarray) -> range:
    return range(1, len(things) + 1)


def rows_table(columns: Iterable[str], rows: Iterable[Iterable[Any]]) -> "pd.DataFrame":
    """From the rows of an export, in which a blank number is an empty text."""
    import pandas as pd

    table = pd.DataFrame([list(row) for row in rows], columns=list(columns))
    for name in table.columns:
        cells = table[name].tolist()
        if "" in cells and not all(isinstance(cell, str) for cell in cells):
            table[name] = [np.nan if cell == "" else cell for cell in cells]
    return table


def mne_map(source_map: SourceMap, space: Space) -> Any:
    """A SourceEstimate, or on sensors an Evoked."""
    start, step = source_map.start_ms / 1000, source_map.step_ms / 1000
    return space.to_mne(space.sources_of(source_map), source_map.values, start, step)


def table_by_id(values: Any, ids: Iterable[str], columns: list[str] | None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(values, pd.Index(ids, name="id"), columns)


def marked(parts: Parts, simulated: bool) -> Parts:
    """The mark is on each table and map too, since they are passed on singly."""
    import pandas as pd

    for part in parts.values():
        if isinstance(part, pd.DataFrame):
            if simulated:
                part["data"] = "simulated"
        elif hasattr(part, "times"):
            part.comment = "simulated" if simulated else ""
    return {**parts, "simulated": simulated}
