"""File > Clear old results."""

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QWidget

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.study.old_results import old_results
from syntrace.analysis.study.status import study_status
from syntrace.gui import dialogs
from syntrace.gui.session import Session


def clear_old_results(window: QWidget, session: Session) -> None:
    """Say how much room they take, and delete them if the user agrees."""
    folder, study = session.folder, session.study
    if not folder:
        return
    store = folder.results

    def measure(progress: Progress) -> tuple[list[str], int, int]:
        old = old_results(store, study_status(folder, study, progress))
        return old, store.size(old), store.size({*old, *store.records()})

    def ask(found: tuple[list[str], int, int]) -> None:
        old, freed, whole = found[0], _space(found[1]), _space(found[2])
        if session.study is not study:  # an undo may have made some of them current
            clear_old_results(window, session)
        elif not old:
            dialogs.inform(window, f"No result is old. Those in use take {whole}.")
        elif dialogs.confirm(
            window,
            f"Clearing {counted(len(old), 'old result')} frees {freed} of {whole}.\n\nOld "
            "results come from earlier settings or from scripts, and would be computed again if "
            "you went back. What the study shows now is kept.",
            "Clear",
        ):
            session.jobs.start(
                f"Clearing {freed}", lambda _: store.remove(old), lambda _: session.check_status()
            )

    session.jobs.start("Measuring the old results", measure, ask, lane="old results")


def _space(size: int) -> str:
    return QLocale().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
