"""The base of panels in which the user adds analyses to the study one by one."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtWidgets import QHBoxLayout, QWidget

from syntrace.analysis.core.step import Step
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.stats.verdict import Verdict
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.status import Status, StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.panels.brain.base import BrainPanel
from syntrace.gui.panels.brain.questions import selected_test
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.stored import show_state
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import Notice, button, combo, fill, label, named, row

A = TypeVar("A")  # what the user asks for
L = TypeVar("L")  # its result, loaded


class AnalysisListPanel(BrainPanel, Generic[A, L]):
    """Subclasses lay out a form above `listing`, and write the methods that raise here."""

    field: ClassVar[str]  # the study's field that holds what was asked for
    step: ClassVar[Step[Any, Any, Any]]
    hint: ClassVar[str]  # shown while none is selected

    def __init__(self, session: Session, *charts: Chart) -> None:
        super().__init__(session)
        self.scriptable(self.address, *map(self.exportable, charts))
        self._loading = Request[L](self, f"Loading a {self.step.name}", *charts)
        self.loaded: L | None = None
        self._on_result: Sequence[QWidget] = ()
        self.epoch = named(combo(4), "Epoch")
        self.epoch_choice: tuple[QWidget, ...] = label("Epoch"), self.epoch
        self.run = button("Run", lambda: session.run_or_cancel(self.step.name))
        self.state, self.remark = Notice(), label(wrap=True)
        self._prefilled: A | None = None
        self.follow(session.changed, session.standing_changed, session.results.changed)
        self.follow(session.selection.drafting.changed, session.results.selected)
        session.opened.connect(self.start_afresh)

    def start_afresh(self) -> None:
        """Another study is open, to which the form's choices do not belong."""
        self._prefilled = None

    def keys(self, asked: A) -> Sequence[EffectKey]:
        """Of its tasks. The first stands for it."""
        raise NotImplementedError

    def offer(self) -> str:
        """Fill the form's lists, or else say what is lacking."""
        raise NotImplementedError

    def lacking_in(self) -> str:
        """The workspace in which to add what `offer` lacks."""
        return "Stimuli"

    def prefill(self, asked: A) -> None:
        """Set the form to what is shown, which the user may then vary."""
        raise NotImplementedError

    def load(self, store: ResultStore, standing: StudyStatus, asked: A) -> L:
        """On a worker, once each of its tasks has a result."""
        raise NotImplementedError

    def draw(self, loaded: L | None) -> None:
        """Whenever that changes."""
        raise NotImplementedError

    def listing(self, *on_result: QWidget) -> QHBoxLayout:
        """With the controls that need a result."""
        self._on_result = on_result
        return row(self.run, None, *on_result)

    @property
    def asked(self) -> tuple[A, ...]:
        return tuple(getattr(self.session.study, self.field))

    @property
    def epochs(self) -> list[str]:
        """Those that it offers."""
        return self.session.study.epochs

    @property
    def chosen(self) -> A | None:
        """The selected one, unless a new one is being put together."""
        if self.session.selection.drafting.value:
            return None
        selected = self.selected
        return next((each for each in self.asked if selected in self.keys(each)), None)

    @property
    def selected(self) -> tuple[str, str] | None:
        return selected_test(self.session)

    def select(self, key: EffectKey) -> None:
        self.session.results.select(key)

    def address(self) -> Address | None:
        key = None if self.chosen is None else self.keys(self.chosen)[0]
        return key and Address(self.step.name, **key._asdict())

    def ask(self, text: str, *new: A, replacing: A | None = None) -> None:
        """They replace any of the same names, and run at once."""
        session, names = self.session, [set(self.keys(each)) for each in new]
        kept = [each for each in self.asked if set(self.keys(each)) not in names]
        kept = [each for each in kept if each != replacing]
        # Running would add the step to `wanted` by an edit of its own, a second one to undo.
        wanted = dict.fromkeys([*session.study.wanted, self.step.name])
        self.notice.say("")
        session.edit(text, **{self.field: (*kept, *new)}, wanted=list(wanted))
        self.show_asked(new[0])
        session.run(self.step.name)

    def show_asked(self, asked: A) -> None:
        self.select(self.keys(asked)[0])
        self.session.selection.drafting.set(None)
        self.outdate()

    def refresh(self) -> None:
        study = self.session.study
        lacking = self.offer() if study.recordings else "Add recordings first."
        if lacking and not self.asked:
            where = self.lacking_in() if study.recordings else "Recordings"
            self.show_empty(
                f"{self.hint} {lacking}", f"Go to the {where.lower()}", self.visit(where)
            )
            return
        self.show_body()
        epoch = self.epoch.currentText() or self.session.selection.epoch.value
        fill(self.epoch, self.epochs, epoch)
        for part in self.epoch_choice:
            part.setVisible(len(self.epochs) > 1)
        chosen = self.chosen
        if chosen is not None and chosen != self._prefilled:
            self._prefilled = chosen
            self.epoch.setCurrentText(self.keys(chosen)[0].epoch)
            self.prefill(chosen)
        statuses = [] if chosen is None else self._show_state(self.keys(chosen))
        if chosen is None:
            self.run.setEnabled(False)
            self.state.say(self.hint)
        self.run.setVisible(self.run.isEnabled())
        loaded = self._load(chosen if statuses and all(s.record for s in statuses) else None)
        for control in self._on_result:
            control.setEnabled(loaded is not None)
        if loaded is not self.loaded:
            self.loaded = loaded
            self.remark.clear()
            self.draw(loaded)

    def _load(self, asked: A | None) -> L | None:
        standing, folder = self.session.standing, self.session.folder
        if asked is None or not (standing and folder):
            self._loading.forget()
            return None
        # The other tests bear on its corrected p, and on whether a region is circular.
        tests = [s for task, s in standing.status.items() if issubclass(task.step.result, Verdict)]
        loaded = self._loading.get(
            (asked, tests, standing.study.reporting),
            lambda _: self.load(folder.results, standing, asked),
        )
        if self.session.checking:  # it may have to be marked as stale
            self._loading.hold()
        return loaded

    def _show_state(self, keys: Sequence[EffectKey]) -> list[Status]:
        session, standing = self.session, self.session.standing
        name = self.step.name
        tasks = [task for key in keys for task in standing.tasks(name, *key)] if standing else []
        statuses = [standing.status[task] for task in tasks] if standing else []
        waiting = next((s for s in statuses if s.state != "current"), None)
        running = session.job_for(name) is not None
        needed = (each for task in tasks for each in (*task.needs, task))
        failure = next(filter(None, (session.failures.get(task.key) for task in needed)), "")
        self.run.setText("Cancel" if running else "Run")
        self.run.setEnabled(running or (waiting is not None and not session.run_job))
        show_state(self.state, waiting, running or bool(session.run_job), failure, "Not run yet.")
        return statuses
