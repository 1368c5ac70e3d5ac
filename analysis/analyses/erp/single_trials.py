"""Everyone's single trials at the chosen channels, sorted by a predictor, as an image."""

from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.erp import wording
from syntrace.analysis.analyses.erp.plots import check_times
from syntrace.analysis.analyses.erp.reading import read_trials
from syntrace.analysis.analyses.erp.request import ErpRequest, erp_request
from syntrace.analysis.analyses.erp.state import ErpChoices, ErpStudy
from syntrace.analysis.analyses.erp.waves import central_channel, find_waves
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, short, span
from syntrace.analysis.effects.views import TIME
from syntrace.analysis.plots.colours import INK
from syntrace.analysis.plots.cortex.overlay import rounded_limits
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.study.current import simulated_note
from syntrace.analysis.study.plan import Plan

_USUAL_ROWS, _MOST_ROWS = 100, 1000
_COLOURED = 99  # the percentile of sizes at which the colours end


@dataclass(frozen=True, eq=False)
class SortedTrials:
    """Each array has a row for each trial, in rising order of `values`."""

    request: ErpRequest
    choices: ErpChoices  # all filled in
    participants: np.ndarray
    numbers: np.ndarray  # in the recording, from 1
    items: np.ndarray
    values: np.ndarray  # of the predictor, or else `numbers`
    data: np.ndarray  # (trials, times)
    left_out: int  # for lack of a value

    @property
    def noun(self) -> str:
        return "average" if self.request.averaged else "trial"

    @property
    def sorted_by(self) -> str:
        return self.choices.sort_by or "Place in the recording"

    @property
    def per_row(self) -> int:
        count = len(self.data)
        asked = self.choices.trials_per_row or -(-count // _USUAL_ROWS)
        return max(asked, -(-count // _MOST_ROWS))

    def blocks(self) -> list[np.ndarray]:
        """The trials in each row of the image. No row mixes categories."""
        changes = np.flatnonzero(self.values[1:] != self.values[:-1]) + 1
        runs = np.split(np.arange(len(self.data)), changes if self.values.dtype.kind == "U" else [])
        return [own for run in runs for own in np.array_split(run, -(-len(run) // self.per_row))]

    def notes(self) -> list[str]:
        told = [f"Colours end at the {_COLOURED}th percentile of the sizes."]
        if self.left_out:
            told.append(f"Left out {counted(self.left_out, self.noun)} for lack of a value.")
        return [*told, *self.request.source.notes, *self.request.frame.notes]


def find_trials(plan: Plan[ErpStudy], request: ErpRequest, progress: Progress) -> SortedTrials:
    """The request is one for sorting."""
    check_times(request)
    choices, by, people = request.choices, request.predictor, request.source.load()
    channels = choices.channels or tuple(filter(None, [central_channel(request)]))
    if not channels:
        together = erp_request(plan, choices.changed(by="", levels=(), difference=None))
        channels = find_waves(together, progress.part(0, 0.5)).choices.channels
    read = read_trials(request, people, [request.places.index(c) for c in channels], progress)
    columns = [
        (
            np.full(len(rows), own.name),
            own.numbers[rows] + 1,
            own.items[rows],
            own.values[by.name][rows] if by else own.numbers[rows] + 1.0,
            data,
        )
        for own, (rows, data) in zip(people, read, strict=True)
    ]
    names, numbers, items, values, data = map(np.concatenate, zip(*columns, strict=True))
    ranks = values
    if by and by.categorical:
        at = {name: rank for rank, name in enumerate(by.levels)}
        ranks = np.array([at.get(text, np.nan) for text in values])
    order = np.lexsort((numbers, names, ranks))
    order = order[(np.isfinite(ranks) & np.isfinite(data).all(axis=1))[order]]
    if not len(order):
        raise InputError("No trial has values here. Choose another channel or predictor.")
    return SortedTrials(
        request,
        choices.changed(channels=channels),
        names[order],
        numbers[order],
        items[order],
        values[order],
        data[order],
        len(data) - len(order),
    )


def trials_plot(trials: SortedTrials) -> Plot:
    request, blocks, times = trials.request, trials.blocks(), trials.request.frame.times_ms
    image = np.array([trials.data[own].mean(axis=0) for own in blocks])
    if trials.values.dtype.kind == "U":
        groups = [str(trials.values[own[0]]) for own in blocks]
        down = Side(trials.sorted_by, groups, groups)
    else:
        down = Side(trials.sorted_by, [short(trials.values[own].mean()) for own in blocks])
    across = Side(TIME, [f"{ms:g}" for ms in times], scale=(times[0], times[1] - times[0]))
    title = f"{counted(len(trials.data), trials.noun)} of {wording.whose(request)}"
    title += f" at {wording.where(trials.choices.channels)}"
    plot = Plot(title, simulated_note(request.source.simulated), height=4.0)
    high = float(np.percentile(abs(image), _COLOURED)) or 1.0
    sizes = span(map(len, blocks))
    heat = plot.heat(
        image,
        across,
        down,
        f"Amplitude ({request.unit})",
        rounded_limits(-high, high),
        diverging=True,
        heading="" if sizes == "1" else f"Each row is the mean of {sizes} {trials.noun}s",
    )
    left, right, *_ = heat.edges()
    for _, first, _ in down.blocks()[1:]:
        heat.segments([(left, first - 0.5), (right, first - 0.5)], INK, width=1)
    if times[0] < 0 < times[-1]:
        heat.rule(x=0, colour=INK)
    return plot.known_as("erps", view="trials", choices=trials.choices.model_dump(mode="json"))
