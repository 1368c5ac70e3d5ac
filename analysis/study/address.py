"""Which result is meant, in the words of a script. The window imports this, so it stays light."""

from syntrace.analysis.study.task import Task


class Address:
    """A step or a live result by name, with plain values that say which one of it."""

    def __init__(self, name: str, /, **options: object) -> None:
        self.name, self.options = name, options

    @classmethod
    def of(cls, task: Task) -> "Address":
        return cls(task.step.name, **{name: text for name, text in place_of(task).items() if text})


def place_of(task: Task) -> dict[str, str]:
    return {"measure": task.measure, "epoch": task.epoch, "participant": task.participant}
