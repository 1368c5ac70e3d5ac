"""The preferences of this computer: the theme, threads, the GPU, shared models and a cluster."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QGroupBox, QLineEdit, QSpinBox, QWidget

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import available_threads
from syntrace.analysis.machine.preferences import Preferences, read_preferences, write_preferences
from syntrace.analysis.machine.scheduler_address import checked_address
from syntrace.analysis.remote.machines import try_cluster
from syntrace.gui import dialogs
from syntrace.gui.jobs import Jobs
from syntrace.gui.look import THEMES, choose_theme, chosen_theme
from syntrace.gui.widgets import (
    Dialog,
    Notice,
    button,
    combo,
    fill,
    label,
    named,
    ok_or_cancel,
    row,
    stack,
    tooltip,
)

_LANE = "cluster test"
_FIELDS = Preferences.model_fields
_TLS_FILES = ("tls_authority", "tls_certificate", "tls_key")
_ABOUT_CLUSTER = (
    "The brain analyses run on the workers, which must see the recordings under the same paths. "
    "A scheduler can run any code on this computer, so connect only to one that you trust."
)


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, jobs: Jobs) -> None:
        super().__init__(parent, "Settings", 600, 480)
        self._jobs, self.notice = jobs, Notice()
        try:
            self._saved = read_preferences()
        except InputError as error:
            self._saved = Preferences()
            self.notice.fail(f"{error} Saving here replaces it.")
        self.lines: dict[str, QLineEdit] = {}
        self.browse: dict[str, QWidget] = {}
        self.ok_button = button("Save", self._save)
        buttons = ok_or_cancel(self.ok_button, self.reject)
        stack(self, self._computer(), self._cluster(), self.notice, None, buttons)
        self.finished.connect(lambda: jobs.drop(_LANE))

    def _computer(self) -> QGroupBox:
        box = QGroupBox("This computer")
        form = QFormLayout(box)
        title = str(_FIELDS["threads"].title)
        self.threads = QSpinBox(maximum=available_threads(), value=self._saved.threads)
        self.threads.setAccessibleName(title)
        self.threads.setSpecialValueText(f"All ({available_threads()})")
        self.use_gpu = QCheckBox(str(_FIELDS["use_gpu"].title))
        self.use_gpu.setChecked(self._saved.use_gpu)
        self.theme = named(combo(12), "Theme")
        fill(self.theme, list(THEMES), chosen_theme())
        form.addRow("Theme", row(self.theme, None))
        form.addRow(title, row(_explained(self.threads, "threads"), None))
        form.addRow("", _explained(self.use_gpu, "use_gpu"))
        self._add_line(form, "models_folder", "None", dialogs.open_folder)
        return box

    def _cluster(self) -> QGroupBox:
        self.use_cluster = QGroupBox(str(_FIELDS["use_cluster"].title))
        self.use_cluster.setCheckable(True)
        self.use_cluster.setChecked(self._saved.use_cluster)
        form = QFormLayout(self.use_cluster)
        form.addRow(label(_ABOUT_CLUSTER, wrap=True))
        self._add_line(form, "scheduler", "tls://head:8786")
        choose = partial(dialogs.open_file, filters="PEM (*.pem *.crt *.key);;All files (*)")
        for name in _TLS_FILES:
            self._add_line(form, name, "As Dask is configured; for tls:// only", choose)
        self.test_button = button("Test the connection", self._test)
        form.addRow("", row(self.test_button, None))
        for name in ("scheduler", *_TLS_FILES):
            self.lines[name].textChanged.connect(self._forget_test)
        self.use_cluster.toggled.connect(self._forget_test)
        return self.use_cluster

    def _add_line(
        self,
        form: QFormLayout,
        name: str,
        if_blank: str,
        choose: Callable[[QWidget, str], Path | None] | None = None,
    ) -> None:
        title = str(_FIELDS[name].title)
        line = self.lines[name] = QLineEdit(getattr(self._saved, name), placeholderText=if_blank)
        line.setAccessibleName(title)
        parts = row(_explained(line, name))

        def browse() -> None:
            if choose and (path := choose(self, title)):
                line.setText(str(path))

        if choose:
            self.browse[name] = button("Browse…", browse)
            parts.addWidget(self.browse[name])
        form.addRow(title, parts)

    def _chosen(self) -> Preferences:
        texts = {name: line.text().strip() for name, line in self.lines.items()}
        paths = {
            name: str(Path(text).expanduser().absolute())
            for name, text in texts.items()
            if text and name in self.browse
        }
        switches = {name: getattr(self, name).isChecked() for name in ("use_gpu", "use_cluster")}
        return self._saved.model_copy(
            update={**texts, **paths, **switches, "threads": self.threads.value()}
        )

    def _test(self) -> None:
        self.notice.say("Connecting…")
        work = partial(try_cluster, self._chosen())
        self._jobs.start("Testing the cluster", work, self.notice.say, self.notice.fail, lane=_LANE)

    def _forget_test(self) -> None:
        self._jobs.drop(_LANE)
        self.notice.say("")

    def _save(self) -> None:
        chosen = self._chosen()
        folder = chosen.models_folder
        try:
            # One that was saved earlier may lie on a drive that is away just now.
            if folder and folder != self._saved.models_folder and not Path(folder).is_dir():
                raise InputError(f"{folder} is not a folder. Choose another, or leave it blank.")
            if chosen.use_cluster:
                checked_address(chosen.scheduler)
            write_preferences(chosen)
        except InputError as error:
            self.notice.fail(str(error))
        else:
            choose_theme(self.theme.currentText())
            self.accept()


def _explained(widget: QWidget, name: str) -> QWidget:
    widget.setToolTip(tooltip(str(_FIELDS[name].description)))
    return widget
