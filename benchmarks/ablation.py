"""Time the whole `sweep` command beside a batched nn.LSTM pass per unit, at the published size.

The weights are random, which costs the same. Name an agreement file, such as the published
nounpp.txt, to use its items; otherwise items of the same shape and number are made up. The peer
costs the same for every unit, so it is timed on a few and scaled, with nothing added for reading.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from timing import report, report_machine, require, timed
from whole_commands import report_rate, report_scaling, report_time, timed_syntrace

from syntrace.analysis.io.tables import write_table
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.lstm.model import Lstm
from syntrace.analysis.models.lstm.network import END, UNKNOWN, Network
from syntrace.analysis.models.lstm.prefixes import build_tries
from syntrace.analysis.models.lstm.texts import warm_up_tokens
from syntrace.analysis.stimuli.agreement import read_agreement

WIDTH, WORDS = 650, 50_001
WARM_UP_WORDS = 130  # about as many as the published warm-up has


def make_up_items(file: Path) -> Path:
    """600 a condition, from 20 subjects, 3 prepositions, 10 other nouns and 15 verbs."""
    random, rows = np.random.default_rng(0), []
    for one, other in ("SS", "SP", "PS", "PP"):
        for subject, link, noun, verb in random.integers((20, 3, 10, 15), size=(600, 4)):
            context = f"The who{subject}{one} near{link} the what{noun}{other}"
            forms = f"verb{verb}{one}", f"verb{verb}{'P' if one == 'S' else 'S'}"
            rows.append([one + other, context, *forms])
    write_table(file, ["condition", "context", "correct", "wrong"], rows)
    return file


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


def operations(lstm: Lstm, scorer: AgreementScorer, units: list[int]) -> float:
    """In the matrix products that shared prefixes and the intact first layer leave to be done."""
    tries = build_tries([lstm.network.ids(item.context) for item in scorer.items])
    levels = [level for trie in tries for level in trie.levels]
    recurrent = len(lstm.warm_up) + sum(len(level.parents) for level in levels)
    upward = len(lstm.warm_up) + sum(len(level.parent_of) for level in levels)
    rows = sum(2 * recurrent + upward if unit <= WIDTH else recurrent for unit in units)
    return rows * 2 * 4 * WIDTH**2


def check(scorer: AgreementScorer, table: pd.DataFrame, unit: int, expected: np.ndarray) -> float:
    """Item by item, and the command's means by condition."""
    difference = np.abs(scorer.margins([scorer.model.units[unit - 1]]) - expected).max()
    effect = np.abs(scorer.margins() - expected).max()
    require(difference < min(1e-5, effect / 10), f"margins differ from torch's by {difference}")
    rows, means = table[table["unit"] == unit], scorer.by_condition(expected)
    error, effect = (np.abs(rows[name] - means).max() for name in ("margin", "intact_margin"))
    require(error < min(1e-6, effect / 10), f"the command's margins differ by {error}")
    return difference


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("items", type=Path, nargs="?", help="with contexts of one length")
    parser.add_argument("--units", type=int, default=2 * WIDTH, help="to sweep, over both layers")
    parser.add_argument("--peer-units", type=int, default=6, help="to time the peer on")
    options = parser.parse_args()
    file = options.items or make_up_items(scratch / "items.tsv")
    items = read_agreement(file).items
    words = [UNKNOWN, END, *sorted({w for i in items for w in (*i.context, i.correct, i.wrong)})]
    words += [f"filler{n}" for n in range(WORDS - len(words))]
    text = " ".join(words[2 : 1 + WARM_UP_WORDS])
    torch.manual_seed(0)
    peer = Peer()
    torch.save(peer.state_dict(), model := scratch / "model.pt")
    (vocabulary := scratch / "vocab.txt").write_text("\n".join(words), "utf-8")
    (warm_up := scratch / "warm-up.txt").write_text(text, "utf-8")
    network = Network.from_state_dict(peer.state_dict(), words, "random")
    lstm = Lstm(network, warm_up_tokens(text))
    scorer = AgreementScorer(lstm, items)
    units = np.unique(np.linspace(1, network.units, options.units).round()).astype(int).tolist()
    sample = [units[at] for at in np.linspace(0, len(units) - 1, options.peer_units, dtype=int)]
    command = ["sweep", file, "--model", model, "--vocab", vocabulary, "--warm-up", warm_up]
    command += ["--units", ",".join(map(str, units))]
    inputs = (
        torch.tensor(network.ids(lstm.warm_up)),
        torch.tensor([network.ids(item.context) for item in items]),
        torch.tensor([network.ids([item.correct, item.wrong]) for item in items]),
    )

    report_machine()
    report("Work", f"{len(units):,} units of 2 x {WIDTH}, {WORDS:,} words, {len(items):,} items")
    ours, tables = [], []
    for threads in (1, 2):
        ours.append(timed_syntrace(threads, out := scratch / str(threads), *command))
        tables.append(pd.read_csv(out / "sweep.tsv", sep="\t"))
        report_time(f"Syntrace, --threads {threads}", ours[-1])
        torch.set_num_threads(threads)
        theirs = {unit: timed(partial(peer.margins, unit, *inputs)) for unit in sample}
        difference = max(check(scorer, tables[-1], u, run.result) for u, run in theirs.items())
        each = float(np.median([run.wall for run in theirs.values()]))
        scaled = each * len(units)
        report(f"nn.LSTM, the median of {len(theirs)} units", f"{each:.2f} s, so {scaled:,.0f} s")
        report("Ratio by the clock", f"{scaled / ours[-1].wall:.1f}x; within {difference:.0e}")
    require(tables[0].equals(tables[1]), "two threads differ from one")
    report_scaling(*ours)
    work = operations(lstm, scorer, units)
    report_rate("The whole command, on one thread", work, ours[0].processor)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
