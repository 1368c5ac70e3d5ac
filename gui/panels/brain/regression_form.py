"""The controls that put a regression or a contrast together."""

import re
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from syntrace.analysis.analyses.regression.model import Regression, Term
from syntrace.analysis.analyses.trials.predictors import Predictor
from syntrace.gui.number_box import NumberBox
from syntrace.gui.panels.common.ticks import Ticks
from syntrace.gui.widgets import column, combo, drop_down, fill, label, named, row, stack

_REFERENCE = re.compile(
    "control|baseline|standard|neutral|related|congruent|expected|grammatical|unambiguous", re.I
)
_LONGEST_MS = 60_000


class _Levels(QWidget):
    def __init__(self, predictor: Predictor, *, titled: bool) -> None:
        super().__init__()
        self.predictor, self.titled = predictor, titled
        self.lists: list[QComboBox] = [
            named(combo(9), f"{which} level of {predictor.name}") for which in ("First", "Second")
        ]
        for box in self.lists:
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.setMaximumWidth(170)
        # MNE names subdivisions with slashes, and the plain conditions are the likelier pair.
        likely = sorted(predictor.levels, key=lambda n: (bool(_REFERENCE.fullmatch(n)), "/" in n))
        self.choose((likely[0], likely[-1] if _REFERENCE.fullmatch(likely[-1]) else likely[1]))
        title = [f"{predictor.name}:"] if titled else []
        stack(self, row(*title, self.lists[0], "less", self.lists[1]), margin=0)

    @property
    def chosen(self) -> tuple[str, str]:
        return self.lists[0].currentText(), self.lists[1].currentText()

    def choose(self, levels: Sequence[str]) -> None:
        for box, level in zip(self.lists, levels, strict=True):
            fill(box, [*dict.fromkeys([*self.predictor.levels, level])], level)


class Times(QPushButton):
    """The period and the baseline covariate, which drop down from it."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__("Times")
        self.setToolTip("The period to test, and the baseline as a covariate")
        self.limited, self.covaried = QCheckBox("Test only from"), QCheckBox("Baseline covariate")
        self.covaried.setToolTip(
            "Each place's mean over this stretch joins the model, in place of being subtracted"
        )
        names = "Period start", "Period end", "Baseline start", "Baseline end"
        self.boxes = [named(NumberBox(1), name) for name in names]
        for box in self.boxes:
            box.setRange(-_LONGEST_MS, _LONGEST_MS)
            box.setSuffix(" ms")
            box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            box.valueChanged.connect(lambda _: self.changed.emit())
        self._rows: list[QHBoxLayout] = []
        self._form = form = QFormLayout(choices := QWidget())
        for tick, ends in ((self.limited, self.boxes[:2]), (self.covaried, self.boxes[2:])):
            self._rows.append(row(ends[0], "to", ends[1]))
            form.addRow(tick, self._rows[-1])
            tick.toggled.connect(lambda _: self.changed.emit())
            for box in ends:
                box.setEnabled(False)
                tick.toggled.connect(box.setEnabled)
        drop_down(self, choices)
        self._epoch, self._lent = (0.0, 0.0), False

    def lend_period(self) -> list[NumberBox]:
        """Its two boxes, for a form in which there is always a period."""
        self._lent = True
        self.limited.setChecked(True)
        self._form.setRowVisible(0, False)
        for box in self.boxes[:2]:
            self._rows[0].removeWidget(box)
            box.setHidden(False)
        self.setText("Baseline")
        self.setToolTip("The baseline as a covariate")
        return self.boxes[:2]

    @property
    def settings(self) -> dict[str, object]:
        start, end, *baseline = (box.value() for box in self.boxes)
        period = {"start_ms": start, "end_ms": end} if self.limited.isChecked() else {}
        return {**period, "baseline_ms": baseline if self.covaried.isChecked() else None}

    def offer(self, start_ms: float, end_ms: float) -> None:
        self.setVisible(end_ms > start_ms)
        if (start_ms, end_ms) != self._epoch:
            self._epoch = start_ms, end_ms
            self.choose(Regression())

    def choose(self, model: Regression) -> None:
        given, (first, last) = (model.start_ms, model.end_ms), self._epoch
        period = (own if ms is None else ms for ms, own in zip(given, self._epoch, strict=True))
        values = *period, *(model.baseline_ms or (first, min(max(first, 0), last)))
        for box, value in zip(self.boxes, values, strict=True):
            box.setValue(value)
        self.limited.setChecked(self._lent or given != (None, None))
        self.covaried.setChecked(model.baseline_ms is not None)


class RegressionForm(QWidget):
    """A contrast has one column of categories in place of any number of predictors."""

    changed = Signal()

    def __init__(self, *after: QWidget, contrast: bool) -> None:
        super().__init__()
        self._contrast, self._of_models = contrast, False
        self._offered: dict[str, Predictor] = {}
        self._terms: dict[str, Term] = {}  # the interactions on offer, by their entries
        self._further: list[Term] = []  # those that a script asked for
        self.levels: dict[str, _Levels] = {}
        self.column = named(combo(9), "Conditions")
        self.predictors = Ticks(
            "Predictors", "Choose…", "Each is tested, with the rest in the model"
        )
        self.controls = Ticks("Controls", "None", "These are in the model, and are not tested")
        self.interactions = Ticks(
            "Interactions", "None", "Does the effect depend on another column?"
        )
        self.groups = Ticks("Differs by", "Nothing", "Does the effect differ between participants?")
        self.times, self._groups_title = Times(), label("Differs by")
        for ticks in (self.predictors, self.controls, self.interactions, self.groups):
            ticks.changed.connect(self._follow)
        self.column.activated.connect(lambda _: self._follow())
        self.times.changed.connect(self.changed)
        self._title, self._interactions_title = label("Predictors"), label("Interactions")
        first = ("Contrast", self.column) if contrast else (self._title, self.predictors)
        others = "Controls", self.controls, self._interactions_title, self.interactions
        choices = row(*first, *others, self._groups_title, self.groups, self.times, *after)
        for ticks in (self.predictors, self.controls, self.interactions, self.groups):
            choices.setStretchFactor(ticks, 3 if ticks is self.predictors else 2)
        self._own_levels: QHBoxLayout = row()  # of a contrast's column, beside it
        choices.insertLayout(2, self._own_levels)
        self._levels_row: QHBoxLayout = row(None)
        self._levels_area = column(self._levels_row)
        stack(self, choices, self._levels_area, margin=0, spacing=4)

    @property
    def tested(self) -> list[str]:
        return (
            [*filter(None, [self.column.currentText()])]
            if self._contrast
            else self.predictors.ticked
        )

    @property
    def has_choices(self) -> bool:
        return bool(self._categories if self._contrast else self._offered)

    @property
    def predictor_names(self) -> list[str]:
        return [
            name
            for name, each in self._offered.items()
            if not (self._of_models and (each.categorical or each.level == "participant"))
        ]

    def compare_models(self) -> None:
        """Then the predictors are numbers, and have no interactions."""
        self._of_models = True
        self._title.setText("Models")
        for part in (self._interactions_title, self.interactions):
            part.hide()

    def tick_predictors(self, names: Sequence[str]) -> None:
        self.predictors.offer(self.predictor_names, names)
        self._arrange()

    def model(self, epoch: str) -> Regression:
        moderated = [(name, group) for name in self.tested for group in self.groups.ticked]
        interactions = [*map(self._terms.__getitem__, self.interactions.ticked), *moderated]
        return Regression.model_validate(
            {
                "predictors": self.tested,
                "controls": self.controls.ticked,
                "interactions": interactions,
                "levels": {name: each.chosen for name, each in self.levels.items()},
                "epoch": epoch,
                **self.times.settings,
            }
        )

    def offer(self, predictors: Sequence[Predictor]) -> None:
        if (offered := {each.name: each for each in predictors}) != self._offered:
            self._offered = offered
            self._arrange()

    def choose(self, model: Regression) -> None:
        """Set the controls to it. What they cannot say in short is listed under Interactions."""
        self.predictors.offer(self.predictor_names, model.predictors)
        fill(self.column, self._categories, model.predictors[0])
        pairs = set(model.interactions)
        groups = [g for g in self._of_people if all((p, g) in pairs for p in model.predictors)]
        self._further = [t for t in model.interactions if len(t) > 2 or t[1] not in groups]
        self.groups.ticked, self.controls.ticked = groups, list(model.controls)
        self.interactions.ticked = [" × ".join(term) for term in self._further]
        self._arrange()
        for name in self.levels.keys() & model.levels.keys():
            self.levels[name].choose(model.levels[name])
        self.times.choose(model)

    @property
    def _categories(self) -> list[str]:
        """Those that vary within participants come first, and names before mere codes."""
        own = [each for each in self._offered.values() if len(each.levels) > 1]
        own.sort(key=lambda each: (each.level == "participant", "".join(each.levels).isdigit()))
        return [each.name for each in own]

    @property
    def _of_people(self) -> list[str]:
        return [name for name, each in self._offered.items() if each.level == "participant"]

    def _follow(self) -> None:
        self._arrange()
        self.changed.emit()

    def _arrange(self) -> None:
        self.predictors.offer(self.predictor_names)
        fill(self.column, self._categories, self.column.currentText())
        tested, people = self.tested, self._of_people
        self.controls.offer([name for name in self._offered if name not in tested])
        self.groups.offer([name for name in people if name not in tested])
        for part in (self._groups_title, self.groups):
            part.setVisible(bool(people) and not self._of_models)
        pairs = [(one, other) for one in tested for other in self._offered if other not in people]
        further = [term for term in self._further if set(term) <= self._offered.keys()]
        distinct = {frozenset(term): term for term in [*pairs[::-1], *further] if len({*term}) > 1}
        self._terms = {" × ".join(term): term for term in reversed(distinct.values())}
        self.interactions.offer([*self._terms])
        parts = (name for entry in self.interactions.ticked for name in self._terms[entry])
        self._show_levels([*dict.fromkeys([*tested, *parts, *self.groups.ticked])])

    def _show_levels(self, names: list[str]) -> None:
        wanted = {name: self._offered[name] for name in names if name in self._categories}
        below = {name for name in wanted if not (self._contrast and name in self.tested)}
        for name, each in list(self.levels.items()):
            if (each.predictor, each.titled) != (wanted.get(name), name in below):
                self.levels.pop(name).hide()
                each.deleteLater()
        for name in [name for name in wanted if name not in self.levels]:
            self.levels[name] = _Levels(wanted[name], titled=name in below)
            for box in self.levels[name].lists:
                box.activated.connect(lambda _: self.changed.emit())
            place = self._levels_row if name in below else self._own_levels
            place.insertWidget(max(0, place.count() - 1), self.levels[name])
        self._levels_area.setVisible(bool(below))
