"""A plan's intervals, its items, and its place among a study's tasks."""

import numpy as np
import pytest
from making import IDS, SIZES
from scipy.stats import binomtest

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.measures.depth import DepthMeasure
from syntrace.analysis.analyses.power.results import Power, shares
from syntrace.analysis.analyses.power.settings import PowerSettings
from syntrace.analysis.analyses.power.step import POWER, planned_items
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.study.plan import planned_tasks
from syntrace.analysis.study.store import ResultStore


def test_the_intervals_are_the_exact_binomial_ones():
    _, low, high = shares(np.arange(20)[:, None] < [0, 7, 20])
    expected = [tuple(binomtest(hits, 20).proportion_ci()) for hits in (0, 7, 20)]
    np.testing.assert_allclose(np.column_stack([low, high]), expected, atol=1e-9)


def test_blank_items_are_not_drawn_and_none_is_drawn_again_too_soon():
    measure = Measure("size", IDS, np.where(SIZES < 2, np.nan, SIZES))
    pairs = {item: str(size // 2) for item, size in zip(IDS, SIZES, strict=True)}
    assert sorted(planned_items(measure, pairs, 10, 0)[0]) == [*range(2, 12)]
    values, sets = planned_items(measure, pairs, 20, 0)
    assert sorted(values) == sorted([*range(2, 12)] * 2)
    assert len(set(sets)) == len(set(zip(sets, values // 2, strict=True))) == 10
    with pytest.raises(InputError, match="does not tell apart"):
        planned_items(Measure("vector", IDS, np.outer(SIZES, [1, 2])), pairs, 12, 0)


def test_with_no_effect_a_cluster_anywhere_counts():
    anywhere = np.arange(10)[:, None] < [0, 1]
    design = {"measure": "m", "region": "r", "period": (0, 0), "items": 8, "cluster_p": 0.05}
    outcomes = {"found": anywhere & False, "anywhere": anywhere, "fits": np.eye(10), "spread": 1}
    result = Power(**design, **outcomes, asked=0, strength=0, sizes=[6, 8], notes=[], methods="")
    assert "false positives is 10% (95% CI 0% to 45%) with 8 participants" in result.verdict()


def test_the_task_follows_what_its_numbers_depend_on(tmp_path):
    def task(sizes=SIZES, **changes):
        rows = (Item(name, values=(f"{size:g}",)) for name, size in zip(IDS, sizes, strict=True))
        study = Study(items=ItemTable(tuple(rows), ("size",)), wanted=(POWER.name,), **changes)
        [only] = planned_tasks(study, [], ResultStore(tmp_path))
        return only

    same = [task(), task(searchlight=SearchlightSettings(start_ms=100))]
    assert same[0].key == same[1].key == task(power=PowerSettings(measure="size")).key
    others = [task(SIZES**2), task(searchlight=SearchlightSettings(radius_mm=20))]
    others.append(task(group=GroupSettings(vertex_p=0.05)))
    assert len({each.key for each in [*same, *others]}) == 4
    for changes, problem in (
        ({"measure": "gone"}, 'no column "gone"'),
        ({"region": "spine"}, 'no region "spine"'),
        ({"start_ms": 201, "end_ms": 209}, "No sample lies"),
        ({"end_ms": 700}, "after the epoch"),
        ({"fewest": 30}, "more than the most"),
    ):
        assert problem in task(power=PowerSettings(**changes)).problem


def test_a_measure_from_a_model_is_computed_first_though_it_is_not_tested(tmp_path):
    depth = DepthMeasure(kind="vector", heard="V1", layer=3)
    study = Study(depth_measures=(depth,), wanted=(POWER.name,))
    measure, power = planned_tasks(study, [], ResultStore(tmp_path))
    assert (power.needs, power.inputs["the measure"]) == ((measure,), measure.key)
