"""SyntaxGym's prediction formulas, such as "(5;%reduced%) > (5;%unreduced%)"."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from syntrace.analysis.core.errors import InputError

WHOLE = "*"  # in place of a region's number: the sum of all regions
_LONGEST, _DEEPEST = 5000, 30
_MOST_TOKENS = 400
_TOKEN = re.compile(
    r"\s*(?:\(\s*(?P<region>[0-9]{1,4}|\*)\s*;\s*%(?P<condition>[^%]+)%\s*\)"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?)|(?P<sign>[-+<>=&|()\[\]]))"
)
_CLOSING = {"(": ")", "[": "]"}
# Loosest first. As in SyntaxGym, & binds no tighter than |.
_RANKS = ("&|", "<>=", "+-")
_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "&": operator.and_,
    "|": operator.or_,
    "<": operator.lt,
    ">": operator.gt,
    "=": lambda a, b: abs(a - b) <= 1e-3 + 1e-5 * abs(b),  # SyntaxGym's tolerance, in bits
    "+": operator.add,
    "-": operator.sub,
}
_WORDS = {"&": "and", "|": "or", "-": "−"}


class Term(NamedTuple):
    region: str  # its number, or WHOLE
    condition: str


class Operation(NamedTuple):
    sign: str
    left: "Formula"
    right: "Formula"


Formula = Operation | Term | float


def parse(text: str) -> Formula:
    tokens = _tokens(text)[::-1]
    formula = _expression(tokens, 0, 0)
    if tokens:
        raise InputError(f'"{tokens[-1]}" is out of place' if isinstance(tokens[-1], str) else _GAP)
    if not _is_claim(formula):
        raise InputError("it compares nothing with <, > or =")
    return formula


def evaluate(formula: Formula, bits: Mapping[Term, float]) -> Any:
    if isinstance(formula, Operation):
        sides = evaluate(formula.left, bits), evaluate(formula.right, bits)
        return _OPERATIONS[formula.sign](*sides)
    return bits[formula] if isinstance(formula, Term) else formula


def terms_of(formula: Formula) -> Iterator[Term]:
    if isinstance(formula, Operation):
        yield from terms_of(formula.left)
        yield from terms_of(formula.right)
    elif isinstance(formula, Term):
        yield formula


def clauses(formula: Formula) -> list[Formula]:
    """The parts that must all hold."""
    if isinstance(formula, Operation) and formula.sign == "&":
        return [*clauses(formula.left), *clauses(formula.right)]
    return [formula]


def in_words(formula: Formula, name: Callable[[Term], str]) -> str:
    if not isinstance(formula, Operation):
        return name(formula) if isinstance(formula, Term) else f"{formula:g}"
    sides = [
        f"({in_words(side, name)})" if isinstance(side, Operation) else in_words(side, name)
        for side in (formula.left, formula.right)
    ]
    return f" {_WORDS.get(formula.sign, formula.sign)} ".join(sides)


_GAP = "a sign is missing between two values"


def _tokens(text: str) -> list[Term | float | str]:
    tokens: list[Term | float | str] = []
    text, start = text.rstrip(), 0
    while start < len(text):
        if len(text) > _LONGEST or len(tokens) > _MOST_TOKENS:
            raise InputError("it is too long")
        if not (match := _TOKEN.match(text, start)):
            raise InputError(f'"{text[start:].strip()[:30]}" cannot be read')
        if region := match["region"]:
            tokens.append(Term(region if region == WHOLE else str(int(region)), match["condition"]))
        else:
            tokens.append(match["sign"] or float(match["number"]))
        start = match.end()
    return tokens


def _expression(tokens: list[Term | float | str], rank: int, depth: int) -> Formula:
    """Takes its tokens from the end of the list."""
    if rank == len(_RANKS):
        return _value(tokens, depth)
    left = _expression(tokens, rank + 1, depth)
    while tokens and isinstance(sign := tokens[-1], str) and sign in _RANKS[rank]:
        tokens.pop()
        right = _expression(tokens, rank + 1, depth)
        if {_is_claim(left), _is_claim(right)} != {rank == 0}:
            raise InputError(
                f'"{sign}" needs {"a number" if rank else "a comparison"} on each side'
            )
        left = Operation(sign, left, right)
    return left


def _value(tokens: list[Term | float | str], depth: int) -> Formula:
    if not tokens:
        raise InputError("it ends too soon")
    if not isinstance(token := tokens.pop(), str):
        return token
    if token in "+-" and tokens and isinstance(number := tokens[-1], float):
        tokens.pop()
        return -number if token == "-" else number
    if token not in _CLOSING:
        raise InputError(f'"{token}" is out of place')
    if depth == _DEEPEST:
        raise InputError("it has too many brackets")
    inner = _expression(tokens, 0, depth + 1)
    if not tokens or tokens.pop() != _CLOSING[token]:
        raise InputError(f'a "{token}" is not closed')
    return inner


def _is_claim(formula: Formula) -> bool:
    return isinstance(formula, Operation) and formula.sign not in "+-"
