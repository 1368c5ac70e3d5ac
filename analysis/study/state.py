"""Everything that the user has decided. Immutable, so a job or the undo history can hold one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, Field, FiniteFloat, InstanceOf

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.stored_path import StoredPath
from syntrace.analysis.recordings.admission import Period
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.store import natural_order
from syntrace.analysis.stimuli.categories import ColumnKind, qualified
from syntrace.analysis.stimuli.item_sets import sets_of
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.own_words import ONSET, OwnWords
from syntrace.analysis.stimuli.scripts import Script, script_of, segmented
from syntrace.analysis.study.figures import PaperFigure


# Only `Study` needs a schema. One for each class on the way to it would slow the start.
class BaseStudy(BaseModel, frozen=True, extra="forbid", defer_build=True):
    """The inputs. Each analysis adds its settings in a subclass, and `catalogue` joins those."""

    analysis: ClassVar[Any]  # the `Analysis` that a subclass declares

    description: str = ""
    items: InstanceOf[ItemTable] = Field(default=ItemTable(), exclude=True)  # saved as its own TSV
    own_words: InstanceOf[OwnWords] = Field(default=OwnWords(), exclude=True)  # likewise
    propose_sets: bool = True  # for items that have none, from the words that they share
    real_values: dict[str, tuple[FiniteFloat, ...]] = {}  # by column: a 999 that is no code
    # By a column's qualified name, such as "label (trial)", where the user has said what it holds.
    column_kinds: dict[str, ColumnKind] = Field(default={}, exclude_if=lambda kinds: not kinds)

    recordings: tuple[Recording, ...] = ()
    included_anyway: tuple[str, ...] = ()  # participants who count although they have few items
    excluded: tuple[str, ...] = Field(default=(), exclude_if=lambda names: not names)  # unticked
    mesh: StoredPath | None = Field(default=None, title="Mesh")  # None for the bundled fsaverage
    regions: tuple[StoredPath, ...] = Field(default=(), title="Regions")  # none for the mesh's own
    maps: tuple[StoredPath, ...] = Field(
        default=(), title="Source estimate"
    )  # source estimates opened only to be looked at

    wanted: tuple[str, ...] = ()  # by name, those steps that run only once they are asked for
    figures: tuple[PaperFigure, ...] = Field(default=(), exclude_if=lambda figures: not figures)

    @classmethod
    def analyses(cls) -> list[Any]:
        """The `Analysis` of each base, in the order of the plan and the report."""
        return [vars(base)["analysis"] for base in cls.__bases__]

    def model_post_init(self, _: object) -> None:
        # Whatever reads a column's numbers has only the table.
        if self.items.real_values != self.real_values:
            self.__dict__["items"] = replace(self.items, real_values=self.real_values)

    def edited(self, **changes: object) -> Self:
        return type(self)(**{**dict(self), **changes})

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        """The changes by which whatever uses a column follows it to its new name."""
        values = self.real_values.items()
        renamed = {qualified(old, "item"): qualified(new, "item")}
        return {
            "column_kinds": {renamed.get(name, name): k for name, k in self.column_kinds.items()},
            "real_values": {new if name == old else name: own for name, own in values},
            "figures": tuple(figure.with_measure_renamed(old, new) for figure in self.figures),
        }

    def removal_of(self, measure: str) -> dict[str, object]:
        """The changes that take a model's measure out of the study."""
        return {}

    def with_files_read(self, changes: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """A script's changes, with what each file holds in place of its path; and any warnings."""
        return changes, []

    @property
    def sets(self) -> Mapping[str, str]:
        """Each analysed item's set, by id."""
        return sets_of(self.items.analysed(), self.propose_sets)

    def word_onsets(self) -> Mapping[str, float]:
        """In ms from the start of the sentence's sound, by word id. NaN where unknown."""
        timed = ONSET in self.own_words.numeric_columns
        return self.own_words.numbers(ONSET, self.items) if timed else {}

    @property
    def story_parts(self) -> list[str]:
        """The ids of the items that some recording starts as a part of a story."""
        parts = {start.part for recording in self.recordings for start in recording.starts}
        return sorted(parts, key=natural_order)

    def story_scripts(self) -> dict[str, Script]:
        """Of those parts that are analysed, by id."""
        items = {item.id: item for item in self.items.analysed()}
        if not (parts := [items[name] for name in self.story_parts if name in items]):
            raise InputError(
                f"The stimuli hold no part of the story ({listed(self.story_parts) or 'none'}). "
                "Tick them in the Stimuli panel, or restore their ids."
            )
        onsets = self.word_onsets()
        return {own.item: own for own in segmented([script_of(item, onsets) for item in parts])}

    @property
    def epochs(self) -> list[str]:
        """Those in which measures of items are tested. A story beside sentences is not."""
        of_trials = [each.epoch for each in self.recordings if not each.story]
        return list(dict.fromkeys(of_trials)) or self.every_epoch

    @property
    def sentences(self) -> tuple[Item, ...]:
        """The analysed items, without the parts of a story that has other items beside it."""
        items, parts = self.items.analysed(), set(self.story_parts)
        return tuple(item for item in items if item.id not in parts) or items

    @property
    def every_epoch(self) -> list[str]:
        return list(dict.fromkeys(recording.epoch for recording in self.recordings)) or [""]

    @property
    def period(self) -> Period:
        """What everyone's trials must cover."""
        return Period()

    @property
    def required_roles(self) -> set[str]:
        return set()


S = TypeVar("S", bound=BaseStudy)
S_co = TypeVar("S_co", bound=BaseStudy, covariant=True)
