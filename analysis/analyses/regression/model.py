"""What the user asks of one regression, and the names of its tests."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.effects.state import EffectKey

Term = tuple[str, ...]  # a predictor's name, or those of an interaction
_Interaction = Annotated[Term, Field(min_length=2, max_length=4)]


class Regression(Settings, frozen=True):
    """Each predictor and each interaction is tested with all the rest in the model."""

    predictors: tuple[str, ...] = setting((), "Predictors", "Each is tested.")
    controls: tuple[str, ...] = setting((), "Controls", "These are in the model, and not tested.")
    interactions: tuple[_Interaction, ...] = setting(
        (), "Interactions", "With a participant's group or covariate, its effect on a slope."
    )
    levels: dict[str, tuple[str, str]] = setting(
        {}, "Levels", "Of each tested column of categories: the first less the second."
    )
    start_ms: float | None = setting(None, "Period start", "If blank, the epoch's.", unit="ms")
    end_ms: float | None = setting(None, "Period end", "If blank, the epoch's.", unit="ms")
    baseline_ms: tuple[float, float] | None = setting(
        None, "Baseline covariate", "Its mean is in the model, in place of subtraction.", unit="ms"
    )
    epoch: str = setting("", "Epoch", "If the study has several.")
    label: str = setting("", "Label", "It tells two models of one predictor apart.")

    @property
    def terms(self) -> list[Term]:
        """Those that are tested."""
        every = [*((name,) for name in self.predictors), *self.interactions]
        return list({frozenset(term): term for term in every}.values())

    @property
    def names(self) -> list[str]:
        """Of every column that it uses."""
        tested = (name for term in self.terms for name in term)
        return list(dict.fromkeys([*tested, *self.controls]))

    @property
    def effects(self) -> list[EffectKey]:
        return [EffectKey(self.name_of(term), self.epoch) for term in self.terms]

    @property
    def is_contrast(self) -> bool:
        first = self.predictors[0] if len(self.predictors) == 1 else ""
        return first in self.levels and all(first in term for term in self.interactions)

    def described(self, term: Sequence[str]) -> str:
        """Such as "Violation − Control", or "Surprisal × Length"."""
        parts = [" − ".join(self.levels[name]) if name in self.levels else name for name in term]
        if len(term) > 1:
            return " × ".join(f"({p})" if n != p else p for n, p in zip(term, parts, strict=True))
        return parts[0] if term[0] in self.levels else f"Slope of {term[0]}"

    def name_of(self, term: Term) -> str:
        """No two tests of a study may share it."""
        columns = ", ".join(name for name in term if name in self.levels)
        name = f"{self.described(term)} in {columns}" if columns else self.described(term)
        return f"{name}, {self.label}" if self.label else name

    def renamed(self, old: str, new: str) -> "Regression":
        def names(some: Sequence[str]) -> Term:
            return tuple(new if name == old else name for name in some)

        changes = {
            "predictors": names(self.predictors),
            "controls": names(self.controls),
            "interactions": tuple(map(names, self.interactions)),
            "levels": dict(zip(names([*self.levels]), self.levels.values(), strict=True)),
        }
        return self.model_copy(update=changes)
