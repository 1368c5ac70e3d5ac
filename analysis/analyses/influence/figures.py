"""Its plots in a saved figure, made again from the study as it is now."""

from typing import Literal

from syntrace.analysis.analyses.influence import plots as influence_plots
from syntrace.analysis.analyses.influence.factor_maps import factor_maps
from syntrace.analysis.analyses.influence.step import INFLUENCE
from syntrace.analysis.effects.results import space_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.stats.links import TESTS, Test
from syntrace.analysis.study.current import current_result, simulated_note
from syntrace.analysis.study.snapshot import Snapshot


def influence(
    snapshot: Snapshot,
    *,
    part: Literal["links", "matrix", "factors", "choices"],
    test: Test | None = None,
) -> Plot:
    result = current_result(snapshot, INFLUENCE)
    note, test = simulated_note(result.simulated), test or TESTS[0]
    if part == "choices":
        return influence_plots.choices_plot(result, note)
    if part == "matrix":
        return influence_plots.matrix_plot(result, [test], note)
    space = space_of(snapshot.standing, snapshot.study.compared[0].epoch)
    maps = factor_maps(result, space, snapshot.progress)
    if part == "factors":
        return influence_plots.factors_plot(result, maps, note)
    return influence_plots.links_plot(result, maps, test, note, None)
