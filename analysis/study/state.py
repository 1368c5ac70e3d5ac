"""Everything that the user has decided. Immutable, so a job or the undo history can hold one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Self

from pydantic import BaseModel, Field, FiniteFloat, InstanceOf, model_validator

from syntrace.analysis.bert.depths import DEFAULT_MODEL
from syntrace.analysis.bert.probes import shipped_probes
from syntrace.analysis.brain.recordings import Recording
from syntrace.analysis.steps.bert_source import BertSource
from syntrace.analysis.steps.comparison import Comparison
from syntrace.analysis.steps.depth import DepthMeasure
from syntrace.analysis.steps.group_settings import BrainSettings, GroupSettings, ItemSettings
from syntrace.analysis.steps.influence_settings import InfluenceSettings
from syntrace.analysis.steps.lesioned_layer import Lesion
from syntrace.analysis.steps.power import POWER
from syntrace.analysis.steps.power_settings import PowerSettings
from syntrace.analysis.steps.region_fit import RegionChoice
from syntrace.analysis.steps.searchlight_settings import SearchlightSettings
from syntrace.analysis.stimuli.item_sets import sets_of
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.stored_path import StoredPath
from syntrace.analysis.study.bert_state import BertState
from syntrace.analysis.study.brain_state import EffectKey, Reporting
from syntrace.analysis.study.lstm_state import LstmState
from syntrace.analysis.study.measure_kinds import AnyMeasure


class Study(BaseModel, frozen=True, extra="forbid"):
    description: str = ""
    items: InstanceOf[ItemTable] = Field(default=ItemTable(), exclude=True)  # saved as its own TSV
    propose_sets: bool = True  # for items that have none, from the words that they share
    real_values: dict[str, tuple[FiniteFloat, ...]] = {}  # by column: a 999 that is no code
    model: str = DEFAULT_MODEL
    model_folder: StoredPath | None = None
    probes: StoredPath | None = None  # None for the shipped ones
    bert: BertState = BertState()
    depth_measures: tuple[DepthMeasure, ...] = ()
    word_measures: tuple[AnyMeasure, ...] = ()
    recordings: tuple[Recording, ...] = ()
    included_anyway: tuple[str, ...] = ()  # participants who count although they have few items
    mesh: StoredPath | None = None  # None for the bundled fsaverage
    maps: tuple[StoredPath, ...] = ()  # source estimates opened only to be looked at
    tested: tuple[str, ...] = ()  # measures, by name
    controls: tuple[str, ...] = ()
    searchlight: SearchlightSettings = SearchlightSettings()
    group: GroupSettings = GroupSettings()
    skipped: tuple[EffectKey, ...] = ()  # the epochs in which a tested measure is left out
    item_test: ItemSettings = ItemSettings()
    reporting: Reporting = Reporting()
    regions: tuple[StoredPath, ...] = ()  # none for the mesh's own
    pair: tuple[EffectKey, EffectKey] | None = None  # see `compared`
    lesions: tuple[Lesion, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    region_fits: tuple[RegionChoice, ...] = ()
    influence: InfluenceSettings = InfluenceSettings()
    power: PowerSettings = PowerSettings()
    lstm: LstmState = Field(default_factory=LstmState)
    agreement: InstanceOf[AgreementSet] = Field(default=AgreementSet(), exclude=True)
    trees: InstanceOf[TreeSet] = Field(default=TreeSet(), exclude=True)
    wanted: tuple[str, ...] = ()  # by name, those steps that run only once they are asked for

    def model_post_init(self, _: object) -> None:
        # Whatever reads a column's numbers has only the table.
        if self.items.real_values != self.real_values:
            self.__dict__["items"] = replace(self.items, real_values=self.real_values)

    @model_validator(mode="after")
    def _has_probes(self) -> Self:
        if not self.probes and self.model not in shipped_probes():
            raise ValueError(f"this Syntrace has no probes for {self.model}")
        return self

    def edited(self, **changes: object) -> Self:
        return type(self)(**{**dict(self), **changes})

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
        """The changes by which a column's tests follow it to its new name."""

        def now(name: str) -> str:
            return new if name == old else name

        def keys(effects: Sequence[EffectKey]) -> list[EffectKey]:
            return [EffectKey(now(measure), epoch) for measure, epoch in effects]

        return {
            "real_values": {now(name): values for name, values in self.real_values.items()},
            "tested": [*map(now, self.tested)],
            "controls": [*map(now, self.controls)],
            "skipped": keys(self.skipped),
            "pair": self.pair and keys(self.pair),
            "power": self.power.model_copy(update={"measure": now(self.power.measure)}),
            "comparisons": [(now(c.one), now(c.other), c.epoch) for c in self.comparisons],
            "region_fits": [
                (now(c.measure), now(c.region) if c.from_clusters else c.region, *c[2:])
                for c in self.region_fits
            ],
        }

    def removal_of(self, measure: str) -> dict[str, object]:
        """The changes that take a model's measure out of the study."""
        # Its plan is put aside too, or the next run would simulate some other measure.
        plan = {
            "power": self.power.model_copy(update={"measure": ""}),
            "wanted": [step for step in self.wanted if step != POWER.name],
        }
        return {
            **(plan if self.power.measure == measure else {}),
            "depth_measures": [each for each in self.depth_measures if each.name != measure],
            "word_measures": [each for each in self.word_measures if each.name != measure],
            "tested": [name for name in self.tested if name != measure],
            "controls": [name for name in self.controls if name != measure],
            "comparisons": [each for each in self.comparisons if measure not in each[:2]],
            "region_fits": [each for each in self.region_fits if not each.uses(measure)],
        }

    @property
    def sets(self) -> Mapping[str, str]:
        """Each analysed item's set, by id."""
        return sets_of(self.items.analysed(), self.propose_sets)

    @property
    def brain_settings(self) -> BrainSettings:
        return BrainSettings(
            searchlight=self.searchlight, group=self.group, item_test=self.item_test
        )

    @property
    def bert_source(self) -> BertSource:
        return BertSource(self.model, self.model_folder, self.probes)

    @property
    def measure_names(self) -> list[str]:
        names = [m.name for m in self.depth_measures] + [m.name for m in self.word_measures]
        names += self.items.numeric_columns
        return list(dict.fromkeys([*names, *self.bert.constraint_names(self.items.role_names)]))

    @property
    def epochs(self) -> list[str]:
        return list(dict.fromkeys(recording.epoch for recording in self.recordings)) or [""]

    @property
    def effects(self) -> list[EffectKey]:
        """Each tested measure, in each epoch that it is tested in."""
        epochs = self.epochs
        every = (EffectKey(measure, epoch) for measure in self.tested for epoch in epochs)
        # With one epoch there is no row to tick again, so nothing may stay skipped.
        return [effect for effect in every if len(epochs) == 1 or effect not in self.skipped]

    @property
    def fitted(self) -> list[EffectKey]:
        """What the searchlight fits: the effects, and any other measure in a comparison."""
        compared = (EffectKey(name, each.epoch) for each in self.comparisons for name in each[:2])
        return list(dict.fromkeys([*self.effects, *compared]))

    @property
    def contrasts(self) -> list[EffectKey]:
        """The tests of lesions and of comparisons. They have clusters, but no fits of their own."""
        asked = [EffectKey(lesion.name, lesion.epoch) for lesion in self.lesions]
        return asked + [EffectKey(q.name, c.epoch) for c in self.comparisons for q in c.questions]

    @property
    def tests(self) -> list[EffectKey]:
        """Every test over the whole cortex that the study asks for."""
        return [*self.effects, *self.contrasts]

    @property
    def compared(self) -> tuple[EffectKey, EffectKey] | None:
        """The two effects that the user chose, or else the first two that share an epoch."""
        effects = self.effects
        if self.pair and set(self.pair) <= set(effects):
            return self.pair
        pairs = combinations(effects, 2)
        return min(pairs, key=lambda pair: pair[0].epoch != pair[1].epoch, default=None)

    @property
    def required_roles(self) -> set[str]:
        roles = {role for m in self.depth_measures for role in (m.heard, m.word) if role}
        roles |= {lesion.role for lesion in self.lesions}
        return roles.union(*(measure.roles for measure in self.word_measures))
