"""`agreement` and `sweep`."""

import argparse
from pathlib import Path

from syntrace.analysis.analyses.agreement.tables import SCORE_COLUMNS, SWEEP_COLUMNS, sweep_rows
from syntrace.analysis.analyses.units.flags import add_any_model_flags, model_of
from syntrace.analysis.console.flags import (
    Commands,
    add_command,
    console_progress,
    make_folder,
    say,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, duration, listed
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.machine.devices import telling_devices
from syntrace.analysis.models.ablation import sweep
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.language_model import LanguageModel, numbered_units, unit_list
from syntrace.analysis.models.units.layout import HEAD
from syntrace.analysis.models.units.model import Transformer
from syntrace.analysis.models.units.source import ablation_seconds
from syntrace.analysis.stimuli.agreement import read_agreement


def add_commands(commands: Commands) -> None:
    agreement = add_command(commands, "agreement", "Score a model on minimal pairs.", _agreement)
    each = add_command(commands, "sweep", "Ablate each unit of a model in turn.", _sweep)
    each.add_argument(
        "--units", metavar="1-20,776", help="by default, an LSTM's units or a transformer's heads"
    )
    for parser in (agreement, each):
        parser.add_argument(
            "items", type=Path, help="four columns, .text with .gold, or BLiMP's JSON Lines"
        )
        parser.add_argument(
            "--ablate",
            metavar="UNITS",
            help="to switch off throughout: an LSTM's as in 776,988, and a transformer's as in "
            "L8H5,L9N120,L3attn,L3ffn",
        )
        add_any_model_flags(parser)


def _scorer(options: argparse.Namespace, model: LanguageModel) -> AgreementScorer:
    found = read_agreement(options.items)
    if found.skipped:
        say(f"Warning: {counted(len(found.skipped), 'pair')} skipped: {listed(found.skipped, 3)}")
    try:
        scorer = AgreementScorer(model, found.items, console_progress())
    except InputError as error:
        raise InputError(f"{options.items.name}: {error}") from error
    for warning in scorer.warnings():
        say(f"Warning: {warning}")
    make_folder(options.out)
    # Even with no rows, or an earlier run's list would pass for this one's.
    write_table(options.out / "skipped.tsv", ["reason"], ([why] for why in found.skipped))
    return scorer


@telling_devices(say)
def _agreement(options: argparse.Namespace) -> None:
    model = model_of(options)
    ablated = model.read_units(options.ablate, "--ablate") if options.ablate else []
    scorer = _scorer(options, model)
    found = scorer.prepared.log_probabilities(ablated, options.threads, console_progress())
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
        [*SCORE_COLUMNS, "task"],
        ([s.condition, s.n, s.accuracy, s.low, s.high, s.margin, s.task] for s in scores),
    )
    for score in scores:
        print(f"{score.task} {score.condition}: {score.accuracy:.1%} of {score.n:,}")


@telling_devices(say)
def _sweep(options: argparse.Namespace) -> None:
    model = model_of(options)
    units = None if options.units is None else model.read_units(options.units, "--units")
    off = model.read_units(options.ablate, "--ablate") if options.ablate else []
    scorer = _scorer(options, model)
    if isinstance(model, Transformer):
        lowest = [min(own.layer for own in (u, *off)) for u in units or model.units.of_kind(HEAD)]
        seconds = ablation_seconds(model.units, scorer.items, lowest, options.threads)
        say(f"On the processor, this takes about {duration(seconds)}.")
    swept = sweep(scorer, units, options.threads, console_progress(), off)
    rows = ([model.units[unit - 1].label, *cells, task] for unit, task, *cells in sweep_rows(swept))
    write_table(options.out / "sweep.tsv", ["unit", "condition", *SWEEP_COLUMNS, "task"], rows)
    if swept.by_margin:
        print(f"Units whose loss costs most margin: {_listed(swept.ranking[:10], model)}")
    found = _listed(swept.number_units, model)
    print(f"Units whose loss costs more than 10 points in some condition above chance: {found}")


def _listed(numbers: list[int], model: LanguageModel) -> str:
    return unit_list(numbered_units(model, numbers), 20)
