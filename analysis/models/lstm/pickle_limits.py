"""Measuring a pickle before it is loaded: a few bytes can ask for all memory or all time."""

import pickletools
from dataclasses import dataclass
from typing import IO

from syntrace.analysis.io.archives import TooLarge

MAX_OBJECTS = 2_000_000  # a tensor is some twenty, whatever its size
MAX_NESTING = 100

_FILLING = frozenset({"APPEND", "APPENDS", "SETITEM", "SETITEMS", "ADDITEMS", "BUILD"})


@dataclass(slots=True)
class _Extent:
    objects: int = 1  # one that is shared counts each time
    nesting: int = 0


def check_pickle(file: IO[bytes]) -> None:
    """Follows the unpickler's stack with extents for objects, then puts the file back."""
    start = file.tell()
    stack: list[_Extent] = []
    marks: list[int] = []
    memo: dict[object, _Extent] = {}
    for done, (code, argument, _) in enumerate(pickletools.genops(file)):
        if done > MAX_OBJECTS:
            raise TooLarge
        if code.name == "MARK":
            marks.append(len(stack))
        elif code.name in ("PUT", "BINPUT", "LONG_BINPUT", "MEMOIZE"):
            place = len(memo) if argument is None else argument
            if place > MAX_OBJECTS:  # the unpickler would make room for all places before it
                raise ValueError("a place in the memo is out of range")
            memo[place] = stack[-1]
        elif code.name in ("GET", "BINGET", "LONG_BINGET"):
            stack.append(memo[argument])
        elif code.name == "DUP":
            stack.append(stack[-1])
        else:
            taken = code.stack_before
            if pickletools.markobject in taken:
                first = marks.pop() - taken.index(pickletools.markobject)
            else:
                first = len(stack) - len(taken)
            parts, stack[first:] = stack[first:], []
            whole = parts.pop(0) if code.name in _FILLING else _Extent()
            for part in parts:
                whole.objects += part.objects
                whole.nesting = max(whole.nesting, part.nesting + 1)
            if whole.objects > MAX_OBJECTS or whole.nesting > MAX_NESTING:
                raise TooLarge
            stack += [whole] * len(code.stack_after)
    file.seek(start)
