"""`depths`, `probe-score` and `probe-train`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from syntrace.analysis.console.flags import (
    add_command,
    console_progress,
    make_folder,
    read_settings,
    say,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import read_table, write_table
from syntrace.analysis.machine.devices import telling_devices
from syntrace.analysis.models.transformer.depths import (
    DEFAULT_MODEL,
    DEPTH_COLUMNS,
    DepthReader,
    depth_rows,
    open_reader,
    probes_for,
)
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.probe_recipe import ProbeRecipe
from syntrace.analysis.models.transformer.probes import (
    LayerScore,
    best_of,
    read_probes,
    shipped_probes,
)

if TYPE_CHECKING:
    from syntrace.analysis.console.flags import Commands


def add_commands(commands: "Commands") -> None:
    depths = add_command(commands, "depths", "Write word-by-word parse depths.", _depths)
    depths.add_argument("sentences", type=Path, help="a table with id and sentence columns")
    score = add_command(commands, "probe-score", "Score a model's probes on a treebank.", _score)
    score.add_argument("treebank", type=Path, help="a CoNLL-U file")
    train = add_command(commands, "probe-train", "Train depth probes.", _train, ProbeRecipe)
    train.add_argument("treebank", type=Path, help="a CoNLL-U file to train on")
    train.add_argument("--dev", type=Path, help="a CoNLL-U file to score on; by default a tenth")
    for parser in (depths, score, train):
        parser.add_argument("--model", metavar="NAME", help="a Hugging Face name or a local folder")
    for parser in (depths, score):
        parser.add_argument("--probes", type=Path, metavar="FILE", help="made by probe-train")


def _reader(options: argparse.Namespace, progress: Progress) -> DepthReader:
    model, probes = options.model, options.probes and read_probes(options.probes)
    if model and Path(model).is_dir():
        from syntrace.analysis.models.transformer.encoder import Encoder

        encoder = Encoder(Path(model))
        made_for_it = (
            p for p in shipped_probes().values() if p.card.fingerprint == encoder.fingerprint
        )
        reader = DepthReader(encoder, probes or next(made_for_it, probes_for(DEFAULT_MODEL)), model)
    elif probes:
        reader = open_reader(probes, fetch_model(model, progress) if model else None, progress)
    else:
        reader = open_reader(probes_for(model or DEFAULT_MODEL), None, progress)
    reader.encoder.use_threads(options.threads)
    return reader


@telling_devices(say)
def _depths(options: argparse.Namespace) -> None:
    table = read_table(options.sentences)
    texts = table.texts("sentence")
    sentences = {i: tuple(t.split()) for i, t in zip(table.ids("id"), texts, strict=True)}
    if not sentences:
        raise InputError(f"{options.sentences} has a header but no sentences. Add some.")
    if "" in texts:
        place = table.place(texts.index(""), "sentence")
        raise InputError(f"{place}: the sentence is blank. Fill it in or delete the row.")
    make_folder(options.out)
    unfolded = _reader(options, console_progress()).unfold(sentences, console_progress())
    rows = (row for i, words in sentences.items() for row in depth_rows(i, words, unfolded[i]))
    write_table(options.out / "depths.tsv", DEPTH_COLUMNS, rows)
    say(f"Wrote {options.out / 'depths.tsv'}")


@telling_devices(say)
def _score(options: argparse.Namespace) -> None:
    from syntrace.analysis.models.transformer.scoring import scorable, score_probes
    from syntrace.analysis.models.transformer.treebank import read_treebank

    sentences = scorable(read_treebank(options.treebank), str(options.treebank))
    make_folder(options.out)
    reader, progress = _reader(options, console_progress()), console_progress()
    progress.update(0, f"Scoring {len(sentences):,} sentences")
    _report(options.out, score_probes(reader.encoder, reader.probes.maps, sentences, progress))


@telling_devices(say)
def _train(options: argparse.Namespace) -> None:
    from syntrace.analysis.models.transformer.probe_making import make_probes

    recipe, model = read_settings(ProbeRecipe, options), options.model or DEFAULT_MODEL
    make_folder(options.out)
    card = make_probes(
        Path(model) if Path(model).is_dir() else model,
        options.treebank,
        options.dev,
        options.out / "probes.safetensors",
        options.out / "cache",
        recipe,
        options.threads,
        console_progress(),
    )
    _report(options.out, card.scores)


def _report(out: Path, scores: tuple[LayerScore, ...]) -> None:
    rows = [list(score.model_dump().values()) for score in scores]
    write_table(out / "scores.tsv", list(LayerScore.model_fields), rows)
    best = best_of(scores)
    print(
        f"Best layer {best.layer}: root accuracy {best.root_accuracy:.3f}, "
        f"Spearman {best.spearman:.3f}"
    )
