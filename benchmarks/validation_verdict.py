"""Small simulated studies that are written as files, and analysed through the API by default."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mne
import numpy as np
import pandas as pd
from numpy.random import Generator
from validation_studies import (
    CLUSTER_TIMES,
    ITEMS,
    PARTICIPANTS,
    RADIUS_MM,
    RADIUS_SAMPLES,
    REGIONS,
    STEP_MS,
    Outcome,
    Study,
    cortex,
)

from syntrace.analysis import api
from syntrace.analysis.spaces.anatomy import fsaverage

PERIOD, STRONG, WEAK = (30, 110), 0.45, 0.18
_SET_FEATURES, _CONDITIONS = 6, 4
_UNEVEN = (1, 1, 2, 2, 3, 3, 4, 5, 6, 6, 7, 8)


@contextmanager
def analysed(
    study: Study, stimuli: pd.DataFrame, heard: Sequence[np.ndarray] = (), **settings: Any
) -> Iterator[api.Study]:
    """`heard` are each participant's rows; by default all."""
    ids, vertices = stimuli["id"].to_numpy(), [*fsaverage().stored(cortex().sources).values()]
    with tempfile.TemporaryDirectory() as place:
        analysis = api.Study(Path(place, "study"), create=True)
        analysis.change(stimuli=stimuli, searchlight={"radius_mm": RADIUS_MM}, **settings)
        for person, rows in enumerate(heard or [np.arange(len(ids))] * PARTICIPANTS):
            (folder := Path(place, f"p{person:02}")).mkdir()
            for item, trial in zip(ids[rows], study.record(rows), strict=True):
                start = -RADIUS_SAMPLES * STEP_MS / 1000
                estimate = mne.SourceEstimate(trial, vertices, start, STEP_MS / 1000)
                estimate.save(folder / item, ftype="stc", verbose="error")
            analysis.add_recording(folder.name, folder)
        analysis.run(threads=1)
        yield analysis


def claims(table: pd.DataFrame, name: str = "") -> Outcome:
    """Whether anything passes the published test, and whether anything is significant."""
    return {
        f"{name}over participants": bool((table["p_participants"] < 0.05).any()),
        f"{name}significant": bool(table["significant"].any()),
    }


def _table(sets: np.ndarray | None = None, **columns: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(columns)
    table.insert(0, "id", [f"i{row:03}" for row in range(len(table))])
    return table if sets is None else table.assign(set=[f"s{number}" for number in sets])


def _tested(
    study: Study,
    stimuli: pd.DataFrame,
    heard: Sequence[np.ndarray] = (),
    region: bool = False,
    **settings: Any,
) -> Outcome:
    regions = [["measure", REGIONS[0], ""]] if region else []
    with analysed(
        study, stimuli, heard, tested=["measure"], region_fits=regions, **settings
    ) as run:
        outcome = claims(run.result("group")["clusters"])
        return outcome | (claims(run.result("region fit")["tests"], "region: ") if region else {})


def _study(random: Generator, *measures: np.ndarray) -> Study:
    return Study(random, CLUSTER_TIMES, measures)


def _in_sets(random: Generator, sets: np.ndarray) -> tuple[Study, pd.DataFrame]:
    """A set's items share a pattern in the brain, and most of their value, which has no effect."""
    measure = random.standard_normal(sets.max() + 1)[sets] + 0.3 * random.standard_normal(len(sets))
    study = _study(random, measure)
    shared = random.standard_normal((sets.max() + 1, _SET_FEATURES))[sets]
    study.plant_features(0, shared / np.sqrt(_SET_FEATURES), STRONG, PERIOD)
    return study, _table(sets, measure=measure)


def noise(random: Generator) -> Outcome:
    """Smooth noise alone."""
    study = _study(random)
    return _tested(study, _table(measure=study.measures[0]))


def unrelated(random: Generator) -> Outcome:
    """A strong effect is planted for one measure, and another is tested."""
    study = _study(random)
    study.plant(0, STRONG, PERIOD)
    return _tested(study, _table(measure=study.measures[1]))


def pairs(random: Generator) -> Outcome:
    """Items come in pairs that share patterns and values."""
    return _tested(*_in_sets(random, np.arange(ITEMS) // 2), region=True)


def uneven_sets(random: Generator) -> Outcome:
    """Likewise in 12 sets of 1 to 8 items, of which no more than two have the same size."""
    return _tested(*_in_sets(random, np.repeat(np.arange(len(_UNEVEN)), _UNEVEN)))


def latin_square(random: Generator) -> Outcome:
    """Likewise in 32 sets of 4 conditions, of which each participant hears one."""
    sets, conditions = np.divmod(np.arange(32 * _CONDITIONS), _CONDITIONS)
    lists = (sets + conditions) % _CONDITIONS
    heard = [np.flatnonzero(lists == person % _CONDITIONS) for person in range(PARTICIPANTS)]
    return _tested(*_in_sets(random, sets), heard)


def control(random: Generator) -> Outcome:
    """A control has a non-linear effect, and the measure correlates 0.7 with it."""
    control, own = random.standard_normal((2, ITEMS))
    measure = 0.7 * control + np.sqrt(1 - 0.7**2) * own
    study = _study(random, measure)
    study.plant_features(0, np.column_stack([np.cos(control), np.sin(control)]), STRONG, PERIOD)
    return _tested(study, _table(measure=measure, control=control), controls=["control"])


def _compared(random: Generator, strengths: Mapping[str, float]) -> Outcome:
    study = _study(random)
    for which, strength in enumerate(strengths.values()):
        study.plant(which, strength, PERIOD, place=0)
    table = _table(A=study.measures[0], B=study.measures[1])
    with analysed(study, table, comparisons=[["A", "B", ""]]) as run:
        names = ("A > B", "B > A")[: 1 + (strengths["A"] == strengths["B"])]
        return claims(pd.concat(run.result("comparison", measure=n)["clusters"] for n in names))


def equal_measures(random: Generator) -> Outcome:
    """Two measures have equally strong effects in one place. Either's win counts."""
    return _compared(random, {"A": 0.3, "B": 0.3})


def better_measure(random: Generator) -> Outcome:
    """One measure has that effect, and the other none. The first one's win counts."""
    return _compared(random, {"A": 0.3, "B": 0})


def planted(random: Generator) -> Outcome:
    """A weak effect is planted for the measure that is tested."""
    study = _study(random)
    study.plant(0, WEAK, PERIOD)
    with analysed(study, _table(measure=study.measures[0]), tested=["measure"]) as run:
        group = run.result("group")
        fits = [run.result("rsa", participant=f"p{n:02}")["map"].data for n in (0, 1)]
    table, effect = group["clusters"], np.ix_(cortex().planted[0], range(3, 12))
    on_it = table["cluster"].isin(group["labels"].data[effect].ravel())
    fit = float(np.mean([own[effect][:, 3:6] for own in fits]))
    return claims(table[on_it]) | claims(table[~on_it], "elsewhere: ") | {"planted fit": fit}
