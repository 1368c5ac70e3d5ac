"""The usual controls: a word's length, frequency and duration."""

from collections.abc import Sequence
from typing import Literal

from syntrace.analysis.analyses.measures.word_measure import (
    Found,
    WordMeasure,
    WordRequest,
    heard_prefixes,
    word_request,
)
from syntrace.analysis.analyses.words.wording import unknown_note
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import setting
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.files import digest, stamp_of, stamped_digest
from syntrace.analysis.io.tables import column_key
from syntrace.analysis.recordings.choices import time_column
from syntrace.analysis.stimuli.frequencies import BUNDLED, log_frequencies
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.words import counted_form, letters

Control = Literal["length", "frequency", "duration"]

_DEFINITIONS: dict[Control, str] = {
    "length": "its number of letters and digits",
    "frequency": "log10 of its occurrences per million words in 10 million words of English "
    "Wikipedia, ignoring case, punctuation and clitics; a word seen less than twice was left blank",
    "duration": "its offset less its onset, in ms",
}


class ControlMeasure(WordMeasure, frozen=True):
    source: Literal["control"] = "control"
    control: Control = setting("length", "Control", "A property of the word itself.")

    @property
    def name(self) -> str:
        return f"Word {self.control} of {self.role}"

    @property
    def methods(self) -> str:
        return f"The {self.control} of {self.role} was {_DEFINITIONS[self.control]}."


def request_control(measure: ControlMeasure, table: ItemTable) -> WordRequest:
    items = table.analysed()
    words = {item: heard[-1] for item, heard in heard_prefixes(items, measure.role).items()}
    if measure.control == "duration":
        durations = _durations(table, measure.role, list(words))
        inputs = {"the word times": digest(durations)}
        return word_request(items, None, inputs, lambda *_: Found(durations))
    if measure.control == "length":
        lengths = {item: length for item, word in words.items() if (length := letters(word))}
        return word_request(items, lengths, {}, lambda *_: Found(lengths))

    def find(_: int, __: Progress) -> Found:
        known, forms = log_frequencies(), {item: counted_form(w) for item, w in words.items()}
        unknown = unknown_note("Not in the counts", set(forms.values()) - known.keys())
        return Found({item: known[form] for item, form in forms.items() if form in known}, unknown)

    return word_request(items, words, {"the counts": stamped_digest(stamp_of(BUNDLED))}, find)


def _durations(table: ItemTable, role: str, ids: Sequence[str]) -> dict[str, float]:
    columns = [time_column(role, point) for point in ("onset", "offset")]
    if not set(map(column_key, columns)) <= set(map(column_key, table.user_columns)):
        raise InputError(
            f'The duration of {role} needs the columns "{columns[0]}" and "{columns[1]}", in ms. '
            "Add the word times in the Recordings panel."
        )
    onsets, offsets = map(table.numbers, columns)
    if early := [item for item in ids if offsets[item] <= onsets[item]]:
        raise InputError(
            f"The offset of {role} is not after its onset in {listed(early)}. Correct the times."
        )
    # Rounded, or equal durations would be ranked by the error of the subtraction.
    return {item: round(offsets[item] - onsets[item], 6) for item in ids}
