"""`agreement`, `sweep` and `tree-depth`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.analyses.lstm.steps import SyntaxRequest, SyntaxSettings, regress
from syntrace.analysis.console.flags import (
    add_command,
    console_progress,
    make_folder,
    read_settings,
    say,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.io.text_files import read_text
from syntrace.analysis.machine.devices import telling_devices
from syntrace.analysis.models.ablation import sweep
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.lstm.syntax import DepthRegression
from syntrace.analysis.models.lstm.texts import DEFAULT_WARM_UP
from syntrace.analysis.stimuli.agreement import AgreementItem, read_agreement
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.stimuli.trees import read_trees

if TYPE_CHECKING:
    from syntrace.analysis.console.flags import Commands


def add_commands(commands: "Commands") -> None:
    agreement = add_command(commands, "agreement", "Score an LSTM's agreement.", _agreement)
    agreement.add_argument("--ablate", metavar="776,988", help="units to switch off, from 1")
    each = add_command(commands, "sweep", "Ablate each unit of an LSTM in turn.", _sweep)
    each.add_argument("--units", metavar="1-20,776", help="by default, every unit")
    depth = add_command(
        commands, "tree-depth", "Regress tree depth on activity.", _tree_depth, SyntaxSettings
    )
    depth.add_argument("trees", type=Path, help="lines of: sentence | tree")
    for parser in (agreement, each):
        parser.add_argument(
            "items", type=Path, help="four columns, .text with .gold, or BLiMP's JSON Lines"
        )
    for parser in (agreement, each, depth):
        parser.add_argument(
            "--model", type=Path, metavar="FILE", help="by default, the bundled one"
        )
        parser.add_argument("--vocab", type=Path, metavar="FILE", help="its words, one a line")
        parser.add_argument("--warm-up", type=Path, metavar="FILE", help="one sentence a line")


def _source(options: argparse.Namespace) -> LstmSource:
    source = LstmSource(options.model, options.vocab, read_text(options.warm_up or DEFAULT_WARM_UP))
    source.network(Progress())  # so that a bad file is refused before anything is written
    if options.model is None:
        say("Using the small bundled LSTM, which is not the published model.")
    return source


def _scorer(options: argparse.Namespace, source: LstmSource) -> AgreementScorer[AgreementItem]:
    found = read_agreement(options.items)
    if found.skipped:
        say(f"Warning: {counted(len(found.skipped), 'pair')} skipped: {listed(found.skipped, 3)}")
    try:
        scorer = source.scorer(AgreementSet(found.items), console_progress())
    except InputError as error:
        raise InputError(f"{options.items.name}: {error}") from error
    for warning in scorer.warnings():
        say(f"Warning: {warning}")
    make_folder(options.out)
    # Even with no rows, or an earlier run's list would pass for this one's.
    write_table(options.out / "skipped.tsv", ["reason"], ([why] for why in found.skipped))
    return scorer


def _agreement(options: argparse.Namespace) -> None:
    source = _source(options)
    network = source.network(Progress())
    ablated = network.read_units(options.ablate, "--ablate") if options.ablate else []
    scorer = _scorer(options, source)
    found = scorer.log_probabilities(ablated, options.threads, console_progress())
    write_table(
        options.out / "items.tsv",
        ["id", "condition", "logp_correct", "logp_wrong", "task"],
        (
            [item.id, item.condition, correct, wrong, item.task]
            for item, (correct, wrong) in zip(scorer.items, found.tolist(), strict=True)
        ),
    )
    scores = scorer.scores(found[:, 0] - found[:, 1])
    write_table(
        options.out / "accuracy.tsv",
        ["condition", "n", "accuracy", "ci_low", "ci_high", "margin", "task"],
        ([s.condition, s.n, s.accuracy, s.low, s.high, s.margin, s.task] for s in scores),
    )
    for score in scores:
        print(f"{score.task} {score.condition}: {score.accuracy:.1%} of {score.n:,}")


@telling_devices(say)
def _sweep(options: argparse.Namespace) -> None:
    source = _source(options)
    network = source.network(Progress())
    units = None if options.units is None else network.read_units(options.units, "--units")
    swept = sweep(_scorer(options, source), units, options.threads, console_progress())
    write_table(
        options.out / "sweep.tsv",
        ["unit", "condition", "accuracy", "intact_accuracy", "margin", "intact_margin", "task"],
        (
            [
                unit,
                condition.name,
                swept.accuracy[row, column],
                swept.intact_accuracy[column],
                swept.margin[row, column],
                swept.intact_margin[column],
                condition.task,
            ]
            for row, unit in enumerate(swept.units.tolist())
            for column, condition in enumerate(swept.conditions)
        ),
    )
    found = listed(map(str, swept.number_units), 20) or "none"
    print(f"Units whose loss costs more than 10 points in some condition above chance: {found}")


def _tree_depth(options: argparse.Namespace) -> None:
    settings = read_settings(SyntaxSettings, options)
    trees, source = read_trees(options.trees), _source(options)
    write_table(
        options.out / "words.tsv",
        ["sentence", "position", "word", "depth", "brackets"],
        (
            [number, position, *cells]
            for number, tree in enumerate(trees, 1)
            for position, cells in enumerate(
                zip(tree.words, tree.depths, tree.brackets, strict=True), 1
            )
        ),
    )
    try:
        request = SyntaxRequest(source, TreeSet(tuple(trees)))
        fit = regress(settings, request, options.threads, console_progress())
    except InputError as error:
        raise InputError(f"{options.trees.name}: {error}") from error
    _report_depth(options.out, fit)


def _report_depth(out: Path, fit: DepthRegression) -> None:
    balanced = f"Used a sample of {len(fit.predicted):,} words, balanced for position and depth."
    say(f"Warning: {fit.warning}" if fit.warning else balanced)
    say(f"Word frequency was counted in {fit.frequency_source}.")
    if unknown := fit.unknown_words:
        say(f"Warning: {counted(len(unknown), 'unknown word')} read as <unk>: {listed(unknown)}.")
    folds = zip(fit.r2, fit.untrained_r2, fit.frequency_r2, fit.penalties, strict=True)
    write_table(
        out / "folds.tsv",
        ["fold", "r2", "untrained_r2", "frequency_r2", "penalty"],
        ([fold, *cells] for fold, cells in enumerate(folds, 1)),
    )
    units = enumerate(zip(fit.weights, fit.z, strict=True), 1)
    write_table(out / "weights.tsv", ["unit", "weight", "z"], ([u, *cells] for u, cells in units))
    trained, untrained = (np.ma.masked_invalid(r2).mean() for r2 in (fit.r2, fit.untrained_r2))
    if trained is not np.ma.masked:
        print(f"R2 {trained:.3f}; untrained {untrained:.3f}")
    print(f"Syntax units: {listed(map(str, fit.syntax_units), 20) or 'none'}")
