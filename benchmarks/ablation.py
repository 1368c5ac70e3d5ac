"""Time the ablation sweep beside a batched nn.LSTM pass per unit, at the published model's size.

The weights are random, which costs the same. Name an agreement file, such as the published
nounpp.txt, to use its items; otherwise items of the same shape and number are made up.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from timing import report, report_machine, report_threads, require, timed

from syntrace.analysis.lstm.ablation import sweep
from syntrace.analysis.lstm.agreement import AgreementScorer
from syntrace.analysis.lstm.network import Network
from syntrace.analysis.progress import Progress
from syntrace.analysis.stimuli.agreement import AgreementItem, read_agreement

WIDTH, WORDS = 650, 50_001
WARM_UP_WORDS = 130  # about as many as the published warm-up has
PEER_UNITS = (1, 776)  # its cost is the same for every unit


def made_up_items() -> list[AgreementItem]:
    """600 a condition, from 20 subjects, 3 prepositions, 10 other nouns and 15 verbs."""
    random = np.random.default_rng(0)
    items: list[AgreementItem] = []
    for one, other in ("SS", "SP", "PS", "PP"):
        for subject, link, noun, verb in random.integers((20, 3, 10, 15), size=(600, 4)):
            context = ("The", f"who{subject}{one}", f"near{link}", "the", f"what{noun}{other}")
            forms = f"verb{verb}{one}", f"verb{verb}{'P' if one == 'S' else 'S'}"
            items.append(AgreementItem(str(len(items)), "nounpp", one + other, context, *forms))
    return items


class Peer(torch.nn.Module):
    """All items in one batch, and only the two verbs' output rows."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = torch.nn.Embedding(WORDS, WIDTH)
        self.rnn = torch.nn.LSTM(WIDTH, WIDTH, 2)
        self.decoder = torch.nn.Linear(WIDTH, WORDS)
        self.requires_grad_(False)

    def margins(
        self, unit: int, warm_up: torch.Tensor, contexts: torch.Tensor, verbs: torch.Tensor
    ) -> np.ndarray:
        layer, within = divmod(unit - 1, WIDTH)
        incoming = [weights[within::WIDTH] for weights in self.rnn.all_weights[layer]]
        kept = [weights.clone() for weights in incoming]
        for weights in incoming:
            weights.zero_()
        warmed = self.rnn(self.encoder(warm_up)[:, None])[1]
        start = tuple(state.expand(-1, len(contexts), -1).contiguous() for state in warmed)
        hidden = self.rnn(self.encoder(contexts.T), start)[0][-1]
        for weights, values in zip(incoming, kept, strict=True):
            weights.copy_(values)
        scores = (self.decoder.weight[verbs] * hidden[:, None]).sum(2) + self.decoder.bias[verbs]
        return (scores[:, 0] - scores[:, 1]).numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("items", type=Path, nargs="?", help="with contexts of one length")
    parser.add_argument("--units", type=int, default=126, help="to sweep, over both layers")
    parser.add_argument("--threads", action="store_true", help="also time two threads")
    options = parser.parse_args()
    items = read_agreement(options.items).items if options.items else made_up_items()
    words = sorted({word for i in items for word in (*i.context, i.correct, i.wrong)})
    words += [f"filler{n}" for n in range(WORDS - len(words))]
    warm_up = words[:WARM_UP_WORDS]
    torch.manual_seed(0)
    torch.set_num_threads(1)
    peer = Peer()
    network = Network.from_state_dict(peer.state_dict(), words, "random")
    spaced = np.linspace(1, network.units, options.units).round().astype(int).tolist()
    units = list(dict.fromkeys([*PEER_UNITS, *spaced]))

    report_machine()
    report("Work", f"2 x {WIDTH}, {WORDS:,} words, {len(items):,} items")
    prepared = timed(lambda: AgreementScorer(network, items, warm_up))
    scorer = prepared.result
    report("Preparing the items, once", f"{prepared.processor:.2f} s")
    for unit in PEER_UNITS:
        toggle = timed(partial(scorer.margins, [unit]), repeats=2)
        report(
            f"Toggling a unit of layer {network.unit_place(unit)[0]}", f"{toggle.processor:.2f} s"
        )

    ours = timed(lambda: sweep(scorer, units, 1, Progress()))
    inputs = (
        torch.tensor(network.ids(warm_up)),
        torch.tensor([network.ids(item.context) for item in items]),
        torch.tensor([network.ids([item.correct, item.wrong]) for item in items]),
    )
    theirs = [timed(partial(peer.margins, unit, *inputs)) for unit in PEER_UNITS]
    intact, *ablated = ours.result.item_margins[: 1 + len(PEER_UNITS)]
    difference = np.abs(np.subtract(ablated, [run.result for run in theirs])).max()
    effect = np.abs(ablated - intact).max(axis=1).min()
    require(difference < min(1e-5, effect / 10), f"margins differ from torch's by {difference}")
    peer_each, each = min(run.processor for run in theirs), ours.processor / len(units)
    report(f"nn.LSTM, the faster of {len(PEER_UNITS)} units", f"{peer_each:.2f} s a unit")
    report(f"Syntrace, over {len(units)} units", f"{each:.3f} s a unit")
    report("Ratio", f"{peer_each / each:.1f}x; margins within {difference:.0e}")
    if options.threads:
        two = timed(lambda: sweep(scorer, units, 2, Progress()))
        same = np.array_equal(two.result.item_margins, ours.result.item_margins)
        require(same, "two threads differ from one")
        report_threads(ours, two)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
