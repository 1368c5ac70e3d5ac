"""Measure the false positives and the power of regression. docs/validation.md reports it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import sparse
from scipy.ndimage import gaussian_filter
from scipy.stats import ttest_1samp
from validation_cases import measure, parser_of

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.stats.regression import Estimate, Trials, two_way
from syntrace.analysis.stats.regression_clusters import Flipping, two_way_test

SHAPE, FLIPS = (4, 25), 400  # sensors in a row, and times
_ROW = sparse.csr_array(sparse.eye_array(SHAPE[0], k=1))
_SMOOTHING = gaussian_filter(np.eye(100).reshape(-1, *SHAPE), (0, 0.7, 2)).reshape(100, -1)
_SMOOTHING /= np.linalg.norm(_SMOOTHING, axis=0)
_PLANTED = np.outer([1, 1, 1, 0], np.arange(SHAPE[1]) // 8 == 1)

Made = tuple[list[Trials], np.ndarray | None]


def fields(random: Generator, count: int) -> np.ndarray:
    """(count, sensors, times): smooth noise with an SD of 1."""
    return (random.normal(size=(count, len(_SMOOTHING))) @ _SMOOTHING).reshape(count, *SHAPE)


@dataclass(frozen=True)
class Study:
    """The SDs are in units of each trial's own noise. A tenth of the trials are missing."""

    participants: int = 16
    items: int = 48
    item_sd: float = 0.0
    slope_sd: float = 0.0
    skewed: bool = False  # the predictor is log-normal
    controls: int = 1  # each correlates with the predictor, and has an effect
    set_controls: bool = False  # each belongs instead to whole sets, and is unrelated to it
    latin_square: bool = False  # each item is a set of two versions, which differ too
    words: int = 1  # to a set, with which they share half of their variance
    between: str = ""  # "groups" of 6 and the rest, or "covariate"
    baseline: bool = False
    effect: float = 0.0
    noise: Callable[[Generator, int], np.ndarray] = fields
    planted: np.ndarray = field(default_factory=_PLANTED.copy)

    def __call__(self, random: Generator) -> Made:
        count, sets = self.items, np.arange(self.items) // self.words
        x = (random.normal(size=count) + random.normal(size=count)[sets]) / np.sqrt(2)
        controls = random.normal(size=(count, self.controls))
        controls = controls[sets] if self.set_controls else x[:, None] / 2 + controls
        x = np.exp(x) / 2 if self.skewed else x
        items = (
            (self.noise(random, count) + self.noise(random, count)[sets])
            * self.item_sd
            / np.sqrt(2)
        )
        items += controls.sum(axis=1)[:, None, None] / 2
        others = np.column_stack([np.ones(count), controls])
        item_slopes = self.item_sd * self.noise(random, count) * self.latin_square
        slopes, between = self._slopes(random)
        people = []
        for person, slope in enumerate(slopes):
            own = (sets + person) % 2 - 0.5 if self.latin_square else x
            data = items + own[:, None, None] * (slope + item_slopes) + self.noise(random, count)
            drift = random.normal(size=(count, items.shape[1])) + own[:, None] * self.baseline
            data += drift[:, :, None] * self.baseline
            kept = random.random(count) > 0.1
            baseline = drift[kept] if self.baseline else None
            people.append(Trials(data[kept], own[kept], others[kept], sets[kept], baseline))
        return people, between

    def _slopes(self, random: Generator) -> tuple[np.ndarray, np.ndarray | None]:
        count = self.participants
        slopes = self.slope_sd * self.noise(random, count)
        if not self.between:
            return slopes + self.effect * self.planted, None
        groups = self.between == "groups"
        tested = 1.0 * (np.arange(count) < 6) if groups else random.exponential(size=count)
        slopes *= 1 + 2 * tested[:, None, None]  # the fewest people vary the most
        slopes += 0.5 + self.effect * self.planted * tested[:, None, None]
        return slopes, np.column_stack([tested, np.ones(count)])


def real_n400s(path: Path) -> Callable[[Generator], Made]:
    """Each word gets a random number, half of whose variance is its sentence's."""
    table = pd.read_csv(path, sep="\t").query("not reject_data and not reject_word")
    table = table.dropna(subset="log_freq").assign(one=1)
    table = table.assign(word=pd.factorize(table["item"])[0])
    columns = ["one", "baseline", "log_freq", "nr_char", "word_pos"]
    parts = [
        [own[name].to_numpy() for name in ("N400", "word", columns, "sent_nr")]
        for _, own in table.groupby("subj_nr")
    ]

    def study(random: Generator) -> Made:
        words, sentences = random.normal(size=(2, table["word"].max() + 1))
        return [
            Trials(n400[:, None, None], words[word] + sentences[sentence], others, sentence)
            for n400, word, others, sentence in parts
        ], None

    return study


_BOTH = partial(Study, item_sd=0.5, slope_sd=0.15)
CASES: dict[str, Callable[[Generator], Made]] = {
    "noise": Study(),
    "items differ": Study(item_sd=0.5),
    "slopes differ": Study(slope_sd=0.3),
    "both differ": _BOTH(),
    "few skewed items": Study(items=24, item_sd=1, skewed=True, controls=3),
    "words in sentences": _BOTH(items=96, words=4, baseline=True),
    "latin square": _BOTH(latin_square=True, slope_sd=0.3),
    "unequal groups": _BOTH(participants=24, between="groups"),
    "covariate": _BOTH(participants=24, between="covariate"),
    "one participant": Study(participants=1, items=160, item_sd=1, words=4),
    "controls of sentences": Study(1, 120, item_sd=2, words=6, controls=3, set_controls=True),
    "true slope": _BOTH(effect=-0.35),
    "true slope, few skewed items": _BOTH(items=24, skewed=True, effect=1),
    "true difference between groups": _BOTH(participants=24, between="groups", effect=1),
}


def outcome(people: list[Trials], between: np.ndarray | None) -> Iterator[tuple[str, bool]]:
    point = whole = two_way(people, between)
    if whole.values.size > 1:
        yield "a significant cluster", _significant(whole)
        point = _one_point(whole)
    yield "one point is significant", _significant(point)
    yield "its interval leaves out zero", bool(abs(point.values) > point.margin)
    if between is None and len(people) > 1:
        yield "over participants alone", bool(ttest_1samp(point.slopes.ravel(), 0).pvalue < 0.05)


def _one_point(whole: Estimate) -> Estimate:
    """One that lies in any planted effect."""

    def there(values: np.ndarray) -> np.ndarray:
        return values[..., :1, 12:13].copy()

    samples = (
        each and replace(each, values=there(each.values), design=each.design[:1])
        for each in (whole.participants, whole.sets)
    )
    margin, slopes = there(whole.margin), there(whole.slopes)
    return Estimate(there(whole.values), there(whole.se), whole.df, margin, slopes, *samples)


def _significant(estimate: Estimate) -> bool:
    row, usual = _ROW if len(estimate.values) > 1 else None, GroupSettings()
    test = two_way_test(estimate, row, Flipping(usual.vertex_p, FLIPS, FLIPS), Progress())
    return bool((np.fmax(test.p_participants, test.p_sets) < usual.cluster_p).any())


def main() -> None:
    parser = parser_of(__doc__, 300)
    parser.add_argument("--n400", type=Path, help="data_EEG.csv of Aurnhammer and Frank (2019)")
    arguments = parser.parse_args()
    cases = CASES | ({"real N400s": real_n400s(arguments.n400)} if arguments.n400 else {})
    measure(cases, lambda study, random: dict(outcome(*study(random))), arguments)


if __name__ == "__main__":
    main()
