"""Who heard which part, and how much of it counts."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.plots.colours import BLUE, ORANGE
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.recordings.continuous.participant import StoryParticipant
from syntrace.analysis.study.current import simulated_note
from syntrace.analysis.study.enrolment import Enrolment

LISTENER_COLUMNS = ("Participant", "Parts heard", "Minutes", "Words", "Left out (%)", "State")
_LONGEST_LIST = 4


def listener_rows(enrolments: Sequence[Enrolment]) -> list[list[str]]:
    """Under LISTENER_COLUMNS, for each recording of a story."""
    return [_row(each) for each in enrolments if each.recording.story]


def _row(each: Enrolment) -> list[str]:
    person, name = each.participant, each.recording.participant
    if not (isinstance(person, StoryParticipant) and person.hearings):
        return [name, "none" if person else "", "", "", "", each.problem or each.note]
    heard = list(dict.fromkeys(own.script.item for own in person.hearings))
    lacking = [*person.match.missing, *(part for part, _ in person.match.unplaced)]
    parts = ", ".join(heard)
    if len(heard) > _LONGEST_LIST and len(lacking) < len(heard):
        parts = f"all but {', '.join(lacking)}" if lacking else f"all {len(heard)}"
    told = [each.problem or each.note or "Ready.", *person.contents.warnings, *person.rejections()]
    return [
        name,
        parts,
        f"{person.seconds / 60:.1f}",
        f"{sum(len(own.script.words) for own in person.hearings):,}",
        f"{100 * sum(person.losses.values()):.1f}",
        " ".join(["Simulated.", *told] if person.contents.simulated else told),
    ]


def heard_plot(person: StoryParticipant) -> Plot:
    """Each part where it lies in its file, with the stretches that are left out."""
    plot = Plot(f"What {person.name} heard", simulated_note(person.contents.simulated))
    names = [own.script.item for own in person.hearings]
    axes = plot.axes("Time in its file (min)", "Part", inverted=True)
    axes.ticks(y=dict(enumerate(names)))
    for row, own in enumerate(person.hearings):
        first, stop = own.wanted
        good = own.good()[first:stop]
        edges = first + np.flatnonzero(np.diff(good, prepend=not good[0], append=not good[-1]))
        minutes = (own.zero / own.step + np.column_stack([edges[:-1], edges[1:]])) / own.rate / 60
        kept = good[edges[:-1] - first]
        for name, spans, colour in (("Analysed", kept, BLUE), ("Left out", ~kept, ORANGE)):
            x = np.column_stack([minutes[spans], np.full(spans.sum(), np.nan)]).ravel()
            axes.line(
                name, x, np.where(np.isnan(x), np.nan, row), colour, width=5, listed=bool(len(x))
            )
    axes.limits(y=(-0.5, len(names) - 0.5))
    return plot
