"""Tree-depth sentences from a context-free grammar."""

from collections import Counter
from itertools import accumulate
from random import Random
from typing import NamedTuple

from syntrace import resources
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.stimuli.chart import ChartParser
from syntrace.analysis.stimuli.grammar_rules import (
    LONGEST,
    SHORTEST,
    Grammar,
    Parts,
    Symbol,
    fewest_words,
    parse_grammar,
)
from syntrace.analysis.stimuli.trees import DEPTHS, MAX_NESTING, POSITIONS, Tree, TreeSentence

MAX_SENTENCES = 50_000
MAX_PER_CELL = 2_000

# How long to go on without a gain: in draws, and in the dearer parses that end in ambiguity.
_PATIENCE = 5_000
_COST_OF_AMBIGUITY = 25


class GeneratedTrees(NamedTuple):
    sentences: tuple[TreeSentence, ...]
    notes: tuple[str, ...]  # what was dropped, and what the grammar could not supply


def default_grammar() -> str:
    return (resources.FOLDER / "lstm" / "grammar.txt").read_text("utf-8")


def generate_trees(
    grammar_text: str, *, count: int = 200, per_cell: int = 30, seed: int, progress: Progress
) -> GeneratedTrees:
    """Distinct sentences with one parse each.

    The first `count` come as the weights give them. After those, a sentence is kept only if it
    adds to a position x depth cell that has fewer than `per_cell` words; 0 asks for none.
    """
    if not (1 <= count <= MAX_SENTENCES and 0 <= per_cell <= MAX_PER_CELL):
        raise InputError(
            f"Ask for 1 to {MAX_SENTENCES:,} sentences and 0 to {MAX_PER_CELL:,} words per cell, "
            f"not {count:,} and {per_cell:,}."
        )
    grammar = parse_grammar(grammar_text)
    sampler, parser = Sampler(grammar, seed), ChartParser(grammar)
    lacking = Counter({(position, depth): per_cell for position in POSITIONS for depth in DEPTHS})
    wanted = count + lacking.total()
    sentences: list[TreeSentence] = []
    ambiguous: list[str] = []
    seen = set()
    wasted = 0
    progress.update(0, "Drawing sentences")
    while wasted < _PATIENCE and (missing := max(count - len(sentences), 0) + lacking.total()):
        progress.check()
        wasted += 1
        sentence = sampler.draw()
        if sentence is None or sentence.words in seen:
            continue
        gains = [cell for cell in enumerate(sentence.depths) if lacking[cell]]
        if len(sentences) >= count and not gains:
            continue
        seen.add(sentence.words)
        if parser.count_parses(sentence.tree.leaves(), progress) > 1:
            ambiguous.append(" ".join(sentence.words))
            wasted += _COST_OF_AMBIGUITY
            continue
        sentences.append(sentence)
        lacking.subtract(gains)
        wasted = 0
        progress.update(1 - missing / wanted)
    progress.update(1)
    notes = _notes(len(sentences), count, ambiguous, +lacking, per_cell)
    return GeneratedTrees(tuple(sentences), notes)


def _notes(
    made: int, count: int, ambiguous: list[str], lacking: Counter[tuple[int, int]], per_cell: int
) -> tuple[str, ...]:
    example = min(ambiguous, key=len, default="")
    if not made:
        raise InputError(
            f'Every sentence drawn had several parses, such as "{example}". Change the rules so '
            "that there is one way to build it."
            if ambiguous
            else f"The grammar gave no sentence of {SHORTEST} to {LONGEST} words, with at most "
            f"{MAX_NESTING} names inside one another. Its first rule must be the whole sentence."
        )
    notes = []
    if ambiguous:
        dropped = counted(len(ambiguous), "sentence")
        notes.append(f'Dropped {dropped} with several parses, such as "{example}".')
    if made < count:
        notes.append(
            f"The grammar gave {counted(made, 'sentence')}, not {count:,}. Add words or rules."
        )
    if lacking:
        (position, depth), short = lacking.most_common(1)[0]
        notes.append(
            f"Cells with fewer than {counted(per_cell, 'word')}: {len(lacking)}. Position "
            f"{position}, depth {depth} has {per_cell - short}. Give more weight to long subjects "
            "(for shallow words) or to phrases that branch to the right (for deep ones)."
        )
    return tuple(notes)


class _TooDeep(Exception):
    pass


class Sampler:
    """Draws by weight among the alternatives that still fit in the sentence, so it always ends."""

    def __init__(self, grammar: Grammar, seed: int) -> None:
        self._grammar = grammar
        self._random = Random(seed)
        self._fitting: dict[tuple[Symbol, int], tuple[list[tuple[Parts, int]], list[float]]] = {}
        self._spare = 0  # words that may be added beyond the fewest that finish the sentence

    def draw(self) -> TreeSentence | None:
        """A sentence that may have other parses too; None if it came out too short or deep."""
        start = self._grammar.start
        self._spare = LONGEST - self._grammar.shortest[start]
        words: list[str] = []
        try:
            tree = self._expand(start, words, 1)
        except _TooDeep:
            return None
        words[0] = words[0][0].upper() + words[0][1:]
        return TreeSentence(tuple(words), tree) if len(words) >= SHORTEST else None

    def _expand(self, symbol: Symbol, words: list[str], nesting: int) -> Tree:
        if nesting > MAX_NESTING:
            raise _TooDeep
        choices, weights = self._choices(symbol)
        ((parts, extra),) = self._random.choices(choices, cum_weights=weights)
        self._spare -= extra
        children: list[Tree | str] = []
        for part in parts:
            if isinstance(part, str):
                words.append(part)
                children.append(part)
            else:
                children.append(self._expand(part, words, nesting + 1))
        return Tree(symbol.name, tuple(children))

    def _choices(self, symbol: Symbol) -> tuple[list[tuple[Parts, int]], list[float]]:
        """The alternatives that fit, each with the spare words it takes; their summed weights."""
        key = (symbol, self._spare)
        if key not in self._fitting:
            shortest, weights = self._grammar.shortest, self._grammar.rules[symbol]
            costs = ((parts, fewest_words(parts, shortest) - shortest[symbol]) for parts in weights)
            choices = [(parts, extra) for parts, extra in costs if extra <= self._spare]
            self._fitting[key] = choices, list(accumulate(weights[parts] for parts, _ in choices))
        return self._fitting[key]
