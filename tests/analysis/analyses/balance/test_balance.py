"""Differences between conditions, and the subset that makes them smallest."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from syntrace.analysis.analyses.balance.state import SubsetSettings
from syntrace.analysis.analyses.balance.subset import best_subset
from syntrace.analysis.analyses.balance.table import balance_of
from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats import subsets
from syntrace.analysis.stimuli.items import Item, ItemTable


def design_of(sets):
    """Each set is the letters of its conditions."""
    items = [
        Item(f"{n}{c}{at}", str(n), c) for n, own in enumerate(sets) for at, c in enumerate(own)
    ]
    return Study(items=ItemTable((*items, Item("f", condition="filler")))).design(["condition"])


def compared(sets, values):
    design = design_of(sets)
    return balance_of(design, {"x": dict(zip(design.conditions, values, strict=True))}, Progress())


@pytest.mark.parametrize("sets", [["ab"] * 10, ["a", "b"] * 7 + ["a"] * 6])
def test_differences_equal_scipys(sets):
    values = np.random.default_rng(0).normal(500, 30, 20)
    balance, labels = compared(sets, values), np.array([*"".join(sets)])
    a, b = values[labels == "a"], values[labels == "b"]
    test = stats.ttest_rel(a, b) if len(sets) == 10 else stats.ttest_ind(a, b, equal_var=False)
    unit, found = np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2), balance.differences["x", "a", "b"]
    assert balance.means["x", "a"] == pytest.approx((len(a), a.mean(), a.std(ddof=1)))
    gap = a.mean() - b.mean()
    assert found[:4] == pytest.approx((gap, *np.array([gap, *test.confidence_interval()]) / unit))
    assert found[5:] == pytest.approx((test.statistic, test.df, test.pvalue))


def test_perfect_matches_and_constant_differences():
    even = compared(["ab"] * 3, [1, 2, 2, 1, 5, 5]).differences["x", "a", "b"]
    assert even.p == pytest.approx(1) and even.low == pytest.approx(-even.high) and even.high > 0
    assert "same mean" in compared(["ab"] * 3, [1, 1, 2, 2, 5, 5]).verdict
    assert "1.00 SD" in compared(["ab"] * 3, [1, 2, 2, 3, 3, 4]).verdict
    assert "no SD" in compared(["ab"] * 3, [1, 2] * 3).verdict


def mismatch(design, numbers, kept):
    """By a plain loop: the sum of squared standardised differences."""
    total = 0
    for own in numbers.values():
        by = [[n for n, c in design.conditions.items() if c == name] for name in design.names]
        variance = np.mean([np.var([own[n] for n in ids], ddof=1) for ids in by])
        means = [np.mean([own[n] for n in ids if n in kept]) for ids in by]
        total += sum((one - other) ** 2 for one, other in combinations(means, 2)) / variance
    return total


@pytest.mark.parametrize("tried", [10**6, 0])
@pytest.mark.parametrize(
    "kinds",
    [{"abc": 9}, {"a": 6, "b": 6}, {"a": 4, "b": 4, "c": 5}, {"ab": 5, "cd": 5}, {"aa": 5, "b": 4}],
)
def test_the_subset_is_that_of_an_exhaustive_search(monkeypatch, kinds, tried):
    monkeypatch.setattr(subsets, "_MOST_TRIED", tried)
    monkeypatch.setattr(subsets, "_RESTARTS", 200)
    design = design_of([kind for kind, count in kinds.items() for _ in range(count)])
    random = np.random.default_rng(len(kinds))
    numbers = {m: {n: random.normal(0, m) for n in design.conditions} for m in (1, 100)}
    numbers = {str(name): own for name, own in numbers.items()}
    options = product(*(combinations(sets, 3) for sets in design.kinds(design.sets).values()))
    every = ({x.id for sets in option for own in sets for x in own} for option in options)
    best = min(every, key=lambda kept: mismatch(design, numbers, kept))
    found = best_subset(design, numbers, SubsetSettings(size=3), Progress())
    assert design.conditions.keys() - found.left_out == best
    assert ("all possible" in found.methods) == bool(tried)


def test_a_large_pool_is_matched_repeatably(monkeypatch):
    monkeypatch.setattr(subsets, "_RESTARTS", 100)
    design, random = design_of(["a", "b"] * 100), np.random.default_rng(1)
    numbers = {m: {n: random.normal(c == "a") for n, c in design.conditions.items()} for m in "xy"}
    one, again = (best_subset(design, numbers, SubsetSettings(size=30), Progress()) for _ in "12")
    assert one == again and len(one.left_out) == 140
    assert mismatch(design, numbers, design.conditions.keys() - one.left_out) < 1e-4


def test_broken_sets_and_blanks_are_not_picked():
    design = design_of(["ab"] * 4 + ["a"])
    numbers = {
        "x": {name: float(at) for at, name in enumerate(design.conditions)} | {"0b1": np.nan}
    }
    found = best_subset(design, numbers, SubsetSettings(size=3), Progress())
    assert found.left_out == {"0a0", "0b1", "4a0"} and "ruled out 3 items" in found.methods
    with pytest.raises(InputError, match="up to 3"):
        best_subset(design, numbers, SubsetSettings(size=4), Progress())
