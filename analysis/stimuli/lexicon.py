"""The classes of words that fill templates."""

import re
import unicodedata
from collections.abc import Iterator

from syntrace.analysis.core.errors import InputError

MAX_CHARACTERS = 500_000

Entry = tuple[str, ...]  # a word, or its singular and plural

_HEADING = re.compile(r"([\w-]+)\s*:(.*)")


def rule_lines(text: str, name: str) -> Iterator[tuple[str, str]]:
    """The place and content of each line that holds more than a comment."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name}: there are more than {MAX_CHARACTERS:,} characters. Remove some.")
    text = unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if content := line.partition("#")[0].strip():
            yield f"{name}, line {number}", content


def word_forms(text: str, place: str) -> Entry:
    forms = tuple(text.split("/"))
    if len(forms) > 2 or not all(forms):
        raise InputError(f'{place}: write "{text}" as one word, or as singular/plural: boy/boys.')
    return forms


def parse_lexicon(text: str) -> dict[str, tuple[Entry, ...]]:
    """Classes by their names in lower case. A repeated word counts once."""
    classes: dict[str, list[Entry]] = {}
    places: dict[str, str] = {}
    name = None
    for place, line in rule_lines(text, "Lexicon"):
        if heading := _HEADING.fullmatch(line):
            name, line = heading[1].casefold(), heading[2]
            places.setdefault(name, place)
        if name is None or ":" in line:
            raise InputError(
                f"{place}: start a class on its own line, with a one-word name and a colon, "
                "as in: person: boy/boys, girl/girls"
            )
        entries = classes.setdefault(name, [])
        for written in re.findall(r"[^\s,;]+", "/".join(map(str.strip, line.split("/")))):
            entry = word_forms(written, place)
            if len(set(entry)) < len(entry):
                raise InputError(f'{place}: "{written}" does not show number. Remove it.')
            if entries and len(entry) != len(entries[0]):
                raise InputError(
                    f'{place}: the class "{name}" has both "{"/".join(entries[0])}" and '
                    f'"{written}". Write all of its words as singular/plural, or none.'
                )
            entries.append(entry)
    for name, entries in classes.items():
        if not entries:
            raise InputError(f'{places[name]}: the class "{name}" has no words. Add some.')
    return {name: tuple(dict.fromkeys(entries)) for name, entries in classes.items()}
