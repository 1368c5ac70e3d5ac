"""A loaded transformer whose layer-by-layer pass has been checked against its real one."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import torch

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.units.families import not_understood
from syntrace.analysis.models.units.layout import HEAD, NEURON
from syntrace.analysis.models.units.rows import ROLES, Rows
from syntrace.analysis.models.units.sentences import Speller
from syntrace.analysis.models.units.sites import Sites
from syntrace.analysis.models.units.stack import Stack
from syntrace.analysis.models.words.network import WordNetwork

T = TypeVar("T")

_TRIAL = ((5, 9, 4, 7, 3, 8, 6, 11), (5, 9, 4, 10, 6, 3))  # pieces; they begin alike
_ROUNDING = 0.01  # nats; a pass that is built otherwise differs by far more


class Reader:
    def __init__(self, network: WordNetwork, name: str, progress: Progress) -> None:
        self._network, self.name, self.masked = network, name, network.masked
        model = network.own_model(torch.device("cpu"), progress)
        self.sites = Sites(model, name)
        # Past a sliding window, a piece would no longer see all that precede it.
        limit = network.window(getattr(model.config, "sliding_window", None))
        self.speller = Speller(network, name, limit)
        try:
            alike = self.masked == self.sites.family.masked and self._agrees(model, limit, progress)
        except (AttributeError, IndexError, RuntimeError, TypeError) as error:
            reason = str(error).partition("\n")[0]
            raise not_understood(name, f"it is not built as usual ({reason})") from error
        if not alike:
            raise not_understood(name, "it does not compute as others of its architecture do")

    def run(self, work: Callable[[Stack], T], threads: int | None, progress: Progress) -> T:
        """`work` must be safe to repeat, and must return no tensor. Threads may run at once."""
        if threads:
            torch.set_num_threads(threads)

        def on(device: torch.device) -> T:
            with torch.no_grad():
                return work(Stack(self._network.own_model(device, progress), self.sites, progress))

        return Placement().run(on, progress)

    @torch.no_grad()
    def _agrees(self, model: Any, limit: int, progress: Progress) -> bool:
        """With a head and a neuron of every layer replaced, by hooks and by the stack."""
        stack, rows, layout = (
            Stack(model, self.sites, progress),
            Rows(self.masked),
            self.sites.layout,
        )
        trials = [own[:limit] for own in _TRIAL]
        paths = [rows.add(own) for own in trials]
        frame = stack.frame(rows, range(len(rows)))
        units = [
            layout.unit(kind, layer, 1 + layer % layout.per_layer(kind))
            for kind in (HEAD, NEURON)
            for layer in range(1, layout.layers + 1)
        ]
        random, widths = np.random.default_rng(0), self.sites.widths
        means = {
            site: random.normal(0, 0.1, (len(ROLES), widths[site.part])) for site in self.sites
        }
        changes = self.sites.replacements(units, means)
        states = stack.ending(stack.resumed(next(stack.walk(frame)), frame, changes))
        for trial, path in zip(trials, paths, strict=True):
            ids = torch.tensor([trial])
            with self.sites.ablating(units, means):
                real = model(ids, attention_mask=torch.ones_like(ids)).logits[0].log_softmax(1)
            for chosen, pieces in (real.max(1), real.median(1)):
                own = stack.logits(states[path], pieces) - stack.normalisers(states[path])
                if not (own - chosen).abs().max() < _ROUNDING:
                    return False
        return True
