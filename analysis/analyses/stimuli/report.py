"""The items, and each stored measure of them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.missing_codes import code_fault
from syntrace.analysis.plots.colours import CONDITION_COLOURS, INK, PALE
from syntrace.analysis.plots.drawing import brief, colour, legend, strips, wrapped
from syntrace.analysis.stats.correlation import median
from syntrace.analysis.stimuli.conditions import conditions_of
from syntrace.analysis.stimuli.item_sets import describe_sets, proposed_sets
from syntrace.analysis.stimuli.items import STORED_COLUMNS, Item, ItemTable
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.stimuli.problems import find_doubts
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import Record, ResultStore

_MOST_COMPONENTS = 12


def stimuli_section(
    section: Section, store: ResultStore, standing: StudyStatus, _: Progress
) -> None:
    table = standing.study.items
    if not (items := table.analysed()):
        return
    counts = Counter(item.condition for item in items if item.condition)
    split = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    about = counted(len(items), "item") + f" ({split})" * (
        0 < len(counts) <= len(CONDITION_COLOURS)
    )
    section.methods.append(
        f"The analyses used {about}. {describe_sets(items, standing.study.propose_sets)}"
    )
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
    lengths = np.array([len(item.words) for item in items])

    def draw(figure: Figure) -> None:
        axes, conditions = figure.subplots(), conditions_of([item.condition for item in items])
        width = 0.8 / len(conditions)
        for at, (name, rows) in enumerate(conditions.items()):
            words, counts = np.unique(lengths[rows], return_counts=True)
            axes.bar(words - 0.4 + (at + 0.5) * width, counts, width, color=colour(at), label=name)
        axes.set(xlabel="Words in the sentence", ylabel="Items")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        legend(axes)

    columns = (*STORED_COLUMNS, *table.user_columns)
    sheets = [
        Sheet("items", columns, list(table.stored_rows()), 10, ("roles", *table.user_columns))
    ]
    if propose and (proposed := proposed_sets(items)):
        sheets.append(Sheet("proposed sets", ("id", "set"), list(proposed.items())))
    return Exhibit("The items", f"{about}.", sheets, draw if lengths.any() else None, 2.2)


def _measure(measure: Measure, record: Record, analysed: Sequence[Item]) -> Exhibit:
    by_id = {item.id: item for item in analysed}
    items = [by_id.get(name, Item(name)) for name in measure.ids]
    values = measure.values.reshape(len(items), -1)
    width = values.shape[1]

    conditions = conditions_of(*([item.condition for item in own] for own in (items, analysed)))

    def draw_points(figure: Figure) -> None:
        axes = figure.subplots()
        strips(axes, values, conditions)
        axes.set_xticks(range(width), [str(at + 1) for at in range(width)])
        axes.set(xlabel="Component", ylabel="Value")
        if width == 1:
            axes.set(xlabel="Items", ylabel=wrapped(measure.name, 26), xticks=[])
        legend(axes)

    def draw_map(figure: Figure) -> None:
        axes, order = figure.subplots(), np.concatenate(list(conditions.values()))
        centred = values - median(values)
        reach = np.quantile(np.abs(np.nan_to_num(centred)), 0.99) or 1
        axes.set_facecolor(PALE)
        extent = (0.5, width + 0.5, len(order), 0)
        image = axes.imshow(centred[order], "RdBu_r", aspect="auto", interpolation="none")
        image.set(extent=extent, clim=(-reach, reach))
        sizes = np.array([len(rows) for rows in conditions.values()])
        axes.set_yticks(sizes.cumsum() - sizes / 2, [brief(name, 20) for name in conditions])
        for edge in sizes.cumsum()[:-1]:
            axes.axhline(edge, color=INK, lw=0.6)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel="Component", ylabel="Items")
        figure.colorbar(image, label="Value less its median", extend="both")

    names = [f"component {at + 1}" for at in range(width)] if width > 1 else ["value"]
    rows = [[i.id, i.condition, *row] for i, row in zip(items, values.tolist(), strict=True)]
    few = width <= _MOST_COMPONENTS
    points = "Each point is an item, and each line a median."
    cells = "Each row is an item, and each component is centred on its median. Grey is blank."
    return Exhibit(
        f"Measure: {measure.name}",
        f"{record.methods} {points if few else cells}",
        [Sheet("values", ["id", "condition", *names], rows)],
        draw_points if few else draw_map,
        2.3,
        shows=[record.key],
    )
