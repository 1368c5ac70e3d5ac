"""The strip above each panel: the models, bits or nats, the word boundary and the language."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QWidget

from syntrace.analysis.analyses.words.settings import WordModel, WordSettings
from syntrace.analysis.core.wording import listed
from syntrace.analysis.plots.names import brief
from syntrace.analysis.stimuli.languages import LANGUAGES
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.common.word_models import add_word_model, ask_for_folder, ask_for_name
from syntrace.gui.session import Session
from syntrace.gui.widgets import Dialog, button, combo, fill, menu_text, named, row, stack, tooltip

_OFFERED = {
    "GPT-2 (English, 550 MB)": WordModel(),
    "GPT-2 medium (English, 1.5 GB)": WordModel.named("gpt2-medium"),
    "The study's LSTM (a toy for teaching, unless you chose another)": WordModel(lstm=True),
}


class ModelBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.models = named(QPushButton(), "Language models")
        self.models.setToolTip(tooltip("Add models or remove them. Every ticked one is used."))
        self.models.setMenu(menu := QMenu(self.models))
        menu.aboutToShow.connect(self._list_models)
        self.unit, self.language = combo(4), combo(10)
        self.language.setToolTip(
            tooltip("Of the words' frequencies. Choose a model that knows it.")
        )
        self.boundary = QCheckBox("Word boundary")
        self.boundary.setToolTip(tooltip(str(WordSettings.model_fields["boundary"].description)))
        self.more = button(
            "More…", self._show_more, "Entropy, windows for stories, and parse depth"
        )
        self.unit.textActivated.connect(lambda unit: session.edit("Unit", surprisal_unit=unit))
        self.language.textActivated.connect(lambda name: _set(session, "Language", language=name))
        self.boundary.clicked.connect(lambda on: _set(session, "Word boundary", boundary=on))
        settings = ("Unit", self.unit, self.boundary, "Language", self.language, self.more)
        stack(self, row("Models", self.models, None, *settings), margin=0)
        session.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        study = self._session.study
        titles = listed((brief(model.title, 24) for model in study.word_models), 3)
        self.models.setText(menu_text(titles or "Choose a model"))
        fill(self.unit, ["bits", "nats"], study.surprisal_unit)
        fill(self.language, list(LANGUAGES), study.word_settings.language)
        self.boundary.setChecked(study.word_settings.boundary)

    def _list_models(self) -> None:
        (menu := self.models.menu()).clear()
        own = self._session.study.word_models
        others = {menu_text(m.title): m for m in own if m not in _OFFERED.values()}
        for title, model in (_OFFERED | others).items():
            action = menu.addAction(title, partial(self._toggle, model))
            action.setCheckable(True)
            action.setChecked(model in own)
        menu.addSeparator()
        add = partial(add_word_model, self, self._session)
        menu.addAction("Another from Hugging Face…", partial(ask_for_name, self, add))
        menu.addAction("One in a folder…", partial(ask_for_folder, self, add))

    def _toggle(self, model: WordModel) -> None:
        study = self._session.study
        if model in study.word_models:
            kept = tuple(each for each in study.word_models if each != model)
            self._session.edit(f"Remove {model.title}", **study.with_word_columns(word_models=kept))
        else:
            add_word_model(self, self._session, model)

    def _show_more(self) -> None:
        WordSettingsDialog(self, self._session).open()


class WordSettingsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Settings of the words", 440, 200)
        self.form = SettingsForm(session.study.word_settings)
        self.form.more.setChecked(True)
        self.form.more.hide()
        self.form.edited.connect(lambda own, title: session.edit(title, word_settings=own))
        self.parses = QCheckBox("Add each word's parse depth (downloads BERT once, 1.3 GB)")
        self.parses.setChecked(session.study.word_settings.parse_depth)
        self.parses.clicked.connect(lambda on: _set(session, "Parse depth", parse_depth=on))
        self.parses.clicked.connect(lambda: self.form.show_settings(session.study.word_settings))
        stack(self, self.form, self.parses, None, row(None, button("Close", self.accept)))
        session.opened.connect(self.reject)


def _set(session: Session, title: str, **changes: object) -> None:
    study = session.study
    settings = WordSettings(**{**dict(study.word_settings), **changes})
    session.edit(title, **study.with_word_columns(word_settings=settings))
