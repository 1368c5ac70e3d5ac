"""From a grammar's text to plain context-free rules. The default text explains the syntax.

Agreement is compiled away: each name becomes a singular, a plural and an either-number symbol.
"""

import graphlib
import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.lexicon import Entry, rule_lines, word_forms

SHORTEST, LONGEST = 2, 25  # words in a sentence
MAX_NAMES = 300
MAX_ALTERNATIVES = 100_000  # with their numbers filled in, in every way
MAX_LETTERS = 4  # of agreement, in one alternative

_NUMBERS = ("sg", "pl")
_FIXED = {"sg": "sg", "singular": "sg", "pl": "pl", "plural": "pl"}
_ARROW = re.compile("(?<!-)-++>|→|::=")
_NAME = re.compile(r"([^\W\d][\w'-]*)(?:\[(\w+)\])?")
_QUOTED = re.compile("[\"'“‘](.+)[\"'”’]")
_WEIGHT = re.compile(r"\(([^()]*)\)$")


class Symbol(NamedTuple):
    name: str
    number: str = ""  # "sg", "pl", or blank for either; before compiling, also a letter


Parts = tuple[Symbol | str, ...]  # a text is a word
Rules = Mapping[Symbol, Mapping[Parts, float]]  # each symbol's alternatives, with weights


class Grammar(NamedTuple):
    start: Symbol
    rules: Rules
    shortest: Mapping[Symbol, int]  # the fewest words that each can stand for

    @property
    def words(self) -> list[str]:
        parts = (part for choices in self.rules.values() for parts in choices for part in parts)
        return sorted({part for part in parts if isinstance(part, str)})


class _Written(NamedTuple):
    place: str
    left: Symbol
    text: str


def parse_grammar(text: str) -> Grammar:
    written = list(_alternatives(text))
    places = {rule.left.name: rule.place for rule in reversed(written)}
    if not written:
        raise InputError("The grammar has no rules. Add some, as in: S -> NP[n] VP[n]")
    if len(places) > MAX_NAMES:
        raise InputError(f"The grammar has more than {MAX_NAMES} names. Remove or merge some.")
    rules: dict[Symbol, dict[Parts, float]] = defaultdict(lambda: defaultdict(float))
    compiled = (each for rule in written for each in _compiled(rule, places))
    for made, (symbol, parts, weight) in enumerate(compiled):
        if made == 2 * MAX_ALTERNATIVES:  # each comes under its number, and under either
            raise InputError(
                f"The grammar has more than {MAX_ALTERNATIVES:,} alternatives, counting each "
                "choice of singular or plural. Remove some."
            )
        rules[symbol][parts] += weight
    _refuse_circles(rules, places)
    shortest = _shortest(rules)
    start = Symbol(written[0].left.name)
    if endless := [name for name in places if Symbol(name) not in shortest]:
        raise InputError(
            f"{places[endless[0]]}: {endless[0]} can never end in words. Give it an alternative "
            "that does not lead back to itself, and check that its numbers can agree."
        )
    if shortest[start] > LONGEST:
        raise InputError(
            f"{places[start.name]}: every sentence has more than {LONGEST} words. "
            "Add shorter alternatives."
        )
    return Grammar(start, _usable(start, rules, shortest), shortest)


def _alternatives(text: str) -> Iterator[_Written]:
    left = None
    for place, line in rule_lines(text, "Grammar"):
        sides = _ARROW.split(line)
        if len(sides) == 2 and (name := _NAME.fullmatch(sides[0].strip())):
            left = _symbol(name)
        elif left is None or len(sides) > 1 or not line.startswith("|"):
            raise InputError(
                f"{place}: write one name, an arrow and what the name stands for, as in "
                "S -> NP[n] VP[n], or start with | to go on with the rule above."
            )
        alternatives = sides[-1].strip().removeprefix("|").removesuffix("|").split("|")
        yield from (_Written(place, left, alternative.strip()) for alternative in alternatives)


def _symbol(name: re.Match[str]) -> Symbol:
    number = (name[2] or "").casefold()
    return Symbol(name[1], _FIXED.get(number, number))


def _compiled(rule: _Written, names: Mapping[str, str]) -> Iterator[tuple[Symbol, Parts, float]]:
    """The alternative with its numbers filled in, in every way. They share its weight."""
    text, weight = _weighted(rule.text, rule.place)
    parts = [_part(piece, rule.place, names) for piece in text.split(maxsplit=LONGEST)[:LONGEST]]
    if not 1 <= len(text.split()) <= LONGEST:
        raise InputError(
            f"{rule.place}: give each alternative 1 to {LONGEST} parts. For an optional part, "
            "write one alternative with it and one without."
        )
    numbers = {part.number for part in parts if isinstance(part, Symbol) and part.number}
    letters = sorted((numbers | {rule.left.number}) - set(_NUMBERS))
    if len(set(letters) - {""}) > MAX_LETTERS:
        raise InputError(f"{rule.place}: use at most {MAX_LETTERS} letters in one alternative.")
    for values in product(_NUMBERS, repeat=len(letters)):
        value = dict(zip((*_NUMBERS, *letters), (*_NUMBERS, *values), strict=True))
        own = value[rule.left.number]
        filled = tuple(
            Symbol(part.name, part.number and value[part.number])
            if isinstance(part, Symbol)
            else part[-1 if own == "pl" else 0]
            for part in parts
        )
        share = weight / 2 ** len(letters)
        yield Symbol(rule.left.name), filled, share
        yield Symbol(rule.left.name, own), filled, share * (1 if rule.left.number == own else 2)


def _weighted(text: str, place: str) -> tuple[str, float]:
    if not (match := _WEIGHT.search(text)):
        return text, 1.0
    try:
        weight = float(match[1].replace(",", "."))
    except ValueError:
        weight = math.nan
    if not 1e-6 <= weight <= 1e6:
        raise InputError(
            f"{place}: {match[0][:40]} is not a weight. Write a number from 0.000001 to a million, "
            "as in (3). For an optional part, write one alternative with it and one without."
        )
    return text[: match.start()], weight


def _part(piece: str, place: str, names: Mapping[str, str]) -> Symbol | Entry:
    name, quoted = _NAME.fullmatch(piece), _QUOTED.fullmatch(piece)
    if name and name[1] in names:
        return _symbol(name)
    if name and (name[2] or piece[0].isupper()):
        raise InputError(
            f"{place}: {name[1]} has no rule. Add one, or if it is a word, put it in quotation "
            f'marks: "{name[1]}".'
        )
    word = quoted[1] if quoted else piece
    if re.search(r'[\[\]()"“”]', word):
        raise InputError(
            f"{place}: {piece[:40]} is neither a name nor a word. Write a number as NP[n], with no "
            "spaces; a weight as (3), at the end; and quotation marks around one word or pair."
        )
    return word_forms(word, place)


def _refuse_circles(rules: Rules, places: Mapping[str, str]) -> None:
    becomes = {
        symbol: [parts[0] for parts in choices if len(parts) == 1 and isinstance(parts[0], Symbol)]
        for symbol, choices in rules.items()
    }
    try:
        graphlib.TopologicalSorter(becomes).prepare()
    except graphlib.CycleError as error:
        circle = [symbol.name for symbol in reversed(error.args[1])]
        raise InputError(
            f"{places[circle[0]]}: {' -> '.join(circle)} goes round without adding a word, which "
            "gives a sentence endless parses. Remove one of these alternatives."
        ) from error


def _shortest(rules: Rules) -> dict[Symbol, int]:
    """Only the symbols that can end. Shortest first, as in Dijkstra's algorithm."""
    alternatives = [(symbol, parts) for symbol, choices in rules.items() for parts in choices]
    lacking = [{part for part in parts if isinstance(part, Symbol)} for _, parts in alternatives]
    users = defaultdict(list)
    for index, needed in enumerate(lacking):
        for part in needed:
            users[part].append(index)
    ready = sorted(
        (len(parts), symbol)
        for (symbol, parts), needed in zip(alternatives, lacking, strict=True)
        if not needed
    )
    shortest: dict[Symbol, int] = {}
    while ready:
        length, ended = heapq.heappop(ready)
        if ended not in shortest:
            shortest[ended] = length
            for index in users[ended]:
                lacking[index].remove(ended)
                if not lacking[index]:
                    symbol, parts = alternatives[index]
                    heapq.heappush(ready, (fewest_words(parts, shortest), symbol))
    return shortest


def fewest_words(parts: Sequence[Symbol | str], shortest: Mapping[Symbol, int]) -> int:
    return sum(1 if isinstance(part, str) else shortest[part] for part in parts)


def _usable(start: Symbol, rules: Rules, shortest: Mapping[Symbol, int]) -> Rules:
    """The alternatives that a sentence can reach and finish."""
    usable: dict[Symbol, dict[Parts, float]] = {}
    waiting = [start]
    while waiting:
        if (symbol := waiting.pop()) not in usable:
            usable[symbol] = {
                parts: weight
                for parts, weight in rules[symbol].items()
                if all(isinstance(part, str) or part in shortest for part in parts)
            }
            waiting += (p for parts in usable[symbol] for p in parts if isinstance(p, Symbol))
    return usable
