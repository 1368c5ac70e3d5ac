"""The items, and each stored measure of them."""

from collections import Counter
from collections.abc import Sequence

from syntrace.analysis.analyses.stimuli.plots import MOST_COMPONENTS, lengths_plot, measure_plot
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.missing_codes import code_fault
from syntrace.analysis.plots.items import ItemMarks
from syntrace.analysis.stimuli.conditions import MOST_CONDITIONS, conditions_of
from syntrace.analysis.stimuli.item_sets import describe_sets, proposed_sets
from syntrace.analysis.stimuli.items import STORED_COLUMNS, Item, ItemTable
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.stimuli.problems import find_doubts
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import Record, ResultStore


def stimuli_section(
    section: Section, store: ResultStore, standing: StudyStatus, _: Progress
) -> None:
    table = standing.study.items
    if not (items := table.analysed()):
        return
    counts = Counter(item.condition for item in items if item.condition)
    split = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    about = counted(len(items), "item")
    if 0 < len(counts) <= MOST_CONDITIONS:
        about += f" ({split})"
    sets = describe_sets(items, standing.study.propose_sets)
    if {item.id for item in items} <= {*standing.study.story_parts}:
        sets = "Each was a part of a story, whose segments were the units of its tests."
    section.methods.append(f"The study had {about}. {sets}")
    if out := [item.id or "(no id)" for item in table.items if not (item.included or item.blank)]:
        section.exclusions.append(f"{counted(len(out), 'item')} unticked: {', '.join(out)}.")
    section.missing += [
        f'The column "{table.columns[doubt.column]}", as a measure: {code_fault(doubt.code)} '
        "Make it blank or keep it, in the Stimuli panel."
        for doubt in find_doubts(table)
    ]
    section.exhibits.append(_items(table, about, standing.study.propose_sets))
    for task, record in current(standing):
        if issubclass(task.step.result, Measure):
            measure = store.read(record.key, task.step.result)
            section.exhibits.append(_measure(measure, record, items))
            if blank := sorted(set(measure.ids) - measure.filled()):
                section.exclusions.append(f"{measure.name} is blank for {', '.join(blank)}.")


def _items(table: ItemTable, about: str, propose: bool) -> Exhibit:
    items = table.analysed()
    columns = (*STORED_COLUMNS, *table.user_columns)
    sheets = [
        Sheet("items", columns, list(table.stored_rows()), 10, ("roles", *table.user_columns))
    ]
    if propose and (proposed := proposed_sets(items)):
        sheets.append(Sheet("proposed sets", ("id", "set"), list(proposed.items())))
    return Exhibit("The items", f"{about}.", sheets, plot=lengths_plot(items))


def _measure(measure: Measure, record: Record, analysed: Sequence[Item]) -> Exhibit:
    by_id = {item.id: item for item in analysed}
    items = [by_id.get(name, Item(name)) for name in measure.ids]
    values = measure.values.reshape(len(items), -1)
    width = values.shape[1]
    conditions = conditions_of(*([item.condition for item in own] for own in (items, analysed)))
    plot = measure_plot(measure.name, values, ItemMarks(measure.ids, conditions))
    names = [f"component {at + 1}" for at in range(width)] if width > 1 else ["value"]
    rows = [[i.id, i.condition, *row] for i, row in zip(items, values.tolist(), strict=True)]
    key = "Each point is an item, and each line a median."
    if width > MOST_COMPONENTS:
        key = "Each row is an item, and each component is centred on its median. Grey is blank."
    sheets = [Sheet("values", ["id", "condition", *names], rows)]
    return Exhibit(plot.title, f"{record.methods} {key}", sheets, shows=[record.key], plot=plot)
