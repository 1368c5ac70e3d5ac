"""The menu above the workspace that chooses its model, and says what each one is."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.units.source import TransformerSource
from syntrace.analysis.plots.names import brief
from syntrace.gui import icons
from syntrace.gui.panels.common.word_models import ask_for_folder, ask_for_name, fetch_announced
from syntrace.gui.session import Session
from syntrace.gui.widgets import menu_text, tooltip

THE_LSTM = WordModel(lstm=True)
_BUNDLED = "The bundled LSTM: a small teaching model, trained to have few number units"
_OFFERED = {
    WordModel(): "GPT-2: predicts the next word; 12 layers of 12 heads; 550 MB",
    WordModel.named("EleutherAI/pythia-160m"): (
        "Pythia 160M: predicts the next word; 12 layers of 12 heads; 375 MB"
    ),
    WordModel.named("bert-base-cased"): (
        "BERT base: fills in a masked word from both sides; 12 layers of 12 heads; 440 MB"
    ),
}


def study_model(parent: QWidget, session: Session, model: WordModel) -> None:
    """The workspace changes only once a transformer has been downloaded and understood."""

    def take(_: object = None) -> None:
        session.selection.unit.set(None)
        session.edit(f"Study {model.title}", **session.study.studying(model))
        session.changed.emit()  # it may have been the study's already, and only now be here

    def load(progress: Progress) -> None:
        TransformerSource(model).open(progress)

    if model.lstm:
        take()
    else:
        fetch_announced(parent, session, model, load, take)


def _models(study: Study) -> dict[WordModel, str]:
    """Each with what it is."""
    own, lstm = study.transformer, study.lstm.model
    found = {THE_LSTM: f"The study's own LSTM: {lstm.name}" if lstm else _BUNDLED, **_OFFERED}
    if own and own.model not in found:
        found[own.model] = f"{own.title}: the study's own transformer ({own.model.origin})"
    return found


class ModelPicker(QToolButton):
    def __init__(self, session: Session) -> None:
        super().__init__(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup, autoRaise=True)
        self._session = session
        self.setIcon(icons.drawn("change"))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setIconSize(QSize(14, 14))
        self.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(self._list)
        session.changed.connect(self._show)
        self._show()

    @property
    def _chosen(self) -> WordModel:
        own = self._session.study.shown_transformer
        return own.model if own else THE_LSTM

    def _show(self) -> None:
        study, name = self._session.study, brief(self._chosen.title, 32)
        if self._chosen.lstm:
            own = study.lstm.model
            name = (
                brief(own.name, 32)
                if own
                else "the bundled LSTM (trained to have few number units)"
            )
        self.setText(menu_text(f"Model: {name} "))
        self.setToolTip(tooltip(_models(study)[self._chosen]))

    def _list(self) -> None:
        (menu := self.menu()).clear()
        choose: Callable[[WordModel], None] = partial(study_model, self, self._session)
        for model, what in _models(self._session.study).items():
            action = menu.addAction(menu_text(what), partial(choose, model))
            action.setCheckable(True)
            action.setChecked(model == self._chosen)
        menu.addSeparator()
        menu.addAction("Another from Hugging Face…", partial(ask_for_name, self, choose))
        menu.addAction("A transformer in a folder…", partial(ask_for_folder, self, choose))
        menu.addAction("Another LSTM, or train one…", self._choose_lstm)

    def _choose_lstm(self) -> None:
        study_model(self, self._session, THE_LSTM)
        self._session.panel_wanted.emit("LSTM model")
