"""Adding a language model to the study: it is announced, downloaded and tried first."""

from PySide6.QtWidgets import QWidget

from syntrace.analysis.analyses.words.scoring import score_texts
from syntrace.analysis.analyses.words.settings import USUAL_MODEL, WordModel
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.hub import cached_folder
from syntrace.gui import dialogs
from syntrace.gui.session import Session

_LANE = "adding a language model"


def add_word_model(parent: QWidget, session: Session, model: WordModel) -> None:
    """The status bar shows the download, and cancels it."""
    settings, lstm, threads = (
        session.study.word_settings,
        session.study.lstm.source,
        session.threads,
    )
    title = f"Loading {model.title}"

    def is_here(_: Progress) -> bool:
        return bool(model.lstm or model.folder or cached_folder(model.model))

    def load(progress: Progress) -> None:
        score_texts(model, ["It is here."], settings, threads, progress, lstm=lstm)

    def add(_: None) -> None:
        session.edit(f"Add {model.title}", word_models=session.study.models_with(model))

    def announce(here: bool) -> None:
        size = "550 MB" if model.model == USUAL_MODEL else "most take 0.3 to 6 GB"
        question = (
            f"{model.model} is not on this computer. Download it from huggingface.co ({size})? "
            "That is needed only once. The status bar shows how far it is, and can cancel it."
        )
        if here or dialogs.confirm(parent, question, "Download"):
            session.jobs.start(title, load, add)

    if all(job.title != title or job.superseded for job in session.jobs.active):
        session.jobs.start(f"Looking for {model.title}", is_here, announce, lane=_LANE)
