"""Seeded changes to the contents of files."""

import json
import os
import re
from contextlib import contextmanager

from hypothesis import Phase, settings

EXAMPLES = int(os.environ.get("SYNTRACE_FUZZ_EXAMPLES", "25"))
fuzzed = settings(max_examples=EXAMPLES, phases=[Phase.generate])  # a seed has no simpler form
ODD = [None, True, -1, 0, 10**9, 10**30, 1e308, float("nan"), "", "..", "../x", "\0", "\ud800"]
ODD += ["x" * 5000, [], {}, [[]], [0], ["x"], {"x": 1}, "size", "MV", "tale", "words", "L9H9"]
SLIPS = [
    *b'-1 0 1e308 1e999 nan 0,5 n/a x 99999999999999999999 " # { null'.split(),
    b"",
    b"\t",
    b"\n",
]
GONE = object()


@contextmanager
def holding(file, content):
    before = file.read_bytes()
    file.write_bytes(content)
    try:
        yield
    finally:
        file.write_bytes(before)


def places(value):
    for key in list(value if isinstance(value, dict) else range(len(value))):
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from places(value[key])


def with_odd_value(content, chance):
    parent, key = chance.choice(list(places(stored := json.loads(content))))
    parent[key] = chance.choice([*ODD, GONE])
    if parent[key] is GONE:
        del parent[key]
    return json.dumps(stored).encode()


def with_odd_text(content, chance):
    """A word, a number or a line is changed, as by a slip of the hand."""
    parts = re.split(chance.choice([rb"([^\w.]+)", rb"([^\w.]+)", rb"(\n)"]), content)
    parts[chance.randrange(len(parts))] = chance.choice([*SLIPS, chance.choice(parts)])
    return b"".join(parts)


def with_odd_bytes(content, chance):
    """Often near either end, where an archive describes itself."""
    at = chance.choice([chance.randrange(len(content)), chance.randrange(-250, 250) % len(content)])
    cut = chance.choice([0, 1, 4, len(content)])
    return content[:at] + chance.randbytes(chance.choice([0, 1, 4])) + content[at + cut :]
