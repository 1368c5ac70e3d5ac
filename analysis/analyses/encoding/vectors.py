"""The stored step that reads the words, and reduces their vectors for each fold."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from syntrace.analysis.analyses.encoding.costs import reading_seconds, usual_layers
from syntrace.analysis.analyses.encoding.folds import Split
from syntrace.analysis.analyses.encoding.model import Encoding, EncodingLesion, Fit
from syntrace.analysis.analyses.lesion.reading import Lesioned, under_each
from syntrace.analysis.analyses.words.scoring import StudyModel
from syntrace.analysis.analyses.words.state import WordsStudy
from syntrace.analysis.analyses.words.steps import convention_inputs, sentences_digest, sorted_items
from syntrace.analysis.analyses.words.vectors import word_states
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.files import digest
from syntrace.analysis.models.lstm.texts import split_text
from syntrace.analysis.stats.encoding import reduced
from syntrace.analysis.stimuli.word_ids import item_and_position
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task

_STORED_BYTES = 2**28  # of one result, which is read whole
_WHOLE_BYTES = 2**29  # of the vectors that are held before they are reduced
_LEAST_CHANGE = 1e-4  # of the vectors' size; single precision alone could give less


@dataclass(frozen=True, eq=False)
class Vectors:
    """A long story's are stored in several shares, each with some of the layers or lesions."""

    numbers: Sequence[int]  # of the layers; or 0 for intact, 1 for the lesion, and random ones
    features: np.ndarray  # (numbers, folds, words, components)
    notes: Sequence[str]
    reading: str  # for the methods
    names: Sequence[str] = ()  # of each lesion's units, the chosen one first
    units: Sequence[Sequence[int]] = ()  # likewise, their numbers


_Compute = Callable[[int, Progress], Vectors]  # given the threads


def _run(_: Settings, compute: _Compute, threads: int, progress: Progress) -> Vectors:
    return compute(threads, progress)


WORD_VECTORS = Step("word vectors", 1, Vectors, one_by_one(_run), lambda _: "")


class Reader:
    """Plans and does the reading of a split's words."""

    def __init__(self, plan: Plan[WordsStudy], asked: Fit, split: Split) -> None:
        self._study, self._asked, self._split = plan.study, asked, split
        self._lstm = plan.study.lstm.source
        self._known = StudyModel(asked.model, self._lstm, plan.store.cache)
        places = [*map(item_and_position, split.words)]
        heard = {item for item, _ in places}
        self._items = [item for item in sorted_items(plan.study) if item.id in heard]
        number = {item.id: at for at, item in enumerate(self._items)}
        self._points = [(number[item], position - 1) for item, position in places]
        self._texts = [item.sentence for item in self._items]
        self.lengths = [len(item.words) for item in self._items]

    def layer_tasks(self, asked: Encoding, *, trained: bool) -> list[Task]:
        seed = None if trained else asked.seed
        layers, name = usual_layers(asked), asked.model.title

        def compute(share: slice, threads: int, progress: Progress) -> Vectors:
            loading, first = progress.part(0, 0.1), asked.first_layer
            wanted = None if asked.last_layer is None else range(first, asked.last_layer + 1)
            sample = self._states(wanted, threads, loading, self._points[:1], random_seed=seed)
            if first not in sample:
                raise InputError(f"{name} has no layer {first}. Choose from 0 to {max(sample)}.")
            numbers = [layer for layer in sample if layer >= first][share]
            each = len(self._points) * max(own.nbytes for own in sample.values())
            step, features = max(1, _WHOLE_BYTES // each), self._blank(len(numbers))
            for start, part in progress.part(0.1, 1).each(range(0, len(numbers), step)):
                some = numbers[start : start + step]
                states = self._states(some, threads, part.part(0, 0.8), random_seed=seed)
                for at, bar in part.part(0.8, 1).each(range(len(some))):
                    features[start + at] = self._reduced(states.pop(some[at]), bar)
            return self._result(numbers, features, progress)

        inputs = {
            "the layers": digest([asked.first_layer, asked.last_layer]),
            "the seed": str(seed),
        }
        cost = reading_seconds(asked.model, self.lengths, layers)
        return self._tasks(name if trained else f"{name}, untrained", inputs, layers, cost, compute)

    def lesion_tasks(self, asked: EncodingLesion, cost: float) -> list[Task]:
        def compute(share: slice, threads: int, progress: Progress) -> Vectors:
            def read(own: Lesioned, part: Progress) -> np.ndarray:
                options: dict[str, Any] = {"reader": own.network, "ablated": own.ablated}
                return self._states([asked.layer], threads, part, **options)[asked.layer]

            drawn = asked.drawn(self._lstm, progress.part(0, 0), asked.layer)
            # The intact model and the chosen lesion are always read, and kept by one share each.
            numbers = [*range(len(drawn.groups) + 1)][share]
            random = [number for number in numbers if number > 1]
            groups = [drawn.groups[number - 1] for number in (1, *random)]
            settings, features = self._study.word_settings, self._blank(len(numbers))
            own = replace(drawn, groups=groups)
            readings = under_each(own, self._texts, settings, read, threads, progress, asked.layer)
            for number, states in zip((0, 1, *random), _changed(readings, asked), strict=True):
                if number in numbers:
                    features[numbers.index(number)] = self._reduced(states, progress.part(0, 0))
            more = f" The model was {asked.rerun} {drawn.methods}".rstrip()
            found = self._result(numbers, features, progress, more)
            return replace(found, names=drawn.names, units=drawn.groups)

        lesion = asked.lesioning.keyed().model_dump(mode="json")
        inputs = {"the lesion": digest([lesion, asked.layer])}
        name = f"Layer {asked.layer} without {asked.named_units}"
        return self._tasks(name, inputs, asked.random + 2, cost, compute)

    def _tasks(
        self,
        name: str,
        inputs: dict[str, str],
        count: int,
        cost: float,
        compute: Callable[[slice, int, Progress], Vectors],
    ) -> list[Task]:
        asked, settings = self._asked, self._study.word_settings
        each = 4 * asked.folds * len(self._points) * asked.components
        shares = min(count, math.ceil(count * each / _STORED_BYTES))
        inputs = inputs | {
            **self._known.inputs,
            "the sentences": sentences_digest(self._items),
            "the folds": self._split.digest,
            "the components": str(asked.components),
            "the window": "" if asked.model.lstm else convention_inputs(settings)["the window"],
        }

        def task(share: int) -> Task:
            own = slice(share, None, shares)
            return Task(
                WORD_VECTORS,
                Settings(),
                f"{name}, share {share + 1} of {shares}" if shares > 1 else name,
                inputs=inputs,
                request=lambda: lambda threads, progress: compute(own, threads, progress),
                cost=1 + cost / (shares if isinstance(asked, EncodingLesion) else 1),
                epoch=asked.epoch,
            )

        return [*map(task, range(shares))]

    def _states(
        self,
        layers: Sequence[int] | None,
        threads: int,
        progress: Progress,
        points: Sequence[tuple[int, int]] = (),
        **options: Any,
    ) -> dict[int, np.ndarray]:
        given = self._asked.model, self._texts, layers, self._study.word_settings, threads, progress
        return word_states(*given, lstm=self._lstm, points=points or self._points, **options)

    def _blank(self, count: int) -> np.ndarray:
        folds = self._split.fold_of.max() + 1
        return np.empty((count, folds, len(self._points), self._asked.components), np.float32)

    def _reduced(self, states: np.ndarray, progress: Progress) -> np.ndarray:
        return reduced(states, self._split.fold_of, self._asked.components, progress)

    def _result(
        self, numbers: list[int], features: np.ndarray, progress: Progress, more: str = ""
    ) -> Vectors:
        self._known.confirm()
        model, notes = self._asked.model, []
        reading = (
            f"A word's vector was the mean of its pieces' hidden states in a layer of "
            f"{model.origin} (0 is the embedding), which had read its item only as far as that word"
        )
        if model.lstm:
            network = self._lstm.network(progress)
            reading = (
                f"A word's vector was the hidden state of a layer of {network.name} (0 is the "
                "embedding), just after it had read the warm-up and the item as far as that word"
            )
            words = [self._items[text].words[word] for text, word in self._points]
            tokens, standing = split_text(words)
            if unknown := network.unknown(tokens[at] for at in standing):
                notes.append(
                    f"The LSTM lacks {counted(len(unknown), 'word')}, and read them all alike: "
                    f"{listed(unknown)}."
                )
        elif self._split.is_story:
            settings = self._study.word_settings
            size = f"{settings.window:,} pieces" if settings.window else "the model's limit"
            reading += f", in overlapping windows of at most {size}"
        return Vectors(numbers, features, notes, f"{reading}.{more}")


def _changed(readings: Iterator[np.ndarray], asked: EncodingLesion) -> Iterator[np.ndarray]:
    """Refuses a lesion that leaves the layer as it was."""
    intact, chosen = next(readings), next(readings)
    if not np.nanmax(abs(intact - chosen)) > _LEAST_CHANGE * np.nanstd(intact):
        raise InputError(
            f"The lesion changes no word's vector in layer {asked.layer}. Choose units in that "
            "layer or below it."
        )
    yield intact
    yield chosen
    del intact, chosen
    yield from readings
