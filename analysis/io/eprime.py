"""E-Prime's logs as rows of trials: the text that a run writes, and E-DataAid's exports."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.table_layout import Line
from syntrace.analysis.io.text_files import MAX_TITLE_LINES, numbered_lines

Source = tuple[str, list[int]]  # a field's key, and the levels to look in, innermost first

_MARK = re.compile(r"\*\*\* (Header|LogFrame) (Start|End) \*\*\*")
_START = re.compile(r"^[ \t]*+\*\*\* (?:Header|LogFrame) Start \*\*\*", re.MULTILINE)
_LEVEL = re.compile(r"Level: ?(\d\d?)")
_TYPES = {"STRING", "INTEGER", "FLOAT"}
_KINDS = {"EXPNAME", "SUBJECT", "SESSION", "VARIABLE", "LOG_LEVEL"}
_DATA_FILE = re.compile(r".*\.(?:edat|emrg)\d?", re.IGNORECASE)
_SESSION = 1
_USUAL_LEVELS = ("Session", "Block", "Trial", "SubTrial")


@dataclass
class _Frame:
    line: int
    level: int  # 0 for the header
    fields: list[tuple[str, str]] = field(default_factory=list)


@dataclass
class Trial:
    line: int
    levels: dict[int, dict[str, str]]  # the fields of its frame and of those around it, by key

    def cells(self, sources: Iterable[Source]) -> list[str]:
        return [
            next((self.levels[n][key] for n in levels if key in self.levels.get(n, ())), "")
            for key, levels in sources
        ]


def below_preamble(lines: list[Line]) -> list[Line]:
    """Without what an export has above its header: the data file's name, or three rows that give
    each column's type, kind and level."""
    top = [[c.strip().upper() for c in cells if c.strip()] for _, cells in lines[:MAX_TITLE_LINES]]
    filled, rows = [at for at, row in enumerate(top) if row], [*filter(None, top)]
    for at, types, kinds, levels in zip(filled[2:], rows, rows[1:], rows[2:], strict=False):
        if types[0] in _TYPES and kinds[0] in _KINDS and levels[0].isdecimal():
            return lines[at + 1 :]
    named = len(rows) > 1 and len(rows[0]) == 1 and _DATA_FILE.fullmatch(rows[0][0])
    return lines[filled[1] :] if named and not _DATA_FILE.fullmatch("".join(rows[1])) else lines


def is_log(text: str) -> bool:
    return bool(_START.search(text[:2000].replace("\r", "\n")))


def read_log(text: str, name: str) -> tuple[dict[str, Source], list[Trial]]:
    """The columns, and a trial for each frame with none inside it, as E-DataAid has a row."""
    trials: list[Trial] = []
    # A frame is written when it ends, so after those inside it. These still await theirs.
    waiting: list[tuple[int, list[Trial]]] = []
    spelling: dict[str, str] = {}
    level_names: list[str] = []
    session: dict[str, str] = {}
    for frame in _frames(text, name):
        if frame.level == 0:
            level_names = [value for key, value in frame.fields if key == "LevelName"]
            session, waiting = {}, []
        fields = _keyed(frame, spelling)
        if frame.level <= _SESSION:
            session.update(fields)
            continue
        inside: list[Trial] = []
        while waiting and waiting[-1][0] > frame.level:
            inside += waiting.pop()[1]
        if not inside:
            trials.append(Trial(frame.line, {_SESSION: session}))
            inside = trials[-1:]
        for trial in inside:
            trial.levels[frame.level] = fields
        waiting.append((frame.level, inside))
    if not trials:
        raise InputError(f"{name} is an E-Prime log with no trials. Choose the log of a full run.")
    return _columns(trials, spelling, dict(enumerate(level_names or _USUAL_LEVELS, 1))), trials


def _frames(text: str, name: str) -> Iterator[_Frame]:
    frame, level = None, 0
    # A run that crashed may stop inside a value, so only whole lines count.
    for number, padded in numbered_lines(text, name)[:-1]:
        line = padded.strip()
        if mark := _MARK.fullmatch(line):
            if frame:
                yield frame
            frame = None
            if mark[2] == "Start":
                if mark[1] == "LogFrame" and not level:
                    raise InputError(
                        f'{name}, line {number}: this E-Prime frame has no "Level" above it. '
                        "Use the log as E-Prime saved it, or an export from E-DataAid."
                    )
                frame, level = _Frame(number, level if mark[1] == "LogFrame" else 0), 0
        elif not frame:
            level = int(found[1]) if (found := _LEVEL.fullmatch(line)) else level
        elif ":" in line:
            key, _, value = line.partition(":")
            frame.fields.append((key.strip(), value.strip()))
    if frame:
        yield frame


def _keyed(frame: _Frame, spelling: dict[str, str]) -> dict[str, str]:
    """Names match in any case, as in E-Prime. One that recurs with another value is numbered."""
    fields: dict[str, str] = {}
    counts: dict[str, int] = defaultdict(int)
    for name, value in frame.fields:
        if name != "LevelName" and fields.get(key := name.casefold()) != value:
            counts[key] += 1
            if counts[key] > 1:
                name, key = f"{name} ({counts[key]})", f"{key} ({counts[key]})"
            fields[key] = value
            spelling.setdefault(key, name)
    return fields


def _columns(
    trials: list[Trial], spelling: dict[str, str], level_names: dict[int, str]
) -> dict[str, Source]:
    """The trials' own first. A name means its innermost value, and `Name[Block]` an outer one."""
    keys: dict[int, dict[str, str]] = defaultdict(dict)
    frames = {id(fields): (n, fields) for trial in trials for n, fields in trial.levels.items()}
    for level, fields in frames.values():
        keys[level].update(fields)
    columns: dict[str, Source] = {}
    for level in sorted(keys, reverse=True):
        for key in keys[level]:
            if (name := spelling[key]) in columns:
                columns[name][1].append(level)
                name += f"[{level_names.get(level, f'Level {level}')}]"
            columns[name] = (key, [level])
    return columns
