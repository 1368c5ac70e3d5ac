"""`agreement`, `sweep` and `tree-depth`."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.commands.shared import (
    add_command,
    console_progress,
    make_folder,
    read_settings,
    say,
)
from syntrace.analysis.errors import InputError
from syntrace.analysis.lstm.ablation import sweep
from syntrace.analysis.lstm.agreement import AgreementScorer
from syntrace.analysis.lstm.checkpoints import open_network
from syntrace.analysis.lstm.network import Network
from syntrace.analysis.lstm.syntax import DepthRegression, regress_depth
from syntrace.analysis.lstm.texts import read_warm_up
from syntrace.analysis.steps.step import Settings, setting
from syntrace.analysis.stimuli.agreement import AgreementItem, read_agreement
from syntrace.analysis.stimuli.trees import balanced_sample, read_trees
from syntrace.analysis.tables import write_table
from syntrace.analysis.wording import counted, listed

if TYPE_CHECKING:
    from syntrace.analysis.commands.shared import Commands

_UNITS = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


class TreeDepthSettings(Settings, frozen=True):
    seed: int = setting(
        0, "Seed", "Fixes the sample, the folds and the untrained network.", ge=0, le=2**31 - 1
    )


def add_commands(commands: "Commands") -> None:
    agreement = add_command(commands, "agreement", "Score an LSTM's agreement.", _agreement)
    agreement.add_argument("--ablate", metavar="776,988", help="units to switch off, from 1")
    each = add_command(commands, "sweep", "Ablate each unit of an LSTM in turn.", _sweep)
    each.add_argument("--units", metavar="1-20,776", help="by default, every unit")
    depth = add_command(
        commands, "tree-depth", "Regress tree depth on activity.", _tree_depth, TreeDepthSettings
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


def _network(options: argparse.Namespace) -> Network:
    network = open_network(options.model, options.vocab)
    if options.model is None:
        say("Using the small bundled LSTM, which is not the published model.")
    return network


def _units(text: str, flag: str, network: Network) -> list[int]:
    units: list[int] = []
    for part in re.split(r"[,\s]+", re.sub(r"\s*[-–]\s*", "-", text).strip(", ")):
        match = _UNITS.fullmatch(part)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 1 <= first <= last <= network.units:
            raise InputError(
                f'{flag} has "{part}", but the units of {network.name} run from 1 to '
                f"{network.units}. Give units or rising ranges, as in 1-3,{network.units}."
            )
        units += range(first, last + 1)
    return units


def _scorer(options: argparse.Namespace, network: Network) -> AgreementScorer[AgreementItem]:
    found, warm_up = read_agreement(options.items), read_warm_up(options.warm_up)
    if found.skipped:
        say(f"Warning: {counted(len(found.skipped), 'pair')} skipped: {listed(found.skipped, 3)}")
    try:
        scorer = AgreementScorer(network, found.items, warm_up, console_progress())
    except InputError as error:
        raise InputError(f"{options.items.name}: {error}") from error
    for warning in scorer.warnings():
        say(f"Warning: {warning}")
    make_folder(options.out)
    if found.skipped:
        write_table(options.out / "skipped.tsv", ["reason"], ([why] for why in found.skipped))
    return scorer


def _agreement(options: argparse.Namespace) -> None:
    network = _network(options)
    ablated = _units(options.ablate, "--ablate", network) if options.ablate else []
    scorer = _scorer(options, network)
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


def _sweep(options: argparse.Namespace) -> None:
    network = _network(options)
    units = None if options.units is None else _units(options.units, "--units", network)
    swept = sweep(_scorer(options, network), units, options.threads, console_progress())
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
    print(f"Units whose loss costs more than 10 points in some condition: {found}")


def _tree_depth(options: argparse.Namespace) -> None:
    seed = read_settings(TreeDepthSettings, options).seed
    trees, warm_up = read_trees(options.trees), read_warm_up(options.warm_up)
    network = _network(options)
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
        points = balanced_sample(trees, seed)
        say(f"Using a sample of {len(points):,} words, balanced for position and depth.")
    except InputError as error:
        points = None
        say(f"Warning: using every word, so position may stand in for depth. {error}")
    try:
        fit = regress_depth(
            network,
            [tree.words for tree in trees],
            [tree.depths for tree in trees],
            warm_up,
            points=points,
            seed=seed,
            threads=options.threads,
            progress=console_progress(),
        )
    except InputError as error:
        raise InputError(f"{options.trees.name}: {error}") from error
    _report_depth(options.out, fit)


def _report_depth(out: Path, fit: DepthRegression) -> None:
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
