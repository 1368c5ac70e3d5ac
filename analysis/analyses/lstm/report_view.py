"""Which items and units the report shows of the LSTM, where the window has a selection."""

from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes

from syntrace.analysis.analyses.lstm.state import MOST_PINNED, LstmStudy
from syntrace.analysis.analyses.lstm.views import line_style, task_in_view
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.plots.colours import BLUE, ORANGE
from syntrace.analysis.plots.drawing import brief, colour
from syntrace.analysis.stimuli.agreement_items import PLURAL, SINGULAR, condition_numbers
from syntrace.analysis.stimuli.sets import AgreementSet

NUMBER_COLOURS = {SINGULAR: ORANGE, PLURAL: BLUE}
_DASHES = ("-", "--", ":", "-.")


@dataclass(frozen=True)
class LstmView:
    source: LstmSource
    network: Network
    task: str
    items: AgreementSet
    units: tuple[int, ...]
    why: str  # how the units were chosen, for captions


def lstm_view(study: LstmStudy, number_units: list[int], progress: Progress) -> LstmView:
    lstm = study.lstm
    network, task = lstm.source.network(progress), task_in_view(study.agreement, lstm.sweep.task)
    choices = {
        "The units are those pinned in the study.": lstm.pinned,
        "No unit is pinned, so the units are the sweep's strongest number units.": number_units,
        "No unit is pinned, so the units are the first of those switched off.": lstm.ablated,
    }
    present = {why: [u for u in own if u <= network.units] for why, own in choices.items()}
    why = next((why for why, own in present.items() if own), "")
    units = tuple(present.get(why, ()))[:MOST_PINNED]
    return LstmView(lstm.source, network, task, study.agreement.of(task), units, why)


def look(condition: str, index: int) -> dict[str, Any]:
    """Colour for the subject's number, and line style for the other nouns'."""
    numbers = condition_numbers(condition)
    ink = NUMBER_COLOURS[numbers[0]] if numbers else colour(index + 2)
    return {"color": ink, "ls": _DASHES[line_style(condition) % len(_DASHES)]}


def word_ticks(axes: Axes, words: tuple[str, ...], slanted: bool = True) -> None:
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(words)), [brief(w, 14) for w in words], **slant if slanted else {})
