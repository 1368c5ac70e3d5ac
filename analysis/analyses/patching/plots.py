"""The share of the margin that each copy restores, as layers or units by words."""

import numpy as np

from syntrace.analysis.analyses.patching.step import PATCHING, Patched
from syntrace.analysis.analyses.units.inputs import transformer_of
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.stimuli.agreement_items import condition_label
from syntrace.analysis.study.current import current_result
from syntrace.analysis.study.snapshot import Snapshot


def condition_labels(found: Patched) -> list[str]:
    return [condition_label(each.name) for each in found.conditions]


def patching_plot(found: Patched, condition: str = "", note: str = "") -> Plot:
    """Of one condition by its label, or with none of all pairs."""
    if condition not in ("", *(labels := condition_labels(found))):
        raise InputError(f'The result no longer covers the condition "{condition}".')
    at = labels.index(condition) if condition else None
    shares, count = found.restored(at), int(np.sum(found.condition_of == at)) or len(found.own)
    where = f"{counted(count, 'pair')} of {found.conditions[0].task} {condition}".rstrip()
    plot = Plot(f"{found.model}: margin restored by one copy, {where}", note)
    plot.height = max(2.4, 1.3 + 0.17 * len(shares))
    words = [
        own if own == other else f"{own}/{other}"
        for own, other in zip(found.words, found.flipped_words, strict=True)
    ]
    down = Side("Unit" if found.units.size else "After layer (0: embedding)", found.row_names)
    largest = float(np.abs(np.nan_to_num(shares)).max())
    reach = (largest or 1) if found.units.size else max(1, largest)
    sides, limits = (Side("Copied at (one pair's words)", words), down), (-reach, reach)
    plot.heat(shares, *sides, "Share restored", limits, diverging=True, numbers="z.2f")
    return plot.known_as("patching", model=found.model, condition=condition)


def patching_figure(snapshot: Snapshot, *, model: str, condition: str) -> Plot:
    transformer_of(snapshot.study, model)
    return patching_plot(current_result(snapshot, PATCHING), condition)
