"""Which units of which model are switched off, and the random lesions that they are set against."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, product
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from syntrace.analysis.analyses.measures.lstm import Units, named_units, spelled_units, unit_ranges
from syntrace.analysis.analyses.words.scoring import model_layout
from syntrace.analysis.analyses.words.settings import ModelOrName, WordModel
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings, seed_setting, setting
from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.units.labels import Labels, label_ranges, named_labels
from syntrace.analysis.models.units.layout import MEANS_APART, Ablation, UnitLayout

THE_LSTM = WordModel(lstm=True)
_ENOUGH = 20  # random lesions, for a p below 0.05
_TRIES = 50  # for each group that is asked for

Group = tuple[int, ...]  # units by their numbers
_Pools = list[tuple[list[int], int]]  # units to draw from, and how many


class Lesioning(Settings, frozen=True):
    model: ModelOrName = setting(
        THE_LSTM, "Model", "Whose units are switched off.", exclude_if=lambda own: own == THE_LSTM
    )
    units: Units | Labels = setting(
        (1,), "Units", "Those to lesion: the LSTM's by number, and a transformer's as in L8H5."
    )
    ablation: Ablation = setting(
        "mean",
        "Ablation",
        "What stands in for a transformer's unit. The LSTM's always give zero.",
        exclude_if=lambda own: own == "mean",
    )
    random: int = setting(
        100,
        "Random lesions",
        "Groups of as many other units, of the same kinds and from the same layers. The least p "
        "is one over this number plus one.",
        ge=0,
        le=1000,
    )
    seed: int = seed_setting("the random lesions")

    @model_validator(mode="after")
    def _units_are_the_models(self) -> Self:
        if not self.units or isinstance(self.units[0], int) != self.model.lstm:
            raise ValueError("give the LSTM's units by number, and a transformer's as in L8H5")
        if self.model.lstm and self.ablation != "mean":
            raise ValueError("the LSTM's units always give zero, so leave out ablation")
        return self

    @property
    def lesioning(self) -> "Lesioning":
        """Without what a subclass adds."""
        return Lesioning(**{name: getattr(self, name) for name in Lesioning.model_fields})

    @property
    def unit_text(self) -> str:
        """As the user types them."""
        units: Any = self.units
        return unit_ranges(units) if self.model.lstm else label_ranges(units)

    @property
    def spelled_units(self) -> str:
        return spelled_units([*map(int, self.units)]) if self.model.lstm else self.unit_text

    @property
    def named_units(self) -> str:
        """Short, and with all that tells this lesion from another."""
        units: Any = self.units
        if self.model.lstm:
            return named_units(units)
        zeroed = " (zeroed)" if self.ablation == "zero" else ""
        return f"{self.model.title} {named_labels(units)}{zeroed}"

    @property
    def rerun(self) -> str:
        """For the methods, after what the intact model read and the words "It was"."""
        if self.model.lstm:
            return (
                "then rerun from the warm-up with all weights into and out of "
                f"{self.spelled_units} zeroed."
            )
        mean = f"its mean over all the word pieces that were read ({MEANS_APART})"
        return (
            f"then rerun with {self.unit_text} ablated (L is a layer, H a head, N a neuron, "
            "and attn and ffn whole blocks). At every position, each unit's part of the input to "
            f"its block's output projection was {mean if self.ablation == 'mean' else 'zero'}."
        )

    def out_of_reach(self, drawn: int, level: float) -> list[str]:
        """A warning, if so few random lesions can give no p below that level."""
        if (drawn + 1) * level > 1:
            return []
        why = ", which are all that there are," if drawn < self.random else ""
        return [f"With {counted(drawn, 'random lesion')}{why} no loss can reach p < {level:g}."]

    def keyed(self) -> Self:
        """As a task's settings."""
        return self.model_copy(update={"model": self.model.placeless})

    def drawn(self, lstm: LstmSource, progress: Progress, top: int | None = None) -> "Drawn":
        """It refuses units that the model lacks. No random lesion lies above layer `top`."""
        if self.model.lstm:
            own = tuple(map(int, self.units))
            groups = [own, *matched_lesions(lstm.network(progress), own, self.random, self.seed)]
            return Drawn(self, groups, [*map(spelled_units, groups)])
        layout = model_layout(self.model, progress)
        own = tuple(unit.number for unit in layout.read(self.unit_text, "The lesion"))
        others, reach = matched_units(layout, own, self.random, self.seed, top or layout.layers)
        names = [label_ranges([layout[n - 1].label for n in each]) for each in (own, *others)]
        return Drawn(self, [own, *others], names, reach)


@dataclass(frozen=True)
class Drawn:
    """The chosen lesion, and then the random ones."""

    lesioning: Lesioning
    groups: list[Group]
    names: list[str]
    reach: int = 0  # how many layers from a chosen unit its stand-in may lie

    @property
    def methods(self) -> str:
        if len(self.groups) == 1:
            return ""
        kinds = "" if self.lesioning.model.lstm else " of the same kinds"
        layers = "from the same layers"
        if self.reach:
            layers = (
                f"from within {counted(self.reach, 'layer')} of the chosen ones, whose own layers "
                f"hold fewer than {min(_ENOUGH, self.lesioning.random)} such groups"
            )
        return (
            f"The same was done for {counted(len(self.groups) - 1, 'distinct random group')} of as "
            f"many other units{kinds}, {layers} (seed {self.lesioning.seed})."
        )


def matched_lesions(network: Network, units: Sequence[int], count: int, seed: int) -> list[Group]:
    """Distinct groups of other units, with as many from each layer; all, if there are no more."""
    sizes = sorted(Counter(network.unit_place(unit)[0] for unit in units).items())
    pools = [(sorted({*network.layer_units(layer)} - {*units}), size) for layer, size in sizes]
    return _groups(pools, count, seed)


def matched_units(
    layout: UnitLayout, units: Sequence[int], count: int, seed: int, top: int
) -> tuple[list[Group], int]:
    """As `matched_lesions`, by kind too; and how many layers away it had to look.

    One head has only 11 others in a layer of GPT-2, and a block has none. No p could then reach
    0.05, so the nearest layers up to `top` lend theirs until it can.
    """
    chosen = [layout[number - 1] for number in units]
    sizes = sorted(Counter((unit.layer, unit.kind) for unit in chosen).items())

    def within(reach: int) -> _Pools:
        def pool(layer: int, kind: str) -> list[int]:
            each, numbers = layout.per_layer(kind), layout.numbers(kind)
            near = numbers[max(0, layer - 1 - reach) * each : min(top, layer + reach) * each]
            return sorted({*near} - {*units})

        return [(pool(*place), size) for place, size in sizes]

    needed = min(count, _ENOUGH)
    enough = (reach for reach in range(top) if len(_groups(within(reach), needed, seed)) == needed)
    reach = next(enough, top - 1)
    return _groups(within(reach), count, seed), reach


def _groups(pools: _Pools, count: int, seed: int) -> list[Group]:
    """Pools may overlap, but no group has a unit twice."""
    size, drawn = sum(own for _, own in pools), dict[Group, None]()
    if math.prod(math.comb(len(pool), own) for pool, own in pools) <= count:
        every = product(*(combinations(pool, own) for pool, own in pools))
        groups = (tuple(sorted(set(chain.from_iterable(parts)))) for parts in every)
        return [group for group in dict.fromkeys(groups) if len(group) == size]
    choose: Callable[..., np.ndarray] = np.random.default_rng(seed).choice
    arrays = [(np.array(pool), own) for pool, own in pools]
    for _ in range(_TRIES * count):
        group = np.empty(0, int)
        for pool, own in arrays:
            if len(free := np.setdiff1d(pool, group, assume_unique=True)) >= own:
                group = np.append(group, choose(free, own, replace=False))
        if len(group) == size:
            drawn[tuple(sorted(group.tolist()))] = None
        if len(drawn) == count:
            break
    return list(drawn)
