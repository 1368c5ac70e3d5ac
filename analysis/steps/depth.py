"""BERT's parse depths at a named word, as a measure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from syntrace.analysis.bert.depths import Words, open_reader
from syntrace.analysis.bert.probes import Probes
from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.settings import Settings, setting
from syntrace.analysis.steps.measure import Measure
from syntrace.analysis.steps.step import Step
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.wording import listed

DepthKind = Literal["vector", "roles", "word"]


class DepthMeasure(Settings, frozen=True):
    kind: DepthKind = setting("vector", "Kind", "All words heard, those with roles, or one word.")
    heard: str = setting("MV", "Heard up to", "The role of the last word that BERT is given.")
    word: str = setting("", "Word", "The role whose depth is taken, for a single word.")
    layer: int = setting(0, "Layer", "0 is the embedding.", ge=0, le=1000)

    @property
    def name(self) -> str:
        what = {
            "vector": f"Depth vector to {self.heard}",
            "roles": f"Role depths to {self.heard}",
            "word": f"{self.word} depth at {self.heard}",
        }[self.kind]
        return f"{what}, layer {self.layer}"


@dataclass(frozen=True)
class DepthRequest:
    # Per item id: the words heard and the positions to read; None if it lacks a role.
    readings: dict[str, tuple[Words, tuple[int, ...]] | None]
    columns: list[str]  # what each value is
    probes: Probes
    folder: Path | None


def request_depths(
    measure: DepthMeasure, items: Sequence[Item], probes: Probes, folder: Path | None
) -> DepthRequest:
    """Work out what BERT must read, and refuse a measure that these items cannot give."""
    if measure.layer >= len(probes.maps):
        raise InputError(
            f"{probes.card.model} has layers 0 to {len(probes.maps) - 1}, so none is "
            f"{measure.layer}. Choose another layer."
        )
    heard = [item for item in items if measure.heard in item.roles]
    roles = _roles_read(measure, heard)
    readings: dict[str, tuple[Words, tuple[int, ...]] | None] = {item.id: None for item in items}
    for item in heard:
        last = item.roles[measure.heard]
        positions = [item.roles.get(role, last + 1) for role in roles] or range(last + 1)
        if max(positions) <= last:
            readings[item.id] = (tuple(item.words[: last + 1]), tuple(positions))
    lengths = {len(reading[1]): item for item, reading in readings.items() if reading}
    if not lengths:
        before = f"{measure.word} at or before " if measure.kind == "word" else ""
        raise InputError(
            f"No analysed item has {before}a word with the role {measure.heard}. "
            "Give the words their roles in the Stimuli panel."
        )
    if len(lengths) > 1:
        examples = listed(f"{count} in {item}" for count, item in sorted(lengths.items()))
        raise InputError(
            f"The items have different numbers of words up to {measure.heard} ({examples}), so "
            'their depth vectors cannot be compared. Use "Role depths" or a single word\'s depth.'
        )
    if measure.kind != "word" and max(lengths) < 2:
        raise InputError(
            f"A vector needs two words or more up to {measure.heard}. Use a single word's depth."
        )
    columns = [f"{word} depth" for word in roles or (f"word {n + 1}" for n in range(max(lengths)))]
    return DepthRequest(dict(sorted(readings.items())), columns, probes, folder)


def _roles_read(measure: DepthMeasure, items: Sequence[Item]) -> list[str]:
    if measure.kind != "roles":
        return [measure.word] if measure.kind == "word" else []
    counts = Counter(
        role
        for item in items
        for role, position in item.roles.items()
        if position <= item.roles[measure.heard]
    )
    # A role that only a few items have would leave all the others blank.
    return sorted(role for role, count in counts.items() if 2 * count > len(items))


def _run(
    measure: DepthMeasure, requests: Sequence[DepthRequest], threads: int, progress: Progress
) -> Iterator[Measure]:
    for request, part in progress.each(requests):
        reader = open_reader(request.probes, request.folder, part.part(0, 0.5))
        reader.encoder.use_threads(threads)
        part.update(0.5, f"BERT: {measure.name}")
        readings = {item: reading for item, reading in request.readings.items() if reading}
        depths = reader.depths([words for words, _ in readings.values()], part.part(0.5, 1))
        rows = {
            item: values[measure.layer, list(positions)]
            for (item, (_, positions)), values in zip(readings.items(), depths, strict=True)
        }
        blank = np.full(len(next(iter(rows.values()))), np.nan)
        table = np.array([rows.get(item, blank) for item in request.readings], dtype=float)
        yield Measure(
            measure.name, list(request.readings), table[:, 0] if measure.kind == "word" else table
        )


def _methods(measure: DepthMeasure) -> str:
    what = {
        "vector": "the depths of all its words",
        "roles": "the depths of its words that have a role",
        "word": f"the depth of {measure.word}",
    }[measure.kind]
    return (
        f"Each sentence was cut after {measure.heard} and encoded on its own, and a structural "
        f"probe on layer {measure.layer} gave {what}."
    )


DEPTH = Step("depth", 1, Measure, _run, _methods)
