"""A term's estimates as tables, for a script and for a file."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from syntrace.analysis.analyses.regression.step import Regressed
from syntrace.analysis.effects.tables import group_tables
from syntrace.analysis.io.tables import exported_line
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.volume import Volume
from syntrace.analysis.stats.regression import two_tailed_p
from syntrace.analysis.study.frames import Parts, long_table, rows_table
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task

_NAN = re.compile(r"(?<=\t)nan(?=\t)")


def places_of(result: SourceMap, space: Space) -> Sequence[str | int]:
    """Channels by name, and vertices in the mesh's numbering, whose left hemisphere is first."""
    sources = space.sources_of(result).tolist()
    if isinstance(space, Volume):  # whose numbering would mean nothing elsewhere
        return [*map(space.describe, sources)]
    return [*map(space.region, sources)] if space.from_recordings else sources


def estimate_columns(result: Regressed) -> dict[str, np.ndarray]:
    """Each (places, times). The p is not corrected for the number of points."""
    p = two_tailed_p(result.values, result.df)
    return {"estimate": result.estimates, "se": result.se, "t": result.values, "p": p}


def regression_tables(result: Regressed, snapshot: Snapshot, task: Task) -> Parts:
    points = {"place": places_of(result, snapshot.space), "time_ms": result.times_ms}
    ends = {"ci_low": result.estimates - result.margin, "ci_high": result.estimates + result.margin}
    fitted = [result.base + at * result.estimates for at in result.ends.values()]
    parts = group_tables(result, snapshot, task)
    parts["design"] = parts["design"].assign(df=result.df, **result.further_columns)
    parts["estimates"] = long_table(points, **estimate_columns(result), **ends)
    parts["fitted"] = long_table({"at": result.ends, **points}, value=fitted)
    rows = zip(result.participants, result.trials, strict=True)
    parts["participants"] = rows_table(("participant", "trials"), rows)
    # As a table, each participant's map of a cortex would take gigabytes.
    parts["coefficients"] = result.each
    if result.bins.size:
        parts["bins"] = rows_table(("predictor", "response", "sem"), result.bins.T.tolist())
    return parts


def estimate_header(result: Regressed, space: Space) -> list[str]:
    numbers = "predictor", "place", "time_ms", "estimate", "se", "t", "p"
    return [
        *numbers,
        *_labels(result),
        *(() if space.from_recordings else ("hemisphere", "vertex")),
    ]


def estimate_lines(result: Regressed, space: Space, predictor: str) -> Iterator[str]:
    """Under `estimate_header`, a place at a time, since a cortex has millions of rows."""
    numbers = np.stack([*estimate_columns(result).values()], axis=2)
    times = [f"\0\t{time:.10g}\t%.8g\t%.7g\t%.7g\t%.5g\t\1" for time in result.times_ms]
    layout, labels = "".join(times), [*_labels(result).values()]
    sources = space.sources_of(result)
    for place, source, own in zip(places_of(result, space), sources, numbers, strict=True):
        text = layout % tuple(own.ravel().tolist())
        text = _NAN.sub("", text) if np.isnan(own).any() else text
        address = () if space.from_recordings else space.address(source)
        before = exported_line([predictor, place]).removesuffix("\n")
        yield text.replace("\1", exported_line([*labels, *address])).replace("\0", before)


def _labels(result: Regressed) -> dict[str, str]:
    marks = ["simulated", *result.marks] if result.simulated else result.marks
    return {"unit": result.unit, "data": ", ".join(marks)}
