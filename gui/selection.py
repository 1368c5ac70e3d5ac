"""The one owner of what is selected. Panels follow it and never talk to each other."""

from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

T = TypeVar("T")


class Choice(QObject, Generic[T]):
    """One selected thing, or None."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.value: T | None = None

    def set(self, value: T | None) -> None:
        if value != self.value:
            self.value = value
            self.changed.emit()


class Selection(QObject):
    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.item = Choice[str](self)  # an id
        self.participant = Choice[str](self)  # by name
        self.sentence = Choice[str](self)  # what the Units workspace reads
        self.task = Choice[str](self)  # a set of agreement items
        self.tree = Choice[int](self)  # a tree sentence, from 0
        self.unit = Choice[int | str](self)  # the LSTM's number, or a transformer's label
        self.layer = Choice[int](self)
        self.averaged = Choice[bool](self)  # with the layers on each side
        self.heard = Choice[str](self)  # the role of the last word heard
        self.measure = Choice[str](self)
        self.epoch = Choice[str](self)
        self.source = Choice[tuple[str, str]](self)  # what the cortex shows: a kind and a name
        self.time = Choice[float](self)  # in ms
        self.vertex = Choice[int](self)  # in the space's numbering
        self.cluster = Choice[int](self)
        self.region = Choice[str](self)
        self.figure = Choice[str](self)  # of the paper, by name
        self.result = Choice[tuple[str, str]](self)  # one that is no effect, by name and epoch
        self.drafting = Choice[bool](self)  # a new question, in place of the selected one

    def clear(self) -> None:
        for choice in self.findChildren(Choice):
            choice.set(None)
