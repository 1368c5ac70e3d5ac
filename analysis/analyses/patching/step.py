"""Patching as a stored result: its step, its task and its tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from syntrace.analysis.analyses.units.inputs import computing, described, transformer_task
from syntrace.analysis.analyses.units.names import OfTransformer, named_units, names_in
from syntrace.analysis.analyses.units.state import PatchSettings, UnitsStudy
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.units.layout import UnitLayout
from syntrace.analysis.models.units.model import Transformer
from syntrace.analysis.models.units.patching import Patching, patch
from syntrace.analysis.models.units.source import ablation_seconds
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.frames import Parts, rows_table
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task

COLUMNS = ("copied", "condition", "n", "position", "word", "restored")


@dataclass(frozen=True, eq=False)
class Patched(OfTransformer, Patching):
    @property
    def row_names(self) -> list[str]:
        """Units, or else layers; 0 is the embedding."""
        return [*map(str, names_in(self, self.units) or range(len(self.patched)))]


def _methods(settings: PatchSettings) -> str:
    copied = "the residual stream after each layer"
    if settings.units:
        copied = f"the activity of each of {', '.join(settings.units)}"
    return (
        f"At each word in turn, {copied} was copied from a sentence into its minimal pair. The "
        "share restored is the mean gain in the first sentence's margin, over the mean difference "
        f"between the two (at most {settings.pairs:,} pairs, seed {settings.seed})."
    )


PATCHING = Step("patching", 1, Patched, one_by_one(computing), _methods)


def patching_tasks(plan: Plan[UnitsStudy]) -> Iterator[Task]:
    if plan.study.transformer is None or PATCHING.name not in plan.study.wanted:
        return
    asked = plan.study.transformer.patching

    def compute(model: Transformer, items: AgreementSet, threads: int, bar: Progress) -> Patched:
        units = named_units(model, asked.units)
        found = patch(model, items.items, units, asked.pairs, asked.seed, threads, bar)
        pairs = counted(len(found.own), "pair")
        used = f'That used {model.name} and {pairs} of the set "{items.items[0].task}".'
        return Patched(**vars(found), **described(model, used))

    yield transformer_task(plan, PATCHING, asked, compute, {})


def patching_seconds(
    asked: PatchSettings, layout: UnitLayout, items: AgreementSet, threads: int
) -> float:
    """Roughly. A copy is followed through the layers above it and the words after it."""
    every = items.aligned.items
    rows, words = len(asked.units) or layout.layers, len(every[0].context)
    copies = [(layout.layers + 1) // 2] * rows * words
    # Pairs drawn at random share few words, so each costs what one item does alone.
    return min(asked.pairs, len(every)) * ablation_seconds(layout, every[:1], copies, threads)


def patching_rows(found: Patched) -> list[list[Any]]:
    """In the `COLUMNS`, for all pairs together and then for each condition's."""
    groups = {"all pairs": (len(found.own), found.restored())}
    for at, condition in enumerate(found.conditions):
        groups[condition.name] = int((found.condition_of == at).sum()), found.restored(at)
    return [
        [copied, name, count, position, word, share]
        for name, (count, shares) in groups.items()
        for copied, own in zip(found.row_names, shares.tolist(), strict=True)
        for position, (word, share) in enumerate(zip(found.words, own, strict=True), 1)
    ]


def patching_tables(found: Patched, *_: object) -> Parts:
    return {"shares": rows_table(COLUMNS, patching_rows(found))}
