"""A regression's columns, within each participant and between them. No signal is read here."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np

from syntrace.analysis.analyses.regression.coding import Coding, check_model, usable
from syntrace.analysis.analyses.regression.collinearity import collinearity
from syntrace.analysis.analyses.regression.model import Regression, Term
from syntrace.analysis.analyses.trials.observed import Observed
from syntrace.analysis.analyses.trials.predictors import Predictor
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.stats.least_squares import basis_of, separable

Columns = dict[Term, np.ndarray]  # each (rows, columns). The ones are under ()
_MOST_NAMED = 50


@dataclass(frozen=True, eq=False)
class TermDesign:
    """A term is a column within participants, whose slopes are regressed on one between them."""

    within: Term  # none for the mean response
    between: Term  # none for the mean slope
    people: list[int]  # who counts, by their places in `Design.people`
    columns: Columns  # between those people; the term's own is first
    notes: list[str]  # on everyone else

    @property
    def matrix(self) -> np.ndarray:
        """What `TwoWay` takes as `between`."""
        return np.hstack([*self.columns.values()])


class Design:
    """It refuses a model that cannot be estimated. `notes` say what is left out or doubtful."""

    def __init__(
        self,
        model: Regression,
        predictors: Mapping[str, Predictor],
        people: Sequence[Observed],
        needed: Sequence[str] = (),
    ) -> None:
        """A trial must also have a value of each `needed` column, though the model lacks it."""
        check_model(model, predictors)
        self.model, self.predictors, self.people = model, predictors, people
        self.notes: list[str] = []
        self._of_people = [name for name in model.names if predictors[name].level == "participant"]
        of_trials = [name for name in model.names if name not in self._of_people]
        # For each participant, (trials,).
        self.usable = self._usable_trials([*dict.fromkeys([*needed, *of_trials])])
        self.codings: dict[str, Coding] = {}
        for name in of_trials:
            kept = (each.values[name][own] for each, own in zip(people, self.usable, strict=True))
            self.codings[name] = Coding.of(name, np.concatenate([*kept]), self._contrast(name))
        self._within = [self._columns(of_trials, each.values, len(each.items)) for each in people]
        firsts = {n: np.array([each.values[n][0] for each in people]) for n in self._of_people}
        for name, values in firsts.items():
            known = values[usable(values, self._contrast(name))]
            self.codings[name] = Coding.of(name, known, self._contrast(name))
        self._between = self._columns(self._of_people, firsts, len(people))
        self._check_collinearity()
        if self._of_people and not any(self._split(term)[1] for term in model.terms):
            self.notes.append(
                f"{listed(self._of_people)} is the same in all of a participant's trials, so as a "
                "control it changes no slope. To test its effect on one, add an interaction."
            )

    def columns(self, person: int, rows: np.ndarray, part: Term) -> tuple[np.ndarray, np.ndarray]:
        """Of those trials: that part's (rows,) column, and the (rows, columns) of all the rest."""
        every = self._within[person]
        rest = [own[rows] for name, own in every.items() if name != part]
        return every[part][rows, 0], np.hstack([np.empty((len(rows), 0)), *rest])

    def of_term(self, term: Term, failed: Collection[int] = ()) -> TermDesign:
        """`failed` are those in whom the trials that could be read leave it with no estimate."""
        (within, between), name = self._split(term), self.model.described(term)
        columns = {between: self._between[between]} | (self._between if between else {})
        known = np.isfinite(np.hstack([*columns.values()])).all(axis=1)
        others = [at for at in range(len(self.people)) if known[at]]
        able = [at for at in others if at not in failed and self._is_estimable(at, within)]
        if len(able) < (2 if between else 1):
            raise InputError(
                f"{name} cannot be estimated in {'enough participants' if able else 'anyone'}: "
                "within a participant it does not vary, or the other columns account for it. "
                "Remove one of them, or choose another predictor."
            )
        names = [each.name for each in self.people]
        notes = [
            f"{name} is tested without {listed((names[at] for at in left), _MOST_NAMED)}, {why}."
            for left, why in (
                (np.flatnonzero(~known), f"for having no such value of {listed(self._of_people)}"),
                (sorted({*others} - {*able}), "in whose usable trials it cannot be estimated"),
            )
            if len(left)
        ]
        columns = {part: own[able] for part, own in columns.items()}
        if between:
            warning = collinearity(between, {part: own for part, own in columns.items() if part})
            notes += filter(None, [warning])
        return TermDesign(within, between, able, columns, notes)

    def warnings(self) -> list[str]:
        """All that is known before the run."""
        own = (note for term in self.model.terms for note in self.of_term(term).notes)
        return list(dict.fromkeys([*self.notes, *own]))

    def _contrast(self, name: str) -> tuple[str, ...]:
        return self.model.levels.get(name, ())

    def _split(self, term: Iterable[str]) -> tuple[Term, Term]:
        names = sorted(term, key=self.model.names.index)
        between = tuple(name for name in names if name in self._of_people)
        return tuple(name for name in names if name not in between), between

    def _usable_trials(self, names: Sequence[str]) -> list[np.ndarray]:
        kept, lost = [np.ones(len(each.items), bool) for each in self.people], Counter[str]()
        for name in names:
            for person, own in zip(self.people, kept, strict=True):
                filled = usable(person.values[name], ())
                lost[f"no value of {name}"] += int((own & ~filled).sum())
                own &= filled
                chosen = usable(person.values[name], self._contrast(name))
                lost[f"another level of {name}"] += int((own & ~chosen).sum())
                own &= chosen
        noun = "average" if self.people[0].averaged else "trial"
        self.notes += [f"Left out {counted(n, noun)} with {why}." for why, n in lost.items() if n]
        if not any(own.any() for own in kept):
            raise InputError(f"No {noun} has a value of each of {listed(names)}. Remove one.")
        return kept

    def _columns(
        self, names: Sequence[str], values: Mapping[str, np.ndarray], rows: int
    ) -> Columns:
        """An interaction brings each lesser one, and its columns themselves."""
        columns: Columns = {(): np.ones((rows, 1))}
        columns |= {(name,): self.codings[name].columns(values[name]) for name in names}
        for term in self.model.interactions:
            own = [name for name in names if name in term]
            for part in (p for size in range(2, len(own) + 1) for p in combinations(own, size)):
                columns[part] = reduce(np.multiply, (columns[name,] for name in part))
        return columns

    def _is_estimable(self, person: int, part: Term) -> bool:
        tested, others = self.columns(person, np.flatnonzero(self.usable[person]), part)
        return separable(tested, basis_of(others))

    def _check_collinearity(self) -> None:
        """Of everyone's trials together, once each participant's means are removed."""
        having = [pair for pair in zip(self._within, self.usable, strict=True) if pair[1].any()]
        pooled = {
            part: np.vstack([_centred(own[part][kept]) for own, kept in having])
            for part in self._within[0]
            if part
        }
        for part in dict.fromkeys(self._split(term)[0] for term in self.model.terms):
            if part and (warning := collinearity(part, pooled)):
                self.notes.append(warning)


def _centred(columns: np.ndarray) -> np.ndarray:
    return np.asarray((columns - columns.mean(axis=0)) * (np.ptp(columns, axis=0) > 0))
