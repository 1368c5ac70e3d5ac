"""The models' RDMs, how alike they are, and the data's RDM at the strongest effect's peak."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import cast

import numpy as np

from syntrace.analysis.analyses.rsa import plots, rdms
from syntrace.analysis.analyses.rsa.step import RSA, FitRequest
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.plots.axes import Cell
from syntrace.analysis.plots.description import Plot, joined
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_MOST_ITEMS = 1000  # the tables have a row per pair
_ACROSS, _PER_FIGURE = 3, 9
_ORDER = "Items are sorted by condition. White is the diagonal, or a pair with no value."


def add_model_rdms(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    """Of the tested measures and the controls that are current."""
    if not (sources := rdms.current_sources(standing, store)):
        return
    items, names = _ordered(standing), list(sources)
    ids = [item.id for item in items]
    models = rdms.model_rdms(sources, ids, progress)
    caption = f"How much each pair of items differs in each tested measure or control. {_ORDER}"
    for first in range(0, len(names), _PER_FIGURE):
        progress.check()
        some = {name: models.measures[name] for name in names[first : first + _PER_FIGURE]}
        squares = {name: rdms.square_model(measure, ids) for name, measure in some.items()}
        each = [plots.model_plot(name, some[name], squares[name], items) for name in some]
        plot = _in_rows("Model RDMs", each, 2.2)
        section.exhibits.append(Exhibit(plot.title, caption, [_pairs(squares, items)], plot=plot))
    if len(names) > 1:
        section.exhibits.append(_correlations(models))


def add_data_rdm(
    section: Section, standing: StudyStatus, results: EffectResults, progress: Progress
) -> None:
    """At the peak of the largest cluster. It reads each recording of that epoch once."""
    group, peak, items = results.group, results.leading, _ordered(standing)
    assert group
    every = standing.tasks(RSA.name, *results.effect)
    tasks = [task for task in every if task.participant in group.participants]
    patches = rdms.read_patches(standing, tasks, peak.peak_vertex, progress)
    ids, measure = [item.id for item in items], cast(FitRequest, tasks[0].request()).measure
    model, data = rdms.square_model(measure, ids), rdms.mean_rdm(patches, peak.peak_ms, ids)
    rho, when = rdms.rank_correlation(data, model), f"{peak.peak_ms:g} ms"
    caption = (
        f"The mean RDM of {counted(len(patches), 'participant')} at the peak of the study's "
        f"strongest cluster ({peak.peak_region}, {when}), beside the model's. Their Spearman ρ is "
        f"{rho:.2f}, with no control taken out. The point was chosen for its fit, and averaging "
        f"removes noise, so this is an illustration and no estimate of the effect. {_ORDER}"
    )
    both = [
        plots.model_plot(results.effect.measure, measure, model, items),
        plots.data_plot(f"Data at {when}", data, items, peak.peak_region, group.simulated),
    ]
    plot = _in_rows(f"RDMs at the peak: {results.effect.name}", both, 2.9)
    sheets = [_pairs({"model_rdm": model, "data_rdm": data}, items)]
    section.exhibits.append(
        Exhibit(plot.title, caption, sheets, simulated=group.simulated, plot=plot)
    )


def _ordered(standing: StudyStatus) -> list[Item]:
    if len(items := rdms.by_condition(standing)) > _MOST_ITEMS:
        raise InputError(f"the report draws them for up to {_MOST_ITEMS:,} items.")
    return items


def _in_rows(title: str, each: Sequence[Plot], row_inches: float) -> Plot:
    for plot in each:
        plot.all_axes[0].heading = plot.title
    cells: dict[Cell, Plot] = {divmod(at, _ACROSS): plot for at, plot in enumerate(each)}
    return joined(title, cells, 0.3 + row_inches * math.ceil(len(each) / _ACROSS))


def _pairs(squares: dict[str, np.ndarray], items: Sequence[Item]) -> Sheet:
    ids, above = np.array([item.id for item in items], object), np.triu_indices(len(items), 1)
    columns = [ids[above[0]], ids[above[1]], *(own[above].tolist() for own in squares.values())]
    return Sheet("pairs", ("id", "other_id", *squares), list(zip(*columns, strict=True)))


def _correlations(models: rdms.ModelRdms) -> Exhibit:
    plot, names, table = plots.correlation_plot(models), list(models.measures), models.correlations
    rows = [[names[a], names[b], table[a, b]] for a, b in combinations(range(len(names)), 2)]
    caption = "Spearman ρ, over the pairs of items that both measures have."
    if twins := listed(f'"{one}" and "{other}"' for one, other, _ in models.near_twins):
        caption += f" {rdms.TWINS}: {twins}."
    sheets = [Sheet("correlations", ("measure", "other_measure", "rho"), rows)]
    return Exhibit(plot.title, caption, sheets, plot=plot)
