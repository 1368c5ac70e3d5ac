"""Which question is selected, and so which panels the Brain workspace has."""

from PySide6.QtCore import QObject, Signal

from syntrace.analysis.effects.state import EffectKey
from syntrace.gui.panels.brain.fit import FIT
from syntrace.gui.panels.brain.kinds import KINDS, questions_of
from syntrace.gui.panels.brain.questions import MAPS, Kind, Question, selected_test
from syntrace.gui.panels.brain.response import RESPONDS
from syntrace.gui.session import Session


class Asking(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, selection = session, session.selection
        self.kind: Kind = FIT
        self.questions: list[Question] = []
        self._test: EffectKey | None = None
        self._proposed: Kind = FIT  # while there is no question
        self._is_one_point = False  # then there is no map, and no time course
        session.opened.connect(self._begin)
        session.standing_changed.connect(self._follow_recordings)
        session.changed.connect(self._follow_study)
        for choice in (selection.measure, selection.epoch, selection.result, selection.drafting):
            choice.changed.connect(self._follow_selection)
        session.results.selected.connect(self._turn_to_test)
        session.panel_wanted.connect(self._follow_panel)

    @property
    def current(self) -> Question | None:
        """None while a new one is being put together."""
        selection = self._session.selection
        own = [each for each in self.questions if each.kind is self.kind]
        if not self.kind.field:
            return next(iter(own), None)
        if selection.drafting.value:
            return None
        key = self._test if self.kind.is_test else selection.result.value
        return next((each for each in own if key in each.keys), None)

    @property
    def panels(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Those to open, and those to offer. A new question has no map yet."""
        if self.kind is not FIT and self.kind.is_test and not self.current:
            return self.kind.opens[:1], ("Analysis",)
        if self._is_one_point and self.kind is not FIT:
            opens = tuple(name for name in self.kind.opens if name not in MAPS)
            return opens, tuple(name for name in self.kind.others if name != "Time course")
        return self.kind.opens, self.kind.others

    def choose(self, question: Question) -> None:
        panels = self.panels
        self._select(question)
        if self.panels != panels:
            self._session.panel_wanted.emit(question.kind.opens[0])

    def draft(self, kind: Kind) -> None:
        self.kind = kind
        self._session.selection.drafting.set(True)
        self.changed.emit()
        self._session.panel_wanted.emit(kind.opens[0])

    def test(self, measure: str) -> None:
        study = self._session.study
        self._session.edit(
            "Test a measure",
            tested=[*dict.fromkeys([*study.tested, measure])],
            controls=[name for name in study.controls if name != measure],
            skipped=[each for each in study.skipped if each.measure != measure],
        )
        own = (q for q in self.questions if q.kind is FIT and q.keys[0].measure == measure)
        if question := next(own, None):
            self.choose(question)

    def remove(self) -> None:
        if gone := self.current:
            self._session.edit("Remove a question", **gone.kind.removal(self._session.study, gone))
            alike = [each for each in self.questions if each.kind is gone.kind]
            self._start_with(alike or self.questions)

    def _select(self, question: Question) -> None:
        session, shown = self._session, question == self.current
        if question.kind.is_test:
            # A comparison has four tests, and the one that is shown stays.
            session.results.select(self._test if shown and self._test else question.keys[0])
            return
        self.kind = question.kind
        if question.kind.field:
            session.selection.result.set(question.keys[0])
        session.selection.drafting.set(None)
        self.changed.emit()

    def _begin(self) -> None:
        self.kind, self.questions = FIT, questions_of(self._session.study)
        self._test = selected_test(self._session)
        if self._test or self._session.study.maps:
            self._turn_to_test()
        else:
            self._start_with(self.questions)

    def _start_with(self, questions: list[Question]) -> None:
        if questions:
            self._select(questions[0])
        else:
            self.kind = self._proposed = self._likeliest
            self.changed.emit()

    @property
    def _likeliest(self) -> Kind:
        recordings = self._session.study.recordings
        return RESPONDS if recordings and all(each.story for each in recordings) else FIT

    def _follow_recordings(self) -> None:
        if standing := self._session.standing:
            # Not by their places on the mesh, which may not be theirs yet.
            read = [each.participant.contents for each in standing.enrolments if each.participant]
            one = {(len(own.left) + len(own.right)) * own.samples for own in read} == {1}
            if one != self._is_one_point:
                self._is_one_point = one
                self.changed.emit()

    def _follow_study(self) -> None:
        self.questions = questions_of(self._session.study)
        if not self.questions and self.kind is self._proposed:
            self.kind = self._proposed = self._likeliest
        self._follow_selection()

    def _follow_selection(self) -> None:
        before, self._test = self._test, selected_test(self._session)
        if (
            self._test != before
            and self.kind.is_test
            and not self._session.selection.drafting.value
        ):
            self.kind = self._kind_of_test
        self.changed.emit()

    @property
    def _kind_of_test(self) -> Kind:
        return next(
            (q.kind for q in self.questions if q.kind.is_test and self._test in q.keys), FIT
        )

    def _turn_to_test(self) -> None:
        self.kind = self._kind_of_test
        self._session.selection.drafting.set(None)
        self.changed.emit()

    def _follow_panel(self, name: str) -> None:
        """A panel that is asked for brings its kind of question, and leaves the test as it is."""
        if any(name in panels for panels in self.panels):
            return
        if name in (*FIT.opens, *FIT.others):
            self._turn_to_test()
        elif kind := next((each for each in KINDS if each.opens[0] == name), None):
            self.kind = kind
            self._session.selection.drafting.set(None)
            self.changed.emit()
