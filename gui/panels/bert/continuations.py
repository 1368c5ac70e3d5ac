"""People's continuations of the sentences: importing them, coding them, and their indices."""

from collections.abc import Container, Mapping, Sequence
from functools import partial
from pathlib import Path

from syntrace.analysis.analyses.bert.constraints import ItemConstraints, item_constraints
from syntrace.analysis.analyses.bert.state import FROM_CONTINUATIONS
from syntrace.analysis.core.wording import counted, listed, short
from syntrace.analysis.io.tables import Table
from syntrace.analysis.stimuli.constraints.continuations import (
    CODES,
    Code,
    Gate,
    Response,
    Shares,
    guess_code,
    responses_from_table,
    shares_from_table,
)
from syntrace.gui.columns_dialog import Field, import_columns
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, column, label, row

_ID = Field("id", "Item id", ("item", "item id"), instead=())
_SHARES = (
    _ID,
    Field("direct object", "Share of direct objects after the verb", ("do", "object")),
    Field("prepositional", "Share of prepositional phrases after it", ("pp",)),
    Field("main verb", "Share of main verbs after the phrase", ("mv",)),
    Field("responses", "Number of responses after the verb", ("n",)),
)
_GATES: dict[str, Gate] = {"(always the verb)": "verb", "(always the phrase)": "phrase"}
_RESPONSES = (
    _ID,
    Field("response", "What the person added", ("continuation", "text"), instead=()),
    Field("stopped after", "The fragment stopped after", ("gate", "point"), instead=tuple(_GATES)),
    Field("code", "Code, if there is one"),
    Field("guessed", "Guessed (in Syntrace's exports)"),
)
_SHOWN = (
    *("Object", "Prep.", "Main verb", "Transitivity", "Intrans."),
    *("Passive", "Active", "Non-directional"),
)
_NONE_YET = (
    "No continuations yet. If people have completed your sentences, cut off after the verb or "
    "after the phrase, import their responses or the share of each kind."
)


class ContinuationsPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.import_shares = button("Import shares…", self._import_shares, "One row per item")
        self.import_responses = button(
            "Import responses…", self._import_responses, "One row per response, to code here"
        )
        self.clear = button(
            "Remove all", lambda: self.edit("Remove continuations", shares=(), responses=())
        )
        self.responses = RowTable(("Item", "Fragment ends", "Code", "Response"))
        codes = dict.fromkeys(code for gate in ("phrase", "verb") for code in reversed(CODES[gate]))
        self.code = {
            code: button(code.capitalize(), partial(self._code, code), "Code the selected rows")
            for code in reversed(codes)
        }
        self.guess = button(
            "Guess the rest",
            self._guess,
            "From each uncoded response's first word. Check the guesses.",
        )
        self.export = button("Export…", self._export, "The responses with their codes")
        self._coding = column(
            self.responses, row(*self.code.values(), None, self.guess, self.export)
        )
        self.indices, self.summary = RowTable(("Item", *_SHOWN)), label(wrap=True)
        self.body.addLayout(row(self.import_shares, self.import_responses, None, self.clear))
        self.body.addWidget(self._coding, 3)
        self.body.addWidget(self.indices, 2)
        self.body.addWidget(self.summary)
        self._request = Request[list[ItemConstraints]](self, "Deriving the indices")

    def draw(self) -> None:
        study, responses = self.session.study, self.bert.responses
        items, roles = {item.id: item for item in study.items.items}, self.bert.constraints

        def cells(at: int) -> list[str]:
            response, item = responses[at], items.get(responses[at].id)
            ends = {"verb": (roles.verb, 1), "phrase": ("MV", 0)}[response.gate]
            stop = item.roles.get(ends[0], -1) + ends[1] if item else 0
            words = " ".join(item.words[max(0, stop - 4) : stop]) if item and stop > 0 else ""
            code = f"{response.code} (guessed)" if response.guessed else response.code
            return [response.id, words or f"the {response.gate}", code, response.text]

        self._coding.setVisible(bool(responses))
        self.responses.show_rows(
            len(responses), cells, lambda at: "" if responses[at].code else "Not coded"
        )
        given: Sequence[Response | Shares] = responses or self.bert.shares
        self.clear.setEnabled(bool(given))
        key = (study.items, study.bert)
        rows = self._request.get(key, lambda _: item_constraints(study)) if given else []
        self.indices.setEnabled(rows is not None)
        if rows is not None:
            self.indices.show_rows(
                len(rows),
                lambda at: [rows[at].id, *(short(rows[at].values[n]) for n in FROM_CONTINUATIONS)],
            )
        self.summary.setText(self._summary(given, items) if given else _NONE_YET)

    def _summary(self, given: Sequence[Response | Shares], ids: Container[str]) -> str:
        text = (
            "Transitivity is (objects + 0.5) / (other responses + 0.5), or p / (1 − p) from a "
            "bare share p. The indices combine it with the noun's agenthood from the counts."
        )
        if strangers := dict.fromkeys(each.id for each in given if each.id not in ids):
            text = f"Not among the items: {listed(strangers)}. {text}"
        if not (responses := self.bert.responses):
            blanks = "A share of 0 or 1 leaves blanks unless the number of responses is given."
            return f"{text} {blanks}"
        uncoded, guessed = sum(not r.code for r in responses), sum(r.guessed for r in responses)
        tally = f"{uncoded:,} uncoded and so left out, {guessed:,} guessed"
        return f"{counted(len(responses), 'response')}: {tally}. {text}"

    def _code(self, code: Code) -> None:
        chosen, responses = self.responses.selected_rows(), list(self.bert.responses)
        if not chosen:
            self.notice.fail("Select the responses to code.")
            return
        if any(code not in CODES[responses[at].gate] for at in chosen):
            gate = next(gate for gate, codes in CODES.items() if code in codes)
            self.notice.fail(
                f'"{code.capitalize()}" is only for fragments that stopped after the {gate}.'
            )
            return
        for at in chosen:
            responses[at] = responses[at]._replace(code=code, guessed=False)
        self.notice.say("")
        self.edit("Code responses", responses=responses)
        self.responses.follow_row(min(max(chosen) + 1, len(responses) - 1))

    def _guess(self) -> None:
        guesses = ((r, "" if r.code else guess_code(r)) for r in self.bert.responses)
        coded = [r._replace(code=guess, guessed=True) if guess else r for r, guess in guesses]
        self.edit("Guess codes", responses=coded)

    def _import_shares(self) -> None:
        def use(shares: list[Shares], _: Path) -> None:
            self.edit("Import shares", shares=shares, responses=())

        about = "Shares run from 0 to 1. They replace the study's continuations."
        import_columns(self.session.jobs, self.notice, about, _SHARES, shares_from_table, use)

    def _import_responses(self) -> None:
        def convert(table: Table, chosen: Mapping[str, str]) -> list[Response]:
            gate = _GATES.get(chosen["stopped after"])
            columns = {name: text for name, text in chosen.items() if text not in _GATES}
            return responses_from_table(table, columns, gate)

        def use(new: list[Response], _: Path) -> None:
            gates = {response.gate for response in new}
            kept = [response for response in self.bert.responses if response.gate not in gates]
            self.edit("Import responses", shares=(), responses=kept + new)

        about = "One row per response. They replace earlier ones for the same stopping place."
        import_columns(self.session.jobs, self.notice, about, _RESPONSES, convert, use)

    def _export(self) -> None:
        rows = [[*r[:4], "yes" if r.guessed else ""] for r in self.bert.responses]
        columns = ["id", "stopped after", "response", "code", "guessed"]
        export_table(self.session.jobs, self.notice, "continuations", columns, rows)
