"""The settings of a training run, apart from the trainer so that reading them loads no torch."""

from syntrace.analysis.core.settings import Settings, seed_setting, setting


class Recipe(Settings, frozen=True):
    width: int = setting(64, "Units per layer", "The published model has 650.", ge=2, le=2048)
    layers: int = setting(2, "Layers", "The published model has 2.", ge=1, le=6)
    vocabulary_size: int = setting(
        10_000, "Vocabulary", "The commonest words; others are read as <unk>.", ge=10, le=200_000
    )
    steps: int = setting(5_000, "Steps", "Updates of the weights.", ge=1, le=10_000_000)
    penalty: float = setting(
        0.001,
        "Sparsity penalty",
        "On each unit's weights to other units. It encourages single units to carry a feature, "
        "so report it with any such finding. The published model has none.",
        ge=0,
        le=1,
    )
    embedding: int = setting(64, "Embedding", "Numbers per word.", rare=True, ge=2, le=2048)
    batch_size: int = setting(
        32, "Batch size", "Stretches of text read side by side.", rare=True, ge=1, le=1024
    )
    window: int = setting(
        32, "Window", "Tokens read of each stretch, per step.", rare=True, ge=2, le=256
    )
    learning_rate: float = setting(
        0.01,
        "Learning rate",
        "Adam's. It falls to zero over the last 30% of the steps.",
        rare=True,
        ge=1e-6,
        le=1,
    )
    clipping: float = setting(
        0.25, "Clipping", "The gradient's largest norm.", rare=True, ge=0.001, le=1000
    )
    dropout: float = setting(
        0.0, "Dropout", "The share of activity dropped between layers.", rare=True, ge=0, le=0.9
    )
    sampled_words: int = setting(
        512,
        "Sampled words",
        "Words that stand in for the whole vocabulary in the softmax.",
        rare=True,
        ge=16,
        le=200_000,
    )
    seed: int = seed_setting("the first weights and the order of the sentences")
