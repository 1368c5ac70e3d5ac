"""The flags by which a command is given an LSTM or a transformer."""

import argparse
from pathlib import Path

from syntrace.analysis.analyses.lstm.flags import add_text_flags, source_of
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.console.flags import console_progress
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.language_model import LanguageModel
from syntrace.analysis.models.units.source import TransformerSource

_LSTM_FILES = (".safetensors", ".pt", ".pth", ".bin")


def add_any_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="NAME",
        help="an LSTM's file, or a transformer's name at huggingface.co or its folder. Default: "
        "the bundled LSTM.",
    )
    parser.add_argument(
        "--ablation",
        choices=("mean", "zero"),
        help="what stands in for a transformer's unit. Default: its mean over the items.",
    )
    add_text_flags(parser)


def model_of(options: argparse.Namespace) -> LanguageModel:
    text, file = options.model, None
    if text is not None and not (path := Path(text)).is_dir():
        # A mistyped path is reported as a missing file, and not looked for at the hub.
        is_path = path.is_absolute() or text.startswith(".") or path.suffix in _LSTM_FILES
        file = path if is_path or path.exists() or options.vocab else None
    named = WordModel(lstm=True) if text is None or file else _named(text)
    if named.lstm:
        if options.ablation == "mean":
            raise InputError("An LSTM's units are always zeroed. Leave out --ablation mean.")
        return source_of(file, options).open(Progress())
    if options.vocab or options.warm_up:
        raise InputError(
            f"--vocab and --warm-up are for an LSTM. Leave them out for {named.title}."
        )
    return TransformerSource(named, options.ablation or "mean").open(console_progress())


def _named(text: str) -> WordModel:
    is_folder = text.strip() and Path(text).is_dir()
    return WordModel(folder=Path(text).resolve()) if is_folder else WordModel.named(text)
