"""Time the sweep of GPT-2's heads beside a batched, hooked forward pass for each head.

Name an agreement file, such as the published nounpp.txt, to draw the pairs from it; otherwise they
are generated. The peer costs the same for every head, so it may be timed on a few and scaled.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from timing import Timed, peak_memory, report, report_machine, require, timed

from syntrace.analysis.analyses.words.settings import USUAL_MODEL, WordModel
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.ablation import sweep
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.language_model import Unit, numbered_units
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.units.layout import HEAD
from syntrace.analysis.models.units.source import TransformerSource, ablation_seconds
from syntrace.analysis.stimuli.agreement import read_agreement
from syntrace.analysis.stimuli.agreement_items import AgreementItem
from syntrace.analysis.stimuli.templates import (
    default_lexicon,
    default_templates,
    generate_agreement,
)

SENTENCES_PER_BATCH = 128


class Peer:
    """Both sentences of each pair, batched by length, with logits only where the verb is read."""

    def __init__(self, items: Sequence[AgreementItem]) -> None:
        folder = fetch_model(USUAL_MODEL, Progress())
        self.model: Any = transformers.AutoModelForCausalLM.from_pretrained(folder)
        self.model.requires_grad_(False)
        tokenizer, alike = transformers.AutoTokenizer.from_pretrained(folder), defaultdict(list)
        for at, item in enumerate(items):
            context = [tokenizer.bos_token_id, *tokenizer.encode(" ".join(item.context))]
            for side, form in enumerate((item.correct, item.wrong)):
                verb = tokenizer.encode(f" {form}")
                alike[len(context), len(verb)].append((2 * at + side, context + verb))
        self.count, self.batches = 2 * len(items), []
        for (_, scored), members in alike.items():
            for first in range(0, len(members), SENTENCES_PER_BATCH):
                places, ids = zip(*members[first : first + SENTENCES_PER_BATCH], strict=True)
                self.batches.append((list(places), torch.tensor(ids), scored))

    def margins(self, head: Unit, means: torch.Tensor) -> np.ndarray:
        """`means` is (2, width): at the start token, and after it."""
        width = self.model.config.n_embd // self.model.config.n_head
        own = slice((head.index - 1) * width, head.index * width)

        def ablate(_: object, given: tuple[torch.Tensor]) -> None:
            given[0][:, 0, own], given[0][:, 1:, own] = means[:, own]

        sums = np.empty(self.count)
        for places, ids, logits in self._passes(head.layer, ablate):
            chosen = logits.log_softmax(2).gather(2, ids[:, -logits.shape[1] :, None])
            sums[places] = chosen.sum((1, 2)).numpy()
        return sums[::2] - sums[1::2]

    def means(self) -> dict[int, torch.Tensor]:
        """By layer, over the contexts."""
        seen, layers = defaultdict(list), self.model.transformer.h
        hooks = [
            layer.attn.c_proj.register_forward_pre_hook(lambda _, x, n=n: seen[n].append(x[0]))
            for n, layer in enumerate(layers, 1)
        ]
        for _, ids, scored in self.batches:
            self.model.transformer(ids[:, :-scored], use_cache=False)
        for hook in hooks:
            hook.remove()
        parts = slice(1), slice(1, None)
        return {
            n: torch.stack([torch.cat([x[:, p].flatten(0, 1) for x in own]).mean(0) for p in parts])
            for n, own in seen.items()
        }

    def _passes(self, layer: int, hook: Callable) -> Iterator[tuple]:
        with self.model.transformer.h[layer - 1].attn.c_proj.register_forward_pre_hook(hook):
            for places, ids, scored in self.batches:
                found = self.model(ids[:, :-1], use_cache=False, logits_to_keep=scored)
                yield places, ids, found.logits


def drawn_pairs(file: Path | None, count: int) -> list[AgreementItem]:
    """At random, so that they share no more words than any of the set do."""
    if file:
        items = read_agreement(file).items
    else:
        items = generate_agreement(default_templates(), default_lexicon(), ["nounpp"], 600, 0).items
    return [items[at] for at in sorted(np.random.default_rng(0).permutation(len(items))[:count])]


def spread_over(heads: Sequence[Unit], count: int) -> list[Unit]:
    """From the middle of each equal stretch, so that their layers are as deep as all on average."""
    return [heads[int((nth + 0.5) * len(heads) / count)] for nth in range(min(count, len(heads)))]


def report_run(name: str, run: Timed, scale: float = 1) -> None:
    wall, processor = scale * run.wall, scale * run.processor
    report(name, f"{wall:.1f} s by the clock, {processor:.1f} s of processor time")


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--pairs", type=int, default=400)
    parser.add_argument("--heads", type=int, default=144, help="that Syntrace sweeps")
    parser.add_argument("--peer-heads", type=int, default=6, help="of those; 144 for all")
    parser.add_argument("--threads", type=int, default=2, help="for both")
    options = parser.parse_args()
    (preferences := scratch / "preferences.json").write_text('{"use_gpu": false}')
    os.environ["SYNTRACE_PREFERENCES"] = str(preferences)  # on the CPU, like the peer
    report_machine()
    items, threads = drawn_pairs(options.file, options.pairs), options.threads
    model = TransformerSource(WordModel()).open(Progress())
    every = model.units.of_kind(HEAD)
    heads = spread_over(every, options.heads)
    report("Work", f"{USUAL_MODEL}, {len(heads)} heads, {len(items):,} pairs, {threads} threads")
    ours = timed(lambda: sweep(AgreementScorer(model, items), heads, threads, Progress()))
    report_run("Syntrace, with the means and the intact scores", ours)
    top = numbered_units(model, ours.result.ranking[:8])
    report("The heads that cost the most margin", ", ".join(map(str, top)))
    estimate = ablation_seconds(model.units, items, [head.layer for head in heads], threads)
    report("What the window would estimate", f"{estimate:.0f} s")
    report("Peak memory so far", f"{peak_memory() / 1e9:.2f} GB")
    scorer = AgreementScorer(model, items)
    scorer.margins(threads=threads)
    toggle = timed(partial(scorer.margins, every[:1], threads=threads))
    report_run(f"Switching off {every[0]}, the slowest kind", toggle)
    peer, sample = Peer(items), spread_over(heads, options.peer_heads)
    means = peer.means()  # not timed
    theirs = timed(lambda: [peer.margins(head, means[head.layer]) for head in sample])
    scale = len(heads) / len(sample)
    report_run(f"Hooked passes, scaled from {len(sample)} heads", theirs, scale)
    own = ours.result.item_margins[[1 + heads.index(head) for head in sample]]
    difference = np.abs(own - theirs.result).max()
    require(difference < 1e-3, f"margins differ by {difference}")
    report(f"Largest difference in {own.size:,} margins", f"{difference:.0e} nats")
    report("Ratio by the clock", f"{scale * theirs.wall / ours.wall:.1f}x")
    report("Ratio of processor time", f"{scale * theirs.processor / ours.processor:.1f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
