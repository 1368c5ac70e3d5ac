"""How a study's lists are made."""

from typing import Literal

from syntrace.analysis.analyses.stimuli.state import DesignStudy
from syntrace.analysis.core.settings import Settings, seed_setting, setting

MOST_LISTS = 240


class ListSettings(Settings, frozen=True):
    factors: tuple[str, ...] = ("condition",)
    lists: int | None = setting(
        None,
        "Lists",
        "A multiple of the fewest that counterbalance. Each list has its own order.",
        blank="the fewest",
        ge=1,
        le=MOST_LISTS,
    )
    most_in_a_row: int = setting(
        3,
        "Most in a row",
        "No more trials of one condition than this follow each other. Fillers have no limit.",
        ge=1,
        le=100_000,
    )
    runs: Literal["end a run", "are skipped"] = setting(
        "end a run",
        "In a row, fillers",
        "If they are skipped, the limit holds among the experimental trials alone.",
    )
    gap: int = setting(
        0, "Fillers between", "The least gap between two experimental trials.", ge=0, le=100
    )
    fillers_first: int = setting(
        0, "Fillers first", "Before the first experimental trial.", ge=0, le=1000
    )
    seed: int = seed_setting("which list has which version, and each list's order", rare=False)


class ListsStudy(DesignStudy, frozen=True):
    lists: ListSettings = ListSettings()
    # A digest of the lists that were last exported, so that the report describes no others.
    exported_lists: str = ""

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        factors = tuple(new if name == old else name for name in self.lists.factors)
        return super().renaming_of(old, new) | {
            "lists": self.lists.model_copy(update={"factors": factors})
        }
