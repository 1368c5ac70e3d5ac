"""An LSTM after its warm-up, as a `LanguageModel`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.language_model import Unit, UnitActivity, numbered_units, unit_numbers
from syntrace.analysis.models.lstm.activity import Signal, record
from syntrace.analysis.models.lstm.margins import PreparedTries
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.stimuli.agreement_items import AgreementItem


@dataclass(frozen=True)
class Lstm:
    network: Network
    warm_up: tuple[str, ...]

    ranks_by_margin = False

    @property
    def name(self) -> str:
        return self.network.name

    @cached_property
    def units(self) -> tuple[Unit, ...]:
        """Their labels count across layers, as in the literature."""
        return tuple(
            Unit("unit", layer, index, str(number), number)
            for layer in range(1, len(self.network.layers) + 1)
            for index, number in enumerate(self.network.layer_units(layer), 1)
        )

    def numbers(self, kind: str) -> range:
        return range(1, len(self.units) + 1)

    def unknown(self, words: Iterable[str]) -> tuple[str, ...]:
        return self.network.unknown(words)

    def read_units(self, text: str, place: str) -> list[Unit]:
        return numbered_units(self, self.network.read_units(text, place))

    def activity(
        self,
        sentences: Sequence[tuple[str, ...]],
        units: Sequence[Unit],
        signal: str,
        progress: Progress,
    ) -> UnitActivity:
        signals, numbers = [cast(Signal, signal)], unit_numbers(units)
        found = record(self.network, sentences, self.warm_up, progress, (), signals, numbers)
        return UnitActivity(sentences, units, found[signals[0]])

    def prepare(self, items: Sequence[AgreementItem], progress: Progress) -> PreparedTries:
        return PreparedTries(self.network, self.warm_up, items, progress)
