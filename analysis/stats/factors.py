"""An effect's fits as a few non-negative factors: a map, and a time course per participant."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import spread

# A fixed number, since a tolerance stops on the plateau where all factors still equal the mean.
UPDATES = 200
FOLDS, FOLD_STARTS = 4, 2
_BATCH_FACTORS = 48  # starts share one product with the data, which is what takes the time
_FLOOR = 1e-9  # nothing divides by zero, or slows down as a subnormal number
_ROWS_AT_ONCE = 512

_Start = tuple[int, int]  # a number of factors, and which of its random starts


@dataclass(frozen=True, eq=False)
class Factors:
    maps: np.ndarray  # (factors, sources), each with a peak of 1
    courses: np.ndarray  # (factors, participants, times)
    residual: float  # the root mean square


def rectified(fits: np.ndarray) -> np.ndarray:
    """(participants, sources, times) fits in units of each one's SD, with no negative and no NaN.

    The result is (sources, participants, times), so that reshaping joins the participants in time.
    """
    scaled = [np.nan_to_num(own / np.nanstd(own, dtype=np.float64)).clip(0) for own in fits]
    return np.stack(scaled, axis=1, dtype=np.float32)


def factorise(
    data: np.ndarray,
    counts: Sequence[int],
    *,
    starts: int,
    seed: int,
    threads: int,
    progress: Progress,
) -> list[Factors]:
    """For each count, the start with the least residual. `data` comes from `rectified`."""
    joined = data.reshape(len(data), -1)
    batches = _batches([(count, start) for start in range(starts) for count in counts])
    best: dict[int, tuple[float, int, Factors]] = {}
    lock = threading.Lock()

    def fit(batch: list[_Start]) -> None:
        ended = descend(joined, [random_start(joined, *start, seed) for start in batch], progress)
        for (count, start), (maps, courses) in zip(batch, ended, strict=True):
            residual = _residual(joined, maps, courses)
            factors = _tidy(maps, courses.reshape(-1, *data.shape[1:]), residual)
            with lock:
                if count not in best or (residual, start) < best[count][:2]:
                    best[count] = residual, start, factors

    spread(fit, batches, threads, progress)
    return [best[count][2] for count in counts]


def held_out_errors(
    data: np.ndarray, counts: Sequence[int], *, seed: int, threads: int, progress: Progress
) -> np.ndarray:
    """(counts,): the RMS error with which the group's factors predict participants left out.

    Whole participants are left out, since smooth fits let any point be guessed from its
    neighbours, and more factors would then always win.
    """
    participants = data.shape[1]
    folds = np.random.default_rng([seed, 0]).permutation(participants) % FOLDS
    squares = np.zeros(len(counts))
    for fold, part in progress.each(np.unique(folds).tolist()):
        kept, left_out = np.ascontiguousarray(data[:, folds != fold]), data[:, folds == fold]
        fitted = factorise(
            kept, counts, starts=FOLD_STARTS, seed=seed, threads=threads, progress=part
        )
        for place, factors in enumerate(fitted):
            expected = np.einsum("fs,ft->st", factors.maps, factors.courses.mean(axis=1))
            squares[place] += np.square(left_out - expected[:, None]).sum()
    return np.sqrt(squares / data.size)


def random_start(
    joined: np.ndarray, count: int, start: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng([seed, count, start])
    size = np.sqrt(joined.mean(dtype=np.float64) / count)
    maps, courses = (size * random.exponential(size=(count, n)) for n in joined.shape)
    return maps, courses


def descend(
    joined: np.ndarray, begun: Sequence[tuple[np.ndarray, np.ndarray]], progress: Progress
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Lee and Seung's multiplicative updates of each (maps, courses), all side by side."""
    maps, courses = (np.concatenate(side, dtype=joined.dtype) for side in zip(*begun, strict=True))
    counts = [len(own) for own, _ in begun]
    owner = np.repeat(np.arange(len(begun)), counts)
    together = (owner[:, None] == owner).astype(joined.dtype)
    for _ in range(UPDATES):
        progress.check()
        for changed, other, data in ((maps, courses, joined.T), (courses, maps, joined)):
            changed *= (other @ data) / ((other @ other.T * together) @ changed)
            np.maximum(changed, _FLOOR, out=changed)
    cuts = np.cumsum(counts)[:-1]
    return list(zip(np.split(maps, cuts), np.split(courses, cuts), strict=True))


def _batches(starts: list[_Start]) -> list[list[_Start]]:
    """Grouped without regard to threads, since a product's rounding depends on its shape."""
    batches: list[list[_Start]] = []
    for start in starts:
        if not batches or sum(count for count, _ in [*batches[-1], start]) > _BATCH_FACTORS:
            batches.append([])
        batches[-1].append(start)
    return batches


def _residual(joined: np.ndarray, maps: np.ndarray, courses: np.ndarray) -> float:
    total = 0.0
    for first in range(0, len(joined), _ROWS_AT_ONCE):
        some = slice(first, first + _ROWS_AT_ONCE)
        total += np.square(joined[some] - maps[:, some].T @ courses).sum(dtype=np.float64)
    return float(np.sqrt(total / joined.size))


def _tidy(maps: np.ndarray, courses: np.ndarray, residual: float) -> Factors:
    """Scale and order are arbitrary, so fix them: the strongest at its peak source comes first."""
    peaks = maps.max(axis=1).astype(np.float64)
    maps, courses = maps / peaks[:, None], courses * peaks[:, None, None]
    order = np.argsort(-np.square(courses).sum(axis=(1, 2)), kind="stable")
    return Factors(maps[order], courses[order], residual)
