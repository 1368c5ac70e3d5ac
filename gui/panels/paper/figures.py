"""The study's figures: their panels in order, a preview from today's results, and their export."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QInputDialog, QListWidget

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.page import Page, panel_letter
from syntrace.analysis.plots.reference import Reference
from syntrace.analysis.recordings.recording import stamp
from syntrace.analysis.study.figures import FigurePanel, PaperFigure
from syntrace.analysis.study.rebuilding import Rebuilt, rebuild_panel
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.gui.export_dialog import ExportDialog
from syntrace.gui.page_form import PageForm
from syntrace.gui.page_preview import PagePreview
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.reporting import start_report
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, button, column, combo, fill, named, row, scrolling

_Made = list[tuple[Reference, Rebuilt]]
_REPORT = "Write the report…"
_HOW = "Open the ⋯ menu in the corner of a plot or of the cortex, and choose Add to figure."


class FiguresPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.names, self.parts = named(combo(14), "Figure"), named(QListWidget(), "Panels")
        self.names.textActivated.connect(session.selection.figure.set)
        self.parts.setWordWrap(True)
        self.parts.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.parts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.parts.currentRowChanged.connect(self._enable)
        self.rename = button("Rename…", self._ask_for_name)
        self.delete = button("Delete", self._delete, "Delete this figure. Undo brings it back")
        self.up = button("Move up", lambda: self._move(-1))
        self.down = button("Move down", lambda: self._move(1))
        self.remove = button("Remove", self._remove, "Take the selected panel out of the figure")
        self.form, self.preview = PageForm(Page(), 0), PagePreview(session.jobs)
        self.form.edited.connect(lambda page: self._edit("Change a figure's size", page=page))
        self.export, self.faults = button("Export…", self._export), Notice()
        order = row(self.up, self.down, self.remove)
        controls = column(self.names, row(self.rename, self.delete), self.parts, order, self.form)
        self.report = button(
            _REPORT, self._report, "The findings, figures and methods, as one page"
        )
        side = column(scrolling(controls), row(self.export, self.report))
        side.setFixedWidth(controls.sizeHint().width() + 24)
        both = QHBoxLayout()
        both.addWidget(side)
        both.addWidget(column(self.preview, self.faults), 1)
        self.body.addLayout(both, 1)

        self._request = Request[_Made](self, "Drawing a figure")
        self._kept: tuple[object, _Made] = None, []  # so that a new order computes nothing
        self._shown: PaperFigure | None = None
        self._row_wanted: int | None = None
        self._whole = False
        self.follow(session.changed, session.standing_changed, session.selection.figure.changed)

    @property
    def figure(self) -> PaperFigure | None:
        figures, name = self.session.study.figures, self.session.selection.figure.value
        return next((each for each in figures if each.name == name), next(iter(figures), None))

    def outdate(self) -> None:
        super().outdate()
        if self.visibleRegion().isEmpty():  # or it would come into view with an old picture
            self.preview.say("")

    def refresh(self) -> None:
        if not (figure := self.figure):
            self._request.forget()
            self._kept, self._shown = (None, []), None
            self.preview.say("")
            need = f"Collect plots here, as the lettered panels of a figure. {_HOW}"
            self.show_empty(need, _REPORT, self._report)
            return
        self.show_body()
        fill(self.names, [each.name for each in self.session.study.figures], figure.name)
        if figure != self._shown:  # or a running job would undo a number that is half typed
            self._shown = figure
            self.form.show_page(figure.page, len(figure.panels))
        made = self._made(figure) if figure.panels else None
        self._list(figure, made or [])
        self.faults.say(_faults(made or []), "warning")
        self._whole = bool(made) and not self.faults.text()
        if made:
            self.preview.show_plots([each.plot for each in made], figure.page)
        else:
            self.preview.say(
                "Making the plots…" if figure.panels else f"This figure has no panels. {_HOW}"
            )
        self._enable()

    def _report(self) -> None:
        start_report(self.window(), self.session)

    def _made(self, figure: PaperFigure) -> list[Rebuilt] | None:
        """None while any is on its way."""
        session, grounds = self.session, self._grounds()
        known = self._kept[1] if self._kept[0] == grounds else []
        references = [panel.plot for panel in figure.panels]
        if not all(any(own == plot for own, _ in known) for plot in references):
            work = _rebuilding(session, figure.panels, known)
            if (fresh := self._request.get((grounds, references), work)) is None:
                return None
            self._kept = grounds, (known := fresh)
        return [next(made for own, made in known if own == plot) for plot in references]

    def _grounds(self) -> object:
        """All that the plots are made from."""
        study, standing = self.session.study, self.session.standing
        results = standing and [(task.key, own.state) for task, own in standing.status.items()]
        atlas = [path.is_file() and stamp([path]) for path in study.regions]
        settings = {name: value for name, value in study if name != "figures"}
        read = self.session.depths.table is not None
        return self.session.folder, settings, results, atlas, study.lstm.source, read

    def _list(self, figure: PaperFigure, made: list[Rebuilt]) -> None:
        titles = [panel.title for panel in figure.panels]
        for at, each in enumerate(made):
            titles[at] = f"{titles[at]} (cannot be drawn)" if each.fault else each.plot.caption
        lines = [f"{panel_letter(at)}   {title}" for at, title in enumerate(titles)]
        chosen = self.parts.currentRow() if self._row_wanted is None else self._row_wanted
        if lines != [self.parts.item(at).text() for at in range(self.parts.count())]:
            self.parts.clear()
            self.parts.addItems(lines)
        self.parts.setCurrentRow(min(max(chosen, 0), len(lines) - 1))
        self._row_wanted = None

    def _enable(self) -> None:
        at = self.parts.currentRow()
        self.up.setEnabled(at > 0)
        self.down.setEnabled(0 <= at < self.parts.count() - 1)
        self.remove.setEnabled(at >= 0)
        self.export.setEnabled(self._whole)

    def _edit(self, text: str, **changes: object) -> None:
        if figure := self.figure:
            figures = self.session.study.figures
            edited = (each.edited(**changes) if each is figure else each for each in figures)
            self.session.edit(text, figures=tuple(edited))

    def _move(self, step: int) -> None:
        assert self.figure
        panels, at = list(self.figure.panels), self.parts.currentRow()
        panels.insert(at + step, panels.pop(at))
        self._row_wanted = at + step
        self._edit("Move a panel", panels=tuple(panels))

    def _remove(self) -> None:
        assert self.figure
        panels, at = self.figure.panels, self.parts.currentRow()
        self._edit("Remove a panel", panels=(*panels[:at], *panels[at + 1 :]))

    def _delete(self) -> None:
        figure = self.figure
        assert figure
        kept = [each for each in self.session.study.figures if each is not figure]
        self.session.edit(f"Delete {figure.name}", figures=kept)

    def _ask_for_name(self) -> None:
        assert self.figure
        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Rename the figure")
        dialog.setLabelText("Name")
        dialog.setTextValue(self.figure.name)
        dialog.textValueSelected.connect(lambda text: self._rename(" ".join(text.split())))
        dialog.open()

    def _rename(self, name: str) -> None:
        others = [each.name for each in self.session.study.figures if each is not self.figure]
        if not name or name in others:
            self.notice.fail("Give the figure a name that no other figure has.")
        else:
            self._edit("Rename a figure", name=name)
            self.session.selection.figure.set(name)

    def _export(self) -> None:
        """From plots that are made anew, since a file may have changed behind the preview."""
        session, figure, grounds = self.session, self.figure, self._grounds()
        assert figure

        def offer(fresh: _Made) -> None:
            if (self.figure, self._grounds()) != (figure, grounds):
                self.notice.fail(
                    "The study changed just now. Check the figure and export it again."
                )
                return
            self._kept, made = (grounds, fresh), [each for _, each in fresh]
            if _faults(made):
                self.outdate()
            else:
                self._open_dialog(figure, made, grounds)

        work = _rebuilding(session, figure.panels, [])
        session.jobs.start("Checking a figure", work, offer, self.notice.fail, lane="figure")

    def _open_dialog(self, figure: PaperFigure, made: list[Rebuilt], grounds: object) -> None:
        session, plots = self.session, [each.plot for each in made]
        dialog = ExportDialog(session.jobs, self.notice, plots, figure.name, figure.page)

        def close_if_outdated() -> None:
            if self._grounds() != grounds:
                dialog.reject()
                self.notice.fail(
                    "The results changed just now. Check the figure and export it again."
                )

        session.standing_changed.connect(close_if_outdated)
        dialog.finished.connect(lambda: session.standing_changed.disconnect(close_if_outdated))
        dialog.accepted.connect(lambda: self._edit("Change a figure's size", page=dialog.form.page))
        dialog.open()


def _rebuilding(
    session: Session, panels: tuple[FigurePanel, ...], known: _Made
) -> Callable[[Progress], _Made]:
    assert session.folder
    snapshot = Snapshot(session.folder, session.study, session.threads)

    def work(progress: Progress) -> _Made:
        now, made = replace(snapshot, progress=progress), []
        for panel in panels:
            progress.check()
            earlier = next((own for plot, own in known if plot == panel.plot), None)
            made.append((panel.plot, earlier or rebuild_panel(now, panel)))
        return made

    return work


def _faults(made: list[Rebuilt]) -> str:
    lines = [f"Panel {panel_letter(at)}: {own.fault}" for at, own in enumerate(made) if own.fault]
    if not lines:
        return ""
    return "\n".join([*lines[:4], "The figure can be exported once every panel can be drawn."])
