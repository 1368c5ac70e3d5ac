"""Where a layer's held-out prediction depends on chosen units, more than on random ones."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import partial

import numpy as np
from scipy import sparse

from syntrace.analysis.analyses.encoding.gains import Tables, set_noun
from syntrace.analysis.analyses.encoding.model import EncodingLesion
from syntrace.analysis.analyses.encoding.trials import Cohort, Part
from syntrace.analysis.analyses.encoding.vectors import Vectors
from syntrace.analysis.analyses.encoding.wording import fit_methods
from syntrace.analysis.analyses.lesion.beyond_random import further_tests
from syntrace.analysis.analyses.lesion.lesioning import THE_LSTM
from syntrace.analysis.analyses.lesion.results import Loss
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.core.threads import spread
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.gains import gain_methods
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
from syntrace.analysis.stats.encoding_scores import set_shares
from syntrace.analysis.stats.verdict import least_within, p_by_point

_INTACT, _CHOSEN = 0, 1  # among the `numbers` of the vectors; the random lesions follow
ADDED = "Added prediction (partial r)"


class LesionSettings(Settings, frozen=True):
    asked: EncodingLesion = setting(EncodingLesion(model=THE_LSTM), "Lesion", "")
    group: GroupSettings = setting(GroupSettings(), "Group test", "")
    item_test: ItemSettings = setting(ItemSettings(), "Test over items", "")


@dataclass(frozen=True, eq=False, kw_only=True)
class PredictionLoss(Loss):
    """What is lost is the partial r of a layer, which is fitted anew under each lesion."""

    set_noun: str
    run_methods: str

    @property
    def is_slope(self) -> bool:
        return False

    @property
    def intact_noun(self) -> str:
        return "the intact layer's prediction"

    @property
    def fit_label(self) -> str:
        return ADDED

    @property
    def scope(self) -> str:
        people = counted(len(self.participants), "participant")
        return f"{people} and {counted(self.sets, self.set_noun)}"

    @property
    def further_columns(self) -> dict[str, str]:
        return {"unit": self.unit}


@dataclass(frozen=True, eq=False)
class LesionRequest:
    cohort: Cohort
    shares: Mapping[str, Vectors]


def check_two(people: int) -> None:
    if people < 2:
        raise InputError("A lesion needs two participants with enough trials. Add or tick some.")


def _run(
    settings: LesionSettings, request: LesionRequest, threads: int, progress: Progress
) -> PredictionLoss:
    from syntrace.analysis.analyses.lesion.loss_sums import LossMoments, cluster_losses

    cohort, how = request.cohort, (settings.group, settings.item_test)
    own: dict[int, np.ndarray] = {}
    check_two(people := len(cohort.people))
    for vectors in request.shares.values():
        kept = (at for at, number in enumerate(vectors.numbers) if number <= _CHOSEN)
        own |= {vectors.numbers[at]: vectors.features[at].copy() for at in kept}
    tables, (places, times), count = Tables(cohort), cohort.bins.shape, len(vectors.names) - 1
    intact, lost, moments = tables.blank(), tables.blank(), LossMoments(places, times, count)
    for at, part in progress.part(0, 0.8).each(range(people)):
        random = np.empty((places, times, count), np.float32)
        also = partial(_fit_random, request, random, threads)
        (whole, lesioned), counts = tables.next_person([own[_INTACT], own[_CHOSEN]], part, also)
        intact.add(whole, counts)
        lost.add(whole - lesioned, counts)
        moments.add(at, slice(None), np.average(whole, 0, counts)[..., None] - random)
    before = tables.tested(intact, how, threads, progress.part(0.8, 0.87))
    loss = tables.tested(lost, how, threads, progress.part(0.87, 0.94))
    space, vertices = cohort.participants[0].space, cohort.bins.frame.vertices
    adjacency = space.adjacency(vertices) if places > 1 else sparse.csr_array((1, 1))
    tested, noun = np.isfinite(loss["values"]), set_noun(cohort.split)
    intact_p = p_by_point(before["labels"], np.maximum(before["p_participants"], before["p_items"]))
    methods = (
        vectors.reading,
        f"Layer {settings.asked.layer} was fitted anew under each lesion.",
        fit_methods(settings.asked, cohort),
        "The intact gain was tested as follows, and so was the loss, the intact gain less the "
        "lesioned one.",
        gain_methods(*how, one_participant=False, noun=noun),
        further_tests("gain"),
    )
    loss["notes"] += vectors.notes
    result = PredictionLoss(
        **{each.name: loss[each.name] for each in fields(Loss) if each.name in loss},
        intact=before["estimates"],
        lesioned=before["estimates"] - loss["estimates"],
        courses=np.empty(0),
        controls=settings.asked.controls,
        losses=cluster_losses(loss["labels"], loss["estimates"]),
        random_losses=moments.largest_losses(
            people, tested, adjacency, settings.group.vertex_p, progress.part(0.94, 1)
        ),
        random_units=np.array(vectors.units)[1:],
        random_names=vectors.names[1:],
        intact_p=least_within(loss["labels"], intact_p),
        set_noun=noun,
        run_methods=" ".join(methods),
    )
    both = np.array([before["each"], before["each"] - loss["each"]])
    return result.with_courses(lambda sources: both[:, :, sources])


def _fit_random(
    request: LesionRequest, found: np.ndarray, threads: int, part: Part, progress: Progress
) -> None:
    """Fills those times of the (places, times, random lesions) partial r."""
    fold_of = request.cohort.split.fold_of
    folds, own = fold_of.max() + 1, fold_of[part.words]

    def fit(vectors: Vectors, at: int) -> None:
        shares = set_shares(part.held, vectors.features[at][:, part.words], own, folds, progress)
        found[:, part.times, vectors.numbers[at] - _CHOSEN - 1] = shares.sum(axis=0)

    for name, bar in progress.each([*request.shares]):
        vectors = request.shares[name]
        random = [at for at, number in enumerate(vectors.numbers) if number > _CHOSEN]
        spread(partial(fit, vectors), random, threads, bar)


ENCODING_LESION = Step(
    "encoding lesion", 1, PredictionLoss, one_by_one(_run), lambda _: "", remote=True
)
