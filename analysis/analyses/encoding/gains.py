"""What some vectors add at each place and time, as a table of participants and sets."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from syntrace.analysis.analyses.encoding.folds import Split
from syntrace.analysis.analyses.encoding.trials import Cohort, Part
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.gains import tested_gains
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
from syntrace.analysis.stats.encoding_scores import set_shares
from syntrace.analysis.stats.fitting import numbered

if TYPE_CHECKING:
    from syntrace.analysis.stats.gains import SegmentTable

PARTIAL_R = "partial r"
_TABLE_VALUES, _ALWAYS_KEPT = 2**25, 60  # in one participant's table; and sets


def tested_sets(split: Split, points: int) -> np.ndarray:
    """(words,). Where a table of all the sets would be large, neighbours in a fold are joined."""
    count, most = split.set_of.max() + 1, max(_ALWAYS_KEPT, _TABLE_VALUES // points)
    joined = split.set_of * min(most, count) // count
    return numbered(zip(split.fold_of.tolist(), joined.tolist(), strict=True))


def set_noun(split: Split) -> Literal["segment", "set"]:
    return "segment" if split.is_story else "set"


class Tables:
    """Of some sets of vectors, side by side. Participants are read one at a time."""

    def __init__(self, cohort: Cohort) -> None:
        places, times = cohort.bins.shape
        self._cohort, self._set_of = cohort, tested_sets(cohort.split, places * times)
        self.sets = int(self._set_of.max()) + 1
        self.notes, self.trials = list(cohort.notes), list[int]()
        if self.sets < (every := cohort.split.set_of.max() + 1):
            noun = set_noun(cohort.split)
            self.notes.append(
                f"To fit in memory, {counted(every, noun)} were tested as {self.sets}."
            )

    def blank(self) -> "SegmentTable":
        from syntrace.analysis.stats.gains import SegmentTable

        return SegmentTable(len(self._cohort.people), self.sets, self._cohort.bins.shape)

    def next_person(
        self,
        features: list[np.ndarray],
        progress: Progress,
        also: Callable[[Part, Progress], None] | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """(features, sets, places, times) partial r, and the sets' counts of trials.

        Each of `features` is (folds, words, components). `also` sees what is read.
        """
        cohort, counts = self._cohort, np.zeros(self.sets, int)
        person = cohort.people[len(self.trials)]
        found = np.zeros((len(features), self.sets, *cohort.bins.shape), np.float32)
        progress.update(0, f"Encoding model: {person.observed.name}")
        for part, rest in cohort.parts(person, progress):
            set_of = self._set_of[part.words]
            for table, own in zip(found, features, strict=True):
                shares = set_shares(part.held, own[:, part.words], set_of, self.sets, rest)
                table[:, :, part.times] = shares
            found[:, :, part.dead] = np.nan
            counts = np.maximum(counts, np.bincount(set_of, minlength=self.sets))
            self.notes += [note for note in part.notes if note not in self.notes]
            if also:
                also(part, rest)
            del part
        self.trials.append(int(counts.sum()))
        found *= (counts.sum() / np.maximum(counts, 1))[:, None, None]
        return found, counts

    def tested(
        self,
        table: "SegmentTable",
        settings: tuple[GroupSettings, ItemSettings],
        threads: int,
        progress: Progress,
    ) -> dict[str, Any]:
        """The fields of `Gains` but its quantity, once a `SegmentTable` has everyone."""
        cohort = self._cohort
        people, bins, noun = cohort.participants, cohort.bins, set_noun(cohort.split)
        where = people[0].space, bins.frame.vertices, [each.name for each in people]
        return {
            **tested_gains(table.estimate(), *where, settings, self.notes, threads, progress, noun),
            "start_ms": bins.start_ms,
            "step_ms": bins.step_ms,
            "simulated": any(each.contents.simulated for each in people),
            "items": cohort.items,
            "by_word": all(each.match.by_word for each in people),
            "trials": self.trials,
            "unit": PARTIAL_R,
        }
