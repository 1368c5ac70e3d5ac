"""Group tests in words, claiming no more than the verdict and its correction allow."""

from collections.abc import Sequence
from typing import NamedTuple

from syntrace.analysis.core.wording import counted, p_text, span
from syntrace.analysis.effects.gains import Gains
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.results import EffectResults, current_tests
from syntrace.analysis.effects.slopes import Slopes
from syntrace.analysis.study.report_parts import Exhibit, Finding
from syntrace.analysis.study.status import StudyStatus


class Tested(NamedTuple):
    results: EffectResults  # current
    claim: str  # what may be said if it passes, with no epoch and no full stop
    exhibit: Exhibit


def findings_of(tests: Sequence[Tested], standing: StudyStatus) -> list[Finding]:
    """The significant ones by their p, and then the others together."""
    passing = [each for each in tests if len(each.results.tested.significant)]
    passing.sort(key=lambda each: (each.results.tested.test_p, -abs(each.results.leading.mass)))
    findings = [_significant(each, standing) for each in passing]
    if others := [each for each in tests if not len(each.results.tested.significant)]:
        names = "; ".join(_name(each.results) for each in others)
        text = (
            f"No cluster is significant in {counted(len(others), 'test')}: {names}. That does not "
            "show that there is no effect."
        )
        simulated = any(each.exhibit.simulated for each in others)
        findings.append(Finding(text, others[0].exhibit if len(others) == 1 else None, simulated))
    return findings


def items_each(results: EffectResults) -> str:
    """A sentence, where the group's items are more than some participant had."""
    counts = [fit.items for fit in results.fits.values()]
    if not counts or min(counts) == results.tested.items:
        return ""
    return f"Each participant had {span(counts)} of the {results.tested.items:,} items."


def _name(results: EffectResults) -> str:
    return results.effect.name + "".join(f" ({mark})" for mark in results.tested.marks)


def _scope(group: Group) -> str:
    people, items = (
        counted(len(group.participants), "participant"),
        counted(group.items, group.item_noun),
    )
    return group.scope if isinstance(group, Slopes) else f"{people} and {items}"


def _peak(results: EffectResults) -> str:
    group, peak = results.tested, results.leading
    text = f"The cluster with that p peaks in {peak.peak_region}"
    timeless = isinstance(group, Gains) and len(group.times_ms) == 1
    text += "" if timeless else f" at {round(peak.peak_ms, 1):g} ms"
    if isinstance(group, Slopes):
        size = group.size_at(*group.strongest)
        if group.values.size == 1:
            return f"The estimate is {size}."
        text += f", with {size}"
    elif group.values.size == 1:
        return ""
    return f"{text}; its place {'is' if timeless else 'and time are'} not tested."


def _significant(test: Tested, standing: StudyStatus) -> Finding:
    results, group, peak = test.results, test.results.tested, test.results.leading
    method, count = standing.study.reporting.correction, len(current_tests(standing))
    p, corrected = f"p = {p_text(group.test_p)}", float(results.corrected_p[peak.cluster - 1])
    across = f"the study's {counted(count, 'test')}"
    if not (holds := corrected < group.cluster_p):
        text = (
            f"{_name(results)} is significant on its own ({p}), but does not pass the "
            f"correction for {across} ({method}, p = {p_text(corrected)}), so it is not "
            f"established. {group.correction_remedy}"
        )
    else:
        if count > 1 and method == "none":
            p += f", not corrected for {across}"
        elif count > 1:
            p += f"; p = {p_text(corrected)} after correction ({method}) for {across}"
        epoch = f" in the {results.effect.where}" if results.effect.epoch else ""
        text = f"{test.claim}{epoch}, over {_scope(group)} ({p}). {_peak(results)} "
        text += " ".join(filter(None, [results.deep_peaks, items_each(results)]))
    return Finding(text.strip(), test.exhibit, group.simulated, main=holds)
