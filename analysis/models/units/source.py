"""Which transformer is studied and how it is ablated, and about how long that takes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import Stamp
from syntrace.analysis.models.transformer.hub import cached_folder, fetch_model
from syntrace.analysis.models.transformer.model_files import model_stamps
from syntrace.analysis.models.units.families import FAMILIES
from syntrace.analysis.models.units.layout import Ablation, UnitLayout, read_layout
from syntrace.analysis.models.units.model import Transformer
from syntrace.analysis.models.words.opening import open_word_network
from syntrace.analysis.stimuli.agreement_items import AgreementItem

if TYPE_CHECKING:
    from syntrace.analysis.models.units.reader import Reader

_OPERATIONS_A_SECOND = 7e10  # of one core with AVX2
_PIECES_PER_WORD, _VOCABULARY = 1.1, 50_000

_readers = Memo["Reader"]()


class NamedModel(Protocol):
    """A `WordModel` is one."""

    @property
    def model(self) -> str: ...

    @property
    def folder(self) -> Path | None: ...

    @property
    def title(self) -> str: ...


@dataclass(frozen=True)
class TransformerSource:
    model: NamedModel
    ablation: Ablation = "mean"
    # A folder's, as they were when this was made, so that what a panel keeps follows the files.
    files: tuple[Stamp, ...] = field(default=(), init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "files", model_stamps(self.model.folder))

    def layout(self) -> UnitLayout | None:
        """None until it has been downloaded. An architecture that is not understood is refused."""
        folder = self.model.folder or cached_folder(self.model.model)
        return read_layout(folder, self.model.title) if folder else None

    def open(self, progress: Progress) -> Transformer:
        """It downloads what is not here."""
        name = self.model.title
        folder = self.model.folder or fetch_model(self.model.model, progress)
        read_layout(folder, name)  # a refusal need not wait for the weights

        def load() -> "Reader":
            network = open_word_network(folder, name, progress)
            from syntrace.analysis.models.units.reader import Reader

            return Reader(network, name, progress)

        return Transformer(
            _readers.get((model_stamps(folder), name), load, progress), self.ablation
        )


def ablation_seconds(
    layout: UnitLayout, items: Sequence[AgreementItem], lowest_layers: Iterable[int], threads: int
) -> float:
    """Roughly, on the CPU, to score the items under each lesion, from its lowest layer."""
    family = FAMILIES[layout.model_type]
    contexts = {context for item in items for context in (item.context, item.wrong_context)}
    if family.masked:  # with its marks, the mask and a full stop
        rows = sum(len(context) + 4 for context in contexts if context)
    else:
        rows = len({context[: at + 1] for context in contexts for at in range(len(context))})
        rows += len(items)  # for the further pieces of their forms
    weights = layout.width * (4 * layout.width + (3 if family.gated else 2) * layout.neurons)
    passes = [1, 1, *lowest_layers]
    layers = sum(layout.layers + 1 - layer for layer in passes)
    output = len(passes) * 2 * len(items) * layout.width * _VOCABULARY
    products = weights * rows * _PIECES_PER_WORD * layers + output
    return 2 * products / (_OPERATIONS_A_SECOND * threads**0.7)
