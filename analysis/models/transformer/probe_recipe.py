"""The settings for training probes, apart from the trainer so that reading them loads no torch."""

from syntrace.analysis.core.settings import Settings, seed_setting, setting


class ProbeRecipe(Settings, frozen=True):
    memory_gb: float = setting(
        4.0,
        "Memory budget",
        "In GB, the model included. Word vectors that do not fit are read from disk in turn.",
        unit="GB",
        gt=0,
        le=4096,
    )
    epochs: int = setting(16, "Epochs for depth", "Passes over the treebank.", ge=1, le=1000)
    distance_epochs: int = setting(
        4, "Epochs for distance", "The same for the probes that give arcs.", ge=1, le=1000
    )
    control_sentences: int = setting(
        2000,
        "Sentences for control",
        "How many train the control, a model with random weights. 0 leaves it out.",
        ge=0,
        le=10_000_000,
    )
    rank: int = setting(16, "Rank for depth", "Rows of each depth probe.", rare=True, ge=1, le=1024)
    distance_rank: int = setting(
        96, "Rank for distance", "Rows of each distance probe.", rare=True, ge=1, le=1024
    )
    starts: int = setting(
        10,
        "Starts",
        "Depth probes trained and averaged per layer. Published: 10.",
        rare=True,
        ge=1,
        le=100,
    )
    seed: int = seed_setting("the starts, the batches and the control")

    @property
    def fitting(self) -> dict[str, float]:
        """What the depth probes depend on."""
        return self.model_dump(include={"rank", "starts", "epochs", "seed"})

    @property
    def distance_fitting(self) -> dict[str, float]:
        return {"rank": self.distance_rank, "epochs": self.distance_epochs, "seed": self.seed}
