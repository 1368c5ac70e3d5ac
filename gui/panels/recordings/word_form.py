"""The choices of the Trials step on what a trial is: an item, or one of its words."""

from collections.abc import Callable, Sequence

from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.word_trials import Placed
from syntrace.gui.panels.recordings.controls import Form, chooser, offer

_FOUND = "\0found"  # no column has such a name


class WordChoices:
    """Rows of a form. Each shows what was found in the trials until the user chooses."""

    def __init__(self, form: Form, choose: Callable[..., None]) -> None:
        self._form, add = form, form.add
        self.kind = chooser(lambda kind: choose(trials_are=kind, position_column=""))
        add("Each trial is", self.kind, "The words of one sentence are never averaged as repeats")
        self.position = chooser(lambda name: choose(trials_are="words", position_column=name))
        add("Its position", self.position, "The word's place in its sentence")
        self.first = chooser(lambda first: choose(first_position=int(first) if first else None))
        add("Counted from", self.first, "The position of a sentence's first word")
        self.word = chooser(lambda name: choose(word_column=None if name == _FOUND else name))
        add("Its word", self.word, "Each position is checked against this column")
        self.region = chooser(lambda name: choose(word_region=name))
        add(
            "The word is", self.region, "The trial takes this word's values from the table of words"
        )
        self.sets = chooser(lambda name: choose(set_column=name))
        add("Sets are in", self.sets, "Items with one value here are versions of each other")

    def hide(self) -> None:
        self._form.reveal(False, self.kind, self.position, self.first, self.word)
        self._form.reveal(False, self.region, self.sets)

    def show_choices(
        self,
        example: Recording,
        columns: Sequence[str],
        roles: Sequence[str],
        placed: Placed | None,
    ) -> None:
        words = bool(placed or example.trials_are == "words" or example.position_column)
        position = placed.position_column if placed else example.position_column
        kinds = {"items": "A whole item", "words": "A word of its item"}
        offer(self.kind, kinds, "words" if words else "items")
        offer(self.position, columns, position, "Count the trials of each item")
        first = "" if example.first_position is None else str(example.first_position)
        offer(self.first, ["0", "1"], first, "As the sentences show")
        found = (
            f" ({placed.word_column or 'none'})" if placed and example.word_column is None else ""
        )
        checks = {_FOUND: f"As found{found}", "": "In no column", **{n: n for n in columns}}
        offer(self.word, checks, _FOUND if example.word_column is None else example.word_column)
        regions = dict.fromkeys(filter(None, [*roles, example.word_region]))
        texts = {name: f"{'Only' if words else 'At'} {name}" for name in regions}
        offer(self.region, texts, example.word_region, "Any: keep all" if words else "Not known")
        offer(self.sets, columns, example.set_column, "The stimuli, if any")
        self._form.reveal(True, self.kind, self.sets)
        self._form.reveal(words, self.position, self.word)
        self._form.reveal(words and position, self.first)
        self._form.reveal(regions, self.region)
