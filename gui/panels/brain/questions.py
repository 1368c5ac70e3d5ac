"""The kinds of question that can be put to the brain, and those that a study asks."""

from typing import Any, NamedTuple

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.comparison.step import COMPARISON
from syntrace.analysis.analyses.influence.step import INFLUENCE
from syntrace.analysis.analyses.lesion.step import LESION
from syntrace.analysis.analyses.power.step import POWER
from syntrace.analysis.analyses.power.tasks import planned
from syntrace.analysis.analyses.region_fit.step import REGION_FIT
from syntrace.analysis.analyses.rsa.group_test import GROUP
from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.analysis.core.step import Step
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.task import Task

_MAPS = ("Cortex", "Cluster figure")
_OF_ANY = ("Analysis", "Overview", "Two effects")
_OF_A_TEST = ("Clusters", "Time course", "Regions", "RDMs", *_OF_ANY)


class Kind(NamedTuple):
    asks: str
    method: str
    step: Step[Any, Any, Any]
    opens: tuple[str, ...]  # panels; the first is its own
    others: tuple[str, ...]  # panels that it can show too
    prompt: str  # while none is selected

    @property
    def title(self) -> str:
        return f"{self.asks} ({self.method})"

    @property
    def is_test(self) -> bool:
        """Over the whole brain, so that it is the selected test."""
        return "Cortex" in self.opens


FIT = Kind(
    "Does a measure fit the brain?",
    "RSA",
    GROUP,
    (*_MAPS, "Analysis"),
    _OF_A_TEST,
    "Press New question, or tick a measure under Test in Analysis.",
)
LOSS = Kind(
    "Does the fit need certain units?",
    "lesion",
    LESION,
    ("Lesions", *_MAPS),
    _OF_A_TEST,
    "Choose the units and the word below, and press Lesion.",
)
BETTER = Kind(
    "Which measure fits better?",
    "comparison",
    COMPARISON,
    ("Compare", *_MAPS),
    _OF_A_TEST,
    "Choose two measures below, and press Compare.",
)
IN_REGION = Kind(
    "How well does a region fit?",
    "region fit",
    REGION_FIT,
    ("Region fit",),
    _OF_ANY,
    "Choose a measure and a region below, and press Fit.",
)
LEADS = Kind(
    "Does one effect lead another?",
    "influence",
    INFLUENCE,
    ("Influence", "Two effects"),
    _OF_ANY,
    "Choose two effects below, and press Run.",
)
HOW_MANY = Kind(
    "How many participants?",
    "power",
    POWER,
    ("Plan a study",),
    _OF_ANY,
    "Describe the effect that you expect below, and press Simulate.",
)
KINDS = (FIT, LOSS, BETTER, IN_REGION, LEADS, HOW_MANY)


class Question(NamedTuple):
    kind: Kind
    name: str  # under its kind's heading
    in_full: str
    keys: tuple[EffectKey, ...] = (EffectKey(""),)  # of its tasks
    asked: Any = None  # its entry in the study

    def tasks(self, standing: StudyStatus) -> list[Task]:
        step = self.kind.step.name
        if self.kind in (LEADS, HOW_MANY):
            return standing.tasks(step, "")
        return [task for key in self.keys for task in standing.tasks(step, *key)]


def questions_of(study: Study) -> list[Question]:
    found = [
        Question(FIT, each.name, f"Does {each.name} fit the brain?", (each,))
        for each in study.effects
    ]
    for lesion in study.lesions:
        name = lesion.effect.name
        found.append(Question(LOSS, name, f"{name}: is fit lost?", (lesion.effect,), lesion))
    for two in study.comparisons:
        name = EffectKey(f"{two.one} against {two.other}", two.epoch).name
        both = EffectKey(f"{two.one} (A) or {two.other} (B)", two.epoch).name
        found.append(Question(BETTER, name, f"Which fits better: {both}?", (*two.effects,), two))
    for fit in study.region_fits:
        name = fit.key.name
        found.append(Question(IN_REGION, name, f"How good is the fit of {name}?", (fit.key,), fit))
    if INFLUENCE.name in study.wanted:
        a, b = (each.name for each in study.compared or (EffectKey("A"), EffectKey("B")))
        found.append(Question(LEADS, f"{a} and {b}", f"Which leads: {a} (A) or {b} (B)?"))
    if POWER.name in study.wanted:
        plan = planned(study)
        name = f"{plan.measure} in {plan.region}"
        found.append(Question(HOW_MANY, name, f"How many participants would find {name}?"))
    return found


def removal(study: Study, question: Question) -> dict[str, object]:
    """The changes that take it out of the study."""
    if question.kind is FIT:
        [effect] = question.keys
        if sum(each.measure == effect.measure for each in study.effects) > 1:
            return {"skipped": [*study.skipped, effect]}
        return {
            "tested": [name for name in study.tested if name != effect.measure],
            "skipped": [each for each in study.skipped if each.measure != effect.measure],
        }
    for kind, field in ((LOSS, "lesions"), (BETTER, "comparisons"), (IN_REGION, "region_fits")):
        if question.kind is kind:
            return {field: [each for each in getattr(study, field) if each != question.asked]}
    return {"wanted": [step for step in study.wanted if step != question.kind.step.name]}


def fits_of(question: Question, standing: StudyStatus) -> list[Task]:
    """The participants' own, if it is a measure's."""
    return standing.tasks(RSA.name, *question.keys[0]) if question.kind is FIT else []
