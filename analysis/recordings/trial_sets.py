"""Which trials belong together, so that no test takes them for independent."""

from collections.abc import Iterable, Mapping

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.tables import column_key
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.stimuli.categories import category
from syntrace.analysis.stimuli.item_sets import set_key


def sets_by_id(people: Iterable[Participant], of_items: Mapping[str, str]) -> dict[str, str]:
    """The items' sets, with that of each word, and those that a column of the trials gives."""
    sets = dict(of_items)
    for person in people:
        match, given = person.match, given_sets(person)
        if not (given or match.by_word or not match.has_stimuli):
            continue
        known = of_items if match.has_stimuli else {}
        for name in match.trials:
            if name in given:
                sets[name] = given[name]
            elif name not in sets:
                item = match.item_of(name)
                sets[name] = known.get(item, f"item {item}")
    return sets


def given_sets(person: Participant) -> dict[str, str]:
    """By id, from the recording's `set_column`. An item lies in one set."""
    if person.sets or not (column := person.recording.set_column):
        return dict(person.sets)
    path, columns = person.recording.path, person.contents.columns
    cells = next((c for name, c in columns.items() if column_key(name) == column_key(column)), None)
    if cells is None:
        raise InputError(
            f'The trials in {path} have no column "{column}" to take sets from. Choose among '
            f"{listed(columns, 20)}."
        )
    labels, sets = {text: set_key(category(text)) for text in set(cells)}, dict[str, str]()
    for name, trials in person.match.trials.items():
        for label in filter(None, (labels[cells[trial]] for trial in trials)):
            if sets.setdefault(name, f"set {label}") != f"set {label}":
                raise InputError(
                    f'The trials of "{name}" in {path} have several values of "{column}", but an '
                    "item lies in one set. Choose another column for the sets or for the ids."
                )
    return sets
