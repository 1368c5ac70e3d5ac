"""What the user asks of a window: one test, or a comparison of models."""

from itertools import permutations
from typing import NamedTuple

from syntrace.analysis.analyses.regression.model import Regression, Term
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import setting
from syntrace.analysis.core.wording import listed
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.io.files import digest

MOST_MODELS = 6  # 36 tests, which the default flips can still carry through the correction
_MOST_NAMED = 6


class Part(NamedTuple):
    """One test, and the model in which it is made."""

    name: str
    model: Regression
    term: Term


class Window(Regression, frozen=True):
    """A regression of each trial's mean over some places and a period."""

    places: tuple[str, ...] = setting((), "Channels or regions", "Their mean is tested.")

    @property
    def terms(self) -> list[Term]:
        """With an interaction, that is the one test."""
        return super().terms[-1:]

    @property
    def where(self) -> str:
        """Such as " at Cz, 400 to 600 ms". It is blank for one value a trial."""
        places = listed(self.places, _MOST_NAMED)
        if len(self.places) > _MOST_NAMED:  # two long lists may begin alike
            places += f" (list {digest(sorted(self.places))[:4]})"
        known = self.start_ms is not None and self.end_ms is not None
        period = f"{self.start_ms:g} to {self.end_ms:g} ms" if known else ""
        text = ", ".join(filter(None, [places, period]))
        return f" at {text}" if text else ""

    @property
    def parts(self) -> list[Part]:
        return [Part(self.name_of(term), self, term) for term in self.terms]

    @property
    def effects(self) -> list[EffectKey]:
        return [EffectKey(part.name, self.epoch) for part in self.parts]

    def name_of(self, term: Term) -> str:
        name = Regression(levels=self.levels).name_of(term)
        return self.placed(name if self.where else f"{name} in the data's own window")

    def placed(self, name: str) -> str:
        return ", ".join(filter(None, [name + self.where, self.label]))

    def check(self) -> None:
        if len(self.predictors) > 1 or len(self.interactions) > 1:
            raise InputError(
                "A window gets one test, of one predictor or of one interaction. Make the other "
                "columns controls, or ask about each in a question of its own."
            )
        for name in (name for name in self.predictors if name not in self.terms[0]):
            raise InputError(f'"{name}" is not part of the interaction. Make it a control.')


class ModelComparison(Window, frozen=True):
    """Its predictors are the models' columns. Each is tested alone, and beyond each other one."""

    @property
    def terms(self) -> list[Term]:
        return [(name,) for name in dict.fromkeys(self.predictors)]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Of each test: the model, and the one that it is tested beyond, if any."""
        names = [name for (name,) in self.terms]
        return [*((name, "") for name in names), *permutations(names, 2)]

    @property
    def name(self) -> str:
        return self.placed(" or ".join(self.predictors))

    @property
    def parts(self) -> list[Part]:
        def part(name: str, other: str) -> Part:
            controls = (*filter(None, [other]), *self.controls)
            model = Regression(predictors=(name,), controls=controls)
            title = f"{name} beyond {other}" if other else f"{name} alone"
            return Part(self.placed(title), model, (name,))

        return [part(*pair) for pair in self.pairs]

    def check(self) -> None:
        if not 2 <= len(self.terms) <= MOST_MODELS:
            raise InputError(f"Choose from 2 to {MOST_MODELS} models' columns to compare.")
        if self.interactions or self.levels:
            raise InputError("A comparison of models takes no interactions or levels. Remove them.")
