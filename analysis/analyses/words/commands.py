"""`words`."""

import argparse
from pathlib import Path

import numpy as np

from syntrace.analysis.analyses.lstm.state import LstmState
from syntrace.analysis.analyses.words import wording
from syntrace.analysis.analyses.words.columns import frequency_column, length_column
from syntrace.analysis.analyses.words.scoring import score_texts
from syntrace.analysis.analyses.words.settings import USUAL_MODEL, WordModel, WordSettings
from syntrace.analysis.console.flags import (
    Commands,
    add_command,
    console_progress,
    make_folder,
    read_settings,
    say,
)
from syntrace.analysis.console.sentences import read_sentences
from syntrace.analysis.io.files import write_text
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.machine.devices import telling_devices
from syntrace.analysis.stimuli.items import Item


def add_commands(commands: Commands) -> None:
    summary = "Write each word's surprisal, entropy, length and frequency."
    words, fields = add_command(commands, "words", summary, _words), WordSettings.model_fields
    words.set_defaults(parse_depth=None)
    words.add_argument("sentences", type=Path, help="a table with id and sentence columns")
    words.add_argument(
        "--model",
        default=USUAL_MODEL,
        metavar="NAME",
        help="a causal or masked model's name at huggingface.co, or its folder; or lstm, for the "
        f"bundled LSTM. Default: {USUAL_MODEL}.",
    )
    words.add_argument(
        "--no-boundary",
        dest="boundary",
        action="store_false",
        help="sum over a word's pieces alone, as older papers did",
    )
    words.add_argument(
        "--language",
        metavar="NAME",
        help="of the frequencies, such as German or de. Default: English.",
    )
    for name, metavar in (("entropy", "before|after"), ("window", "N"), ("overlap", "X")):
        told = f"{fields[name].description} Default: {fields[name].default or 'its limit'}."
        words.add_argument(f"--{name}", metavar=metavar, help=told)


@telling_devices(say)
def _words(options: argparse.Namespace) -> None:
    settings, model = read_settings(WordSettings, options), WordModel.named(options.model)
    sentences = read_sentences(options.sentences)
    items = [Item(name, sentence=" ".join(words)) for name, words in sentences.items()]
    make_folder(options.out)
    texts, lstm = [item.sentence for item in items], LstmState().source
    scores = score_texts(model, texts, settings, options.threads, console_progress(), lstm=lstm)
    length, frequency = length_column(items), frequency_column(items, settings.language)
    columns = {
        "id": [item.id for item in items for _ in item.words],
        "position": [at + 1 for item in items for at in range(len(item.words))],
        "word": [word for item in items for word in item.words],
        "surprisal": np.concatenate([own.surprisal for own in scores]).tolist(),
        "entropy": np.concatenate([own.entropy for own in scores]).tolist(),
        "length": length.values.tolist(),
        "frequency": frequency.values.tolist(),
    }
    write_table(options.out / "words.tsv", list(columns), zip(*columns.values(), strict=True))
    methods = (
        wording.surprisal_methods(model, settings, scores),
        wording.entropy_methods(settings, scores),
    )
    notes = [*wording.score_notes(settings, scores), *frequency.notes]
    references = [*wording.score_references(scores), *frequency.references]
    paragraphs = [" ".join([*methods, length.methods, frequency.methods]), *notes, *references]
    write_text(options.out / "methods.txt", "\n\n".join(paragraphs) + "\n")
    for note in notes:
        say(note)
    say(f"Wrote {options.out / 'words.tsv'} and {options.out / 'methods.txt'}")
