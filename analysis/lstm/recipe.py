"""The settings of a training run, apart from the trainer so that reading them loads no torch."""

from dataclasses import asdict, dataclass

from syntrace.analysis.errors import InputError

BOUNDS: dict[str, tuple[float, float]] = {
    "embedding": (2, 2048),
    "width": (2, 2048),
    "layers": (1, 6),
    "vocabulary_size": (10, 200_000),
    "steps": (1, 10_000_000),
    "batch_size": (1, 1024),
    "window": (2, 256),
    "learning_rate": (1e-6, 1),
    "clipping": (0.001, 1000),
    "penalty": (0, 1),
    "dropout": (0, 0.9),
    "sampled_words": (16, 200_000),
    "extra_share": (0, 0.9),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True)
class Recipe:
    embedding: int = 64
    width: int = 64  # units in each layer
    layers: int = 2
    vocabulary_size: int = 10_000
    steps: int = 5_000
    batch_size: int = 32  # stretches of text read side by side
    window: int = 32  # tokens read of each, per step
    learning_rate: float = 0.01  # Adam's; it falls to zero over the last 30% of the steps
    clipping: float = 0.25  # of the gradient's norm
    penalty: float = 0.001  # on each unit's weights to other units; encourages local coding
    dropout: float = 0.0
    sampled_words: int = 512  # that stand in for the whole vocabulary in the softmax
    extra_share: float = 0.2  # of the tokens, where extra sentences are given
    seed: int = 0
    half_precision: bool = False  # of the saved file

    def __post_init__(self) -> None:
        values = asdict(self)
        for name, (low, high) in BOUNDS.items():
            if not low <= values[name] <= high:
                raise InputError(f"Set {name} between {low:,} and {high:,}, not {values[name]}.")
