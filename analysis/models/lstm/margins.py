"""Agreement items scored under lesions, with each beginning and each spared layer read once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import single_threaded_blas, spread
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.language_model import Unit, unit_numbers
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.prefixes import Trie, build_tries
from syntrace.analysis.models.lstm.recurrence import (
    Inputs,
    Lesion,
    State,
    chosen_log_probabilities,
    last_hidden,
    layer_inputs,
    silenced,
    warmed_states,
)
from syntrace.analysis.stimuli.agreement_items import AgreementItem

if TYPE_CHECKING:
    import torch

_LESIONS_WARMED_TOGETHER = 128  # never depends on the threads, or the rounding would
_KEPT_BYTES = 500 * 10**6  # of intact inputs; the rest are computed anew for each lesion
_WORTH_A_GPU = 10**11  # multiplications; the CPU does fewer in the time that torch takes to load
_GPU_VALUES = 2**26  # hidden values held at a time, which takes up to about 3 GB in all


@dataclass(frozen=True, eq=False)
class _Batch:
    trie: Trie
    intact_inputs: Sequence[Inputs]
    items: np.ndarray  # (members,)


@dataclass(frozen=True, eq=False)
class _Halves(_Batch):
    """The prefixes of two-prefix items. Each has its own softmax, so nothing cancels."""

    sides: np.ndarray  # (members,) 0 for the good prefix and 1 for the bad


@dataclass(frozen=True, eq=False)
class _Wholes(_Batch):
    # The softmax's denominator cancels in a margin, leaving the difference of two output rows.
    contrasts: np.ndarray  # (distinct verb pairs, width)
    contrast_of: np.ndarray  # (members,)


class PreparedTries:
    """The LSTM's `PreparedItems`."""

    notes = ()

    def __init__(
        self,
        network: Network,
        warm_up: Sequence[str],
        items: Sequence[AgreementItem],
        progress: Progress,
    ) -> None:
        self.network, self.warm_up, self.items = network, warm_up, tuple(items)
        self._verbs = np.array([network.ids((item.correct, item.wrong)) for item in self.items])
        self._offsets = np.subtract(*network.output_bias[self._verbs.T])
        with single_threaded_blas():
            self._wholes, self._halves = self._prepare(progress)

    def _prepare(self, progress: Progress) -> tuple[list[_Wholes], list[_Halves]]:
        network, wholes, halves, kept = self.network, [], [], 0
        [starts] = warmed_states(network, self.warm_up, [()], progress)
        apart = np.array([bool(item.wrong_context) for item in self.items])
        one, two = np.flatnonzero(~apart), np.flatnonzero(apart)
        shared = build_tries([network.ids(self.items[at].context) for at in one])
        prefixes = (p for at in two for p in (self.items[at].context, self.items[at].wrong_context))
        tries = [*shared, *build_tries([*map(network.ids, prefixes)])]
        for trie, _ in progress.each(tries):
            inputs = layer_inputs(network, trie, starts, progress) if kept < _KEPT_BYTES else []
            kept += sum(layer.table.nbytes for layer in inputs)
            if trie in shared:
                items = one[trie.members]
                pairs, pair_of = np.unique(self._verbs[items], axis=0, return_inverse=True)
                contrasts = np.subtract(*network.output_weights[pairs.T])
                wholes.append(_Wholes(trie, inputs, items, contrasts, pair_of.ravel()))
            else:
                halves.append(_Halves(trie, inputs, two[trie.members // 2], trie.members % 2))
        return wholes, halves

    def margins(
        self, groups: Sequence[Collection[Unit]], threads: int, progress: Progress
    ) -> np.ndarray:
        """(groups, items) log p(correct) - log p(wrong), in nats, without each group of units."""
        lesions = [unit_numbers(group) for group in groups]
        margins = np.zeros((len(lesions), len(self.items)), np.float32)
        done = 0

        def on_gpu(device: "torch.device") -> None:
            from syntrace.analysis.models.lstm.gpu_margins import Reading

            nonlocal done
            rows = max(len(batch.trie.word_of) + len(batch.trie.ends) for batch in self._wholes)
            size = max(1, _GPU_VALUES // (rows * self.network.units))
            while some := lesions[done : done + size]:
                reading = Reading(self.network, self.warm_up, some, device, progress)
                for batch in self._wholes:
                    contrasts = batch.contrasts[batch.contrast_of]
                    margins[done:][:size, batch.items] = reading.margins(batch.trie, contrasts)
                done += len(some)
                progress.update(done / len(lesions))

        def on_cpu() -> None:
            rest = progress.part(done / max(1, len(lesions)), 1)
            self._score_each(lesions[done:], margins[done:], threads, rest)

        nodes = sum(len(batch.trie.word_of) for batch in self._wholes)
        weights = sum(layer.w_hh.size for layer in self.network.layers)
        if self._halves or len(lesions) * nodes * weights < _WORTH_A_GPU:
            on_cpu()
        else:
            Placement().run(on_gpu, progress, on_cpu)
        margins += self._offsets
        return margins

    def _score_each(
        self, lesions: Sequence[Lesion], margins: np.ndarray, threads: int, progress: Progress
    ) -> None:
        starts = self._warm(lesions, threads, progress.part(0, 0.2))

        def score(row: int) -> None:
            for batch in self._wholes:
                hidden = self._hidden(batch, starts[row], lesions[row], progress)
                margins[row, batch.items] = np.einsum(
                    "iu,iu->i", hidden[batch.trie.ends], batch.contrasts[batch.contrast_of]
                )
            for half in self._halves:
                found = self._of_halves(half, starts[row], lesions[row], progress)
                np.add.at(margins[row], half.items, np.where(half.sides, -found, found))

        spread(score, range(len(lesions)), threads, progress.part(0.2, 1))

    def log_probabilities(
        self, ablated: Collection[Unit], threads: int, progress: Progress
    ) -> np.ndarray:
        """(items, 2): of the correct and the wrong form, by a softmax over all words."""
        lesion = unit_numbers(ablated)
        found = np.empty((len(self.items), 2), np.float32)
        [starts] = self._warm([lesion], 1, progress.part(0, 0.05))

        def score(batch: _Batch) -> None:
            if isinstance(batch, _Halves):
                found[batch.items, batch.sides] = self._of_halves(batch, starts, lesion, progress)
                return
            hidden = self._hidden(batch, starts, lesion, progress)
            rows, verbs = batch.trie.ends.repeat(2), self._verbs[batch.items].ravel()
            both = chosen_log_probabilities(self.network, hidden, rows, verbs, progress)
            found[batch.items] = both.reshape(-1, 2)

        spread(score, [*self._wholes, *self._halves], threads, progress.part(0.05, 1))
        return found

    def _of_halves(
        self, batch: _Halves, starts: Sequence[State], lesion: Lesion, progress: Progress
    ) -> np.ndarray:
        """(members,) the log probability of the shared word after each prefix."""
        hidden, words = self._hidden(batch, starts, lesion, progress), self._verbs[batch.items, 0]
        return chosen_log_probabilities(self.network, hidden, batch.trie.ends, words, progress)

    def _hidden(
        self, batch: _Batch, starts: Sequence[State], lesion: Lesion, progress: Progress
    ) -> np.ndarray:
        return last_hidden(self.network, batch.trie, starts, lesion, progress, batch.intact_inputs)

    def _warm(
        self, lesions: Sequence[Lesion], threads: int, progress: Progress
    ) -> list[list[State]]:
        # Lesions that spare the same lower layers go together and share those layers' work.
        spared = [[not len(units) for units in silenced(self.network, one)] for one in lesions]
        order = sorted(range(len(lesions)), key=spared.__getitem__)
        size = _LESIONS_WARMED_TOGETHER
        starts: list[list[State]] = [[] for _ in lesions]

        def warm(rows: list[int]) -> None:
            states = warmed_states(self.network, self.warm_up, [lesions[r] for r in rows], progress)
            for row, state in zip(rows, states, strict=True):
                starts[row] = state

        batches = [order[at : at + size] for at in range(0, len(order), size)]
        spread(warm, batches, threads, progress)
        return starts
