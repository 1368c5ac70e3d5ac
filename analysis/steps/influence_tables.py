"""Directed influence as tables. A note, such as "simulated", goes into every row."""

from syntrace.analysis.brain.links import Test
from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.steps.influence import Influence

Table = tuple[list[str], list[list[str | float]]]


def link_table(result: Influence, mesh: Mesh, test: Test, note: str) -> Table:
    ends = [
        [name, result.effects[owner], mesh.region(peak)]
        for name, owner, peak in zip(result.names, result.owners, result.peaks, strict=True)
    ]
    columns = [f"{end}{part}" for end in ("from", "to") for part in ("", "_effect", "_peak")]
    columns += [
        "test",
        "order",
        "granger_causality",
        "p",
        "direction_p",
        "q",
        "passes",
        "significant",
    ]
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


def map_table(result: Influence, mesh: Mesh, note: str) -> Table:
    rows: list[list[str | float]] = [
        [mesh.region(vertex), mesh.number_in_hemisphere(vertex), *weights]
        for vertex, weights in zip(result.vertices, result.maps.T.tolist(), strict=True)
    ]
    return _noted(["region", "vertex_in_hemisphere", *_factor_columns(result)], rows, note)


def course_table(result: Influence, note: str) -> Table:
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
