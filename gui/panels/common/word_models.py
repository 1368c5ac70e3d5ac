"""Adding a language model to the study: it is announced, downloaded and tried first."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QWidget

from syntrace.analysis.analyses.words.scoring import score_texts
from syntrace.analysis.analyses.words.settings import USUAL_MODEL, WordModel
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.hub import cached_folder
from syntrace.gui import dialogs
from syntrace.gui.session import Session

_LANE = "adding a language model"


def add_word_model(parent: QWidget, session: Session, model: WordModel) -> None:
    study, threads = session.study, session.threads

    def load(progress: Progress) -> None:
        settings, lstm = study.word_settings, study.lstm.source
        score_texts(model, ["It is here."], settings, threads, progress, lstm=lstm)

    def add(_: None) -> None:
        session.edit(f"Add {model.title}", word_models=session.study.models_with(model))

    fetch_announced(parent, session, model, load, add)


def fetch_announced(
    parent: QWidget,
    session: Session,
    model: WordModel,
    load: Callable[[Progress], None],
    then: Callable[[None], None],
) -> None:
    """`load` downloads and tries it. The status bar shows that, and cancels it."""
    title = f"Loading {model.title}"

    def is_here(_: Progress) -> bool:
        return bool(model.lstm or model.folder or cached_folder(model.model))

    def announce(here: bool) -> None:
        size = "550 MB" if model.model == USUAL_MODEL else "most take 0.3 to 6 GB"
        question = (
            f"{model.model} is not on this computer. Download it from huggingface.co ({size})? "
            "That is needed only once. The status bar shows how far it is, and can cancel it."
        )
        if here or dialogs.confirm(parent, question, "Download"):
            session.jobs.start(title, load, then)

    if all(job.title != title or job.superseded for job in session.jobs.active):
        session.jobs.start(f"Looking for {model.title}", is_here, announce, lane=_LANE)


def ask_for_name(parent: QWidget, take: Callable[[WordModel], None]) -> None:
    def read(name: str) -> None:
        try:
            take(WordModel.named(name))
        except InputError as error:
            dialogs.show_error(parent, str(error))

    dialog = QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Add a model")
    dialog.setLabelText("Its name at huggingface.co, such as EleutherAI/pythia-160m:")
    dialog.textValueSelected.connect(read)
    dialog.open()


def ask_for_folder(parent: QWidget, take: Callable[[WordModel], None]) -> None:
    if folder := dialogs.open_folder(parent, "Choose the folder that holds config.json"):
        take(WordModel(folder=folder))
