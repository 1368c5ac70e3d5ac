"""Curves by condition as sentences and tables."""

import math

import numpy as np

from syntrace.analysis.analyses.surprisal.choices import BY_POSITION
from syntrace.analysis.analyses.surprisal.contrasts import Contrast
from syntrace.analysis.analyses.surprisal.curve_plots import ALPHA
from syntrace.analysis.analyses.surprisal.curves import Curves, Effect
from syntrace.analysis.analyses.surprisal.design import MOST_POSITIONS
from syntrace.analysis.core.wording import counted, listed, short
from syntrace.analysis.study.report_parts import Sheet

_MOST_NAMED = 4
_TEST_COLUMNS = (
    *("kind", "effect", "within", "region", "units", "estimate", "ci_low", "ci_high", "t", "F"),
    *("df_effect", "df", "cohens_d", "partial_eta_squared", "p", "p_holm", "test"),
)
SHOWN_COLUMNS = ("Region", "Effect", "Estimate [95% CI]", "Size", "Test", "Corrected p", "n")


def p_phrase(p: float) -> str:
    return f"p {cell}" if (cell := p_cell(p))[0] in "<>" else f"p = {cell}"


def p_cell(p: float) -> str:
    return "< 0.001" if p < 0.001 else "> 0.999" if p > 0.999 else f"{p:.3f}"


def signed(number: float) -> str:
    text = f"{number:z.2f}" if 0.1 <= abs(number) < 100 else short(number)
    return text.replace("-", "−")


def answer(found: Curves) -> str:
    """At the region, or else where a difference is surest."""
    design, name = found.design, found.values.name
    if len(design.compared) < 2:
        return (
            f"This is {name} over {counted(len(design.items), 'item')}, with no factor to compare."
        )
    if not (tested := [e for e in found.differences() if not math.isnan(e.p_holm)]):
        return "No difference can be tested: that takes two or more sets whose differences vary."
    place = design.choices.region
    if place not in (effect.place for effect in tested):
        place = min(tested, key=lambda effect: effect.found.p).place
    own = [effect for effect in tested if effect.place == place]
    where = f"At word {place}" if design.choices.region == BY_POSITION else f"At “{place}”"
    where += "" if place == design.choices.region else ", where the evidence is strongest"
    sure = sum(effect.p_holm < ALPHA for effect in own)
    if len(own) > _MOST_NAMED:
        body = (
            f"{sure} of {len(own)} differences from {design.compared[0]} in {name} are significant"
        )
    elif len(design.compared) == 2:
        body = f"{name} for {own[0].name} is {', '.join(_stated(found, e, 'in') for e in own)}"
    else:
        body = f"the difference in {name} is {', '.join(_stated(found, e, 'for') for e in own)}"
    crossed = (e for e in found.effects if e.kind == "interaction" and e.place == place)
    if (top := next(crossed, None)) and top.found.test:
        verb = "depends" if top.p_holm < ALPHA else "is not shown to depend"
        other = [name for name, own in design.levels.items() if len(own) > 1][-2]
        body += f"; it {verb} on {other} ({p_phrase(top.p_holm)})"
    return f"{where}, {body}."


def _stated(found: Curves, effect: Effect, word: str) -> str:
    about = ", ".join(filter(None, [effect.name if word == "for" else "", effect.group]))
    size = f"{'+' if effect.found.estimate > 0 else ''}{signed(effect.found.estimate)}"
    parts = (size, found.values.unit, f"{word} {about}" if about else "")
    return f"{' '.join(filter(None, parts))} ({p_phrase(effect.p_holm)})"


def notes(found: Curves) -> list[str]:
    design, said = found.design, [found.design.units.statement]
    if count := sum(not math.isnan(effect.p_holm) for effect in found.differences()):
        said.append(
            f"p is two-tailed, with Holm's correction over {counted(count, 'difference')}, and "
            "over the regions for each main effect or interaction."
        )
        if len(design.tested) < len(design.places):
            said[-1] += f" The words before “{design.choices.region}” are not tested."
    if _has_spans(found):
        said.append(f"A region's words are {found.values.pooling}.")
    if design.left_out:
        said.append(f"{counted(design.left_out, 'ticked item')} of the study took no part.")
    if found.blank:
        said.append(f"{counted(found.blank, 'region')} had no value, and so took no part.")
    if design.choices.region == BY_POSITION:
        said.append(
            "Words are aligned by position; mark a critical word in Stimuli to align on it."
        )
        if any(len(item.words) > MOST_POSITIONS for item in design.items):
            said.append(f"Only the first {MOST_POSITIONS} words are shown.")
    return said


def _has_spans(found: Curves) -> bool:
    design = found.design
    return any(len(design.words(x, place)) > 1 for x in design.items for place in design.places)


def methods(found: Curves) -> str:
    design, values = found.design, found.values
    factors = " × ".join(
        f"{name} ({listed(own, 8)})" for name, own in design.levels.items() if name
    )
    text = f"{values.label} was averaged for each of the {design.units.name}"
    text += f" in each cell of {factors}." if factors else "."
    if _has_spans(found):
        text += f" It was {values.pooling} over the words of a region."
    if found.paired:
        text += " Intervals of means are within units (Cousineau, 2005; Morey, 2008)."
    used = dict.fromkeys(e.found.test for e in found.effects if not math.isnan(e.p_holm))
    if not used:
        return text
    places = "word " if design.choices.region == BY_POSITION else ""
    return (
        f"{text} Effects were tested over those units at {places}{listed(design.tested, 8)}, by "
        f"two-tailed tests ({', '.join(used)}). A unit that lacked a cell of a comparison within "
        "units was left out of it. Holm's correction was applied over all differences from "
        f"{design.compared[0]}, and over the regions for each main effect or interaction."
    )


def tests_of(found: Curves) -> list[Effect]:
    """Those that could not be made come last."""
    tested = (effect for effect in found.effects if effect.place in found.design.tested)
    return sorted(tested, key=lambda effect: not effect.found.test)


def shown_row(effect: Effect) -> list[str]:
    own, name = effect.found, effect.name
    name = f"{name}, in {effect.group}" if effect.group else name
    name = name if effect.kind == "difference" else f"{effect.kind.capitalize()}: {name}"
    if not own.test:
        why = "too few units" if own.n <= own.df_effect else "an empty cell, or no spread"
        return [
            effect.place,
            name,
            signed(round(own.estimate, 4)),
            "",
            f"None: {why}",
            "",
            str(own.n),
        ]
    estimate, test = "", f"F({own.df_effect}, {own.df:.4g}) = {signed(own.f)}"
    if own.df_effect == 1:
        estimate = f"{signed(own.estimate)} [{signed(own.low)}, {signed(own.high)}]"
        test = f"t({own.df:.4g}) = {signed(own.t)}"
    p = p_cell(effect.p_holm)
    return [effect.place, name, estimate, _size(own), f"{test}, {own.test}", p, str(own.n)]


def _size(found: Contrast) -> str:
    if math.isnan(found.d):
        return f"partial η² = {found.eta_squared:.2f}"
    return f"{'dz' if found.test == 'paired t' else 'd'} = {signed(found.d)}"


def sheets(found: Curves) -> list[Sheet]:
    design, measure = found.design, found.values.label
    tests = [
        [
            *(effect.kind, effect.name, effect.group, effect.place, own.n, own.estimate, own.low),
            *(own.high, own.t, own.f, own.df_effect, own.df, own.d, own.eta_squared, own.p),
            *(effect.p_holm, own.test, measure),
        ]
        for effect in tests_of(found)
        for own in [effect.found]
    ]
    means = [
        [
            *(design.places[at[0]], design.groups[at[1]], design.compared[at[2]]),
            *(int(found.counts[at]), mean, mean - found.margins[at], mean + found.margins[at]),
            measure,
        ]
        for at, mean in np.ndenumerate(found.means)
    ]
    steps = found.by_unit[..., 1:] - found.by_unit[..., :1]
    within = [
        [
            *(found.units[unit].partition(" ")[2], design.places[place], design.groups[group]),
            *(f"{design.compared[level + 1]} − {design.compared[0]}", value, measure),
        ]
        for (place, unit, group, level), value in np.ndenumerate(steps)
        if np.isfinite(value)
    ]
    hidden = ("kind", "t", "partial_eta_squared", "p", "test", "measure")
    ends = ("mean", "ci_low", "ci_high", "measure")
    return [
        Sheet("tests", (*_TEST_COLUMNS, "measure"), tests, 24, hidden),
        Sheet("means", ("region", "within", "level", "units", *ends), means),
        Sheet(
            "differences", ("unit", "region", "within", "effect", "difference", "measure"), within
        ),
    ]
