"""Every participant's fit over time in a region, and the size of the effect at its peak."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.sign_flips import cohens_d


@dataclass(frozen=True, eq=False)
class Peak:
    """Where the mean of participants' time courses is highest."""

    sample: int
    values: np.ndarray  # each participant's, there
    held_out: np.ndarray  # each participant's at the peak of the others, which it did not choose

    @classmethod
    def of(cls, courses: np.ndarray) -> "Peak | None":
        """courses: (participants, times). None if no time has a value for everyone."""
        total = np.nan_to_num(courses.sum(axis=0), nan=-np.inf)
        if len(courses) < 2 or not np.isfinite(total).any():
            return None
        sample, others = int(total.argmax()), (total - np.nan_to_num(courses)).argmax(axis=1)
        return cls(sample, courses[:, sample], courses[np.arange(len(courses)), others])

    @property
    def held_out_is_larger(self) -> bool:
        """The held-out mean is never the higher, so only its SD can make its d so."""
        return bool(cohens_d(self.held_out) > cohens_d(self.values) > 0)


@dataclass(frozen=True, eq=False)
class RegionCourse:
    participants: list[str]
    sources: int  # how many were averaged
    times_ms: np.ndarray
    fits: np.ndarray  # (participants, times)
    mean: np.ndarray  # (times,)
    sem: np.ndarray  # (times,)
    reached: np.ndarray  # (times,): whether a significant cluster includes any of the sources

    @cached_property
    def peak(self) -> Peak | None:
        return Peak.of(self.fits)


def region_course(results: EffectResults, rows: np.ndarray) -> RegionCourse | None:
    """Of those rows of the group's map. None if it has no fits, or they have changed since."""
    group, own = results.group, results.fits_at(rows)
    if not (group and own):
        return None
    fits, reached = np.array(list(own.values())), np.asarray(group.inside[rows].any(axis=0))
    mean, sem = fits.mean(axis=0), fits.std(axis=0, ddof=1) / np.sqrt(len(fits))
    return RegionCourse(list(own), len(rows), group.times_ms, fits, mean, sem, reached)
