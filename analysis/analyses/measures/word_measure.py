"""What the measures taken at one word of each sentence share: settings, request and result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.files import digest
from syntrace.analysis.models.transformer.depth_table import Words, prefix
from syntrace.analysis.stats.fitting import DEAD_SPREAD
from syntrace.analysis.stats.rdm import standardised
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.measure import Measure, MeasureError
from syntrace.analysis.stimuli.regions import region_words
from syntrace.analysis.study.references import TIMKEY

STANDARDISING = "the standardising of hidden states"  # an input of what it changes
STANDARDISED = (
    "Each dimension was then standardised over the items (Timkey and van Schijndel 2021), and any "
    "that hardly varied was left out."
)


class WordMeasure(Settings, frozen=True):
    role: str = setting("MV", "Word", "The role of the word. Nothing after it is read.")

    @property
    def name(self) -> str:
        """Different for measures that differ, since the study knows a measure by it."""
        raise NotImplementedError

    @property
    def roles(self) -> tuple[str, ...]:
        return (self.role,)

    @property
    def is_vector(self) -> bool:
        return False

    @property
    def may_be_constant(self) -> bool:
        """If so, it is refused only where it meets the brain."""
        return False

    @property
    def methods(self) -> str:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class WordValues(Measure):
    columns: Sequence[str]  # what each value is
    notes: Sequence[str]  # the model, the words that it does not know, and the blanks
    run_methods: str = ""  # beyond what its settings tell
    references: Sequence[str] = ()


@dataclass(frozen=True)
class Found:
    values: Mapping[str, float | np.ndarray]  # by id; an item that is absent is blank
    notes: Sequence[str] = ()
    columns: Sequence[str] = ()  # for a vector
    methods: str = ""
    references: Sequence[str] = ()


@dataclass(frozen=True)
class WordRequest:
    ids: Sequence[str]  # of all analysed items
    inputs: dict[str, str]  # digests of just what the measure depends on
    find: Callable[[int, Progress], Found]  # given the threads


def heard_prefixes(items: Sequence[Item], role: str) -> dict[str, Words]:
    """By id, the words up to that role, for the items that have it."""
    prefixes = {item.id: prefix(item, role) for item in items if role in item.roles}
    if not prefixes:
        raise InputError(
            f"No analysed item has a word with the role {role}. "
            "Give the words their roles in the Stimuli panel."
        )
    return dict(sorted(prefixes.items()))


def marked_regions(items: Sequence[Item], region: str) -> dict[Item, range]:
    """The words of the items that have it, in the order of their ids. Blank is all their words."""
    found = {
        item: words
        for item in sorted(items, key=lambda item: item.id)
        if (words := region_words(item, region) if region else range(len(item.words)))
    }
    if not found:
        raise InputError(
            f"No analysed item has {f'a word with the role {region}' if region else 'any words'}. "
            "Give the words their roles in the Stimuli panel."
        )
    return found


def word_request(
    items: Sequence[Item],
    read: object,
    inputs: dict[str, str],
    find: Callable[[int, Progress], Found],
) -> WordRequest:
    """`read` is all that `find` takes from the sentences."""
    ids = sorted(item.id for item in items)
    return WordRequest(ids, {**inputs, "the sentences": digest([ids, read])}, find)


def standardising_inputs(standardises: bool) -> dict[str, str]:
    """None otherwise, so that results from before it was the default are then current."""
    return {STANDARDISING: "on"} if standardises else {}


def standardising(request: WordRequest) -> WordRequest:
    """For a measure that is a vector."""

    def find(threads: int, progress: Progress) -> Found:
        found = request.find(threads, progress)
        states = standardised(np.array([*found.values.values()]))
        if not np.nan_to_num(states).any():  # it is constant, and is refused as such
            states += 1
        return replace(
            found,
            values=dict(zip(found.values, states, strict=True)),
            methods=f"{found.methods} {STANDARDISED}".strip(),
            references=[*found.references, TIMKEY],
        )

    return replace(request, inputs=request.inputs | standardising_inputs(True), find=find)


def _compute(
    measure: WordMeasure, request: WordRequest, threads: int, progress: Progress
) -> WordValues:
    found, ids = request.find(threads, progress), request.ids
    shape = (len(found.columns),) if found.columns else ()
    values = np.array([found.values.get(item, np.full(shape, np.nan)) for item in ids], float)
    if found.columns:
        values[~values.any(axis=1)] = np.nan  # zeros have no direction, and so no cosine distance
    blank = ~np.isfinite(values.reshape(len(ids), -1)).all(axis=1)
    values[blank], notes = np.nan, list(found.notes)
    if blank.all():
        raise InputError(" ".join([f'"{measure.name}" is blank for every item.', *notes]))
    if blanks := [item for item, empty in zip(ids, blank, strict=True) if empty]:
        notes.append(f"Blank for {counted(len(blanks), 'item')}: {listed(blanks)}.")
    columns = list(found.columns) or [measure.name]
    result = WordValues(measure.name, ids, values, columns, notes, found.methods, found.references)
    return result if measure.may_be_constant else varying(result)


def varying(measure: WordValues) -> WordValues:
    """Refuses one that is constant."""
    # RSA ranks the distances, so it would take rounding error for a signal.
    if np.ptp(measure.of(list(measure.filled())), axis=0).max() < DEAD_SPREAD:
        raise MeasureError(
            measure,
            f'"{measure.name}" has the same value for every item, so it cannot be compared with '
            "the brain. Choose another word or measure.",
        )
    return measure


WORD_MEASURE: Step[WordMeasure, WordRequest, WordValues] = Step(
    "word measure", 1, WordValues, one_by_one(_compute), lambda measure: measure.methods
)
