"""The stored result of one test of the trials' mean amplitudes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from syntrace.analysis.analyses.regression.design import Design
from syntrace.analysis.analyses.regression.fitting import Fitted, fit_terms
from syntrace.analysis.analyses.regression.frame import Frame, Signals
from syntrace.analysis.analyses.regression.settings import RegressionSettings
from syntrace.analysis.analyses.regression.step import Regressed, tested_term
from syntrace.analysis.analyses.trials.observed import Observed
from syntrace.analysis.analyses.trials.predictors import Predictor
from syntrace.analysis.analyses.window.model import Part, Window
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import setting
from syntrace.analysis.core.step import Step
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.slopes import signed
from syntrace.analysis.stats.least_squares import basis_of, residual
from syntrace.analysis.stats.regression_power import FEWEST_ITEMS, MOST_ITEMS, spreads_of


class WindowSettings(RegressionSettings, frozen=True):
    model: Window = setting(Window(), "Model", "")

    def methods(self) -> str:
        return f"{self._mean()} {super().methods()}".strip()

    def _baseline(self) -> str:
        return "The same places' mean" if self.model.places else "The mean"

    def _mean(self) -> str:
        places = f" over {', '.join(self.model.places)}" if self.model.places else ""
        return f"The response was the mean{places} in the period." if self.model.where else ""


class ComparisonSettings(WindowSettings, frozen=True):
    def _model(self) -> str:
        model = self.model
        rows = "averages" if self.basis == "averages" else "single trials"
        columns = " and ".join(filter(None, [", ".join(model.controls), "an intercept"]))
        return " ".join(
            [
                f"Each participant's {rows} were regressed by least squares (Smith and Kutas 2015) "
                f"on each of {', '.join(model.predictors)} alone, and on each two of them "
                f"together, always with {columns}. Every fit used the same {rows}: those with a "
                "value of all the columns. What one adds to another is its slope with both in the "
                "model.",
                *self._times(),
            ]
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Windowed(Regressed):
    """Its one point stands for the window."""

    effect_size: np.ndarray  # of no dimension; NaN where nothing varies
    effect_size_name: str
    spreads: dict[str, int | float | str]  # a power curve's settings, if they can be told
    # (trials,), of all that were read, whether or not the model could use them:
    amplitudes: np.ndarray
    baselines: np.ndarray  # empty unless that is a covariate
    owners: np.ndarray  # the participant's place among those included
    rows: np.ndarray  # the trial's place in `Observed`
    used: np.ndarray
    run_methods: str

    @property
    def size(self) -> str:
        """The estimate, its interval, its t and the effect size."""
        t, effect = signed(round(float(self.values[0, 0]), 2)), signed(round(self.standardised, 2))
        return f"{self.size_at(0, 0)}, t({self.df:.3g}) = {t}, {self.effect_size_name} = {effect}"

    @property
    def standardised(self) -> float:
        return float(self.effect_size)


@dataclass(frozen=True, eq=False)
class WindowRequest:
    part: Part
    frame: Frame
    predictors: Mapping[str, Predictor]
    people: Sequence[Observed]
    notes: Sequence[str]


def design_of(
    part: Part, predictors: Mapping[str, Predictor], people: Sequence[Observed]
) -> Design:
    """On the trials that have a value of every one of the predictors."""
    own = {name: predictors[name] for name in part.model.names}
    needed = [name for name, each in predictors.items() if each.level != "participant"]
    return Design(part.model, own, people, needed)


def _run(
    settings: WindowSettings, requests: Sequence[WindowRequest], threads: int, progress: Progress
) -> Iterator[Windowed]:
    """The requests differ only in their part, so the recordings are read once."""
    frame, people = requests[0].frame, requests[0].people
    designs = [design_of(each.part, each.predictors, people) for each in requests]
    means = {}
    for person, bar in progress.part(0, 0.6).each(people):
        bar.update(0, f"Mean amplitudes: {person.name}")
        means[person.name] = _means(frame.read(person, bar, threads), person.name)
    point = replace(frame, vertices=frame.vertices[:1], times_ms=frame.times_ms[:1])
    for (request, design), bar in progress.part(0.6, 1).each(
        [*zip(requests, designs, strict=True)]
    ):
        [fit] = fit_terms(
            design, [request.part.term], lambda who, _: means[who.name], (1, 1), 1, bar.part(0, 0.5)
        )
        if not np.isfinite(fit.estimate.t).all():
            raise InputError(f"The values never vary for {request.part.name}. Choose other data.")
        tested = tested_term(settings, design, point, fit, request.notes, 1, bar.part(0.5, 1))
        yield _with_trials(tested, design, fit, [*means.values()], frame)


def _means(signals: Signals, whose: str) -> Signals:
    """A place that a participant lacks is left out of that person's mean."""
    rows, data, baseline, notes = signals
    if not (known := np.isfinite(data).all(axis=(0, 2))).any():
        raise InputError(f"{whose} has no values there. Choose more channels, or untick {whose}.")
    if not known.all():
        notes = [*notes, f"The mean lacks {counted(int((~known).sum()), 'place')} with no values."]
    mean = data.mean(axis=2, dtype=float)[:, known].mean(axis=1)
    before = None if baseline is None else baseline[:, known].mean(axis=1, keepdims=True)
    return Signals(rows, mean[:, None, None], before, notes)


def _with_trials(
    tested: Regressed, design: Design, fit: Fitted, means: Sequence[Signals], frame: Frame
) -> Windowed:
    used = [design.usable[at][own.rows] & (at in fit.design.people) for at, own in enumerate(means)]
    left = []  # for each participant who counts: the predictor, the other columns and the response
    for at in fit.design.people:
        own, kept = means[at], used[at]
        column, others = design.columns(at, own.rows[kept], fit.design.within)
        others = others if own.baseline is None else np.hstack([others, own.baseline[kept]])
        left.append((column, others, own.data[kept, 0, 0]))
    estimate, slopes = fit.estimate.values.item(), fit.estimate.slopes.ravel()
    spreads: dict[str, int | float | str] = {}
    if fit.design.between or len(left) == 1:
        matrix = fit.design.matrix
        column, others, response = (
            (matrix[:, 0], matrix[:, 1:], slopes) if fit.design.between else left[0]
        )
        basis = basis_of(np.column_stack([column, others]))
        free = max(1, len(response) - basis.shape[1])
        scale = np.linalg.norm(residual(response, basis)) / np.sqrt(free)
        size = estimate * (1 if tested.is_contrast else column.std(ddof=1)) / (scale or np.nan)
        name = "Cohen's d" if tested.is_contrast else "d per SD"
    else:
        size, name = tested.cohens_d[0], "Cohen's dz"
        spread = np.concatenate([residual(x, basis_of(rest)) for x, rest, _ in left]).std()
        if found := spreads_of(fit.estimate, 0.5 if tested.is_contrast else float(spread)):
            spreads = {**found, "predictor": "two conditions" if tested.is_contrast else "a number"}
            spreads |= {"items": min(max(fit.sets, FEWEST_ITEMS), MOST_ITEMS)} if fit.sets else {}
    times, noun = frame.times_ms, design.people[0].participant.space.noun
    held = (
        f"The mean was of {counted(len(frame.vertices), noun)} and "
        f"{counted(len(times), 'sample')}, from {times[0]:z.1f} to {times[-1]:z.1f} ms."
    )
    return Windowed(
        **vars(tested),
        effect_size=np.array(size),
        effect_size_name=name,
        spreads=spreads,
        amplitudes=np.concatenate([own.data.ravel() for own in means]),
        baselines=np.concatenate(
            [np.empty(0) if own.baseline is None else own.baseline.ravel() for own in means]
        ),
        owners=np.repeat(np.arange(len(means)), [len(own.rows) for own in means]),
        rows=np.concatenate([own.rows for own in means]),
        used=np.concatenate(used),
        run_methods=held if frame.shape != (1, 1) else "",
    )


WINDOW = Step("window test", 1, Windowed, _run, WindowSettings.methods, remote=True)
MODEL_TEST = Step("language model test", 1, Windowed, _run, ComparisonSettings.methods, remote=True)
