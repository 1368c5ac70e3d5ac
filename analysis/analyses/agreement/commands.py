"""`agreement` and `sweep`."""

import argparse
from pathlib import Path

from syntrace.analysis.analyses.agreement.tables import SCORE_COLUMNS, SWEEP_COLUMNS, sweep_rows
from syntrace.analysis.analyses.lstm.flags import add_model_flags, source_of
from syntrace.analysis.console.flags import (
    Commands,
    add_command,
    console_progress,
    make_folder,
    say,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.machine.devices import telling_devices
from syntrace.analysis.models.ablation import sweep
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.language_model import LanguageModel, unit_list
from syntrace.analysis.stimuli.agreement import read_agreement


def add_commands(commands: Commands) -> None:
    agreement = add_command(commands, "agreement", "Score an LSTM's agreement.", _agreement)
    agreement.add_argument("--ablate", metavar="776,988", help="units to switch off, from 1")
    each = add_command(commands, "sweep", "Ablate each unit of an LSTM in turn.", _sweep)
    each.add_argument("--units", metavar="1-20,776", help="by default, every unit")
    for parser in (agreement, each):
        parser.add_argument(
            "items", type=Path, help="four columns, .text with .gold, or BLiMP's JSON Lines"
        )
        add_model_flags(parser)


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


def _agreement(options: argparse.Namespace) -> None:
    model = source_of(options).open(Progress())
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
    model = source_of(options).open(Progress())
    units = None if options.units is None else model.read_units(options.units, "--units")
    swept = sweep(_scorer(options, model), units, options.threads, console_progress())
    rows = ([unit, *cells, task] for unit, task, *cells in sweep_rows(swept))
    write_table(options.out / "sweep.tsv", ["unit", "condition", *SWEEP_COLUMNS, "task"], rows)
    found = unit_list(swept.number_units, 20)
    print(f"Units whose loss costs more than 10 points in some condition above chance: {found}")
