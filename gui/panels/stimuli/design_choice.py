"""Choosing the columns that give the conditions, and the fillers."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from syntrace.analysis.core.wording import listed
from syntrace.analysis.stimuli.design import filler_labels
from syntrace.analysis.stimuli.factors import factors_of
from syntrace.gui.session import Session
from syntrace.gui.widgets import menu_text, row, tooltip

OnChoice = Callable[[tuple[str, ...]], object]
_MOST_ENTRIES, _LONGEST_TEXT = 40, 36


def add_ticks(
    menu: QMenu,
    names: Iterable[str],
    ticked: Sequence[str],
    choose: OnChoice,
    elsewhere: Collection[str] = (),
) -> None:
    """What is ticked stays listed though it has gone, so that it can be unticked."""
    for name in dict.fromkeys([*names, *(name for name in ticked if name not in elsewhere)]):
        toggled = tuple(n for n in ticked if n != name) if name in ticked else (*ticked, name)
        action = menu.addAction(menu_text(name), partial(choose, toggled))
        action.setCheckable(True)
        action.setChecked(name in ticked)


class MenuButton(QPushButton):
    """Its menu is filled as it opens."""

    def __init__(self, text: str, fill: Callable[[QMenu], object], tip: str) -> None:
        super().__init__(text)
        self.setToolTip(tooltip(tip))
        self.setMenu(menu := QMenu(self))

        def refill() -> None:
            for inner in menu.findChildren(QMenu):
                inner.deleteLater()
            menu.clear()
            fill(menu)

        menu.aboutToShow.connect(refill)

    def show_text(self, text: str) -> None:
        brief = text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"
        self.setText(menu_text(brief))


class DesignChoice(QWidget):
    def __init__(
        self, session: Session, factors: Callable[[], Sequence[str]], choose: OnChoice
    ) -> None:
        super().__init__()
        self._session, self._factors = session, factors
        self.factors = MenuButton(
            "",
            lambda menu: add_ticks(
                menu, ["condition", *factors_of(session.items)], factors(), choose
            ),
            "The columns that give the conditions. Several are crossed.",
        )
        self.fillers = MenuButton(
            "", self._offer_fillers, "Items with these conditions, or with none, are fillers."
        )
        self.setLayout(layout := row("Conditions from", self.factors, "Fillers", self.fillers))
        layout.setContentsMargins(0, 0, 0, 0)

    def refresh(self) -> None:
        study = self._session.study
        self.factors.show_text(" × ".join(self._factors()) or "Choose…")
        self.fillers.show_text(listed(filler_labels(study.items, study.fillers)) or "no condition")

    def _offer_fillers(self, menu: QMenu) -> None:
        session, table = self._session, self._session.items
        labels = [*dict.fromkeys(item.condition for item in table.items if item.condition)]
        menu.addAction("Items with no condition are always fillers").setEnabled(False)
        add_ticks(
            menu,
            labels[:_MOST_ENTRIES],
            filler_labels(table, session.study.fillers),
            lambda names: session.edit("Choose fillers", fillers=names),
        )
