"""Lesion to brain for a regression: where the effect of surprisal depends on chosen units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from syntrace.analysis.analyses.lesion.beyond_random import further_tests
from syntrace.analysis.analyses.lesion.results import Loss
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.lesion.surprisal import LesionedSurprisal
from syntrace.analysis.analyses.regression.design import Design
from syntrace.analysis.analyses.regression.fitting import set_slots, usable_signals
from syntrace.analysis.analyses.regression.frame import Frame, frame_of
from syntrace.analysis.analyses.regression.model import Regression
from syntrace.analysis.analyses.regression.settings import RegressionSettings
from syntrace.analysis.analyses.regression.step import check_size, flip_notes
from syntrace.analysis.analyses.trials.observed import Observed
from syntrace.analysis.analyses.trials.predictors import Predictor
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import check_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import setting
from syntrace.analysis.effects.sign_flips import effect_sizes
from syntrace.analysis.effects.two_way import cluster_fields, flipping
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.stats.least_squares import NotEstimable
from syntrace.analysis.stats.regression import Trials

SURPRISAL = "the model's surprisal"  # the predictor, by a name that no column is likely to have


class SlopeSettings(RegressionSettings, frozen=True):
    lesion: Lesion = setting(Lesion(), "Lesion", "For the methods; a request holds its surprisal.")

    def loss_methods(self) -> str:
        role = self.lesion.role
        words = f"A trial's surprisal was summed over the words of {role}. " if role else ""
        baseline = ", and the baseline from the data" if self.model.baseline_ms else ""
        scale = (
            "For the loss, the other columns were removed from the intact and from the lesioned "
            f"surprisal within each participant{baseline}, and each remainder was divided by its "
            "SD. The loss was the intact slope per SD less the lesioned one, signed so that it is "
            "positive toward the intact effect. It was tested in the same way, as the coefficient "
            "of the two remainders' difference with their sum in the model, and only a positive "
            "loss counted."
        )
        hurdles = (
            "It had to pass two more tests, and took the largest of all four p. It was compared "
            "with each random lesion's loss: p is one more than the number that reach it, over one "
            "more than their number. And the intact slope had to be significant."
            if self.one_point
            else further_tests("slope")
        )
        return f"{words}{self.methods()} {scale} {hurdles}"


def regression_of(lesion: Lesion) -> Regression:
    own = lesion.model_dump(include={"controls", "start_ms", "end_ms", "baseline_ms", "epoch"})
    return Regression(predictors=(SURPRISAL,), **own)


@dataclass(frozen=True, eq=False)
class SlopeRequest:
    controls: dict[str, Predictor]
    people: Sequence[Observed]
    rows: Sequence[np.ndarray]  # for each of them, (trials,) rows of `surprisal`
    surprisal: np.ndarray  # (words or items, 1 + lesions): intact, the chosen, and the random
    units: np.ndarray  # (lesions, units in each)
    names: Sequence[str]
    notes: Sequence[str]
    methods: str  # of the model's readings

    @classmethod
    def of(
        cls,
        found: LesionedSurprisal,
        words: Sequence[Sequence[tuple[str, ...]]],
        controls: dict[str, Predictor],
        people: Sequence[Observed],
        notes: Sequence[str],
    ) -> "SlopeRequest":
        """`words` has, for each participant and trial, the ids of those that are summed."""
        values = np.column_stack([found.intact, found.lesioned.T])
        place = {word: at for at, word in enumerate(found.ids)}
        row_of = {own: row for row, own in enumerate({own for each in words for own in each})}
        sums = np.full((len(row_of), values.shape[1]), np.nan)
        for own, row in row_of.items():
            if own and place.keys() >= {*own}:
                sums[row] = values[[place[word] for word in own]].sum(axis=0)
        rows = [np.array([row_of[own] for own in each], int) for each in words]
        return cls(controls, people, rows, sums, found.units, found.names, notes, found.run_methods)

    def design(self, model: Regression) -> Design:
        people = [
            replace(person, values={**person.values, SURPRISAL: self.surprisal[rows, 0]})
            for person, rows in zip(self.people, self.rows, strict=True)
        ]
        own = Predictor(SURPRISAL, "word", False, (), SURPRISAL, "word", editable=False)
        return Design(model, {SURPRISAL: own, **self.controls}, people)


def check_slope_memory(
    lesion: Lesion, frame: Frame, people: Sequence[Participant], sets: int
) -> None:
    points = frame.shape[0] * frame.shape[1]
    trials = (3 if lesion.baseline_ms else 2) * max(len(p.moments) * p.value_bytes for p in people)
    held = points * (trials + 8 * lesion.random + 12 * len(people))
    remedy = "Choose fewer random lesions, or a shorter period."
    check_memory(held + 2 * check_size(frame, people, sets), f'"{lesion.name}"', remedy)


def slope_loss(
    settings: SlopeSettings, request: SlopeRequest, threads: int, progress: Progress
) -> Loss:
    from syntrace.analysis.analyses.lesion.slope_sums import SlopeLosses

    design, term = request.design(settings.model), (SURPRISAL,)
    if len((own := design.of_term(term)).people) < 2:
        raise InputError(f"{own.notes[0]} A lesion needs two participants. Remove a control.")
    people = [design.people[at].participant for at in own.people]
    frame, space = frame_of(settings.model, people), people[0].space
    slots, notes = set_slots(design, frame.shape[0] * frame.shape[1])
    check_slope_memory(settings.lesion, frame, people, sets := 1 + int(max(map(max, slots))))
    sums, heard = SlopeLosses(len(people), sets, frame.shape, len(request.names) - 1), set[str]()
    for at, part in progress.part(0, 0.6).each(own.people):
        person = design.people[at]
        part.update(0, f"Lesions: {person.name}")
        signals = frame.read(person, part.part(0, 0.5), threads)
        rows, data, baseline, found = usable_signals(signals, design.usable[at])
        notes += [f"{person.name}: {note}" for note in found]
        heard.update(person.items[rows].tolist())
        trials = Trials(data, *design.columns(at, rows, term), slots[at][rows], baseline)
        try:
            lesioned = request.surprisal[request.rows[at][rows], 1:]
            sums.add(trials, lesioned, threads, part.part(0.5, 1))
        except NotEstimable:
            raise InputError(
                f"In the usable trials of {person.name}, the lesion changes nothing in surprisal "
                "beyond its scale and the controls. Choose other units or another word, or untick "
                "that participant."
            ) from None
    how = flipping(settings.group, settings.item_test, threads)
    progress.update(0.6, "Cluster test")
    adjacency = space.adjacency(frame.vertices) if len(frame.vertices) > 1 else None
    tested = sums.tested(adjacency, how, progress.part(0.6, 1))
    loss, test = tested.loss, tested.test
    assert loss.sets
    sizes, cohens_d = effect_sizes(loss.slopes, test.labels)
    notes = [*design.notes, *own.notes, *notes, *request.notes, *frame.notes]
    result = Loss(
        **space.stored(frame.vertices),
        **cluster_fields(test, settings.group),
        start_ms=float(frame.times_ms[0]),
        step_ms=people[0].contents.step_ms,
        values=loss.t,
        simulated=any(each.contents.simulated for each in people),
        mesh=space.digest,
        participants=[each.name for each in people],
        least_p_items=1 / test.set_flips,
        effect_sizes=sizes,
        cohens_d=cohens_d,
        notes=[*notes, *flip_notes(settings, loss, test)],
        items=len(heard),
        sets=len(loss.sets.values),
        intact=tested.slopes[0].mean(axis=0),
        lesioned=tested.slopes[1].mean(axis=0),
        courses=np.empty(0),
        controls=list(settings.model.controls),
        losses=tested.losses,
        random_losses=tested.random_losses,
        random_units=request.units[1:],
        random_names=request.names[1:],
        intact_p=tested.intact_p,
        unit=f"{people[0].unit[0]} per SD",
        by_word=all(each.match.by_word for each in people),
        intact_t=tested.intact_t,
        margin=loss.margin,
        df=float(loss.df),
        run_methods=request.methods,
    )
    return result.with_courses(lambda sources: tested.slopes[:, :, sources])
