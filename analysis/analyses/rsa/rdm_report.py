"""The models' RDMs, how alike they are, and the data's RDM at the strongest effect's peak."""

import math
from collections.abc import Sequence
from itertools import combinations, groupby
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from syntrace.analysis.analyses.rsa import rdms
from syntrace.analysis.analyses.rsa.cohorts import searchlight_of
from syntrace.analysis.analyses.rsa.recorded import read_recorded
from syntrace.analysis.analyses.rsa.step import RSA, FitRequest
from syntrace.analysis.analyses.rsa.tasks import sources_in_use
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.views import distance_name
from syntrace.analysis.plots.colours import PALE
from syntrace.analysis.plots.drawing import brief, wrapped
from syntrace.analysis.stimuli.conditions import MOST_CONDITIONS
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_MOST_ITEMS = 1000  # the tables have a row per pair
_ACROSS, _PER_FIGURE = 3, 9
_MOST_NUMBERED = 12
_ORDER = "Items are sorted by condition. Grey is the diagonal, or a pair with no value."


def add_model_rdms(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    """Of the tested measures and the controls that are current."""
    done = {task.key for task, _ in current(standing)}
    measures = {
        name: source.load()
        for name, source in sources_in_use(standing.study, store).items()
        if source.load and all(task.key in done for task in source.needs)
    }
    if not measures:
        return
    items, names = _ordered(standing), list(measures)
    for first in range(0, len(names), _PER_FIGURE):
        progress.check()
        some = {name: measures[name] for name in names[first : first + _PER_FIGURE]}
        section.exhibits.append(_models(some, items))
    if len(names) > 1:
        table = rdms.model_correlations([*measures.values()], [i.id for i in items], progress)
        section.exhibits.append(_correlations(names, table))


def add_data_rdm(
    section: Section, standing: StudyStatus, findings: EffectResults, progress: Progress
) -> None:
    """At the peak of the largest cluster. It reads each recording of that epoch once."""
    group, peak, settings = findings.group, findings.leading, searchlight_of(standing)
    assert group
    items, patches = _ordered(standing), []
    tasks = standing.tasks(RSA.name, *findings.effect)
    for task, part in progress.each([t for t in tasks if t.participant in group.participants]):
        if task.problem:
            raise InputError(task.problem)
        request = cast(FitRequest, task.request())
        recorded = read_recorded(settings, request.participant, part)
        if patch := rdms.patch_patterns(settings, request, recorded, peak.peak_vertex):
            patches.append(patch)
    ids, measure = [item.id for item in items], request.measure
    model, data = rdms.square_model(measure, ids), rdms.mean_rdm(patches, peak.peak_ms, ids)
    rho, where = rdms.rank_correlation(data, model), f"{peak.peak_region}, {peak.peak_ms:g} ms"

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        _draw_rdm(left, model, items, "Model", distance_name(measure))
        _draw_rdm(
            right, data, items, f"Data at {peak.peak_ms:g} ms, {peak.peak_region}", "1 − Pearson r"
        )

    people = counted(len(patches), "participant")
    caption = (
        f"The mean RDM of {people} at the peak of the study's strongest cluster ({where}), beside "
        f"the model's. Their Spearman ρ is {rho:.2f}, with no control taken out. The point was "
        "chosen for its fit, and averaging removes noise, so this is an illustration and no "
        f"estimate of the effect. {_ORDER}"
    )
    sheets, title = [_pairs({"model_rdm": model, "data_rdm": data}, items)], "RDMs at the peak"
    section.exhibits.append(
        Exhibit(f"{title}: {findings.effect.name}", caption, sheets, draw, 3.2, group.simulated)
    )


def _ordered(standing: StudyStatus) -> list[Item]:
    if len(items := standing.study.items.analysed()) > _MOST_ITEMS:
        raise InputError(f"the report draws them for up to {_MOST_ITEMS:,} items.")
    return sorted(items, key=lambda item: item.condition)


def _pairs(squares: dict[str, np.ndarray], items: Sequence[Item]) -> Sheet:
    ids, above = np.array([item.id for item in items], object), np.triu_indices(len(items), 1)
    columns = [ids[above[0]], ids[above[1]], *(own[above].tolist() for own in squares.values())]
    return Sheet("pairs", ("id", "other_id", *squares), list(zip(*columns, strict=True)))


def _draw_rdm(axes: Axes, rdm: np.ndarray, items: Sequence[Item], title: str, unit: str) -> None:
    axes.set_facecolor(PALE)
    image = axes.imshow(np.where(np.eye(len(rdm)), np.nan, rdm), "viridis", interpolation="none")
    blocks = [(name, len(list(own))) for name, own in groupby(i.condition for i in items)]
    axes.set(title=wrapped(title, 34), xticks=[], yticks=[], xlabel="Items")
    if 1 < len(blocks) <= MOST_CONDITIONS:
        sizes, names = np.array([n for _, n in blocks]), [brief(name, 12) for name, _ in blocks]
        middles, size = sizes.cumsum() - sizes / 2 - 0.5, min(7, 22 / len(blocks))
        axes.set_xticks(middles, names, size=size)
        axes.set_yticks(middles, names, size=size, rotation=90, va="center")
        axes.set_xlabel("")
        axes.tick_params(length=0)
        for edge in sizes.cumsum()[:-1] - 0.5:
            axes.axhline(edge, color="white", lw=0.6)
            axes.axvline(edge, color="white", lw=0.6)
    bar = axes.figure.colorbar(image, axes.inset_axes((1.04, 0, 0.05, 1)))
    bar.set_label(unit, size=7)
    bar.ax.tick_params(labelsize=7)


def _models(measures: dict[str, Measure], items: Sequence[Item]) -> Exhibit:
    squares = {n: rdms.square_model(m, [item.id for item in items]) for n, m in measures.items()}
    down = math.ceil(len(squares) / _ACROSS)

    def draw(figure: Figure) -> None:
        for place, (name, rdm) in enumerate(squares.items(), 1):
            axes = figure.add_subplot(down, min(len(squares), _ACROSS), place)
            _draw_rdm(axes, rdm, items, name, distance_name(measures[name]))

    caption = f"How much each pair of items differs in each tested measure or control. {_ORDER}"
    return Exhibit("Model RDMs", caption, [_pairs(squares, items)], draw, 0.3 + 2.05 * down)


def _correlations(names: Sequence[str], table: np.ndarray) -> Exhibit:
    def draw(figure: Figure) -> None:
        axes, places = figure.subplots(), range(len(names))
        axes.set_facecolor(PALE)
        image = axes.imshow(table, "RdBu_r", aspect="auto", interpolation="none", clim=(-1, 1))
        axes.set_xticks(places, [str(at + 1) for at in places])
        axes.set_yticks(places, [f"{brief(name, 48)} ({at})" for at, name in enumerate(names, 1)])
        for (row, column), rho in np.ndenumerate(table):
            if len(names) <= _MOST_NUMBERED and np.isfinite(rho):
                ink, text = "white" if abs(rho) > 0.6 else "black", f"{rho:z.2f}".replace("-", "−")
                axes.text(column, row, text, color=ink, ha="center", va="center", size=7)
        figure.colorbar(image, label="Spearman ρ")

    rows = [[names[a], names[b], table[a, b]] for a, b in combinations(range(len(names)), 2)]
    twins = listed(f'"{one}" and "{other}"' for one, other, _ in rdms.near_twins(names, table))
    caption = "Spearman ρ, over the pairs of items that both measures have." + (
        f" Nearly the same, so the brain can hardly tell them apart: {twins}." * bool(twins)
    )
    sheets = [Sheet("correlations", ("measure", "other_measure", "rho"), rows)]
    return Exhibit("Correlations between model RDMs", caption, sheets, draw, 1 + 0.25 * len(names))
