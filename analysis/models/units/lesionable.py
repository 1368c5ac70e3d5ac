"""A Hugging Face model whose units are watched, or switched off, as it reads some texts."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from torch import Tensor

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.language_model import Unit
from syntrace.analysis.models.units.rows import ROLES, means_by_role, roles_of
from syntrace.analysis.models.units.sites import Means, Site, Sites
from syntrace.analysis.models.words.batches import Batch
from syntrace.analysis.models.words.cutting import following_windows
from syntrace.analysis.models.words.network import WordNetwork
from syntrace.analysis.models.words.scores import Conventions, Words
from syntrace.analysis.models.words.states import pooled

_KEPT_BYTES = 2**29  # of the states that enter the lowest lesioned layer


class Lesionable:
    """For one thread. Read with its `network`; the one that it was made from stays intact."""

    def __init__(self, network: WordNetwork, name: str, progress: Progress) -> None:
        self.network, self._model = network.private(progress)
        self.sites = Sites(self._model, name)
        self._means: Means | None = None

    def prepare(
        self,
        units: Collection[Unit],
        mean_over: Sequence[Words] | None,
        conventions: Conventions,
        progress: Progress,
        top: int | None = None,
    ) -> None:
        """Once, with every unit that will be ablated. With no texts for their means, they give 0.

        From then on the layers below those units are read only once for a batch, and any above
        `top` never. So only the states from the lowest unit's layer to `top` mean anything.
        """
        layers = self._model.get_submodule(self.sites.family.layers)
        shortcuts = _Shortcuts(layers, min(unit.layer for unit in units) - 1, top or len(layers))
        self._model.base_model.register_forward_pre_hook(shortcuts.begin, with_kwargs=True)
        if mean_over is not None:
            self._means = self._means_at({*map(Site.of, units)}, mean_over, conventions, progress)

    @contextmanager
    def without(self, units: Collection[Unit]) -> Iterator[WordNetwork]:
        with self.sites.ablating(units, self._means):
            yield self.network

    def columns(self, unit: Unit) -> range:
        """Among the values at its site."""
        return range(self.sites.widths[Site.of(unit).part])[self.sites.columns(unit)]

    def activity(
        self,
        units: Sequence[Unit],
        texts: Sequence[Words],
        points: Sequence[tuple[int, int]],
        conventions: Conventions,
        threads: int,
        progress: Progress,
    ) -> np.ndarray:
        """(points, the units' columns in turn), as `network_states` gives a layer's."""
        wanted = [
            (site, [column for unit in own for column in self.columns(unit)])
            for site, own in groupby(units, Site.of)
        ]

        def read(batch: Batch, rows: np.ndarray, placement: Placement) -> list[np.ndarray]:
            with self.sites.recording({site for site, _ in wanted}) as found:
                self.network.read(batch, np.empty(0, int), len, placement, progress)
            parts = (found[site].flatten(0, 1)[:, own].cpu().numpy() for site, own in wanted)
            return [np.hstack([*parts])[rows]]

        states = pooled(self.network, texts, points, read, conventions, threads, progress)
        blank = np.full((len(points), sum(len(own) for _, own in wanted)), np.nan, np.float32)
        return states[0] if states else blank

    def _means_at(
        self, sites: set[Site], texts: Sequence[Words], conventions: Conventions, progress: Progress
    ) -> Means:
        """By role, over all the pieces that are read."""
        network, placement = self.network, Placement()
        room, totals = network.room(conventions.window), np.zeros(len(ROLES))
        pieces = [
            cut.ids[cut.edges[window.first] : cut.edges[window.scored.stop]]
            for cut in network.cutter.cut(texts)
            for window in following_windows(cut, room, 0)
        ]
        sequences = [[*network.opening, *own, *network.closing] for own in pieces]
        batches = [*(_unpadded(sequences) if network.masked else network.batches(sequences))]
        sums = {site: np.zeros((len(ROLES), self.sites.widths[site.part])) for site in sites}
        with self.sites.recording(sites) as found:
            for batch, part in progress.each(batches):
                counts = np.zeros((len(ROLES), batch.ids.size))
                for at in filter(len, batch.places.values()):
                    counts[roles_of(np.arange(len(at)), len(at), network.masked), at] += 1
                totals += counts.sum(axis=1)
                network.read(batch, np.empty(0, int), len, placement, part)
                for site, values in found.items():
                    sums[site] += counts @ values.flatten(0, 1).cpu().numpy()
        return {site: means_by_role(own, totals) for site, own in sums.items()}


def _unpadded(sequences: Sequence[Sequence[int]]) -> Iterator[Batch]:
    for number, ids in enumerate(sequences):
        yield Batch(np.array([ids]), {number: np.arange(len(ids))})


class _Shortcuts:
    """Stands in for the layers whose output is known already, or is not wanted."""

    def __init__(self, layers: Sequence[Any], shared: int, top: int) -> None:
        self._shared, self._top = shared, top
        self._kept: dict[object, Tensor] = {}  # the last shared layer's output, by batch
        self._batch: object = None
        self._room = _KEPT_BYTES
        for number, layer in enumerate(layers, 1):
            layer.forward = partial(self._forward, number, layer.forward)

    def begin(self, _: object, given: tuple[Tensor, ...], named: dict[str, Any]) -> None:
        ids = given[0] if given else named["input_ids"]
        positions = named.get("position_ids")  # with the ids, they tell which pieces see which
        own = (each.cpu().numpy().tobytes() for each in (ids, positions) if each is not None)
        self._batch = ids.shape, ids.device, *own

    def _forward(
        self, number: int, real: Callable[..., Tensor], states: Tensor, *rest: Any, **named: Any
    ) -> Tensor:
        if number > self._top:
            return states
        if number <= self._shared and self._batch in self._kept:
            return self._kept[self._batch]
        states = real(states, *rest, **named)
        if number == self._shared and states.nbytes <= self._room:
            self._kept[self._batch], self._room = states, self._room - states.nbytes
        return states
