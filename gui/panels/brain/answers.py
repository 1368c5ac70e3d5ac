"""Wording that the answers of several kinds of question share."""

from syntrace.analysis.core.wording import counted, p_text
from syntrace.analysis.effects.results import EffectResults

_SIMULATED = "Simulated data. "
_UNCORRECTED = "not after the correction for the study's other tests"


def answer_of_test(results: EffectResults) -> str:
    if not (group := results.group):
        return "It was tested on another mesh, and must be run again."
    if not len(group.significant):
        return marked(first_sentence(group.verdict()), group.simulated)
    best = results.leading
    when = f" at {best.peak_ms:g} ms" if len(group.times_ms) > 1 else ""
    clusters = counted(len(group.significant), "significant cluster")
    least = "least p" if len(group.significant) > 1 else "p"
    text = f"Yes, in {clusters} ({least} = {p_text(group.test_p)}; peak: {best.peak_region}{when})"
    but = caveat(results)
    return marked(f"{text}, but {but}." if but else f"{text}.", group.simulated)


def caveat(results: EffectResults) -> str:
    if "" in results.stale:  # it has no corrected p, which must not read as having passed
        return "it may not pass the correction for the study's other tests"
    return _UNCORRECTED if results.corrected else ""


def first_sentence(text: str) -> str:
    return text.partition(". ")[0].removesuffix(".") + "."


def marked(text: str, simulated: bool) -> str:
    return _SIMULATED + text if simulated else text
