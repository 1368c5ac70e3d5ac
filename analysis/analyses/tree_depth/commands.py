"""`tree-depth`."""

import argparse
import math
from pathlib import Path

from syntrace.analysis.analyses.lstm.flags import add_model_flags, source_of
from syntrace.analysis.analyses.lstm.state import SyntaxSettings
from syntrace.analysis.analyses.tree_depth.plots import WORD_COLUMNS, word_rows
from syntrace.analysis.analyses.tree_depth.step import SyntaxRequest, regress
from syntrace.analysis.console.flags import (
    Commands,
    add_command,
    console_progress,
    read_settings,
    say,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.models.language_model import unit_list
from syntrace.analysis.models.lstm.syntax import DepthRegression
from syntrace.analysis.stimuli.sets import TreeSet
from syntrace.analysis.stimuli.trees import read_trees


def add_commands(commands: Commands) -> None:
    depth = add_command(
        commands, "tree-depth", "Regress tree depth on activity.", _tree_depth, SyntaxSettings
    )
    depth.add_argument("trees", type=Path, help="lines of: sentence | tree")
    add_model_flags(depth)


def _tree_depth(options: argparse.Namespace) -> None:
    settings = read_settings(SyntaxSettings, options)
    trees, source = read_trees(options.trees), source_of(options.model, options)
    rows = ([number, *row] for number, tree in enumerate(trees, 1) for row in word_rows(tree))
    write_table(options.out / "words.tsv", ["sentence", *WORD_COLUMNS], rows)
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
    trained, untrained = fit.mean_r2
    if not math.isnan(trained):
        print(f"R2 {trained:.3f}; untrained {untrained:.3f}")
    print(f"Syntax units: {unit_list(fit.syntax_units, 20)}")
