"""From a model and a treebank to a file of probes, with their scores and controls."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.distance_probes import (
    DistanceCard,
    DistanceMaps,
    DistanceProbes,
    RandomUuas,
)
from syntrace.analysis.models.transformer.encoder import Encoder
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.probe_recipe import ProbeRecipe
from syntrace.analysis.models.transformer.probes import (
    ProbeCard,
    Probes,
    RandomControl,
    read_probes,
    write_probes,
)
from syntrace.analysis.models.transformer.scoring import (
    scorable,
    score_chain,
    score_position,
    score_probes,
)
from syntrace.analysis.models.transformer.training import (
    OnLoss,
    depth_fitting,
    distance_fitting,
    train_probes,
)
from syntrace.analysis.models.transformer.treebank import ParsedSentence, read_treebank, scheme_of

_HELD_OUT = 10  # every tenth sentence, where there is no second file
_CONTROL_SCORED = 600


def make_probes(
    model: str | Path,
    treebank: Path,
    dev: Path | None,
    target: Path,
    cache: Path,
    recipe: ProbeRecipe,
    threads: int,
    progress: Progress,
    on_loss: OnLoss = lambda epoch, loss: None,
) -> Probes:
    """`model` is a name on the Hugging Face hub, or a folder."""
    progress.update(0, "Reading the treebank")
    training = read_treebank(treebank)
    held_out = read_treebank(dev) if dev else training[::_HELD_OUT]
    held_out = scorable(held_out, str(dev or treebank))
    if not dev:
        del training[::_HELD_OUT]
    if not training or (dev and {s.words for s in held_out} <= {s.words for s in training}):
        raise InputError(
            f"Every sentence to score on is also in {treebank.name}, or it has no others. Choose "
            "another file to score on, or none, and a tenth is held out."
        )
    folder = model if isinstance(model, Path) else fetch_model(model, progress.part(0, 0.02))
    encoder = Encoder(folder)
    encoder.use_threads(threads)
    split = 0.02 + 0.98 / (1 + min(1, recipe.control_sentences / len(training)))
    main = progress.part(0.02, split)
    maps, distance_maps = _train(encoder, training, cache, recipe, main.part(0, 0.9), on_loss)
    main.update(0.9, "Scoring")
    scores, uuas = score_probes(encoder, maps, distance_maps, held_out, main.part(0.9, 1))
    fingerprint = encoder.fingerprint
    del encoder  # or two models would have to fit in the budget
    controls = _random_controls(folder, training, held_out, cache, recipe, progress.part(split, 1))
    card = ProbeCard(
        model=model.resolve().name if isinstance(model, Path) else model,
        fingerprint=fingerprint,
        trained_on=treebank.name,
        scored_on=dev.name if dev else f"a held-out tenth of {treebank.name}",
        settings=recipe.fitting,
        scores=scores,
        scheme=scheme_of(training),
        position=score_position(training, held_out),
        random=controls[0],
    )
    distance_card = DistanceCard(
        fingerprint=fingerprint,
        settings=recipe.distance_fitting,
        uuas=uuas,
        chain=score_chain(held_out),
        random=controls[1],
    )
    write_probes(target, card, maps, DistanceProbes(distance_card, distance_maps))
    return read_probes(target)


def control_samples(
    training: Sequence[ParsedSentence], held_out: Sequence[ParsedSentence], recipe: ProbeRecipe
) -> list[list[ParsedSentence]]:
    """Those of each that the model with random weights gets."""
    random = np.random.default_rng(recipe.seed)
    return [
        [sentences[at] for at in np.sort(random.permutation(len(sentences))[:most])]
        for sentences, most in ((training, recipe.control_sentences), (held_out, _CONTROL_SCORED))
    ]


def _train(
    encoder: Encoder,
    treebank: Sequence[ParsedSentence],
    cache: Path,
    recipe: ProbeRecipe,
    progress: Progress,
    on_loss: OnLoss = lambda epoch, loss: None,
) -> tuple[np.ndarray, DistanceMaps]:
    fittings = depth_fitting(treebank, recipe), distance_fitting(treebank, recipe)
    depth, distance = train_probes(
        encoder, treebank, fittings, cache, recipe.memory_gb, progress, on_loss
    )
    return depth, DistanceMaps.rounded(distance)


def _random_controls(
    folder: Path,
    training: Sequence[ParsedSentence],
    held_out: Sequence[ParsedSentence],
    cache: Path,
    recipe: ProbeRecipe,
    progress: Progress,
) -> tuple[RandomControl | None, RandomUuas | None]:
    if not recipe.control_sentences:
        return None, None
    progress.update(0, "The control with random weights")
    training, held_out = control_samples(training, held_out, recipe)
    encoder = Encoder(folder, random_seed=recipe.seed)
    maps = _train(encoder, training, cache, recipe, progress.part(0, 0.85))
    scores, uuas = score_probes(encoder, *maps, held_out, progress.part(0.85, 1))
    return (
        RandomControl(trained=len(training), scored=len(held_out), scores=scores),
        RandomUuas(trained=len(training), scored=len(held_out), uuas=uuas),
    )
