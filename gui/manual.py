"""Help > Manual: the pages in docs/, which are installed beside resources/."""

import re
from collections.abc import Iterator
from importlib.metadata import metadata
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QKeySequence,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QListWidget, QTextBrowser, QWidget

from syntrace import resources
from syntrace.gui.widgets import button, column, label, named, row

FOLDER = resources.FOLDER.resolve().parent / "docs"

_PICTURE_WIDTH = 760


def show_manual(parent: QWidget) -> None:
    """There is one, and it keeps its place while it is closed."""
    manual = parent.findChild(Manual) or Manual(parent)
    manual.show()
    manual.raise_()
    manual.activateWindow()


def pages() -> list[Path]:
    """In the order of the README's table, which an installation has as its description."""
    order = re.findall(r"\| \[.*?\]\(docs/(.*?\.md)\)", str(metadata("syntrace")["Description"]))
    rank = {name: number for number, name in enumerate(order)}
    return sorted(FOLDER.glob("*.md"), key=lambda page: (rank.get(page.name, len(rank)), page))


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Syntrace manual")
        self._texts = {page: page.read_text("utf-8") for page in pages()}
        self._pages = list(self._texts)
        self.page, self.contents = Page(), named(QListWidget(), "Pages")
        self.contents.setWordWrap(True)
        self.contents.addItems([t.partition("\n")[0].lstrip("# ") for t in self._texts.values()])
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setToolTip("Lists the pages that have this text. Enter finds the next place")
        self.back = button("Back", self.page.backward)
        self.forward = button("Forward", self.page.forward)
        self.back.setShortcut(QKeySequence.StandardKey.Back)
        self.forward.setShortcut(QKeySequence.StandardKey.Forward)
        self.no_match = label("No page has this text.")
        self.no_match.hide()
        side = column(self.search, self.no_match, self.contents, row(self.back, self.forward))
        side.setFixedWidth(230)
        layout = QHBoxLayout(self)
        layout.addWidget(side)
        layout.addWidget(self.page)
        self.resize(1080, 680)

        self.page.backwardAvailable.connect(self.back.setEnabled)
        self.page.forwardAvailable.connect(self.forward.setEnabled)
        self.page.sourceChanged.connect(self._mark)
        self.contents.currentRowChanged.connect(self._open)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.contents.setCurrentRow(0)

    def _open(self, number: int) -> None:
        if number >= 0 and self._pages[number] != self.page.path:
            self.page.setSource(QUrl.fromLocalFile(self._pages[number]))
            self.page.find(self.search.text())

    def _mark(self) -> None:
        shown = self.page.path
        self.contents.setCurrentRow(self._pages.index(shown) if shown in self._pages else -1)

    def _filter(self, wanted: str) -> None:
        for number, text in enumerate(self._texts.values()):
            self.contents.setRowHidden(number, wanted.lower() not in " ".join(text.lower().split()))
        self.no_match.setVisible(all(map(self.contents.isRowHidden, range(len(self._pages)))))

    def _find_next(self) -> None:
        if self.page.find(self.search.text()):
            return
        count, current = len(self._pages), self.contents.currentRow()
        for number in ((current + step) % count for step in range(1, count + 1)):
            if not self.contents.isRowHidden(number):
                self.contents.setCurrentRow(number)
                self.page.moveCursor(QTextCursor.MoveOperation.Start)
                self.page.find(self.search.text())
                return


class Page(QTextBrowser):
    """Qt reads Markdown, but gives headings no anchors and pictures no limit."""

    def __init__(self) -> None:
        super().__init__(openExternalLinks=True)
        self.setAccessibleName("Page")
        self.path = FOLDER  # source() lags behind sourceChanged
        self.document().setDocumentMargin(16)
        self.sourceChanged.connect(self._finish)

    def doSetSource(self, name: QUrl | str, type: QTextDocument.ResourceType | None = None) -> None:
        super().doSetSource(self.source().resolved(name))  # so that `path` is always whole

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.reload()  # links keep the colour that they were read with

    def _blocks(self) -> Iterator[QTextBlock]:
        block = self.document().begin()
        while block.isValid():
            yield block
            block = block.next()

    def loadResource(self, type: int, name: QUrl | str) -> object:
        if type != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(type, name)
        picture = QImage(QUrl.fromLocalFile(f"{FOLDER}/").resolved(name).toLocalFile())
        if picture.width() > _PICTURE_WIDTH:
            ratio, smooth = self.devicePixelRatio(), Qt.TransformationMode.SmoothTransformation
            picture = picture.scaledToWidth(round(_PICTURE_WIDTH * ratio), smooth)
            picture.setDevicePixelRatio(ratio)
        return picture

    def _finish(self, url: QUrl) -> None:
        self.path = Path(url.toLocalFile())
        edit = QTextCursor(self.document())
        edit.beginEditBlock()
        for block in self._blocks():
            if (shape := block.blockFormat()).headingLevel():
                shape.setTopMargin(18)
                shape.setBottomMargin(6)
                anchor = QTextCharFormat()
                anchor.setAnchor(True)
                anchor.setAnchorNames([_anchor(block.text())])
                cursor = QTextCursor(block)
                cursor.setBlockFormat(shape)
                cursor.movePosition(cursor.MoveOperation.EndOfBlock, cursor.MoveMode.KeepAnchor)
                cursor.mergeCharFormat(anchor)
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setCellPadding(4)
                look.setTopMargin(8)
                look.setBottomMargin(8)
                table.setFormat(look)
        edit.endEditBlock()
        self.scrollToAnchor(url.fragment())


def _anchor(heading: str) -> str:
    """As GitHub names it, so that the same links work there."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
