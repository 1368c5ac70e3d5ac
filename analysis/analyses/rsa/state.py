"""Which measures the searchlight fits."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.analyses.rsa.settings import BrainSettings, SearchlightSettings
from syntrace.analysis.effects.state import EffectKey, EffectsStudy
from syntrace.analysis.recordings.admission import Period


class RsaStudy(MeasuresStudy, EffectsStudy, frozen=True):
    searchlight: SearchlightSettings = SearchlightSettings()
    tested: tuple[str, ...] = ()  # measures, by name
    skipped: tuple[EffectKey, ...] = ()  # the epochs in which a tested measure is left out
    pair: tuple[EffectKey, EffectKey] | None = None  # see `compared`

    def testing_of(self, words: Mapping[str, str]) -> dict[str, object]:
        """The changes that tick measures, each in its word's epoch alone if there is one."""
        epochs = self.epochs
        others = (
            EffectKey(m, e) for m, w in words.items() if w in epochs for e in epochs if e != w
        )
        return {
            "tested": [*dict.fromkeys([*self.tested, *words])],
            "controls": [name for name in self.controls if name not in words],
            "skipped": [*(each for each in self.skipped if each.measure not in words), *others],
        }

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        def keys(effects: Sequence[EffectKey]) -> list[EffectKey]:
            return [EffectKey(new if name == old else name, epoch) for name, epoch in effects]

        return super().renaming_of(old, new) | {
            "tested": [new if name == old else name for name in self.tested],
            "skipped": keys(self.skipped),
            "pair": self.pair and keys(self.pair),
        }

    def removal_of(self, measure: str) -> dict[str, object]:
        return super().removal_of(measure) | {"tested": [n for n in self.tested if n != measure]}

    @property
    def period(self) -> Period:
        return self.searchlight.period

    @property
    def brain_settings(self) -> BrainSettings:
        return BrainSettings(
            searchlight=self.searchlight, group=self.group, item_test=self.item_test
        )

    @property
    def effects(self) -> list[EffectKey]:
        """Each tested measure, in each epoch that it is tested in."""
        epochs = self.epochs
        every = (EffectKey(measure, epoch) for measure in self.tested for epoch in epochs)
        # With one epoch there is no row to tick again, so nothing may stay skipped.
        return [effect for effect in every if len(epochs) == 1 or effect not in self.skipped]

    @property
    def fitted(self) -> list[EffectKey]:
        """What the searchlight fits: the effects, and what other analyses ask of it."""
        return self.effects

    @property
    def measures_in_use(self) -> list[str]:
        return [*self.tested, *self.controls, *(effect.measure for effect in self.fitted)]

    @property
    def compared(self) -> tuple[EffectKey, EffectKey] | None:
        """The two effects that the user chose, or else the first two that share an epoch."""
        effects = self.effects
        if self.pair and set(self.pair) <= set(effects):
            return self.pair
        pairs = combinations(effects, 2)
        return min(pairs, key=lambda pair: pair[0].epoch != pair[1].epoch, default=None)
