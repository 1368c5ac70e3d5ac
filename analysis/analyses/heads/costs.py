"""About how long each of a transformer's stored analyses takes on this computer's processor."""

from syntrace.analysis.analyses.units.state import TransformerState
from syntrace.analysis.models.units.layout import UnitLayout
from syntrace.analysis.models.units.source import ablation_seconds
from syntrace.analysis.stimuli.sets import AgreementSet

_PASSES_OF_A_GRADIENT = 3


def _lowest_layers(own: TransformerState, layout: UnitLayout, what: str) -> list[int]:
    """Of each lesion that is scored. Where that is not known yet, it is the likely one."""
    layers, middle = range(1, layout.layers + 1), (layout.layers + 1) // 2
    first_of_group = max(1, round((layout.layers + 1) / (len(own.ablated) + 1)))
    groups = own.random_groups.groups
    if len(own.ablated) == 1 and "H" in own.ablated[0]:  # a head drawn twice is scored once
        groups = min(groups, layout.layers * layout.heads)
    return {
        "heads": [*layers] * layout.heads,
        "neurons": [1] * _PASSES_OF_A_GRADIENT + [middle] * own.screen.best,
        "curve": [middle] * own.curve.most,
        "groups": [first_of_group] * groups,
    }[what]


def expected_seconds(
    own: TransformerState, layout: UnitLayout, items: AgreementSet, threads: int, *work: str
) -> float:
    """Each of `work` is "heads", "neurons", "curve" or "groups"."""
    lowest = [layer for what in work for layer in _lowest_layers(own, layout, what)]
    return ablation_seconds(layout, items.items, lowest, threads)
