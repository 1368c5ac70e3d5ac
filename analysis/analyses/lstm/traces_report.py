"""The stacked gates and states of chosen units, word by word."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.figure import Figure

from syntrace.analysis.analyses.lstm.report_view import LstmView, look, word_ticks
from syntrace.analysis.analyses.lstm.views import KEY, SIGNAL_NAMES, alignment_note
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.models.lstm.traces import Traces
from syntrace.analysis.plots.drawing import legend
from syntrace.analysis.stimuli.agreement_items import condition_label
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet

_MOST_ACROSS = 4
_RANGES = {"candidate": (-1, 1), "hidden": (-1, 1), "cell": (0, 0)}  # a gate's is 0 to 1


class _Column(NamedTuple):
    unit: int
    off: tuple[int, ...]
    traces: Traces


def add_traces(section: Section, view: LstmView, off: tuple[int, ...], progress: Progress) -> None:
    if not view.units:
        section.missing.append("LSTM traces: no unit is pinned. Pin one in the Traces panel.")
        return
    items = view.items.aligned
    intact = view.source.traces(items, (), progress.part(0, 0.5))
    columns = [_Column(unit, (), intact) for unit in view.units]
    if off and (spared := [unit for unit in view.units if unit not in off]):
        ablated = view.source.traces(items, off, progress.part(0.5, 1))
        columns += [_Column(unit, off, ablated) for unit in spared]
    across = math.ceil(len(columns) / math.ceil(len(columns) / _MOST_ACROSS))
    for first in range(0, len(columns), across):
        section.exhibits.append(_stack(view, columns[first : first + across]))
    section.methods.append(
        f"Gates and states were read just after each word of {counted(len(items.items), 'item')} "
        f'of the set "{view.task}", and averaged by condition.'
    )


def _stack(view: LstmView, columns: Sequence[_Column]) -> Exhibit:
    words, count = view.items.aligned.sentences[0], len(view.items.aligned.items)

    def draw(figure: Figure) -> None:
        plots = figure.subplots(len(SIGNAL_NAMES), len(columns), sharex=True, squeeze=False)
        for row, (signal, name) in zip(plots, SIGNAL_NAMES.items(), strict=True):
            for axes, (unit, _, traces) in zip(row, columns, strict=True):
                for index, condition in enumerate(traces.conditions):
                    (mean, sd), style = traces.of(condition, signal, unit), look(condition, index)
                    band = {"color": style["color"], "alpha": 0.15, "lw": 0}
                    axes.fill_between(range(len(words)), mean - sd, mean + sd, **band)
                    axes.plot(mean, label=condition_label(condition), **style)
                axes.update_datalim([(0, edge) for edge in _RANGES.get(signal, (0, 1))])
                axes.grid(axis="x", color="#e8e8e8", lw=0.5)
            row[0].set_ylabel(name)
            for at, column in enumerate(columns):  # one scale for a unit, intact or not
                if (first := [each.unit for each in columns].index(column.unit)) < at:
                    row[at].sharey(row[first])
                    row[at].autoscale_view()
        for top, bottom, (unit, off, _) in zip(plots[0], plots[-1], columns, strict=True):
            gone = off[0] if len(off) == 1 else f"{len(off)} units"
            top.set_title(f"Unit {unit}" + f", without {gone}" * bool(off))
            word_ticks(bottom, words)
        figure.align_ylabels()
        legend(axes, 8)

    rows = [
        [unit, " ".join(map(str, off)), signal, condition, n, at, word, mean, sd]
        for unit, off, traces in columns
        for signal in SIGNAL_NAMES
        for condition, n in zip(traces.conditions, traces.counts, strict=True)
        for at, (word, mean, sd) in enumerate(
            zip(words, *traces.of(condition, signal, unit), strict=True), 1
        )
    ]
    names = ("unit", "switched_off", "signal", "condition", "n", "position", "word", "mean", "sd")
    units = list(dict.fromkeys(column.unit for column in columns))
    places = "; ".join(f"{unit} is in layer {view.network.unit_place(unit)[0]}" for unit in units)
    lesion = listed(map(str, columns[-1].off), 20)
    caption = (
        f'Mean ± SD by condition, over {counted(count, "item")} of the set "{view.task}". '
        f"{alignment_note(view.items)}The words are one item's. {view.why} Unit {places}. The "
        "network is intact unless a heading says otherwise. "
        + f"Switched off there: {lesion}. " * bool(lesion)
        + KEY
    )
    title = f"Gates and states of unit{'s' * (len(units) > 1)} {listed(map(str, units))}"
    return Exhibit(title, caption, [Sheet("traces", names, rows)], draw, 6.4)
