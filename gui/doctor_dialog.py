"""Help > Check installation."""

import re
from functools import partial
from html import escape

from PySide6.QtWidgets import QApplication, QTextBrowser, QWidget

from syntrace.analysis.installation.doctor import Findings, as_text, examine, installation, verdict
from syntrace.gui import tints
from syntrace.gui.display_checks import DISPLAY_CHECKS
from syntrace.gui.jobs import Jobs
from syntrace.gui.widgets import Dialog, button, heading, named, row, stack

_COLOURS = {"OK": tints.GOOD, "Note": tints.WARNING, "Problem": tints.PROBLEM}


class DoctorDialog(Dialog):
    def __init__(self, parent: QWidget, jobs: Jobs) -> None:
        super().__init__(parent, "Check installation", 820, 620)
        self._jobs, self._text = jobs, ""
        self._lane = f"doctor {id(self)}"
        self.summary, self.page = heading(""), named(QTextBrowser(), "Findings")
        self.copy = button("Copy", self._copy, "As text, for a message to your administrator")
        self.again = button("Check again", self._check)
        close = button("Close", self.close)
        close.setDefault(True)
        stack(self, self.summary, self.page, row(self.copy, self.again, None, close))
        self.finished.connect(lambda: jobs.drop(self._lane))
        self._check()

    def _check(self) -> None:
        self.summary.setText("Checking. This takes some seconds…")
        self.page.clear()
        self.copy.setEnabled(False)
        work = partial(examine, DISPLAY_CHECKS)
        self._jobs.start(
            "Checking the installation", work, self._show, self.summary.setText, lane=self._lane
        )

    def _show(self, findings: Findings) -> None:
        rows = "".join(
            f'<tr><td style="background: {_COLOURS[status]}">{status}</td>'
            f"<td><b>{topic}</b></td><td>{escape(text)}"
            + (f"<br><i>Remedy:</i> {_with_code(remedy)}" if remedy else "")
            + "</td></tr>"
            for topic, (status, text, remedy) in findings
        )
        self.page.setHtml(f'<p>{escape(installation())}</p><table cellpadding="4">{rows}</table>')
        self.summary.setText(verdict(findings))
        self._text = as_text(findings)
        self.copy.setEnabled(True)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._text)


def _with_code(text: str) -> str:
    return re.sub("`(.+?)`", r"<code>\1</code>", escape(text))
