"""How people continued the sentences: their coded responses, or just the shares per item."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel, Field

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table
from syntrace.analysis.stimuli.constraints.indices import ADDED
from syntrace.analysis.stimuli.english import (
    AUXILIARIES,
    DETERMINERS,
    OBJECT_PRONOUNS,
    PREPOSITIONS,
    is_past,
)
from syntrace.analysis.stimuli.words import bare

Gate = Literal["verb", "phrase"]  # where the fragment stopped: after V1, or after the phrase
Code = Literal["", "direct object", "prepositional", "main verb", "other", "excluded"]
CODES: dict[Gate, tuple[Code, ...]] = {
    "verb": ("direct object", "prepositional", "other", "excluded"),
    "phrase": ("main verb", "other", "excluded"),
}
SHARES = ("Direct-object share", "Prepositional share", "Main-verb share")
SHARE_FIELDS = ("direct object", "prepositional", "main verb")

_GATES: dict[str, Gate] = {
    **dict.fromkeys(("verb", "v1", "verb1"), "verb"),
    **dict.fromkeys(("phrase", "pp", "pp3"), "phrase"),
}
_SHORT_CODES = {
    "do": "direct object",
    "object": "direct object",
    "pp": "prepositional",
    "mv": "main verb",
}


class Response(NamedTuple):
    id: str
    gate: Gate
    text: str
    code: Code = ""
    guessed: bool = False  # by `guess_code`, and not yet confirmed


class Shares(BaseModel, frozen=True, extra="forbid"):
    id: str
    direct_object: float | None = Field(default=None, ge=0, le=1)
    prepositional: float | None = Field(default=None, ge=0, le=1)
    main_verb: float | None = Field(default=None, ge=0, le=1)
    responses: float | None = Field(default=None, gt=0)  # after the verb

    @property
    def values(self) -> list[float]:
        """In the order of SHARES."""
        shares = (self.direct_object, self.prepositional, self.main_verb)
        return [math.nan if share is None else share for share in shares]

    @property
    def transitivity(self) -> float:
        """p / (1 - p). Where the number of responses is known, each count gains a half."""
        if self.direct_object is None:
            return math.nan
        added = ADDED / self.responses if self.responses else 0
        rest = 1 - self.direct_object + added
        return (self.direct_object + added) / rest if rest else math.inf


def shares_of(responses: Iterable[Response]) -> list[Shares]:
    """Among the responses that are coded and not excluded."""
    tallies: dict[str, dict[Gate, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for response in responses:
        if response.code not in ("", "excluded"):
            tallies[response.id][response.gate][response.code] += 1

    def share(tally: Counter[str], code: Code) -> float | None:
        return tally[code] / tally.total() if tally else None

    return [
        Shares(
            id=item,
            direct_object=share(gates["verb"], "direct object"),
            prepositional=share(gates["verb"], "prepositional"),
            main_verb=share(gates["phrase"], "main verb"),
            responses=gates["verb"].total() or None,
        )
        for item, gates in tallies.items()
    ]


def guess_code(response: Response) -> Code:
    """From an English response's first word; blank where that does not tell."""
    first = bare(next(iter(response.text.strip(". …").split()), ""))
    if response.gate == "phrase":
        if first in AUXILIARIES or is_past(first):
            return "main verb"
        return "other" if first in PREPOSITIONS | {"and", "but"} else ""
    if first in ("that", "to", "up", "down", "off", "over"):
        return ""  # these also begin a clause, or are particles
    if first in PREPOSITIONS:
        return "prepositional"
    return "direct object" if first in DETERMINERS | OBJECT_PRONOUNS else ""


def shares_from_table(table: Table, columns: Mapping[str, str]) -> list[Shares]:
    """`columns` names the table's column for "id", any of SHARE_FIELDS, and perhaps "responses"."""
    if not columns.keys() & set(SHARE_FIELDS):
        raise InputError(f"Choose at least one column of {table.name} that holds shares.")
    numbers = {name: table.numbers(column) for name, column in columns.items() if name != "id"}
    for name, values in numbers.items():
        for row, value in enumerate(values):
            if value <= 0 if name == "responses" else value < 0 or value > 1:
                raise InputError(
                    f"{table.place(row, columns[name])}: {value:g} cannot be right. Shares run "
                    "from 0 to 1, so divide percentages by 100; responses are a number above 0."
                )
    return [
        Shares.model_validate(
            {"id": item}
            | {n.replace(" ", "_"): v[row] for n, v in numbers.items() if not math.isnan(v[row])}
        )
        for row, item in enumerate(table.ids(columns["id"]))
    ]


def responses_from_table(
    table: Table, columns: Mapping[str, str], gate: Gate | None
) -> list[Response]:
    """`columns` has "id", "response", perhaps "code", and "stopped after" if `gate` is None."""

    def texts(name: str) -> Sequence[str]:
        return table.texts(columns[name]) if name in columns else [""] * len(table.rows)

    responses = []
    cells = zip(*map(texts, ("id", "stopped after", "response", "code", "guessed")), strict=True)
    for row, (item, stop, text, written, guessed) in enumerate(cells):
        if not item:
            raise InputError(f"{table.place(row, columns['id'])}: the id is blank. Fill it in.")
        if not (own_gate := gate or _GATES.get(stop.casefold())):
            raise InputError(
                f'{table.place(row, columns["stopped after"])}: "{stop[:40]}" does not say where '
                'the fragment stopped. Write "verb" or "phrase".'
            )
        meant = _SHORT_CODES.get(written.casefold(), written.casefold())
        if meant and meant not in CODES[own_gate]:
            raise InputError(
                f'{table.place(row, columns["code"])}: "{written[:40]}" is no code after the '
                f"{own_gate}. Write {', '.join(CODES[own_gate])}, or leave it blank."
            )
        code = next(code for code in get_args(Code) if code == meant)
        responses.append(Response(item, own_gate, text, code, guessed == "yes"))
    return responses
