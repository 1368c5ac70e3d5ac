"""Agreement in every condition, with and without the units that are switched off."""

from collections.abc import Sequence
from dataclasses import dataclass

from syntrace.analysis.analyses.units.names import UnitName, named_units
from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.agreement import AgreementScorer, ConditionScore
from syntrace.analysis.models.language_model import LanguageModel, Unit
from syntrace.analysis.stimuli.sets import AgreementSet

_scorers = Memo[AgreementScorer](2)
_intact = Memo[list[ConditionScore]]()


@dataclass(frozen=True, eq=False)
class Scores:
    scorer: AgreementScorer
    off: Sequence[Unit]
    intact: list[ConditionScore]
    ablated: list[ConditionScore]  # the intact ones again, if no unit is off

    @property
    def runs(self) -> dict[str, list[ConditionScore]]:
        if self.off:
            return {"intact": self.intact, "ablated": self.ablated}
        return {"intact": self.intact}


def scorer_of(model: LanguageModel, items: AgreementSet, progress: Progress) -> AgreementScorer:
    return _scorers.get(
        (model, items.digest), lambda: AgreementScorer(model, items.items, progress), progress
    )


def score_agreement(
    model: LanguageModel,
    items: AgreementSet,
    ablated: Sequence[UnitName],
    progress: Progress,
    threads: int = 1,
) -> Scores:
    """`ablated` is as the study stores it."""
    off, scorer = named_units(model, ablated), scorer_of(model, items, progress.part(0, 0.2))

    def scores(units: Sequence[Unit], bar: Progress) -> list[ConditionScore]:
        return scorer.scores(scorer.margins(units, bar, threads))

    intact = _intact.get(scorer, lambda: scores((), progress.part(0.2, 0.6)), progress)
    return Scores(scorer, off, intact, scores(off, progress.part(0.6, 1)) if off else intact)
