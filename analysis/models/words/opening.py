"""Loading a Hugging Face model to read words with. The last few are kept."""

from pathlib import Path
from typing import TYPE_CHECKING

from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.model_files import model_stamps
from syntrace.analysis.models.words.scores import Scorer

if TYPE_CHECKING:
    from syntrace.analysis.models.words.network import WordNetwork

_SMALL_BYTES = 700_000_000
# Several are kept, since a panel that lays models over one another asks each in turn.
_small, _large = Memo["WordNetwork"](3), Memo["WordNetwork"]()


def open_word_network(
    folder: Path, name: str, progress: Progress, random_seed: int | None = None
) -> "WordNetwork":
    """With a seed it is untrained."""

    def load() -> "WordNetwork":
        progress.update(0, f"Loading {name}")
        from syntrace.analysis.models.words.network import WordNetwork

        return WordNetwork(folder, name, random_seed)

    stamps = model_stamps(folder)
    kept = _small if sum(stamp.size for stamp in stamps) < _SMALL_BYTES else _large
    return kept.get((stamps, random_seed), load, progress)


def scorer_of(network: "WordNetwork") -> Scorer:
    from syntrace.analysis.models.words.causal import CausalScorer
    from syntrace.analysis.models.words.masked import MaskedScorer

    return MaskedScorer(network) if network.masked else CausalScorer(network)
