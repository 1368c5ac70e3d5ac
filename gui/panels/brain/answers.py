"""Each kind of question's answer, in one sentence. Its panel has the details."""

from syntrace.analysis.analyses.comparison.step import LETTERED
from syntrace.analysis.analyses.influence.step import Influence
from syntrace.analysis.analyses.power.results import Power
from syntrace.analysis.analyses.region_fit.circularity import circularity
from syntrace.analysis.analyses.region_fit.step import RegionFit
from syntrace.analysis.core.wording import counted, p_text
from syntrace.analysis.effects.results import EffectResults, load_effect
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.panels.brain.questions import BETTER, IN_REGION, LEADS, Question

_SIMULATED = "Simulated data. "
_UNCORRECTED = "not after the correction for the study's other tests"


def answer_of_test(results: EffectResults) -> str:
    """Of a measure or a lesion."""
    if not (group := results.group):
        return "It was tested on another mesh, and must be run again."
    if not len(group.significant):
        return _marked(_first_sentence(group.verdict()), group.simulated)
    best = results.leading
    when = f" at {best.peak_ms:g} ms" if len(group.times_ms) > 1 else ""
    clusters = counted(len(group.significant), "significant cluster")
    least = "least p" if len(group.significant) > 1 else "p"
    text = f"Yes, in {clusters} ({least} = {p_text(group.test_p)}; peak: {best.peak_region}{when})"
    caveat = _caveat(results)
    return _marked(f"{text}, but {caveat}." if caveat else f"{text}.", group.simulated)


def _caveat(results: EffectResults) -> str:
    if "" in results.stale:  # it has no corrected p, which must not read as having passed
        return "it may not pass the correction for the study's other tests"
    return _UNCORRECTED if results.corrected else ""


def stored_answer(store: ResultStore, standing: StudyStatus, question: Question) -> str:
    """Of the other kinds, on a worker. Each of the question's tasks must have a result."""
    if question.kind is BETTER:
        return _of_comparison([load_effect(store, standing, *key) for key in question.keys])
    record = standing.status[question.tasks(standing)[0]].record
    assert record
    if question.kind is IN_REGION:
        fit = store.read(record.key, RegionFit)
        text = _first_sentence(fit.verdict())
        if circularity(store, standing, question.asked, fit.vertices):
            text = f"{text[:-1]}, but see the warning below on how the region was chosen."
        return _marked(text, fit.simulated)
    if question.kind is LEADS:
        influence = store.read(record.key, Influence)
        return _marked(influence.verdict("calibrated"), influence.simulated)
    return store.read(record.key, Power).verdict()


def _of_comparison(tests: list[EffectResults]) -> str:
    if not all(each.group and each.group.items for each in tests):
        return "It must be run again before it has an answer."
    passed = [
        f"{name} ({_caveat(each)})" if _caveat(each) else name
        for name, each in zip(LETTERED, tests, strict=True)
        if len(each.tested.significant)
    ]
    text = "None of its four tests has a significant cluster."
    if passed:
        rest = "" if len(passed) == len(tests) else ", and in no other of its four tests"
        text = f"There are significant clusters in {', '.join(passed)}{rest}."
    return _marked(text, any(each.tested.simulated for each in tests))


def _first_sentence(text: str) -> str:
    return text.partition(". ")[0].removesuffix(".") + "."


def _marked(text: str, simulated: bool) -> str:
    return _SIMULATED + text if simulated else text
