"""What a trial's signal can be explained by: its own columns, its word, its item or its person."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from syntrace.analysis.analyses.trials.state import TrialsStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.tables import column_key
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.stimuli.categories import (
    CONDITION,
    MOST_LEVELS,
    Level,
    category,
    holds_categories,
    item_categories,
    levels_of,
    qualified,
    word_categories,
)
from syntrace.analysis.stimuli.regions import region_words
from syntrace.analysis.stimuli.word_ids import word_id
from syntrace.analysis.study.enrolment import Enrolment, participants_in


@dataclass(frozen=True)
class Predictor:
    name: str  # its column's, or the qualified one where two columns share that
    level: Level  # what it varies over. A column of the trials may only tell people apart
    categorical: bool
    levels: tuple[str, ...]  # of a categorical one, in natural order
    column: str
    origin: Level  # whose column it is
    editable: bool = True  # whether the user may say that it is of the other kind
    names_people: bool = False  # each has a level of their own

    @property
    def qualified(self) -> str:
        return qualified(self.column, self.origin)

    @property
    def is_label(self) -> bool:
        """It names things, such as words or people, and so cannot be modelled."""
        return self.names_people or len(self.levels) > MOST_LEVELS


def predictors_of(
    study: TrialsStudy, enrolments: Sequence[Enrolment], epoch: str, *, labels: bool = False
) -> list[Predictor]:
    """Those that vary. With `labels`, also columns such as each trial's word."""
    found = predictors_among(study, participants_in(enrolments, epoch))
    return [each for each in found if labels or not each.is_label]


def predictors_among(study: TrialsStudy, people: Sequence[Participant]) -> list[Predictor]:
    if not people:
        return []
    found = [*_of_words(study, people), *_of_items(study, people), *_of_participants(study, people)]
    others = list(found)
    for own in _of_trials(study, people):
        twins = (each for each in others if column_key(each.column) == column_key(own.column))
        if not any(_repeats(study, people, own.column, twin) for twin in twins):
            found.append(own)
    shared = Counter(column_key(each.column) for each in found)
    return [replace(p, name=p.qualified) if shared[column_key(p.column)] > 1 else p for p in found]


def find_predictor(predictors: Sequence[Predictor], name: str) -> Predictor:
    """By its name, its qualified name, or its column's name where that leaves no doubt."""
    key = column_key(name)
    for fitting in (
        [each for each in predictors if each.name == name],
        [each for each in predictors if column_key(each.qualified) == key],
        [each for each in predictors if each.column == name],
        [each for each in predictors if column_key(each.column) == key],
    ):
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            names = " or ".join(f'"{each.qualified}"' for each in fitting)
            raise InputError(f'Several columns are named "{name}". Choose {names}.')
    offered = listed((each.name for each in predictors if not each.is_label), 20)
    remedy = f"Choose among {offered}." if offered else "Add a column to the trials or the stimuli."
    raise InputError(f'No predictor is named "{name}", or it has only one value. {remedy}')


def trial_cells(person: Participant, column: str) -> tuple[str, ...]:
    """Of the trials in `moments`. Files may differ in the case of a heading."""
    key, columns = column_key(column), person.columns
    name = column if column in columns else next((n for n in columns if column_key(n) == key), "")
    return columns.get(name) or ("",) * len(person.moments)


def trial_ids(person: Participant) -> list[str]:
    """Of the trials in `moments`."""
    return [name for name, own in person.match.trials.items() for _ in own]


def keys_of(study: TrialsStudy, origin: Level, person: Participant) -> list[str]:
    """For each trial, the id of its word or its item, or its participant's name; else ""."""
    match, cut = person.match, person.recording.cut
    if origin == "participant" or not match.has_stimuli:
        return [person.name if origin == "participant" else ""] * len(person.moments)
    if origin != "word":
        return list(map(match.item_of, trial_ids(person)))
    if match.by_word:
        return trial_ids(person)
    if not (region := (cut and cut.role) or person.recording.word_region):
        return [""] * len(person.moments)
    places = {item.id: region_words(item, region) for item in study.items.analysed()}
    return [
        word_id(item, places[item][0] + 1) if places[item] else "" for item in trial_ids(person)
    ]


def given_cells(study: TrialsStudy, origin: Level, column: str) -> Mapping[str, str]:
    """By what `keys_of` gives; empty for a model's measure, and for a column of the trials."""
    if origin == "participant":
        return study.covariates[column]
    if origin == "word" and column in study.own_words.columns:
        return study.own_words.texts(column, study.items)
    return _item_cells(study, column) if origin == "item" else {}


def _item_cells(study: TrialsStudy, column: str) -> Mapping[str, str]:
    if column not in (CONDITION, *study.items.user_columns):
        return {}
    at = study.items.columns.index(column)
    return {item.id: item.cells[at] for item in study.items.analysed()}


def _of_words(study: TrialsStudy, people: Sequence[Participant]) -> Iterator[Predictor]:
    heard = {word for person in people for word in keys_of(study, "word", person)} - {""}
    if not (heard and any(item.sentence for item in study.items.analysed())):
        return
    categories = word_categories(study.own_words, study.items, study.column_kinds)
    for name in dict.fromkeys([*study.word_columns, *study.own_words.columns]):
        if name not in categories:
            yield Predictor(name, "word", False, (), name, "word", name in study.own_words.columns)
        elif (
            len(
                levels := _levels(study, name, "word", (categories[name].get(w, "") for w in heard))
            )
            > 1
        ):
            yield Predictor(name, "word", True, levels, name, "word")


def _of_items(study: TrialsStudy, people: Sequence[Participant]) -> Iterator[Predictor]:
    heard = {item for person in people if person.match.has_stimuli for item in person.match.items}
    if not heard:
        return
    categories = item_categories(study.items, study.column_kinds)
    for name, own in categories.items():
        if len(levels := _levels(study, name, "item", (own[item] for item in heard))) > 1:
            yield Predictor(name, "item", True, levels, name, "item", name != CONDITION)
    for name in dict.fromkeys([*study.items.user_columns, *study.scalar_measure_names]):
        cells = _item_cells(study, name)
        if name not in categories and (not cells or _varies([cells[item] for item in heard])):
            yield Predictor(name, "item", False, (), name, "item", bool(cells))


def _of_participants(study: TrialsStudy, people: Sequence[Participant]) -> Iterator[Predictor]:
    for name, cells in study.covariates.items():
        if _varies(texts := [cells.get(person.name, "") for person in people]):
            yield _column(study, name, "participant", "participant", texts)


def _of_trials(study: TrialsStudy, people: Sequence[Participant]) -> Iterator[Predictor]:
    names = {column_key(name): name for p in reversed(people) for name in p.contents.columns}
    for name in names.values():
        each = [trial_cells(person, name) for person in people]
        if any(map(_varies, each)):
            yield _column(study, name, "trial", "trial", [*chain(*each)])
        elif _varies(texts := [next(filter(category, own), "") for own in each]):
            yield _column(study, name, "participant", "trial", texts)


def _column(
    study: TrialsStudy, name: str, level: Level, origin: Level, texts: Sequence[str]
) -> Predictor:
    if not holds_categories(name, origin, texts, study.column_kinds):
        return Predictor(name, level, False, (), name, origin)
    levels = _levels(study, name, origin, texts)
    each_their_own = level == "participant" and len(levels) == len(texts) > 2
    return Predictor(name, level, True, levels, name, origin, names_people=each_their_own)


def _levels(study: TrialsStudy, name: str, origin: Level, texts: Iterable[str]) -> tuple[str, ...]:
    missing = {f"{code:g}" for code in study.missing_values.get(qualified(name, origin), ())}
    return tuple(each for each in levels_of(texts) if each not in missing)


def _varies(texts: Sequence[str]) -> bool:
    filled = filter(None, map(category, dict.fromkeys(texts)))
    first = next(filled, "")
    return any(text != first for text in filled)


def _repeats(
    study: TrialsStudy, people: Sequence[Participant], column: str, twin: Predictor
) -> bool:
    """Whether a column of the trials only repeats its namesake, as when the items came from it."""
    cells = given_cells(study, twin.origin, twin.column)
    for person in people:
        theirs = [cells.get(key, "") for key in keys_of(study, twin.origin, person)]
        pairs = set(zip(trial_cells(person, column), theirs, strict=True))
        if any(own != other and category(own) != category(other) for own, other in pairs):
            return False
    return True
