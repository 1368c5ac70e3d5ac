"""A model's layer at a word: intact, with chosen units lesioned, and with random ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from syntrace.analysis.analyses.lesion.costs import reading_seconds
from syntrace.analysis.analyses.lesion.lesioning import Drawn
from syntrace.analysis.analyses.lesion.reading import Lesioned, under_each
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.measures.lstm import check_layer, lstm_prefixes
from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.analyses.measures.word_measure import (
    STANDARDISED,
    heard_prefixes,
    standardising_inputs,
)
from syntrace.analysis.analyses.words.scoring import StudyModel, model_layout, unknown_words
from syntrace.analysis.analyses.words.steps import sorted_items, window_inputs
from syntrace.analysis.analyses.words.vectors import Point, word_states
from syntrace.analysis.analyses.words.wording import unknown_note
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import check_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.io.files import digest
from syntrace.analysis.models.lstm.activity import activity_at
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.stats.fitting import DEAD_SPREAD
from syntrace.analysis.stats.rdm import standardised
from syntrace.analysis.stimuli.word_ids import word_id
from syntrace.analysis.study.references import TIMKEY
from syntrace.analysis.study.task import Task


@dataclass(frozen=True, eq=False)
class LesionedLayer:
    name: str
    ids: Sequence[str]  # sorted; of items, or of words
    intact: np.ndarray  # (items, the layer's width)
    lesioned: np.ndarray  # (lesions, items, the layer's width): the chosen one first
    units: np.ndarray  # (lesions, units in each), by their numbers
    notes: Sequence[str]
    names: Sequence[str] = ()  # of each lesion's units, unless their numbers are their names
    run_methods: str = ""
    references: Sequence[str] = ()


_Compute = Callable[[int, Progress], LesionedLayer]  # given the threads


def _run(_: Lesion, compute: _Compute, threads: int, progress: Progress) -> LesionedLayer:
    return compute(threads, progress)


LESIONED_LAYER = Step(
    "lesioned layer", 1, LesionedLayer, one_by_one(_run), lambda lesion: lesion.layer_methods
)


def layer_task(study: MeasuresStudy, lesion: Lesion, cache: Path) -> Task:
    settings, name, epoch = lesion.keyed(), lesion.name, lesion.epoch
    try:
        reader = _Reader(study, lesion, cache)
    except InputError as error:
        return Task(LESIONED_LAYER, settings, name, problem=str(error), epoch=epoch)
    lengths = [len(text.split()) for text in reader.texts]
    return Task(
        LESIONED_LAYER,
        settings,
        name,
        inputs=reader.inputs,
        request=lambda: reader.compute,
        cost=1 + reading_seconds(lesion, lengths, lesion.layer, every_word=not lesion.role),
        epoch=epoch,
    )


def check_reach(lesion: Lesion, lstm: LstmSource, progress: Progress) -> None:
    """Refuses a lesion that cannot change the layer."""
    model, fitted = lesion.model, lesion.layer
    if model.lstm:
        check_layer(network := lstm.network(progress), fitted)
        layers = {f"Unit {unit}": network.unit_place(int(unit))[0] for unit in lesion.units}
    else:
        layout = model_layout(model, progress)
        if fitted > layout.layers:
            raise InputError(
                f"{model.title} has layers 1 to {layout.layers}, so none is {fitted}. Choose "
                "another layer."
            )
        layers = {unit.label: unit.layer for unit in layout.read(lesion.unit_text, "The lesion")}
    for unit, layer in layers.items():
        if layer > fitted:
            raise InputError(
                f"{unit} is in layer {layer}, which sends nothing to layer {fitted}. "
                f"Fit layer {layer}, or choose other units."
            )
        if layer < fitted and lesion.method != "ablate":
            raise InputError(
                f"{unit} is in layer {layer}, so layer {fitted} has no column of it "
                f"to drop. Fit layer {layer}, or choose other units."
            )


class _Reader:
    def __init__(self, study: MeasuresStudy, lesion: Lesion, cache: Path) -> None:
        self._study, self._lesion, self._lstm = study, lesion, study.lstm.source
        model, role, items = lesion.model, lesion.role, sorted_items(study)
        heard = heard_prefixes(items, role) if role else {item.id: item.words for item in items}
        self.texts = [" ".join(words) for words in heard.values()]
        places = (
            (item if role else word_id(item, at + 1), (row, at))
            for row, (item, words) in enumerate(heard.items())
            for at in range(len(words) - 1 if role else 0, len(words))
        )
        self._points: dict[str, Point] = dict(sorted(places))
        if not self._points:
            raise InputError("A lesion needs the items' sentences. Add them in Stimuli.")
        self._tokens = lstm_prefixes(items, role) if model.lstm and role else {}
        self._known = StudyModel(model, self._lstm, cache)
        self._standardises = study.standardise_states and not model.lstm
        self.inputs = self._known.inputs | {"the sentences": digest(self._tokens or heard)}
        if not model.lstm:
            self.inputs |= window_inputs(study.word_settings)
            self.inputs |= standardising_inputs(self._standardises)

    def compute(self, threads: int, progress: Progress) -> LesionedLayer:
        lesion, model, at_once = self._lesion, self._lesion.model, progress.part(0, 0)
        check_reach(lesion, self._lstm, at_once)
        drawn = lesion.drawn(self._lstm, at_once, lesion.layer)
        readings = self._readings(drawn, threads, progress)
        intact = next(readings)
        remedy = "Choose fewer random lesions, or fewer items."
        check_memory(2 * len(drawn.groups) * intact.nbytes, f'"{lesion.name}"', remedy)
        kept = np.isfinite(intact).all(axis=1)  # a word may have no piece of its own
        intact, chosen = intact[kept], next(readings)[kept]
        for fault, spread in (
            ("The intact layer is the same for every item", intact - intact[:1]),
            ("The lesion leaves the layer the same for every item", chosen - chosen[:1]),
            ("The lesion changes nothing in the layer", intact - chosen),
        ):
            if abs(spread).max(initial=0) < DEAD_SPREAD:
                where = lesion.role or "every word"
                raise InputError(f"{fault} at {where}. Choose other units, or another word.")
        states = np.empty((1 + len(drawn.groups), *intact.shape), intact.dtype)
        for row, own in enumerate(chain([intact, chosen], (each[kept] for each in readings))):
            # Each by its own mean and SD, so that it is just the measure that it would be alone.
            # The intact mean would take a lesion's constant shift for a direction of every item.
            states[row] = standardised(own) if self._standardises else own
        self._known.confirm()
        methods = [] if model.lstm else [drawn.methods]
        if self._standardises:
            methods += [STANDARDISED, "Each lesioned layer went by its own means and SDs."]
        return LesionedLayer(
            lesion.name,
            [name for name, is_kept in zip(self._points, kept, strict=True) if is_kept],
            states[0],
            states[1:],
            np.array(drawn.groups),
            self._notes(at_once),
            () if model.lstm else drawn.names,
            " ".join(methods).strip(),
            [TIMKEY] if self._standardises else [],
        )

    def _readings(self, drawn: Drawn, threads: int, progress: Progress) -> Iterator[np.ndarray]:
        lesion, lstm, settings = self._lesion, self._lstm, self._study.word_settings

        def read(own: Lesioned, part: Progress) -> np.ndarray:
            if not self._tokens:
                return word_states(
                    *(lesion.model, self.texts, [lesion.layer], settings, threads, part),
                    lstm=lstm,
                    points=[*self._points.values()],
                    ablated=own.ablated,
                    reader=own.network,
                )[lesion.layer]
            network, prefixes = lstm.network(part), [*self._tokens.values()]
            part.update(0, "Lesioning the LSTM")
            ends = [(row, len(prefix) - 1) for row, prefix in enumerate(prefixes)]
            units = network.layer_units(lesion.layer)
            return activity_at(
                network,
                prefixes,
                ends,
                lstm.warm_up,
                threads,
                part,
                units=units,
                ablated=own.ablated,
            )

        if lesion.method == "ablate":
            yield from under_each(
                drawn, self.texts, settings, read, threads, progress, lesion.layer
            )
            return
        yield (intact := read(Lesioned(None, ()), progress))
        units = lstm.network(progress).layer_units(lesion.layer)
        # For a cosine, a column of zeros is as good as none.
        yield from (intact * ~np.isin(units, group) for group in drawn.groups)

    def _notes(self, progress: Progress) -> list[str]:
        model = self._lesion.model
        if not self._tokens:
            unknown = unknown_words(model, self.texts, self._lstm, progress)
            return [f"Model: {model.origin}.", *unknown_note("Read as unknown", unknown)]
        network = self._lstm.network(progress)
        unknown = network.unknown(chain.from_iterable(self._tokens.values()))
        return [f"Model: {network.name}.", *unknown_note("Read as <unk>", unknown)]
