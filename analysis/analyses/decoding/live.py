"""The subject's number, decoded from all units together and from each alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from syntrace.analysis.analyses.lstm.inputs import items_of
from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.decoding import across_time, each_unit_across_time
from syntrace.analysis.models.language_model import (
    LanguageModel,
    Unit,
    UnitActivity,
    numbered_units,
    unit_list,
    unit_numbers,
)
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.frames import Parts, from_one, long_table
from syntrace.analysis.study.snapshot import Snapshot

_READABLE = 0.75  # AUC


@dataclass(frozen=True, eq=False)
class Decoding:
    items: AgreementSet  # those that were decoded
    activity: UnitActivity
    together: np.ndarray  # (trained word, tested word) AUC
    each: np.ndarray  # (units, trained word, tested word) AUC

    @property
    def words(self) -> tuple[str, ...]:
        return self.items.sentences[0]

    @property
    def sample(self) -> str:
        kind = "incongruent items" if self.items.incongruent.items else "items"
        return f"{len(self.items.items):,} {kind}"

    @property
    def subject_word(self) -> int:
        """The first word at which number can be read at all, or else the first word."""
        return int(np.argmax(self.together.diagonal() > _READABLE))

    def ranking(self, word: int) -> dict[Unit, float]:
        """Best first, each unit's least AUC from the word trained at until just before the verb."""
        least = self.each[:, word, word : max(word + 1, len(self.words) - 1)].min(axis=1)
        return {self.activity.units[at]: least[at] for at in np.argsort(-least, kind="stable")}

    def without(
        self, chosen: Sequence[Unit], threads: int, progress: Progress
    ) -> np.ndarray | None:
        """As `together`, from the other units, if some are chosen and some are left."""
        if not chosen or not (others := [u for u in self.activity.units if u not in chosen]):
            return None
        return across_time(self.activity, self.items.plural, threads, progress, others)

    def maps(self, chosen: Sequence[Unit], without: np.ndarray | None) -> dict[str, np.ndarray]:
        """By name: of all units, of all but the chosen ones, and of each of those."""
        maps = {"All units": self.together}
        if without is not None:
            maps[f"All but {unit_list(chosen)}"] = without
        return maps | {f"Unit {unit}": self.each[unit.number - 1] for unit in chosen}


def numbered_items(items: AgreementSet) -> AgreementSet:
    """Those that can be decoded."""
    if not (items := items.aligned.numbered).items:
        raise InputError("This set's conditions do not give the subject's number. Choose another.")
    return items


def decode(
    model: LanguageModel, items: AgreementSet, signal: str, threads: int, progress: Progress
) -> Decoding:
    """On the incongruent items if there are any, so that the next noun cannot stand in."""
    if (items := numbered_items(items)).incongruent.items:
        items = items.incongruent
    activity = model.activity(items.sentences, model.units, signal, progress.part(0, 0.2))
    together = across_time(activity, items.plural, threads, progress.part(0.2, 0.7))
    each = each_unit_across_time(activity, items.plural, progress.part(0.7, 1))
    return Decoding(items, activity, together, each)


def decoding_tables(
    snapshot: Snapshot[LstmStudy],
    *,
    set: str,
    signal: Literal["cell", "hidden"] = "cell",
    without: tuple[int, ...] = (),
) -> Parts:
    items, threads, progress = items_of(snapshot.study, set), snapshot.threads, snapshot.progress
    model = snapshot.study.lstm.source.open(progress)
    chosen, found = numbered_units(model, without), decode(model, items, signal, threads, progress)
    together = {"auc": found.together}
    if (rest := found.without(chosen, threads, progress)) is not None:
        together["auc_without"] = rest
    words = dict.fromkeys(("trained_at", "tested_at"), from_one(found.together))
    return {
        "together": long_table(words, **together),
        "units": long_table({"unit": unit_numbers(model.units), **words}, auc=found.each),
    }
