"""Which LSTM reads, after which warm-up. What is costly to prepare from it is kept for reuse."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import Stamp, digest, stamp_of
from syntrace.analysis.models.lasting_digests import lasting_digest
from syntrace.analysis.models.lstm.checkpoints import BUNDLED_MODEL, open_network
from syntrace.analysis.models.lstm.model import Lstm
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.texts import warm_up_tokens
from syntrace.analysis.models.lstm.traces import Traces, mean_traces
from syntrace.analysis.stimuli.sets import AgreementSet

_networks = Memo[Network]()
_traces = Memo[Traces](6)


@dataclass(frozen=True)
class LstmSource:
    model: Path | None  # None for the bundled one
    vocabulary: Path | None
    warm_up_text: str
    # As they were when this was made, so that what a panel keeps by source follows the files.
    files: tuple[Stamp, ...] = field(default=(), init=False)

    def __post_init__(self) -> None:
        with suppress(InputError):  # whatever opens the network says so
            object.__setattr__(self, "files", self._stamps())

    @cached_property
    def warm_up(self) -> tuple[str, ...]:
        return warm_up_tokens(self.warm_up_text)

    def model_digest(self) -> str:
        return digest([lasting_digest(stamp) for stamp in self._stamps()])

    def network(self, progress: Progress) -> Network:
        work = partial(open_network, self.model, self.vocabulary)
        return _networks.get(self._stamps(), work, progress)

    def open(self, progress: Progress) -> Lstm:
        return Lstm(self.network(progress), self.warm_up)

    def traces(self, items: AgreementSet, ablated: tuple[int, ...], progress: Progress) -> Traces:
        """The items must be aligned."""
        model, key = self.open(progress), (self._stamps(), self.warm_up, items.digest, ablated)
        return _traces.get(key, lambda: mean_traces(model, items, ablated, progress), progress)

    def _stamps(self) -> tuple[Stamp, ...]:
        return tuple(map(stamp_of, filter(None, (self.model or BUNDLED_MODEL, self.vocabulary))))
