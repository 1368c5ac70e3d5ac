"""Minimal pairs scored under any lesion. The layers below a lesion are computed only once."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.models.language_model import Unit
from syntrace.analysis.models.units.layout import Ablation
from syntrace.analysis.models.units.reader import Reader
from syntrace.analysis.models.units.rows import ROLES, means_by_role
from syntrace.analysis.models.units.sentences import Form
from syntrace.analysis.models.units.sites import PARTS, Means, Site
from syntrace.analysis.models.units.stack import Stack
from syntrace.analysis.models.units.terms import Terms, batched_terms
from syntrace.analysis.stimuli.agreement_items import AgreementItem

_LOPSIDED = 0.75  # the share of subjects of one number at which their mean still tells it


class _Intact(NamedTuple):
    margins: np.ndarray
    means: Means


class PreparedPairs:
    def __init__(
        self, reader: Reader, ablation: Ablation, items: Sequence[AgreementItem], progress: Progress
    ) -> None:
        self._reader, self._ablation, self._count = reader, ablation, len(items)
        pairs: list[list[Form]] = []
        for first in range(0, len(items), 1000):
            progress.check()
            pairs += reader.speller.pairs(items[first : first + 1000])
        self._batches: list[Terms] = []
        for batch in batched_terms(pairs, reader.masked):
            progress.check()
            self._batches.append(batch)
        self._kept = Memo[_Intact]()
        self.notes = [] if reader.masked else _nested_forms(items, pairs)
        if ablation == "mean":
            self.notes += _lopsided(items)

    def means(self, threads: int, progress: Progress) -> Means | None:
        """What stands in for ablated units; None for zero.

        The intact model's mean, by role, over all that it reads to predict a form's first piece.
        Each form of each item counts, however many of them share a position.
        """
        return self._intact(threads, progress).means if self._ablation == "mean" else None

    def log_probabilities(
        self, ablated: Collection[Unit], threads: int, progress: Progress
    ) -> np.ndarray:
        means = self.means(threads, progress.part(0, 0.5)) if ablated else None
        return self._sums([ablated], means, True, threads, progress.part(0.5, 1))[0]

    def margins(
        self, groups: Sequence[Collection[Unit]], threads: int, progress: Progress
    ) -> np.ndarray:
        lesions = [at for at, group in enumerate(groups) if group]
        first = 1 / (1 + len(lesions))
        intact = self._intact(threads, progress.part(0, first))
        margins = np.tile(intact.margins, (len(groups), 1))
        if lesions:
            chosen, means = [groups[at] for at in lesions], self.means(threads, progress)
            sums = self._sums(chosen, means, False, threads, progress.part(first, 1))
            margins[lesions] = sums[..., 0] - sums[..., 1]
        return margins

    def attribution(self, weights: np.ndarray, threads: int, progress: Progress) -> np.ndarray:
        """(layers, neurons) what ablating each would cost `weights` @ margins, to first order."""
        means, layout = self.means(threads, progress.part(0, 0.3)), self._reader.sites.layout
        batches = [batch for batch in self._batches if weights[batch.items].any()]

        def work(stack: Stack) -> np.ndarray:
            total = np.zeros((layout.layers, layout.neurons))
            for batch, _ in progress.part(0.3, 1).each(batches):
                total += _attribution(stack, batch, weights[batch.items], means)
            return total

        return self._reader.run(work, threads, progress)

    def _intact(self, threads: int, progress: Progress) -> _Intact:
        def work(stack: Stack) -> _Intact:
            margins, counts = np.empty(self._count), np.zeros(len(ROLES))
            sums = {s: np.zeros((len(ROLES), stack.sites.widths[s.part])) for s in stack.sites}
            for batch, _ in progress.each(self._batches):
                by_role = np.eye(len(ROLES))[:, batch.rows.roles()] * batch.shares
                shares, counts = stack.tensor(by_role), counts + by_role.sum(axis=1)
                for passed in stack.walk(stack.frame(batch.rows)):
                    for part in PARTS:
                        own = shares @ passed.at(part).double()
                        sums[Site(passed.layer, part)] += own.cpu().numpy()
                margins[batch.items] = batch.margins(stack, passed.output[stack.tensor(batch.read)])
            return _Intact(
                margins, {site: means_by_role(own, counts) for site, own in sums.items()}
            )

        return self._kept.get((), partial(self._reader.run, work, threads, progress), progress)

    def _sums(
        self,
        groups: Sequence[Collection[Unit]],
        means: Means | None,
        whole: bool,
        threads: int,
        progress: Progress,
    ) -> np.ndarray:
        """(groups, items, 2); see `Terms.sums`."""
        sites = self._reader.sites
        depth, starting = sites.layout.layers, defaultdict[int, list[int]](list)
        for at, group in enumerate(groups):
            starting[min([depth, *(unit.layer for unit in group)])].append(at)
        layers_to_run = sum((depth + 1 - layer) * len(own) for layer, own in starting.items())

        def work(stack: Stack) -> np.ndarray:
            sums = np.empty((len(groups), self._count, 2))
            for batch, part in progress.each(self._batches):
                frame, done = stack.frame(batch.rows, batch.read), 0
                for passed in stack.walk(frame):
                    for at in starting.get(passed.layer, ()):
                        output = stack.resumed(passed, frame, sites.replacements(groups[at], means))
                        sums[at, batch.items] = batch.sums(stack, output, whole)
                        done += depth + 1 - passed.layer
                        part.update(done / layers_to_run)
                    if done == layers_to_run:
                        break
            return sums

        return self._reader.run(work, threads, progress)


def _attribution(
    stack: Stack, batch: Terms, weights: np.ndarray, means: Means | None
) -> np.ndarray:
    """Each layer is run again on the way back, so that only one's workings are held at a time."""
    frame, found = stack.frame(batch.rows, batch.read), []
    *inputs, output = [frame.embedded, *(passed.output for passed in stack.walk(frame))]
    with torch.enable_grad():
        signed = stack.tensor(weights[batch.item] * (1 - 2 * batch.side))
        margin = signed @ batch.values(stack, output.requires_grad_())
        [slope] = torch.autograd.grad(margin, output)
        for layer in range(stack.depth, 0, -1):
            given = inputs.pop().requires_grad_()
            passed = stack.through(layer, given, frame, {})
            slope, own = torch.autograd.grad(passed.output, [given, passed.neurons], slope)
            change = passed.neurons.detach().double()
            if means is not None:
                change -= stack.tensor(means[Site(layer, "neurons")])[passed.attending.roles]
            found.append((own * change).sum(0).cpu().numpy())
    return np.array(found[::-1])


def _nested_forms(items: Sequence[AgreementItem], pairs: Sequence[Sequence[Form]]) -> list[str]:
    nested = []
    for item, pair in zip(items, pairs, strict=True):
        shorter, longer = sorted(([asked.piece for asked in form] for form in pair), key=len)
        if not item.wrong_context and longer[: len(shorter)] == shorter:
            nested.append("/".join(sorted((item.correct, item.wrong), key=len)))
    note = (
        f"In {counted(len(nested), 'item')}, one form's word pieces begin the other's, so the "
        f"shorter form always wins: {listed(dict.fromkeys(nested))}. Use other words."
    )
    return [note] if nested else []


def _lopsided(items: Sequence[AgreementItem]) -> list[str]:
    numbers = [item.subject_number for item in items if not item.wrong_context]
    for number in set(numbers) - {None}:
        if (share := numbers.count(number) / len(items)) >= _LOPSIDED:
            return [
                f"{share:.0%} of the subjects are {number}, so a unit's mean still says {number}, "
                "and mean ablation understates its part. Add items of the other number."
            ]
    return []
