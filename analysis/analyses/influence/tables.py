"""Directed influence as tables. A note, such as "simulated", goes into every row."""

from syntrace.analysis.analyses.influence.step import Influence
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stats.links import TESTS, Test
from syntrace.analysis.study.frames import Parts, long_table, rows_table
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task

Table = tuple[list[str], list[list[str | float]]]

_OF_A_LINK = "test", "order", "granger_causality", "p", "direction_p", "q", "passes", "significant"


def link_table(result: Influence, space: Space, test: Test, note: str = "") -> Table:
    ends = [
        [name, result.effects[owner], space.region(peak)]
        for name, owner, peak in zip(result.names, result.owners, result.peaks, strict=True)
    ]
    columns = [f"{end}{part}" for end in ("from", "to") for part in ("", "_effect", "_peak")]
    columns += _OF_A_LINK
    rows: list[list[str | float]] = [
        [
            *(*ends[link.sender], *ends[link.receiver], test, result.under(test).order),
            *(link.causality, link.p, link.direction_p if test == "calibrated" else "", link.q),
            "yes" if (passes := link.q < result.false_discovery_rate) else "no",
            "yes" if passes and test == "calibrated" else "no",  # the other is far too liberal
        ]
        for link in result.links(test)
    ]
    return _noted(columns, rows, note)


def map_table(result: Influence, space: Space, note: str = "") -> Table:
    rows: list[list[str | float]] = [
        [space.region(vertex), space.address(vertex).vertex, *weights]
        for vertex, weights in zip(result.vertices, result.maps.T.tolist(), strict=True)
    ]
    return _noted(["region", "vertex_in_hemisphere", *_factor_columns(result)], rows, note)


def course_table(result: Influence, note: str = "") -> Table:
    rows = [
        [participant, time, *result.courses[:, person, sample].tolist()]
        for person, participant in enumerate(result.participants)
        for sample, time in enumerate(result.times_ms.tolist())
    ]
    return _noted(["participant", "time_ms", *_factor_columns(result)], rows, note)


def _factor_columns(result: Influence) -> list[str]:
    pairs = zip(result.names, result.owners, strict=True)
    return [f"{name}: {result.effects[owner]}" for name, owner in pairs]


def _noted(columns: list[str], rows: list[list[str | float]], note: str) -> Table:
    return ([*columns, "note"], [[*row, note] for row in rows]) if note else (columns, rows)


def influence_tables(result: Influence, snapshot: Snapshot, _: Task) -> Parts:
    tables = [link_table(result, snapshot.space, test) for test in TESTS]
    links = rows_table(tables[0][0], (row for _, rows in tables for row in rows))
    space, factors = snapshot.space, {"factor": result.names}
    maps = long_table(
        {**factors, "source": result.vertices},
        effect=[[result.effects[owner]] for owner in result.owners],
        **space.columns(result.vertices),
        weight=result.maps,
    )
    over = {**factors, "participant": result.participants, "time_ms": result.times_ms}
    return {
        "links": links.assign(**{name: links[name] == "yes" for name in ("passes", "significant")}),
        "factors": maps.drop(columns="source"),
        "courses": long_table(over, value=result.courses),
    }
