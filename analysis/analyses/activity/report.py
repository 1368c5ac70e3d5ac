"""The stacked gates and states of chosen units, word by word."""

import math
from collections.abc import Sequence

from syntrace.analysis.analyses.activity.live import SetTraces, set_traces
from syntrace.analysis.analyses.activity.plots import Column, traces_plot
from syntrace.analysis.analyses.agreement.focus import Focus
from syntrace.analysis.analyses.lstm.conditions import KEY, alignment_note
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.language_model import unit_list
from syntrace.analysis.models.lstm.activity import SIGNAL_NAMES
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet

_MOST_ACROSS = 4


def add_traces(section: Section, focus: Focus, progress: Progress) -> None:
    if not focus.units:
        section.missing.append("LSTM traces: no unit is pinned. Pin one in the Traces panel.")
        return
    found = set_traces(focus.lstm, focus.items, progress)
    columns = [Column(unit, "intact") for unit in focus.units]
    if found.off:
        columns += [Column(unit, "ablated") for unit in focus.units if unit.number not in found.off]
    across = math.ceil(len(columns) / math.ceil(len(columns) / _MOST_ACROSS))
    for first in range(0, len(columns), across):
        section.exhibits.append(_exhibit(focus, found, columns[first : first + across]))
    read = counted(len(found.items.items), "item")
    section.methods.append(
        f"Gates and states were read just after each word of {read} of the set "
        f'"{focus.task}", and averaged by condition.'
    )


def _exhibit(focus: Focus, found: SetTraces, columns: Sequence[Column]) -> Exhibit:
    items, intact = found.items, found.runs["intact"]
    off = {"intact": "", "ablated": " ".join(map(str, found.off))}
    rows = [
        [unit.number, off[run], signal, condition, n, at, word, mean, sd]
        for unit, run in columns
        for signal in SIGNAL_NAMES
        for condition, n in zip(intact.conditions, intact.counts, strict=True)
        for at, (word, mean, sd) in enumerate(
            zip(
                items.sentences[0], *found.runs[run].of(condition, signal, unit.number), strict=True
            ),
            1,
        )
    ]
    names = ("unit", "switched_off", "signal", "condition", "n", "position", "word", "mean", "sd")
    units = list(dict.fromkeys(column.unit for column in columns))
    places = "; ".join(f"{unit} is in layer {unit.layer}" for unit in units)
    caption = (
        f"Mean ± SD by condition, over {counted(len(items.items), 'item')} of the set "
        f'"{focus.task}". {alignment_note(focus.items)}The words are one item\'s. {focus.why} '
        f"Unit {places}. The network is intact unless a heading says otherwise. "
    )
    if columns[-1].run == "ablated":
        caption += f"Switched off there: {unit_list(found.off, 20)}. "
    title = f"Gates and states of {'units' if len(units) > 1 else 'unit'} {unit_list(units)}"
    plot = traces_plot(title, found, columns, list(SIGNAL_NAMES), items)
    return Exhibit(title, caption + KEY, [Sheet("traces", names, rows)], plot=plot)
