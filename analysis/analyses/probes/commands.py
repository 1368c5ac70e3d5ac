"""`probe-score` and `probe-train`."""

import argparse
from pathlib import Path

from syntrace.analysis.analyses.bert.flags import add_model_flags, reader_from
from syntrace.analysis.analyses.probes.live import SCORE_COLUMNS, score_rows
from syntrace.analysis.console.flags import (
    Commands,
    add_command,
    console_progress,
    make_folder,
    read_settings,
    say,
)
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.machine.devices import telling_devices
from syntrace.analysis.models.transformer.depths import DEFAULT_MODEL
from syntrace.analysis.models.transformer.probe_recipe import ProbeRecipe
from syntrace.analysis.models.transformer.probes import NO_ARCS, LayerScore, best_of


def add_commands(commands: Commands) -> None:
    score = add_command(commands, "probe-score", "Score a model's probes on a treebank.", _score)
    score.add_argument("treebank", type=Path, help="a CoNLL-U file")
    train = add_command(
        commands, "probe-train", "Train depth and distance probes.", _train, ProbeRecipe
    )
    train.add_argument("treebank", type=Path, help="a CoNLL-U file to train on")
    train.add_argument("--dev", type=Path, help="a CoNLL-U file to score on; by default a tenth")
    add_model_flags(score)
    add_model_flags(train, probes=False)


@telling_devices(say)
def _score(options: argparse.Namespace) -> None:
    from syntrace.analysis.models.transformer.scoring import scorable, score_probes
    from syntrace.analysis.models.transformer.treebank import read_treebank

    sentences = scorable(read_treebank(options.treebank), str(options.treebank))
    make_folder(options.out)
    reader, progress = reader_from(options, console_progress()), console_progress()
    progress.update(0, f"Scoring {len(sentences):,} sentences")
    probes = reader.probes
    distances = probes.distances.maps if probes.distances else None
    _report(options.out, *score_probes(reader.encoder, probes.maps, distances, sentences, progress))


@telling_devices(say)
def _train(options: argparse.Namespace) -> None:
    from syntrace.analysis.models.transformer.probe_making import make_probes

    recipe, model = read_settings(ProbeRecipe, options), options.model or DEFAULT_MODEL
    make_folder(options.out)
    probes = make_probes(
        Path(model) if Path(model).is_dir() else model,
        options.treebank,
        options.dev,
        options.out / "probes.safetensors",
        options.out / "cache",
        recipe,
        options.threads,
        console_progress(),
    )
    _report(options.out, probes.card.scores, probes.for_arcs().card.uuas)


def _report(out: Path, scores: tuple[LayerScore, ...], uuas: tuple[float, ...]) -> None:
    write_table(out / "scores.tsv", SCORE_COLUMNS, score_rows(scores, uuas))
    best = best_of(scores)
    print(
        f"Best layer {best.layer}: root accuracy {best.root_accuracy:.3f}, "
        f"Spearman {best.spearman:.3f}"
    )
    if uuas:
        print(f"Best layer for arcs {uuas.index(max(uuas))}: UUAS {max(uuas):.3f}")
    else:
        say(NO_ARCS)
