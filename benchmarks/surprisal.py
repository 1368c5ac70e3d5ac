"""Time GPT-2's surprisal beside minicons at its best batch size, and a story's peak memory."""

import argparse
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import wordfreq
from timing import Timed, peak_memory, report, report_machine, require, run_python, timed

from syntrace.analysis.analyses.words.scoring import score_texts
from syntrace.analysis.analyses.words.settings import USUAL_MODEL, WordModel, WordSettings
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.words.batches import packed

BATCH_SIZES = (8, 16, 32, 64)  # larger ones are slower on a CPU
TRIAL_SENTENCES = 64


def made_sentences(count: int) -> list[str]:
    """Of 5 to 13 English words, drawn by their frequency, so that few begin alike."""
    random, words = np.random.default_rng(0), wordfreq.top_n_list("en", 20_000, ascii_only=True)
    shares = np.array([wordfreq.word_frequency(word, "en") for word in words])
    drawn = random.choice(words, (count, 13), p=shares / shares.sum())
    return [f"{' '.join(row[: random.integers(5, 14)]).capitalize()}." for row in drawn]


def by_syntrace(sentences: list[str], threads: int, boundary: bool) -> np.ndarray:
    settings = WordSettings(boundary=boundary)
    found = score_texts(WordModel(), sentences, settings, threads, Progress())
    return np.concatenate([own.surprisal for own in found])


def by_minicons(peer: Any, sentences: list[str], size: int) -> np.ndarray:
    """Sorted by length, which spares it most padding."""
    lengths = [len(ids) for ids in peer.tokenizer(sentences).input_ids]
    order, found = np.argsort(lengths), {}
    for first in range(0, len(order), size):
        some = order[first : first + size]
        scored = peer.token_score([sentences[at] for at in some], surprisal=True, bos_token=True)
        for at, (_, *pieces) in zip(some, scored, strict=True):
            starts = [n for n, (piece, _) in enumerate(pieces) if not n or piece[0] in "Ġ "]
            found[at] = np.add.reduceat([nats for _, nats in pieces], starts)
    return np.concatenate([found[at] for at in range(len(sentences))])


def report_run(name: str, work: Callable[[], np.ndarray]) -> Timed:
    run = timed(work)
    report(name, f"{run.wall:.1f} s by the clock, {run.processor:.1f} s of processor time")
    return run


def compare(count: int, threads: int) -> None:
    from minicons.scorer import IncrementalLMScorer

    sentences, peer = (
        made_sentences(count),
        IncrementalLMScorer(str(fetch_model(USUAL_MODEL, Progress()))),
    )
    ids = [[0, *own] for own in peer.tokenizer(sentences).input_ids]
    pieces, read = sum(map(len, ids)), sum(batch.ids.size for batch in packed(ids))
    report("Work", f"{USUAL_MODEL}, {count:,} sentences, {pieces:,} pieces, {threads} threads")
    report("Pieces that Syntrace spares as shared", f"{1 - read / pieces:.0%}")
    by_syntrace(sentences[:8], threads, True)  # both are loaded and warm, and use these threads
    by_minicons(peer, sentences[:8], 8)
    # Of one length, as its batches of the whole set nearly are.
    usual = sorted(sentences, key=lambda text: abs(len(peer.tokenizer.encode(text)) - 10))
    trial = usual[:TRIAL_SENTENCES]
    seconds = {n: timed(partial(by_minicons, peer, trial, n)).wall for n in BATCH_SIZES}
    told = ", ".join(f"{size}: {wall:.1f} s" for size, wall in seconds.items())
    report(f"minicons on {len(trial)} sentences, by batch size", told)
    best = min(seconds, key=seconds.__getitem__)
    # Pieces alone is minicons' default, and its quickest. Syntrace does the same work either way.
    ours = report_run("Syntrace, with entropy", partial(by_syntrace, sentences, threads, False))
    theirs = report_run(f"minicons, batches of {best}", partial(by_minicons, peer, sentences, best))
    difference = np.abs(ours.result - theirs.result).max()
    require(difference < 1e-3, f"surprisal differs by {difference}")
    report(f"Largest difference in {len(ours.result):,} words", f"{difference:.0e} nats")
    report("Ratio by the clock", f"{theirs.wall / ours.wall:.1f}x")


def read_story(words: int, threads: int) -> None:
    story = " ".join(" ".join(made_sentences(words // 5)).split()[:words])
    require(np.isfinite(by_syntrace([story], threads, True)).sum() == words, "a word is blank")
    print(peak_memory())


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=2000, help="0 for none")
    parser.add_argument("--story", type=int, default=10_000, help="words; 0 for none")
    parser.add_argument("--threads", type=int, default=2, help="for both")
    parser.add_argument("--only-story", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    (preferences := scratch / "preferences.json").write_text('{"use_gpu": false}')
    os.environ["SYNTRACE_PREFERENCES"] = str(preferences)  # on the CPU, like the peer
    if options.only_story:
        return read_story(options.story, options.threads)
    report_machine()
    if options.story:  # in a process of its own, so that the peak is the story's
        flags = "--only-story", "--story", options.story, "--threads", options.threads
        wall, peak = run_python(__file__, *flags)
        report(f"A story of {options.story:,} words", f"{wall:.0f} s, {int(peak) / 1e9:.2f} GB")
    if options.sentences:
        compare(options.sentences, options.threads)
    return None


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
