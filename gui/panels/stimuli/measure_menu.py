"""The menu from which the sheet and the Balance panel choose measures, and make new ones."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QMenu

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.measures.column import ALL_WORDS, ColumnMeasure
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.analyses.words.state import LENGTH, POSITION
from syntrace.analysis.stimuli.regions import CRITICAL, is_span, regions_of
from syntrace.gui.panels.stimuli.design_choice import MenuButton, add_ticks
from syntrace.gui.session import Session
from syntrace.gui.widgets import menu_text

_MOST_REGIONS = 30
_NUMBER_OF_WORDS = ColumnMeasure(column=POSITION, role="END")


class MeasureButton(MenuButton):
    def __init__(
        self,
        session: Session,
        chosen: Callable[[], tuple[str, ...]],
        changes: Callable[[tuple[str, ...]], dict[str, object]],
        *,
        own_columns: bool,
    ) -> None:
        """`changes` gives the edit of the study by which those measures become the chosen ones."""
        super().__init__("Measures", self._fill, "Such as surprisal, length or frequency.")
        self._session, self._chosen, self._changes = session, chosen, changes
        self._own_columns = own_columns

    def _fill(self, menu: QMenu) -> None:
        study, chosen = self._session.study, self._chosen()
        regions = regions_of(study.items)[:_MOST_REGIONS]
        first = CRITICAL if CRITICAL in regions else ALL_WORDS
        worded = any(item.sentence for item in study.items.items)
        hidden = {*(() if self._own_columns else study.items.numeric_columns)}
        if worded:
            hidden |= self._offer(menu, first)
            if first != ALL_WORDS:
                self._offer(menu.addMenu("Over all words"), ALL_WORDS)
            if others := [region for region in regions if region != first]:
                by_region = menu.addMenu("At another word" if first else "At one word")
                for region in others:
                    self._offer(by_region.addMenu(menu_text(region)), region)
            menu.addSeparator()
        present = [name for name in study.scalar_measure_names if name not in hidden]
        add_ticks(menu, present, chosen, self._choose, hidden)
        if menu.isEmpty():
            menu.addAction("Add sentences, or a column of numbers").setEnabled(False)

    def _offer(self, menu: QMenu, region: str) -> set[str]:
        """Returns their names."""
        offered = list(_measures_at(self._session.study, region))
        span = region != ALL_WORDS and is_span(self._session.study.items, region)
        for measure in offered:
            plainly = "Number of words" if measure == _NUMBER_OF_WORDS else ""
            text = f"{plainly} ({measure.name})" if plainly else measure.name
            if span and measure.summary == "mean":
                text += ", mean of its words"
            action = menu.addAction(menu_text(text), partial(self._toggle, measure))
            action.setCheckable(True)
            action.setChecked(measure.name in self._chosen())
        return {measure.name for measure in offered}

    def _choose(self, names: tuple[str, ...]) -> None:
        self._session.edit("Choose measures", **self._changes(names))

    def _toggle(self, measure: ColumnMeasure) -> None:
        study, chosen = self._session.study, self._chosen()
        if measure.name in chosen:
            self._choose(tuple(name for name in chosen if name != measure.name))
            return
        changes = self._changes((*chosen, measure.name))
        if measure.name not in study.measure_names:
            changes["word_measures"] = (*study.word_measures, measure)
            if measure.column not in study.word_columns:
                changes["word_models"] = study.models_with(WordModel())
        self._session.edit("Add a measure", **changes)


def _measures_at(study: Study, region: str) -> Iterator[ColumnMeasure]:
    columns = study.word_columns
    if not study.word_models:
        columns = [WordModel().surprisal_column, *columns]
    surprisals = [model.surprisal_column for model in study.word_models or [WordModel()]]
    several = region == ALL_WORDS or is_span(study.items, region)
    for column in columns:
        if region != ALL_WORDS or column != POSITION:
            yield ColumnMeasure(column=column, role=region)
        if several and column in (*surprisals, LENGTH):
            yield ColumnMeasure(column=column, role=region, summary="sum")
    if region == ALL_WORDS and "END" in study.items.role_names:
        yield _NUMBER_OF_WORDS
