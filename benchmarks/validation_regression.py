"""Measure the false positives and the power of regression. docs/validation.md reports it."""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import sparse
from scipy.ndimage import gaussian_filter
from scipy.stats import ttest_1samp
from timing import report, report_machine, summary

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import single_threaded_blas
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
    latin_square: bool = False  # each item is a set of two versions, which differ too
    words: int = 1  # to a set, with which they share half of their variance
    between: str = ""  # "groups" of 6 and the rest, or "covariate"
    baseline: bool = False
    effect: float = 0.0

    def __call__(self, random: Generator) -> Made:
        count, sets = self.items, np.arange(self.items) // self.words
        x = (random.normal(size=count) + random.normal(size=count)[sets]) / np.sqrt(2)
        controls = x[:, None] / 2 + random.normal(size=(count, self.controls))
        x = np.exp(x) / 2 if self.skewed else x
        items = (fields(random, count) + fields(random, count)[sets]) * self.item_sd / np.sqrt(2)
        items += controls.sum(axis=1)[:, None, None] / 2
        others = np.column_stack([np.ones(count), controls])
        item_slopes = self.item_sd * fields(random, count) * self.latin_square
        slopes, between = self._slopes(random)
        people = []
        for person, slope in enumerate(slopes):
            own = (sets + person) % 2 - 0.5 if self.latin_square else x
            data = items + own[:, None, None] * (slope + item_slopes) + fields(random, count)
            drift = random.normal(size=(count, SHAPE[0])) + own[:, None] * self.baseline
            data += drift[:, :, None] * self.baseline
            kept = random.random(count) > 0.1
            baseline = drift[kept] if self.baseline else None
            people.append(Trials(data[kept], own[kept], others[kept], sets[kept], baseline))
        return people, between

    def _slopes(self, random: Generator) -> tuple[np.ndarray, np.ndarray | None]:
        count = self.participants
        slopes = self.slope_sd * fields(random, count)
        if not self.between:
            return slopes + self.effect * _PLANTED, None
        groups = self.between == "groups"
        tested = 1.0 * (np.arange(count) < 6) if groups else random.exponential(size=count)
        slopes *= 1 + 2 * tested[:, None, None]  # the fewest people vary the most
        slopes += 0.5 + self.effect * _PLANTED * tested[:, None, None]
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n400", type=Path, help="data_EEG.csv of Aurnhammer and Frank (2019)")
    parser.add_argument("--case", action="append", help="only this; may be repeated")
    parser.add_argument("--studies", type=int, default=300, help="for each case")
    parser.add_argument("--seed", type=int, default=1, help="use another to try out a method")
    arguments = parser.parse_args()
    cases = CASES | ({"real N400s": real_n400s(arguments.n400)} if arguments.n400 else {})
    report_machine()
    for name in arguments.case or cases:
        random, before = (
            np.random.default_rng([arguments.seed, *name.encode()]),
            time.process_time(),
        )
        found = [dict(outcome(*cases[name](random))) for _ in range(arguments.studies)]
        print(f"\n{name} ({time.process_time() - before:.0f} s)")
        for figure in found[0]:
            report(f"  {figure}", summary([each[figure] for each in found]))


if __name__ == "__main__":
    with single_threaded_blas():
        main()
