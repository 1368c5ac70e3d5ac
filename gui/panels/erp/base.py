"""What the panels of the ERPs workspace share: whose trials, divided how, where and when."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QSizePolicy, QSpinBox, QWidget

from syntrace.analysis.analyses.erp import wording
from syntrace.analysis.analyses.erp.request import ErpRequest
from syntrace.analysis.analyses.erp.state import MOST_WAVES, ErpChoices
from syntrace.analysis.analyses.erp.waves import Waves
from syntrace.analysis.core.wording import counted
from syntrace.gui.number_box import NumberBox
from syntrace.gui.panels.common.erp_view import ErpView, Seen
from syntrace.gui.panels.common.ticks import Ticks
from syntrace.gui.session import Session
from syntrace.gui.views.view_list import ViewList
from syntrace.gui.widgets import column, combo, fill, label, named, row, tooltip

_EVERYONE, _NOTHING = "All included", "(nothing)"
_PICKING = "Or click the map. Hold Ctrl or Shift to add a channel; their mean is drawn."
_MOST_NOTES = 4


def group(*parts: QWidget | str) -> QWidget:
    """Controls and their labels, hidden until the data call for them."""
    (widget := column(row(*parts))).hide()
    return widget


class ErpPanel(ErpView):
    """Subclasses add controls to `first` and `second`, and show them in `offer`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.epoch, self.who, self.by = combo(8), combo(12), combo(16)
        self.one, self.other = combo(10), combo(10)
        self.bins = self.counter("bins", "Change the bins", 2, MOST_WAVES)
        self.levels = Ticks("Levels", "", f"Those to draw, {MOST_WAVES} at most")
        self.channels = Ticks("Channels", "", _PICKING)
        self.start, self.end = (
            named(NumberBox(1), "Period start"),
            named(NumberBox(1), "Period end"),
        )
        for ticks in (self.levels, self.channels):
            ticks.setFixedWidth(190)
            ticks.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        for box in (self.start, self.end):
            box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            box.setFixedWidth(80)
            box.setStepType(NumberBox.StepType.DefaultStepType)
            box.setSingleStep(10)
            box.setToolTip(tooltip("Or drag across a plot over time."))
        self.negative_up = self.tick("negative_up", "Negative up")
        self.angle = ViewList(self.chart)
        self._epoch, self._by = group("Epoch", self.epoch), group("Divide by", self.by)
        self._levels, self._bins = group(self.levels), group("in", self.bins, "bins")
        self._pair = group("Difference", self.one, "less", self.other)
        self._channels = group("Channels", self.channels)
        self._period = group("Period", self.start, "to", self.end, "ms")
        self.first = row(self._epoch, "Participant", self.who, self._by, self._levels, self._bins)
        self.first.addWidget(self._pair)
        self.second = row(self._channels, self._period, self.negative_up, self.angle)
        self.remark = label(wrap=True)
        self.remark.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.last = row(self.remark)
        for line in (self.first, self.second):
            outer = row(None)
            outer.insertLayout(0, line)
            self.body.addLayout(outer)
        self.body.addWidget(self.chart, 1)
        self.body.addLayout(self.last)
        self.epoch.textActivated.connect(lambda name: self.choose("Choose the epoch", epoch=name))
        self.who.activated.connect(self._choose_participant)
        self.by.activated.connect(self._divide)
        self.levels.changed.connect(self._choose_levels)
        self.channels.changed.connect(
            lambda: self.choose("Choose the channels", channels=self.channels.ticked)
        )
        self.channels.changed.connect(self.outdate)
        self.one.activated.connect(lambda: self._subtract(self.one, self.other))
        self.other.activated.connect(lambda: self._subtract(self.other, self.one))
        self.start.valueChanged.connect(lambda: self._move_period(self.end))
        self.end.valueChanged.connect(lambda: self._move_period(self.start))

    def tick(self, field: str, text: str) -> QCheckBox:
        box = QCheckBox(text)
        box.clicked.connect(lambda: self.choose(text, **{field: box.isChecked()}))
        return box

    def counter(self, field: str, title: str, low: int, high: int) -> QSpinBox:
        box = QSpinBox(minimum=low, maximum=high)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(lambda count: self.choose(title, **{field: count}))
        return box

    def offer(self, seen: Seen, choices: ErpChoices) -> None:
        """Show the subclass's own controls."""

    def refresh(self) -> None:
        study = self.session.study
        if not study.recordings:
            need = "See the ERPs of your EEG or MEG: averages, difference waves and maps."
            self.show_empty(need, "Add recordings", self.visit("Recordings"))
            return
        self.show_body()
        if not (seen := self.look(study.erp)):
            if not self.seen.request:
                self._show_controls(Seen())
            return
        self._show_controls(seen)
        found = seen.found
        notes = wording.notes(found) if isinstance(found, Waves) else found.notes() if found else []
        more = (
            [f"And {counted(len(notes) - _MOST_NOTES, 'more note')}."]
            if notes[_MOST_NOTES:]
            else []
        )
        self.remark.setText(" ".join([*(note[:200] for note in notes[:_MOST_NOTES]), *more]))
        methods = [wording.methods(found)] if isinstance(found, Waves) else []
        self.remark.setToolTip(tooltip("\n".join([*methods, *notes[:40]])))

    def _show_controls(self, seen: Seen) -> None:
        study, request = self.session.study, seen.request
        choices = seen.found.choices if seen.found else request.choices if request else study.erp
        fill(self.epoch, study.every_epoch, choices.epoch)
        self._epoch.setVisible(len(study.every_epoch) > 1)
        names = [r.participant for r in study.recordings if r.epoch == self.epoch.currentText()]
        fill(self.who, [_EVERYONE, *names], choices.participant or _EVERYONE)
        dividing = self.view != "trials"
        by = request.predictor if request and dividing else None
        self.offer_predictors(self.by, _NOTHING, request, choices.by)
        self._by.setVisible(dividing)
        self._bins.setVisible(bool(by and not by.categorical))
        self._levels.setVisible(bool(by and len(by.levels) > 2))
        self.levels.offer(by.levels if by else (), choices.levels)
        waves = seen.found if isinstance(seen.found, Waves) else None
        self._pair.setVisible(bool(by and by.categorical and waves and waves.pair))
        if waves and waves.pair:
            for box, at in zip((self.one, self.other), waves.pair, strict=True):
                fill(box, waves.names, waves.names[at])
        places, times = request.frame.shape if request else (0, 0)
        self._channels.setVisible(places > 1 and self.view != "maps")
        self._period.setVisible(times > 1 and dividing)
        if request:
            on_sensors = request.space.from_recordings
            self.channels.offer(
                request.places if on_sensors else choices.channels, choices.channels
            )
        start, end = choices.period_ms or (0, 0)
        with QSignalBlocker(self.start), QSignalBlocker(self.end), QSignalBlocker(self.bins):
            self.start.setValue(start)
            self.end.setValue(end)
            self.bins.setValue(choices.bins)
        self.negative_up.setChecked(choices.negative_up)
        self.negative_up.setVisible(self.view in ("waves", "butterfly"))
        if seen.plot and seen.plot.maps:
            self.angle.follow(seen.plot)
        else:
            self.angle.hide()
        self.offer(seen, choices)

    def offer_predictors(
        self, box: QComboBox, none: str, request: ErpRequest | None, current: str | None
    ) -> None:
        """Where the chosen one is at fault nothing else is known, and it can still be left."""
        names: Sequence[str] = [*filter(None, [current])]
        if request:
            names = [each.name for each in request.offered]
        fill(box, [none, *names], current or none)

    def _choose_participant(self, at: int) -> None:
        self.choose("Choose whose ERPs", participant=self.who.currentText() if at else "")

    def _divide(self, at: int) -> None:
        by = self.by.currentText() if at else ""
        self.choose("Divide the trials", by=by, levels=(), difference=None, mapped=None)

    def _choose_levels(self) -> None:
        self.choose("Choose the levels", levels=self.levels.ticked[-MOST_WAVES:])
        self.outdate()

    def _subtract(self, changed: QComboBox, kept: QComboBox) -> None:
        """To choose the other side's level swaps the two."""
        waves = self.seen.found
        if isinstance(waves, Waves) and waves.pair and changed.currentText() == kept.currentText():
            kept.setCurrentIndex(waves.pair[0 if changed is self.one else 1])
        pair = self.one.currentText(), self.other.currentText()
        self.choose("Choose the difference", difference=pair)

    def _move_period(self, kept: NumberBox) -> None:
        """An end that passes the other takes it along."""
        before = self.seen.request and self.seen.request.choices.period_ms
        start, end = self.start.value(), self.end.value()
        if start > end and before:
            length = before[1] - before[0]
            start, end = (start, start + length) if kept is self.end else (end - length, end)
        self.choose_period(start, end)
        self.outdate()
