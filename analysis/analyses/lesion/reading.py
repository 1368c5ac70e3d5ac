"""Reading texts once intact and once under each lesion, whichever the model."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from syntrace.analysis.analyses.lesion.lesioning import Drawn, Group
from syntrace.analysis.analyses.words.scoring import model_network
from syntrace.analysis.analyses.words.settings import WordSettings
from syntrace.analysis.core.progress import Progress

if TYPE_CHECKING:
    from syntrace.analysis.models.words.network import WordNetwork

T = TypeVar("T")


class Lesioned(NamedTuple):
    """What to read with: a transformer as it now is, or else the LSTM without those units."""

    network: "WordNetwork | None"
    ablated: Group


def under_each(
    drawn: Drawn,
    texts: Sequence[str],
    settings: WordSettings,
    read: Callable[[Lesioned, Progress], T],
    threads: int,
    progress: Progress,
    top: int | None = None,
) -> Iterator[T]:
    """Intact, and then under each of the lesions. No layer above `top` may be looked at."""
    model, groups = drawn.lesioning.model, [(), *drawn.groups]
    if model.lstm:
        yield from (read(Lesioned(None, group), part) for group, part in progress.each(groups))
        return
    import torch

    from syntrace.analysis.models.units.lesionable import Lesionable

    torch.set_num_threads(threads)
    own = Lesionable(model_network(model, progress.part(0, 0)), model.origin, progress)
    units = [[own.sites.layout[number - 1] for number in group] for group in groups]
    words = [tuple(text.split()) for text in texts] if drawn.lesioning.ablation == "mean" else None
    first = 1 / (1 + len(groups))
    progress.update(0, f"Lesioning {model.title}")
    every = {unit for group in units for unit in group}
    own.prepare(every, words, settings.conventions, progress.part(0, first), top)
    for group, part in progress.part(first, 1).each(units):
        with own.without(group) as network:
            found = read(Lesioned(network, ()), part)
        yield found
