"""Measure the false positives and the power of lesions of surprisal. docs/validation.md has it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import sparse
from validation_cases import measure, parser_of
from validation_regression import FLIPS, SHAPE, fields

from syntrace.analysis.analyses.lesion.slope_sums import SlopeLosses
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.stats.regression import Trials
from syntrace.analysis.stats.regression_clusters import Flipping
from syntrace.analysis.stats.verdict import share_reaching

PEOPLE, SENTENCES, WORDS, RANDOM = 16, 48, 4, 39
_ROW = sparse.csr_array(sparse.eye_array(SHAPE[0], k=1))
_PLANTED = np.outer([1, 1, 1, 0], np.arange(SHAPE[1]) // 8 == 1)
_MIDDLE = np.s_[:, 1:2, 11:12]


@dataclass(frozen=True)
class Study:
    """The brain follows a true surprisal. Each reading is that with an error of the given SD, and
    each lesioned one is also stretched by 1 to 3.
    """

    intact: float
    chosen: float
    others: float  # the random lesions' error, which is added to the intact reading
    slope: float = -0.35

    def __call__(self, random: Generator) -> Iterator[tuple[Trials, np.ndarray]]:
        sets = np.arange(count := SENTENCES * WORDS) // WORDS

        def numbers(columns: int) -> np.ndarray:
            own, shared = random.normal(size=(2, count, columns))
            return (own + shared[sets]) / np.sqrt(2)

        true, control = np.exp(numbers(1) / 2) / 0.6, numbers(1)  # skewed, with an SD of 1
        intact, chosen = (true + error * numbers(1) for error in (self.intact, self.chosen))
        lesioned = np.hstack([chosen, intact + self.others * numbers(RANDOM)])
        lesioned *= random.uniform(1, 3, 1 + RANDOM)
        others = np.hstack([np.ones((count, 1)), control + true / 2])
        words = (fields(random, count) + fields(random, count)[sets]) / np.sqrt(8)
        words += others[:, 1:, None] / 2
        for slope in self.slope * _PLANTED + 0.15 * fields(random, PEOPLE):
            data = words + true[..., None] * slope + fields(random, count)
            kept = random.random(count) > 0.1
            yield Trials(data[kept], intact[kept, 0], others[kept], sets[kept]), lesioned[kept]


CASES = {
    "surprisal has no effect": Study(0, 1, 0.1, slope=0),
    "the lesion is as good as the intact model, and random ones change little": Study(
        0.5, 0.5, 0.1
    ),
    "every lesion costs as much": Study(0, 1, 1),
    "the lesion costs half of the effect, and random ones 5%": Study(0, 1.55, 0.3),
    "the lesion costs a fifth of the effect, and random ones 5%": Study(0, 0.67, 0.3),
}


def outcome(study: Study, random: Generator) -> Iterator[tuple[str, bool]]:
    usual, people = GroupSettings(), [*study(random)]
    for name, part, adjacency in (("one value", _MIDDLE, None), ("clusters", np.s_[:], _ROW)):
        sums = SlopeLosses(PEOPLE, SENTENCES, people[0][0].data[part].shape[1:], RANDOM)
        for trials, lesioned in people:
            sums.add(trials._replace(data=trials.data[part]), lesioned, 1, Progress())
        found = sums.tested(adjacency, Flipping(usual.vertex_p, FLIPS, FLIPS), Progress())
        random_p = share_reaching(np.append(found.random_losses, np.inf), found.losses, 0)
        p = np.array([found.test.p_participants, found.test.p_sets, random_p, found.intact_p])
        yield f"{name}, over participants and sets", bool((p[:2].max(0) < usual.cluster_p).any())
        yield f"{name}, significant", bool((p.max(0) < usual.cluster_p).any())


if __name__ == "__main__":
    measure(CASES, lambda *given: dict(outcome(*given)), parser_of(__doc__).parse_args())
