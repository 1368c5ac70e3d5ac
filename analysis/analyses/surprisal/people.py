"""A word measure against people's values, overall and within each group."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from syntrace.analysis.analyses.surprisal.correlations import Correlation, correlate
from syntrace.analysis.analyses.surprisal.design import factors_among
from syntrace.analysis.analyses.surprisal.joining import Joined, Match, Words
from syntrace.analysis.analyses.surprisal.units import Units, column_cells, units_of
from syntrace.analysis.analyses.surprisal.values import WordValues
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stats.corrections import corrected
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.people_data import PeopleData
from syntrace.analysis.study.state import BaseStudy

ALL, WITHIN, WORDS = "All", "Within groups", "All words"


class Point(NamedTuple):
    match: Match
    region: str
    group: str
    unit: str
    x: float  # the model's
    y: float  # people's


class Fit(NamedTuple):
    region: str
    group: str
    found: Correlation
    p_holm: float


@dataclass(frozen=True, eq=False)
class Scatter:
    data: PeopleData
    joined: Joined
    values: WordValues
    units: Units
    factor: str  # that gives the groups
    factors: Sequence[str]  # that could
    order: Sequence[str]  # of its levels among the stimuli, which gives the colours
    points: Sequence[Point]
    fits: Sequence[Fit]

    @property
    def regions(self) -> list[str]:
        return list(dict.fromkeys(point.region for point in self.points))

    @property
    def groups(self) -> list[str]:
        return _groups(self.points, self.order)


def matched_items(joined: Joined) -> list[Item]:
    return list({x.id: x for m in joined.matches for x, _ in (*m.words, *m.baseline)}.values())


def groupings(study: BaseStudy, joined: Joined) -> dict[str, int]:
    """The factors of which each point has one level, with how many levels they have."""
    items, found = matched_items(joined), {}
    for name in factors_among(study.items, items):
        levels = _levels(study, items, name)
        if all(
            len({levels[x.id] for x, _ in (*m.words, *m.baseline)}) == 1 for m in joined.matches
        ):
            found[name] = len(set(levels.values()))
    return found


def scatter_of(
    study: BaseStudy,
    data: PeopleData,
    joined: Joined,
    values: WordValues,
    groups: str | None,
    unit_column: str,
) -> Scatter:
    items, possible = matched_items(joined), groupings(study, joined)
    keyed = [key.ours for key in data.matching.keys if key.ours in possible]
    usual = min(
        keyed, key=possible.__getitem__, default="condition" if "condition" in possible else ""
    )
    factor = groups if groups is not None and groups in ("", *possible) else usual
    levels, units = (
        _levels(study, items, factor) if factor else {},
        units_of(study, items, unit_column),
    )
    by_position, points = bool(data.matching.place) and data.matching.regions is None, []
    for match in joined.matches:
        x = _mean(values, match.words) - (_mean(values, match.baseline) if match.baseline else 0)
        first, region = match.words[0][0].id, WORDS if by_position else match.place
        group = (levels[first] or "(blank)") if factor else ALL
        if math.isfinite(x):
            points.append(Point(match, region, group, units.of[first], x, match.row.value))
    if not points:
        raise InputError(f"{values.name} is blank for every matched word. Choose another measure.")
    order = column_cells(study.items, study.items.analysed(), factor) if factor else []
    fits = _fits(points, order := list(dict.fromkeys(order)))
    return Scatter(data, joined, values, units, factor, list(possible), order, points, fits)


def _groups(points: Sequence[Point], order: Sequence[str]) -> list[str]:
    used = dict.fromkeys(point.group for point in points)
    return [name for name in dict.fromkeys([*order, *used]) if name in used]


def _levels(study: BaseStudy, items: Sequence[Item], column: str) -> dict[str, str]:
    return dict(zip((x.id for x in items), column_cells(study.items, items, column), strict=True))


def _mean(values: WordValues, words: Sequence[Words]) -> float:
    return sum(values.over(item, span) for item, span in words) / len(words)


def _fits(points: Sequence[Point], order: Sequence[str]) -> list[Fit]:
    found = []
    for region in dict.fromkeys(point.region for point in points):
        own = [(p.x, p.y, p.unit, p.group) for p in points if p.region == region]
        x, y, units, groups = map(np.array, zip(*own, strict=True))
        found.append((region, ALL, correlate(x, y, units)))
        if len(names := [name for name in _groups(points, order) if name in groups]) > 1:
            found.append((region, WITHIN, correlate(x, y, units, groups)))
            for name in names:
                rows = groups == name
                found.append((region, name, correlate(x[rows], y[rows], units[rows])))
    adjusted = corrected([own.p for *_, own in found], "Holm")
    return [Fit(*own, p) for own, p in zip(found, adjusted, strict=True)]
