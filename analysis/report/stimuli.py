"""The items, and each stored measure of them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from syntrace.analysis.report.drawing import COLOURS, INK, colour, legend
from syntrace.analysis.report.parts import Exhibit, Section, Sheet, current
from syntrace.analysis.steps.measure import Measure
from syntrace.analysis.stimuli.items import STORED_COLUMNS, Item, ItemTable
from syntrace.analysis.study.store import Record, ResultStore
from syntrace.analysis.study.survey import Survey
from syntrace.analysis.wording import counted

_MOST_COMPONENTS = 12


def conditions_of(items: Sequence[Item], among: Sequence[Item]) -> dict[str, np.ndarray]:
    """Each condition's rows. `among` fixes their order, and so their colours in every figure."""
    names = list(dict.fromkeys(item.condition for item in among))
    if len(names) > len(COLOURS) or names == [""]:  # or more than can be told apart
        return {"All items": np.arange(len(items))}
    own = np.array([item.condition for item in items], object)
    return {name or "No condition": np.flatnonzero(own == name) for name in names}


def stimuli_section(store: ResultStore, survey: Survey) -> Section:
    table, section = survey.study.items, Section("Stimuli")
    if not (items := table.analysed()):
        return section
    counts = Counter(item.condition for item in items if item.condition)
    split = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    about = counted(len(items), "item") + f" ({split})" * (0 < len(counts) <= len(COLOURS))
    section.methods.append(f"The analyses used {about}.")
    if out := [item.id or "(no id)" for item in table.items if not (item.included or item.blank)]:
        section.exclusions.append(f"{counted(len(out), 'item')} unticked: {', '.join(out)}.")
    section.exhibits.append(_items(table, about))
    for task, record in current(survey):
        if issubclass(task.step.result, Measure):
            measure = store.read(record.key, task.step.result)
            section.exhibits.append(_measure(measure, record, items))
            if blank := sorted(set(measure.ids) - measure.filled()):
                section.exclusions.append(f"{measure.name} is blank for {', '.join(blank)}.")
    return section


def _items(table: ItemTable, about: str) -> Exhibit:
    items = table.analysed()
    lengths = np.array([len(item.words) for item in items])

    def draw(figure: Figure) -> None:
        axes, conditions = figure.subplots(), conditions_of(items, items)
        width = 0.8 / len(conditions)
        for at, (name, rows) in enumerate(conditions.items()):
            words, counts = np.unique(lengths[rows], return_counts=True)
            axes.bar(words - 0.4 + (at + 0.5) * width, counts, width, color=colour(at), label=name)
        axes.set(xlabel="Words in the sentence", ylabel="Items")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        legend(axes)

    columns = (*STORED_COLUMNS, *table.user_columns)
    sheet = Sheet("items", columns, list(table.stored_rows()), 10, ("roles", *table.user_columns))
    return Exhibit("The items", f"{about}.", [sheet], draw if lengths.any() else None, 2.2)


def _measure(measure: Measure, record: Record, analysed: Sequence[Item]) -> Exhibit:
    by_id = {item.id: item for item in analysed}
    items = [by_id.get(name, Item(name)) for name in measure.ids]
    values = measure.values.reshape(len(items), -1)
    width = values.shape[1]

    def draw(figure: Figure) -> None:
        axes, conditions = figure.subplots(), conditions_of(items, analysed)
        for at, (name, rows) in enumerate(conditions.items()):
            for part in range(width):
                own = values[rows, part][np.isfinite(values[rows, part])]
                place = part + 1 + 0.8 * ((at + 0.5) / len(conditions) - 0.5)
                reach = 0.25 / len(conditions)
                spread = place + np.linspace(-reach, reach, len(own))
                axes.plot(spread, own, "o", color=colour(at), alpha=0.6, mew=0, label=name)
                if len(own):
                    axes.plot([place - reach, place + reach], [np.median(own)] * 2, color=INK)
        axes.set_xticks(range(1, width + 1) if width > 1 else [])
        axes.set(xlabel="Component" if width > 1 else "Items", ylabel="Value")
        legend(axes)

    names = [f"component {at + 1}" for at in range(width)] if width > 1 else ["value"]
    rows = [[i.id, i.condition, *row] for i, row in zip(items, values.tolist(), strict=True)]
    drawn = width <= _MOST_COMPONENTS
    return Exhibit(
        f"Measure: {measure.name}",
        record.methods + " Each point is an item, and each line a median." * drawn,
        [Sheet("values", ["id", "condition", *names], rows)],
        draw if drawn else None,
        2.3,
        shows=[record.key],
    )
