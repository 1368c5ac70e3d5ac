"""Loading a Hugging Face model to score words with. The last few are kept."""

from pathlib import Path

from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.model_files import model_stamps
from syntrace.analysis.models.words.scores import Scorer

_SMALL_BYTES = 700_000_000
# Several are kept, since a panel that lays models over one another asks each in turn.
_small, _large = Memo[Scorer](3), Memo[Scorer]()


def open_scorer(folder: Path, name: str, progress: Progress) -> Scorer:
    def load() -> Scorer:
        progress.update(0, f"Loading {name}")
        from syntrace.analysis.models.words.causal import CausalScorer
        from syntrace.analysis.models.words.masked import MaskedScorer
        from syntrace.analysis.models.words.network import WordNetwork

        network = WordNetwork(folder, name)
        return MaskedScorer(network) if network.masked else CausalScorer(network)

    stamps = model_stamps(folder)
    kept = _small if sum(stamp.size for stamp in stamps) < _SMALL_BYTES else _large
    return kept.get(stamps, load, progress)
