"""The item test of a group result's clusters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.settings import Settings, seed_setting, setting
from syntrace.analysis.steps.group import Group
from syntrace.analysis.steps.recorded import read_recorded
from syntrace.analysis.steps.rsa import FitRequest, checked_rdm
from syntrace.analysis.steps.searchlight_settings import SearchlightSettings
from syntrace.analysis.steps.step import Step, one_by_one
from syntrace.analysis.wording import counted

if TYPE_CHECKING:
    from syntrace.analysis.brain.item_test import Person

GENERALISES = "The item test generalises over items, for these participants."
# The observed order is fitted again beside the shuffles, in single precision.
_SAME_T = 0.01


class ItemSettings(Settings, frozen=True):
    shuffles: int = setting(
        1000,
        "Shuffles",
        "Orders of the measure over the items, the observed one included. The least p is one "
        "over this number, and the time grows with it.",
        ge=20,
        le=100_000,
    )
    seed: int = seed_setting("the shuffles")


@dataclass(frozen=True)
class ItemRequest:
    searchlight: SearchlightSettings
    fits: Sequence[FitRequest]
    group: Group
    items: Sequence[str]  # to shuffle among: those that someone has, and that have values


@dataclass(frozen=True, eq=False)
class ItemResult:
    p: np.ndarray  # for each of the group's clusters
    null: np.ndarray  # each order's largest mass, the observed one first
    items: int
    simulated: bool

    def verdict(self, cluster_p: float) -> str:
        passed = counted(int((self.p < cluster_p).sum()), "cluster")
        floor = too_few_shuffles(len(self.null), cluster_p)
        return f"{passed} with p < {cluster_p:g} in {self.items} items. {floor}".strip()


def too_few_shuffles(shuffles: int, cluster_p: float) -> str:
    """A warning, if not even the strongest effect could pass."""
    if 1 / shuffles < cluster_p:
        return ""
    return (
        f"With {shuffles:,} shuffles the least possible p is {1 / shuffles:.2g}, so no cluster can "
        f"reach p < {cluster_p:g}. Raise Shuffles in the Analysis panel."
    )


def _run(
    settings: ItemSettings, request: ItemRequest, threads: int, progress: Progress
) -> ItemResult:
    from syntrace.analysis.brain.item_test import item_p, shuffled_masses, shuffled_orders

    group, first = request.group, request.fits[0]
    mesh, searchlight = first.participant.mesh, request.searchlight
    vertices = mesh.locate(group.left, group.right, "The result")
    t, null = shuffled_masses(
        _reader(request, vertices),
        len(request.fits),
        first.measure.of(request.items),
        shuffled_orders(len(request.items), settings.shuffles, settings.seed),
        mesh.adjacency(vertices),
        radius_samples=searchlight.radius_samples(group.step_ms),
        times=group.values.shape[1],
        noise=searchlight.noise,
        threshold=group.threshold,
        threads=threads,
        progress=progress,
    )
    both = np.isfinite(t) & np.isfinite(group.values)
    if np.isclose(t, group.values, _SAME_T, _SAME_T)[both].sum() < 0.99 * both.sum():
        raise InputError(
            f'The recordings no longer give the stored fits of "{first.measure.name}", so a file '
            "changed during the run. Run the study again."
        )
    return ItemResult(item_p(null, group.masses), null, len(request.items), group.simulated)


def _reader(request: ItemRequest, vertices: np.ndarray) -> Callable[[int, Progress], "Person"]:
    from syntrace.analysis.brain.item_test import Person

    row_of = {item: row for row, item in enumerate(request.items)}

    def read(index: int, progress: Progress) -> Person:
        fit, group = request.fits[index], request.group
        name = fit.participant.name
        recorded = read_recorded(request.searchlight, fit.participant, progress)
        used = recorded.only(recorded.shared_by([fit.measure, *fit.controls]))
        controls = [checked_rdm(control, used.ids, name) for control in fit.controls]
        progress.update(1, f"Item test of {fit.measure.name}: {name}")
        return Person(
            used.data,
            used.patches[np.isin(used.vertices, vertices)],
            np.array([row_of[item] for item in used.ids]),
            np.array(controls) if controls else None,
            round((group.start_ms - used.start_ms) / group.step_ms),
        )

    return read


def _methods(settings: ItemSettings) -> str:
    return (
        "In the item test, each cluster's summed t was compared with the largest in each of "
        f"{settings.shuffles:,} orders of the measure over the items (the observed one included; "
        f"seed {settings.seed}), the same for all participants and with any controls left in "
        f"place. {GENERALISES}"
    )


ITEM_TEST = Step("item test", 1, ItemResult, one_by_one(_run), _methods, remote=True)
