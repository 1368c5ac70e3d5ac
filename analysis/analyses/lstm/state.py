"""What the user has decided in the LSTM workspace."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, InstanceOf, PositiveInt

from syntrace.analysis.core.settings import Settings, seed_setting, setting
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.stored_path import StoredPath
from syntrace.analysis.models.lstm.recipe import Recipe
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.lstm.texts import default_warm_up
from syntrace.analysis.stimuli.agreement import read_agreement
from syntrace.analysis.stimuli.grammar import MAX_PER_CELL, MAX_SENTENCES, default_grammar
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.stimuli.templates import default_lexicon, default_templates
from syntrace.analysis.stimuli.trees import read_trees
from syntrace.analysis.study.state import BaseStudy

MOST_PINNED = 6
_TASK_HELP = "The agreement items to score; blank for all of them."


class SweepSettings(Settings, frozen=True):
    task: str = setting("", "Set", _TASK_HELP)


class CurveSettings(Settings, frozen=True):
    most: int = setting(10, "Units to remove", "How far the curve goes.", ge=1, le=10_000)
    seed: int = seed_setting("which items rank the units and which score them", rare=False)


class RandomGroupSettings(Settings, frozen=True):
    task: str = setting("", "Set", _TASK_HELP)
    groups: int = setting(
        1000, "Random groups", "Each as large as the tested one. Published: 1,000.", ge=1, le=10_000
    )
    seed: int = seed_setting("the random groups", rare=False)


class SyntaxSettings(Settings, frozen=True):
    seed: int = seed_setting("the sample, the folds and the untrained network", rare=False)


class AgreementRecipe(Settings, frozen=True):
    per_condition: int = setting(
        100, "Items per condition", "Every condition of a set gets as many.", ge=1, le=100_000
    )
    seed: int = seed_setting("the choice of words", rare=False)


class TreeRecipe(Settings, frozen=True):
    count: int = setting(
        200, "Sentences, at least", "Drawn by the grammar's weights.", ge=1, le=MAX_SENTENCES
    )
    per_cell: int = setting(
        60,
        "Words per cell",
        "Sentences are added until each position and depth of the balanced sample has this many "
        "words. The published sentences give 112.",
        ge=0,
        le=MAX_PER_CELL,
    )
    seed: int = seed_setting("the sentences", rare=False)


class LstmState(BaseModel, frozen=True, extra="forbid"):
    model: StoredPath | None = Field(default=None, title="LSTM")  # None for the bundled one
    vocabulary: StoredPath | None = Field(default=None, title="LSTM's vocabulary")
    # The texts are saved in full, so that a later default does not change the study.
    warm_up: str = Field(default_factory=default_warm_up)
    templates: str = Field(default_factory=default_templates)
    lexicon: str = Field(default_factory=default_lexicon)
    grammar: str = Field(default_factory=default_grammar)
    agreement_recipe: AgreementRecipe = AgreementRecipe()
    tree_recipe: TreeRecipe = TreeRecipe()
    training_texts: tuple[StoredPath, ...] = Field(default=(), title="Training text")
    training: Recipe = Recipe()
    ablated: tuple[PositiveInt, ...] = ()
    pinned: Annotated[tuple[PositiveInt, ...], Field(max_length=MOST_PINNED)] = ()
    sweep: SweepSettings = SweepSettings()
    curve: CurveSettings = CurveSettings()
    random_groups: RandomGroupSettings = RandomGroupSettings()
    syntax: SyntaxSettings = SyntaxSettings()

    @property
    def title(self) -> str:
        return "the LSTM"

    @property
    def source(self) -> LstmSource:
        return LstmSource(self.model, self.vocabulary, self.warm_up)

    def edited(self, **changes: object) -> "LstmState":
        return LstmState(**{**dict(self), **changes})


class LstmStudy(BaseStudy, frozen=True):
    lstm: LstmState = Field(default_factory=LstmState)
    agreement: InstanceOf[AgreementSet] = Field(default=AgreementSet(), exclude=True)
    trees: InstanceOf[TreeSet] = Field(default=TreeSet(), exclude=True)

    def with_files_read(self, changes: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        changes, notes = super().with_files_read(changes)
        if "agreement" in changes:
            found = read_agreement(Path(changes["agreement"]))
            changes = changes | {"agreement": AgreementSet(found.items)}
            if found.skipped:
                notes.append(f"Left out: {listed(found.skipped, 3)}")
        if "trees" in changes:
            changes = changes | {"trees": TreeSet(tuple(read_trees(Path(changes["trees"]))))}
        return changes, notes
