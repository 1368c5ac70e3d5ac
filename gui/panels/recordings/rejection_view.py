"""Rejection by amplitude: its limits, and every trial's amplitude beside them."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtWidgets import QWidget

from syntrace.analysis.plots.colours import BLUE, ORANGE
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.recordings.amplitudes import Swings
from syntrace.analysis.recordings.choices import AMPLITUDE_UNITS, CHANNEL_WORDS, Channels, Rejection
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.recordings.controls import stack, tick_box
from syntrace.gui.views.chart import Chart

_USUAL: dict[Channels, float] = {"eeg": 150.0, "grad": 4000.0, "mag": 4000.0}


class RejectionForm(QWidget):
    def __init__(
        self,
        on_choice: Callable[[Rejection], object],
        text: str = "Reject trials by amplitude",
        usual: Mapping[Channels, float] = _USUAL,
    ) -> None:
        super().__init__()
        self._kinds: Sequence[Channels] = ()

        def switch(on: bool) -> None:
            on_choice(Rejection(**{kind: usual[kind] for kind in self._kinds if on}))

        self.rejecting = tick_box(text, switch)
        self.limits = SettingsForm(Rejection())
        self.limits.edited.connect(lambda limits, _: on_choice(limits))
        stack(self, self.rejecting, self.limits)
        self.hide()

    def show_limits(self, rejection: Rejection, kinds: Sequence[Channels]) -> None:
        """`kinds` are those of the channels that are analysed."""
        self._kinds = kinds
        self.setVisible(bool(kinds or rejection.limits))
        self.rejecting.setChecked(bool(rejection.limits))
        self.limits.setVisible(bool(rejection.limits))
        self.limits.show_settings(rejection)
        for kind in AMPLITUDE_UNITS:
            self.limits.reveal(kind, kind in (*kinds, *rejection.limits))


def draw_swings(chart: Chart, trials: Sequence[tuple[int, str, Swings]], limits: Rejection) -> None:
    """Each trial has its number in the recording, from 0, and its item."""
    plot = Plot("Largest peak-to-peak amplitude in each trial")
    for place, (kind, limit) in enumerate(limits.limits.items()):
        title = f"{CHANNEL_WORDS[kind]} ({AMPLITUDE_UNITS[kind][0]})"
        axes = plot.axes("Trial", title, counted=True, at=(0, place))
        own = [(n + 1, item, *swings[kind]) for n, item, swings in trials if kind in swings]
        for name, over, colour in (("kept", False, BLUE), ("rejected", True, ORANGE)):
            shown = [each for each in own if (each[2] > limit) == over]
            labels = [f"item {item}, {channel}" for _, item, _, channel in shown]
            x, y = [each[0] for each in shown], [each[2] for each in shown]
            axes.points(name, x, y, colour, symbol="t1" if over else "o", labels=labels)
        axes.rule("limit", y=limit)
        axes.limits(y=(0, max([limit, *(each[2] for each in own)])))
    chart.show_plot(plot)
