"""A bottom-up chart parser that tells one parse from several."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stimuli.grammar_rules import Grammar, Symbol

MAX_STEPS = 2_000_000  # for one sentence

_ENOUGH = 2  # analyses kept of anything: a third would tell nothing more


@dataclass(eq=False)
class _Prefix:
    """The first parts of some alternatives: what may follow, and the symbols that end here."""

    following: dict[Symbol | str, "_Prefix"] = field(default_factory=dict)
    completes: list[Symbol] = field(default_factory=list)


class ChartParser:
    def __init__(self, grammar: Grammar) -> None:
        self._start = grammar.start
        self._empty = _Prefix()
        for symbol, choices in grammar.rules.items():
            for parts in choices:
                prefix = self._empty
                for part in parts:
                    prefix = prefix.following.setdefault(part, _Prefix())
                prefix.completes.append(symbol)

    def count_parses(self, words: Sequence[str], progress: Progress) -> int:
        """0, 1, or 2 for two or more. Trees that differ only in unseen number are one parse."""
        # An analysis is known by an integer, so that comparing two is quick.
        known: dict[tuple, int] = {}
        # By where they end, then where they start: the prefixes that wait for a further part.
        waiting: list[dict[int, dict[_Prefix, set[int]]]] = [{} for _ in range(len(words) + 1)]
        whole: set[int] = set()
        steps = 0
        for stop, word in enumerate(words, 1):
            progress.check()
            found: dict[tuple[int, Symbol | str], set[int]] = defaultdict(set)
            agenda: list[tuple[int, Symbol | str, int]] = [(stop - 1, word, -1)]
            while agenda:
                middle, part, analysis = agenda.pop()
                for start, prefixes in (*waiting[middle].items(), (middle, {self._empty: {-1}})):
                    steps += len(prefixes)
                    if steps + len(known) > MAX_STEPS:
                        raise InputError(
                            f'The grammar has too many ways to parse "{" ".join(words)[:200]}". '
                            "Remove rules that build the same phrases."
                        )
                    for prefix, beginnings in prefixes.items():
                        if (longer := prefix.following.get(part)) is None:
                            continue
                        steps += len(beginnings) * (1 + len(longer.completes))
                        for beginning in beginnings:
                            joined = known.setdefault((beginning, analysis), len(known))
                            if longer.following:
                                begun = waiting[stop].setdefault(start, {})
                                _keep(begun.setdefault(longer, set()), joined)
                            for symbol in longer.completes:
                                tree = known.setdefault((symbol.name, joined), len(known))
                                if _keep(found[start, symbol], tree):
                                    agenda.append((start, symbol, tree))
            whole = found[0, self._start]
        return len(whole)


def _keep(analyses: set[int], analysis: int) -> bool:
    if len(analyses) == _ENOUGH or analysis in analyses:
        return False
    analyses.add(analysis)
    return True
