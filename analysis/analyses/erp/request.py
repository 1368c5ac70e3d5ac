"""From the user's choices to the trials that they mean. No signal is read here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from syntrace.analysis.analyses.erp.state import MOST_WAVES, ErpChoices, ErpStudy
from syntrace.analysis.analyses.regression.frame import Frame, frame_of
from syntrace.analysis.analyses.regression.model import Regression
from syntrace.analysis.analyses.trials.predictors import (
    Predictor,
    find_predictor,
    predictors_among,
    predictors_of,
)
from syntrace.analysis.analyses.trials.source import TrialSource, trial_source
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.files import digest
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.study.plan import Plan

_N400_MS = 300.0, 500.0
_LIKELY_CONDITIONS = ("condition", "event")
_SLACK_MS = 1e-3  # for times that files keep in single precision


@dataclass(frozen=True, eq=False)
class ErpRequest:
    choices: ErpChoices  # with the epoch, the predictors and the period filled in
    offered: list[Predictor]
    source: TrialSource  # with the values of `predictor`
    predictor: Predictor | None  # the one that divides the trials, or else sorts them
    frame: Frame

    @property
    def space(self) -> Space:
        return self.source.people[0].space

    @property
    def unit(self) -> str:
        return self.source.people[0].unit[0]

    @property
    def averaged(self) -> bool:
        return self.source.people[0].contents.averaged

    @cached_property
    def places(self) -> list[str]:
        """The name of each row of the signals."""
        names = _place_names(self.space)
        return [names[place] for place in self.frame.vertices]

    @cached_property
    def signals_key(self) -> str:
        inputs = self.source.inputs
        return digest([inputs[name] for name in inputs if name != "the predictors"])

    def samples(self, period_ms: tuple[float, float] | None = None) -> np.ndarray:
        """(times,): which lie in that period, or else in the chosen one."""
        period = period_ms or self.choices.period_ms
        assert period
        return _within(self.frame.times_ms, period)


def erp_request(
    plan: Plan[ErpStudy], choices: ErpChoices, *, sorting: bool = False, lenient: bool = False
) -> ErpRequest:
    """A choice that the data no longer allow is refused, or if `lenient` left to Syntrace."""
    study = plan.study

    def refuse(message: str) -> None:
        if not lenient:
            raise InputError(message)

    epoch, name = choices.epoch, choices.participant
    if epoch not in study.every_epoch:
        if epoch is not None:
            refuse(f'No epoch is named "{epoch}". Choose among {listed(study.every_epoch)}.')
        epoch = study.every_epoch[0]
    names = [each.participant for each in study.recordings if each.epoch == epoch]
    if name and name not in names:
        refuse(f'No participant is named "{name}". Choose among {listed(names)}.')
        name = ""
    if (source := trial_source(plan, epoch, [], only=name)).problem:
        raise InputError(source.problem)
    offered = predictors_of(study, plan.enrolments, epoch) or [
        each for each in predictors_among(study, source.people) if not each.is_label
    ]

    def chosen(asked: str | None, usual: Predictor | None) -> Predictor | None:
        try:
            return usual if asked is None else find_predictor(offered, asked) if asked else None
        except InputError as error:
            refuse(str(error))
            return usual

    by = chosen(choices.by, _usual_predictor(study, epoch, offered))
    sort_by = chosen(choices.sort_by, by)
    predictor = sort_by if sorting else by
    source = trial_source(plan, epoch, [predictor.name] if predictor else [], only=name)
    if source.problem:
        raise InputError(source.problem)

    levels, pair = choices.levels, choices.difference
    known = by.levels if by else ()
    for level in (level for level in (*levels, *(pair or ())) if level not in known):
        refuse(f'There is no level "{level}". Choose among {listed(known, 12) or "none"}.')
    levels = tuple(each for each in known if each in levels) or known[:MOST_WAVES]
    tested = (model.levels.get(by.name) for model in study.regressions if by)
    pairs = (own for own in (pair, *tested) if own and len({*own} & {*levels}) == 2)
    if (usable := next(pairs, None)) != pair and pair:
        refuse(f"The difference needs two of the levels that are drawn: {listed(levels)}.")

    frame = frame_of(Regression(), source.people)
    times, period = frame.times_ms, choices.period_ms
    first, last = round(float(times[0]), 3), round(float(times[-1]), 3)
    if period and not _within(times, period).any():
        refuse(
            f"The period from {period[0]:g} to {period[1]:g} ms holds no sample; the trials run "
            f"from {first:g} to {last:g} ms. Choose another."
        )
        period = None
    if not period:
        covered = first <= _N400_MS[0] and last >= _N400_MS[1] and _within(times, _N400_MS).any()
        period = _N400_MS if covered else (0.0 if first < 0 < last else first, last)

    named = _place_names(source.people[0].space)
    places = {named[place] for place in frame.vertices}
    for channel in (channel for channel in choices.channels if channel not in places):
        refuse(f'Not everyone has "{channel}". Choose among {listed(sorted(places), 12)}.')
    filled = choices.changed(
        epoch=epoch,
        participant=name,
        by=by.name if by else "",
        sort_by=sort_by.name if sort_by else "",
        levels=levels,
        difference=usable or ((levels[-1], levels[0]) if len(levels) > 1 else None),
        channels=tuple(dict.fromkeys(each for each in choices.channels if each in places)),
        period_ms=(max(period[0], first), min(period[1], last)),
    )
    return ErpRequest(filled, offered, source, predictor, frame)


def _usual_predictor(study: ErpStudy, epoch: str, offered: Sequence[Predictor]) -> Predictor | None:
    """What the study tests; or else the likeliest column of conditions."""
    named = {each.name: each for each in offered}
    tested = (name for own in study.regressions if own.epoch == epoch for name in own.predictors)
    for name in tested:
        if name in named:
            return named[name]
    return min(
        (each for each in offered if each.categorical and len(each.levels) <= MOST_WAVES),
        key=lambda p: (p.level == "participant", p.column.casefold() not in _LIKELY_CONDITIONS),
        default=None,
    )


def _within(times: np.ndarray, period: tuple[float, float]) -> np.ndarray:
    return (times >= period[0] - _SLACK_MS) & (times <= period[1] + _SLACK_MS)


@lru_cache(maxsize=2)
def _place_names(space: Space) -> list[str]:
    return [space.describe(place) for place in range(space.count)]
