"""Time the whole `depths` command beside transformers reading one prefix at a time."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import report, report_machine, require, timed
from tokenizers import Tokenizer
from whole_commands import report_rate, report_scaling, report_time, timed_python, timed_syntrace

from syntrace import resources
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.depths import DEFAULT_MODEL, open_reader, probes_for
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.stimuli.words import split_words

KEYS = ["id", "layer", "heard", "position"]
KERNEL_SENTENCES = 24


def read_depths(file: Path) -> pd.Series:
    return pd.read_csv(file, sep="\t", index_col=KEYS)["depth"].sort_index()


def operations(model: Path, sentences: list[str]) -> float:
    """In the layers' matrix products, for the distinct prefixes."""
    config = json.loads((model / "config.json").read_text())
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
    split = [tuple(sentence.split()) for sentence in sentences]
    prefixes = {words[: n + 1] for words in split for n in range(len(words))}
    pieces = sum(len(tokenizer.encode(split_words(p)[0], is_pretokenized=True)) for p in prefixes)
    width, inner = config["hidden_size"], config["intermediate_size"]
    return 2 * pieces * config["num_hidden_layers"] * (4 * width + 2 * inner) * width


def report_kernel(model: Path, sentences: list[str]) -> None:
    reader = open_reader(probes_for(DEFAULT_MODEL), model, Progress())
    reader.encoder.use_threads(1)
    named = {sentence: tuple(sentence.split()) for sentence in sentences}
    run = timed(lambda: reader.unfold(named, Progress()))
    report_rate("Reading alone, on one thread", operations(model, sentences), run.processor)


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=120, help="of the example's")
    parser.add_argument("--threads", type=int, default=2, help="for both")
    parser.add_argument("--scaling", action="store_true", help="one thread and two, with no peer")
    options = parser.parse_args()
    table = pd.read_csv(resources.FOLDER / "example-stimuli.tsv", sep="\t")[: options.sentences]
    table[["id", "sentence"]].to_csv(file := scratch / "sentences.tsv", sep="\t", index=False)
    sentences, model = table["sentence"].tolist(), fetch_model(DEFAULT_MODEL, Progress())
    for part in model.iterdir():  # so that neither side is the one to wait for the disk
        part.read_bytes()

    report_machine()
    prefixes = sum(len(sentence.split()) for sentence in sentences)
    report("Work", f"{DEFAULT_MODEL}, {len(sentences)} sentences, {prefixes:,} prefixes")
    threads = 2 if options.scaling else options.threads
    ours = timed_syntrace(threads, scratch / "ours", "depths", file)
    found = read_depths(scratch / "ours" / "depths.tsv")
    report_time(f"Syntrace, --threads {threads}", ours)
    report_rate("The whole command", operations(model, sentences), ours.processor)
    if options.scaling:
        other = timed_syntrace(1, scratch / "other", "depths", file)
        expected = read_depths(scratch / "other" / "depths.tsv")
    else:
        peer = Path(__file__).with_name("depths_peer.py")
        probes = resources.FOLDER / "probes" / "bert-large-cased.safetensors"
        other = timed_python(threads, peer, model, probes, file, scratch / "peer.tsv")
        expected = read_depths(scratch / "peer.tsv")
    require(found.index.equals(expected.index), "the tables have different rows")
    difference = np.abs(found.to_numpy() - expected.to_numpy()).max()
    require(difference < 2e-4, f"depths differ by {difference}")
    report(f"Largest difference in {len(found):,} depths", f"{difference:.0e}")
    if options.scaling:
        report_time("Syntrace, --threads 1", other)
        report_scaling(other, ours)
        report_kernel(model, sentences[:KERNEL_SENTENCES])
    else:
        report_time("transformers, on as many threads", other)
        report("Ratio by the clock", f"{other.wall / ours.wall:.1f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
