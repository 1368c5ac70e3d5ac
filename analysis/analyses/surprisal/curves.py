"""A word measure by condition at each place, with differences, main effects and interactions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np

from syntrace.analysis.analyses.surprisal.contrasts import (
    Contrast,
    cell_means,
    contrast,
    mean_intervals,
)
from syntrace.analysis.analyses.surprisal.design import Design
from syntrace.analysis.analyses.surprisal.values import WordValues
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.corrections import corrected


class Effect(NamedTuple):
    kind: str  # "difference", "main effect" or "interaction"
    name: str
    group: str  # of a difference: the levels of the factors that split
    place: str
    found: Contrast
    p_holm: float = np.nan  # stays NaN before the region, where nothing is tested


@dataclass(frozen=True, eq=False)
class Curves:
    design: Design
    values: WordValues
    units: Sequence[str]
    by_unit: np.ndarray  # (places, units, groups, levels)
    means: np.ndarray  # (places, groups, levels), as are the next two
    margins: np.ndarray  # half widths of 95% intervals
    counts: np.ndarray
    paired: bool  # whether the intervals are within units
    effects: Sequence[Effect]
    blank: int  # regions whose words have no value

    def differences(self, place: str | None = None) -> list[Effect]:
        return [e for e in self.effects if e.kind == "difference" and place in (None, e.place)]


def curves_of(design: Design, values: WordValues, progress: Progress) -> Curves:
    numbers: dict[str, int] = {}
    labels = (design.units.of[item.id] for item in design.items)
    rows = np.array([numbers.setdefault(label, len(numbers)) for label in labels])
    shape = (len(numbers), len(design.groups), len(design.compared))
    tables, effects, blank = [], [], 0
    for place, _ in progress.each(design.places):
        spans = [design.words(item, place) for item in design.items]
        own = np.array([values.over(*pair) for pair in zip(design.items, spans, strict=True)])
        blank += int(np.isnan(own).sum()) - sum(not span for span in spans)
        table = cell_means(own, rows, design.cells, (shape[0], shape[1] * shape[2]))
        tables.append(table.reshape(shape))
        effects += _differences(design, table, place)
        if place in design.tested:
            effects += _terms(design, table, place)
    found = [[mean_intervals(table[:, group]) for group in range(shape[1])] for table in tables]
    means, margins, counts, paired = (
        np.array([[own[part] for own in groups] for groups in found]) for part in range(4)
    )
    effects = _with_holm(effects, design.tested)
    summary = (means, margins, counts, bool(paired.any()))
    return Curves(design, values, list(numbers), np.array(tables), *summary, effects, blank)


def _differences(design: Design, table: np.ndarray, place: str) -> list[Effect]:
    (baseline, *others), effects = design.compared, []
    for at, group in enumerate(design.groups):
        first = at * len(design.compared)
        for step, level in enumerate(others, 1):
            weights = np.zeros((1, table.shape[1]))
            weights[0, [first, first + step]] = -1, 1
            name = f"{level} − {baseline}"
            effects.append(Effect("difference", name, group, place, contrast(table, weights)))
    return effects


def _terms(design: Design, table: np.ndarray, place: str) -> list[Effect]:
    """Every cell weighs the same. A term of two-level factors is a difference, or one of those."""
    levels, effects = design.levels, []
    if table.shape[1] <= 2:
        return []
    names = [name for name in list(levels)[::-1] if len(levels[name]) > 1]
    for size in range(1, len(names) + 1):
        for term in combinations(names, size):
            parts = [_weights(len(own), name in term) for name, own in levels.items()]
            found = contrast(table, reduce(np.kron, parts))
            title = " × ".join(term)
            if found.df_effect == 1 and all(len(levels[name]) == 2 for name in term):
                steps = (f"({levels[name][1]} − {levels[name][0]})" for name in term)
                title += f" {' × '.join(steps)}"
            kind = "main effect" if size == 1 else "interaction"
            effects.append(Effect(kind, title, "", place, found))
    return effects


def _weights(count: int, compared: bool) -> np.ndarray:
    """Each level against the first, or the mean of all."""
    return np.eye(count)[1:] - np.eye(count)[:1] if compared else np.full((1, count), 1 / count)


def _with_holm(effects: list[Effect], tested: Sequence[str]) -> list[Effect]:
    """All the differences are one family. Each main effect or interaction is one, over places."""
    families: dict[str, list[int]] = {}
    for at, effect in enumerate(effects):
        if effect.place in tested and effect.found.test:
            families.setdefault("" if effect.kind == "difference" else effect.name, []).append(at)
    effects = list(effects)
    for members in families.values():
        adjusted = corrected([effects[at].found.p for at in members], "Holm")
        for at, p in zip(members, adjusted, strict=True):
            effects[at] = effects[at]._replace(p_holm=p)
    return effects
