"""Lesion to brain: where and when a layer's fit depends on chosen units."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from syntrace.analysis.analyses.lesion.beyond_random import RANDOM_METHODS
from syntrace.analysis.analyses.lesion.layer import LesionedLayer
from syntrace.analysis.analyses.lesion.response import ResponseLesionSettings, response_loss
from syntrace.analysis.analyses.lesion.results import Loss
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.lesion.slope import SlopeSettings, slope_loss
from syntrace.analysis.analyses.rsa.cohort import Cohort, windows_in
from syntrace.analysis.analyses.rsa.item_test import ItemPass
from syntrace.analysis.analyses.rsa.recorded import Recorded, read_recorded
from syntrace.analysis.analyses.rsa.settings import BrainSettings
from syntrace.analysis.analyses.rsa.step import RSA, checked_rdm
from syntrace.analysis.core.processor import check_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import setting
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.group_settings import NOW_OVER_ITEMS
from syntrace.analysis.effects.sign_flips import Clusters, MapsRequest, sign_flips
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.stats.rdm import model_rdm
from syntrace.analysis.stats.verdict import least_within, p_by_point
from syntrace.analysis.stimuli.measure import Measure, MeasureError

if TYPE_CHECKING:
    from syntrace.analysis.stats.item_test import ItemEvidence

_BYTES_AT_ONCE = 1.5e9  # lesions share a pass over the data while their sums fit in this


class LesionSettings(BrainSettings, frozen=True):
    lesion: Lesion = setting(Lesion(), "Lesion", "For the methods; a request holds its layers.")

    def loss_methods(self) -> str:
        read = f"{self.lesion.layer_methods} " if self.lesion.model.lstm else ""
        return (
            f"{read}The intact and the lesioned layer were each fitted to "
            "the brain, and the group test was of each participant's intact fit less the lesioned "
            f"one. {RSA.methods(self.searchlight)} {self.group.methods()} {self.grid_methods} The "
            f"measure was the intact layer. {self.shuffle_methods} {self.verdict_methods} "
            f"{RANDOM_METHODS} And it took the least p of the intact layer's own clusters that it "
            "overlapped, which were tested over participants and items likewise."
        )


@dataclass(frozen=True)
class LesionRequest:
    cohort: Cohort
    layer: LesionedLayer


def check_lesion_memory(name: str, lesions: int, people: int, items: int, points: int) -> None:
    needed = _bytes_held(lesions, people, points) + 16 * items * points + 8 * lesions * items**2
    check_memory(needed, f'"{name}"', "Choose fewer random lesions, or a shorter period.")


def _bytes_held(lesions: int, people: int, points: int) -> int:
    """For one chosen lesion and its random ones, through the whole pass."""
    return 4 * points * (2 * lesions + 3 * people)


AnySettings = LesionSettings | SlopeSettings | ResponseLesionSettings


def _run(
    settings: AnySettings,
    requests: Sequence[Any],
    threads: int,
    progress: Progress,
) -> Iterable[Loss]:
    if isinstance(settings, SlopeSettings):
        return one_by_one(slope_loss)(settings, requests, threads, progress)
    if isinstance(settings, ResponseLesionSettings):
        return one_by_one(response_loss)(settings, requests, threads, progress)
    return _fit_losses(settings, requests, threads, progress)


def _fit_losses(
    settings: LesionSettings, requests: Sequence[LesionRequest], threads: int, progress: Progress
) -> Iterator[Loss]:
    cohort = requests[0].cohort
    frame, notes = cohort.frame(settings.searchlight)
    passes: dict[tuple[str, ...], list[list[LesionedLayer]]] = defaultdict(lambda: [[]])
    for layer in (request.layer for request in requests):
        size = len(layer.units), len(cohort.people), len(layer.ids), frame.values.size
        check_lesion_memory(layer.name, *size)
        own = passes[tuple(layer.ids)]
        counts = (len(each.units) for each in (*own[-1], layer))
        held = sum(_bytes_held(count, len(cohort.people), frame.values.size) for count in counts)
        if own[-1] and held > _BYTES_AT_ONCE:
            own.append([])
        own[-1].append(layer)
    losses: dict[LesionedLayer, Loss] = {}
    waiting = [request.layer for request in requests]
    for layers, part in progress.each([layers for own in passes.values() for layers in own]):
        tallies = [_Tally(layer, frame, len(cohort.people)) for layer in layers]
        over_items = ItemPass(settings, cohort, cohort.items_of([tallies[0].measure]), threads)
        for (person, participant), each in part.part(0, 0.8).each([*enumerate(cohort.people)]):
            recorded = read_recorded(settings.searchlight, participant, each.part(0, 0.1))
            each.update(0.1, f"Lesions: {participant.name}")
            _fit(settings, cohort, frame, person, recorded, tallies, threads, each.part(0.1, 1))
        tests = [over_items.of_measure(tally.measure) for tally in tallies]
        evidence = over_items.run(tests, frame, part.part(0.8, 0.95))
        for at, each in part.part(0.95, 1).each(range(len(layers))):
            losses[layers[at]] = tallies[at].test(
                settings, over_items, evidence[at], notes, threads, each
            )
            while waiting and waiting[0] in losses:  # at once, so that a stopped run keeps it
                yield losses.pop(waiting.pop(0))


class _Tally:
    """One lesion's fits as they come in. Its models are the intact layer, and then the losses."""

    def __init__(self, layer: LesionedLayer, frame: SourceMap, people: int) -> None:
        from syntrace.analysis.analyses.lesion.loss_sums import LossMoments

        self.layer, self._frame = layer, frame
        self.analysed: dict[str, list[int]] = {}
        self.measure = Measure(layer.name, layer.ids, layer.intact)
        self._intact, self._loss = np.full((2, people, *frame.values.shape), np.nan, np.float32)
        sources, times = frame.values.shape
        self._random = LossMoments(sources, times, len(layer.units) - 1)

    def rdms(self, recorded: Recorded) -> Iterator[np.ndarray]:
        yield checked_rdm(self.measure, recorded.ids, recorded.participant.name)
        rows = np.searchsorted(self.layer.ids, recorded.ids)
        for states in self.layer.lesioned:
            # A state of zeros has no direction, and is as far from any as a right angle.
            yield np.nan_to_num(model_rdm(states[rows]), nan=1)

    def add(self, person: int, source: int, fits: np.ndarray) -> None:
        self._intact[person, source], self._loss[person, source] = fits[:, 0], fits[:, 1]
        self._random.add(person, source, fits[:, 2:])

    def _fits_at(self, sources: np.ndarray) -> np.ndarray:
        intact = self._intact[:, sources].astype(float)
        return np.array([intact, intact - self._loss[:, sources]])

    def test(
        self,
        settings: LesionSettings,
        over_items: ItemPass,
        evidence: "ItemEvidence",
        notes: list[str],
        threads: int,
        progress: Progress,
    ) -> Loss:
        from syntrace.analysis.analyses.lesion.loss_sums import cluster_losses

        cohort, frame = over_items.cohort, self._frame
        people, space = cohort.people, cohort.space

        def flipped(fits: np.ndarray, part: Progress) -> Clusters:
            maps = {p.name: frame.with_values(own) for p, own in zip(people, fits, strict=True)}
            return sign_flips(settings.group, MapsRequest(maps, space), threads, part)

        whole = flipped(self._intact, progress.part(0, 0.25))
        whole = Group(**over_items.verdict_fields(whole, evidence))
        lost = flipped(self._loss, progress.part(0.25, 0.5))
        lost = replace(lost, notes=[*notes, *lost.notes])
        intact, loss = self._intact.mean(axis=0), self._loss.mean(axis=0, dtype=float)
        adjacency = space.adjacency(space.sources_of(frame, self.layer.name))
        random_losses = self._random.largest_losses(
            len(people),
            np.isfinite(loss),
            adjacency,
            settings.group.vertex_p,
            progress.part(0.5, 1),
        )
        read = f"{settings.lesion.layer_methods} {self.layer.run_methods}"
        found = Loss(
            **over_items.verdict_fields(lost, evidence),
            intact=intact,
            lesioned=(intact - loss).astype(np.float32),
            courses=np.empty(0),
            controls=[control.name for control in cohort.controls],
            losses=cluster_losses(lost.labels, loss),
            random_losses=random_losses,
            random_units=self.layer.units[1:],
            random_names=self.layer.names[1:],
            analysed=self.analysed,
            run_methods="" if settings.lesion.model.lstm else read.strip(),
            by_word=all(person.match.by_word for person in people),
            intact_p=least_within(lost.labels, p_by_point(whole.labels, whole.p)),
        )
        return found.with_courses(self._fits_at)


def _fit(
    settings: LesionSettings,
    cohort: Cohort,
    frame: SourceMap,
    person: int,
    recorded: Recorded,
    tallies: Sequence[_Tally],
    threads: int,
    progress: Progress,
) -> None:
    from syntrace.analysis.stats.searchlight import stream_fits
    from syntrace.analysis.stats.spearman import RankedModels

    used = recorded.only(recorded.shared_by([tallies[0].measure, *cohort.controls]))
    controls = RankedModels(np.empty((0, 0)), cohort.control_rdms(used), len(used.ids))
    directions = []
    for tally in tallies:
        counts = recorded.counts([tally.measure, *cohort.controls])
        tally.analysed[recorded.participant.name] = counts
        intact, *lesioned = map(controls.direction, tally.rdms(used))
        if not intact.any():
            raise MeasureError(
                tally.measure,
                f'The controls explain the intact layer of "{tally.layer.name}" wholly, so it has '
                "no fit to lose. Untick the control that is this layer.",
            )
        # A fit is linear in its direction. Subtracting first keeps a small loss precise.
        directions.append(np.array([intact, *(intact - each for each in lesioned)], np.float32))
        progress.check()
    ends = np.cumsum([len(own) for own in directions])[:-1]
    vertices = cohort.space.sources_of(frame)
    shared, windows = np.isin(used.centres, vertices), windows_in(frame, used)
    sources = np.searchsorted(vertices, used.centres[shared])

    def take(centre: int, fits: np.ndarray) -> None:
        for tally, own in zip(tallies, np.split(fits[windows], ends, axis=1), strict=True):
            tally.add(person, sources[centre], own)

    stream_fits(
        used.data,
        used.patches[shared],
        used.radius,
        np.concatenate(directions),
        controls,
        take,
        noise=settings.searchlight.noise,
        threads=threads,
        progress=progress,
    )


LESION: Step[AnySettings, Any, Loss] = Step(
    "lesion", 3, Loss, _run, lambda own: own.loss_methods(), remote=True, revised=NOW_OVER_ITEMS
)
