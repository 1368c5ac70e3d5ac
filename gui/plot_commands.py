"""What a plot's menu offers: enlarge, export, add to a figure, and copy the numbers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import exported_line
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.page import MOST_PANELS, panel_letter
from syntrace.analysis.plots.reference import SavedCamera
from syntrace.analysis.study.figures import FigurePanel, PaperFigure, free_name
from syntrace.gui.export_dialog import ExportDialog, last_page
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.plot_menu import PlotMenu
from syntrace.gui.widgets import Dialog, Notice, menu_text, stack, tooltip

_MOST_COPIED = 1_000_000  # cells
_NOT_A_RESULT = (
    "A figure holds only plots that can be made again from a study's results, which excludes "
    "checks of inputs and of training. Use Export to save this one."
)


class PlotCommands(QObject):
    def __init__(
        self,
        session: Session,
        notice: Notice,
        menu: PlotMenu,
        plot: Callable[[], Plot],
        file_name: Callable[[], str],
        *,
        enlarges: bool = True,
    ) -> None:
        """`plot` gives what is shown now. `notice` says what came of a command."""
        super().__init__(menu)
        self._session, self._notice, self._menu = session, notice, menu
        self._plot, self._file_name = plot, file_name
        if enlarges:
            menu.add("Enlarge", lambda: Enlarged(session, notice, plot(), file_name()).open())
        menu.add("Export…", self._export)
        self._figures = menu.menu().addMenu("Add to figure")
        menu.menu().setToolTipsVisible(True)
        menu.add("Copy numbers", self._copy_numbers)
        menu.menu().aboutToShow.connect(self._list_figures)

    def _export(self) -> None:
        jobs, plots = self._session.jobs, [self._plot()]
        ExportDialog(jobs, self._notice, plots, self._file_name(), last_page()).open()

    def _list_figures(self) -> None:
        self._figures.clear()
        addable, own = self._plot().reference is not None, self._figures.menuAction()
        own.setEnabled(addable)
        own.setToolTip("" if addable else tooltip(_NOT_A_RESULT))
        for figure in self._session.study.figures:
            entry = self._menu.add(
                menu_text(figure.name), partial(self._add_to, figure.name), self._figures
            )
            entry.setEnabled(len(figure.panels) < MOST_PANELS)
        self._menu.add("New figure", partial(self._add_to, None), self._figures)

    def _add_to(self, name: str | None) -> None:
        plot, figures = self._plot(), self._session.study.figures
        if (reference := plot.reference) is None:
            return
        if plot.maps:
            reference = reference.model_copy(update={"camera": SavedCamera.of(plot.camera)})
        before = next((each for each in figures if each.name == name), None)
        if before is None:
            before = PaperFigure(name=free_name(figures), page=last_page())
            figures = (*figures, before)
        after = before.edited(
            panels=(*before.panels, FigurePanel(title=plot.caption, plot=reference))
        )
        figures = tuple(after if each is before else each for each in figures)
        self._session.edit(f"Add to {after.name}", figures=figures)
        self._session.selection.figure.set(after.name)
        letter = panel_letter(len(before.panels))
        self._notice.flash(f"Added to {after.name} as panel {letter}. See it in Paper.")

    def _copy_numbers(self) -> None:
        plot, notice = self._plot(), self._notice

        def write(_: Progress) -> str:
            columns, rows = plot.table()
            if not rows:
                raise InputError("This plot has no numbers, so nothing was copied.")
            if len(columns) * len(rows) > _MOST_COPIED:
                raise InputError("These are too many numbers to copy. Use Export to save them.")
            return "".join(map(exported_line, [columns, *rows]))

        def copy(text: str) -> None:
            QApplication.clipboard().setText(text)
            notice.flash("Copied. Paste the numbers into a spreadsheet.")

        self._session.jobs.start("Copying numbers", write, copy, notice.fail, lane="numbers")


def offer_commands(session: Session, notice: Notice, chart: Chart, enlarges: bool = True) -> None:
    def name() -> str:
        return chart.file_name or chart.title

    PlotCommands(session, notice, chart.export_button, chart.for_paper, name, enlarges=enlarges)


class Enlarged(Dialog):
    def __init__(self, session: Session, opened_from: Notice, plot: Plot, file_name: str) -> None:
        width, height = (opened_from.screen().availableSize() * 0.88).toTuple()
        super().__init__(opened_from.window(), "Enlarged plot", width, height)
        self.chart, self.notice = Chart(), Notice()
        self.chart.file_name = file_name
        stack(self, self.notice, self.chart, margin=0)
        self.chart.show_plot(plot)
        for cursor in (cursor for view in self.chart.views for cursor in view.cursors):
            cursor.hide()  # it would not follow the selection
        offer_commands(session, self.notice, self.chart, enlarges=False)
        # Jobs that were started here report to its notice, so it must outlast them.
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self._jobs = session.jobs
        self.finished.connect(lambda: session.jobs.changed.connect(self._leave_when_idle))
        self.finished.connect(self._leave_when_idle)

    def _leave_when_idle(self) -> None:
        if not self._jobs.active:
            self.deleteLater()
