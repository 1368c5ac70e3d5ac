"""Units' weights in the report."""

from collections.abc import Sequence

from syntrace.analysis.analyses.agreement.focus import Focus
from syntrace.analysis.analyses.connections.live import set_gate_weights, set_verb_weights
from syntrace.analysis.analyses.connections.plots import (
    NAMED,
    gates_plot,
    separation_plot,
    verbs_plot,
)
from syntrace.analysis.analyses.lstm.conditions import NUMBER_COLOURS
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.language_model import unit_list, unit_numbers
from syntrace.analysis.models.lstm.activity import GATES
from syntrace.analysis.models.lstm.connections import OUTLIER_Z, GateWeights, VerbWeights
from syntrace.analysis.plots.description import joined
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet


def add_connections(section: Section, focus: Focus, progress: Progress) -> None:
    verbs = set_verb_weights(focus.lstm.source, focus.items, progress)
    into = set_gate_weights(focus.lstm.source, focus.items, progress)
    why = focus.why or "No unit is pinned, so this is the one that best separates the verbs."
    gates = [into(unit) for unit in unit_numbers(focus.units) or verbs.ranking[:1]]
    section.exhibits += [_verbs(focus, verbs), _gates(gates, why)]
    section.methods.append(
        "Weights into a gate were multiplied by the sender's largest absolute hidden state in the "
        f'set "{focus.task}", and standardised within the gate.'
    )
    if unknown := ", ".join(verbs.unknown_verbs):
        section.exclusions.append(f"The output weights leave out these unknown verbs: {unknown}.")


def _verbs(focus: Focus, verbs: VerbWeights) -> Exhibit:
    best = verbs.ranking[:NAMED]
    shown = list(
        dict.fromkeys([*(unit for unit in unit_numbers(focus.units) if unit in verbs.units), *best])
    )

    forms = verbs.singular_verbs, verbs.plural_verbs
    weights = [
        [unit, number, verb, weight]
        for unit in shown
        for number, names, own in zip(NUMBER_COLOURS, forms, verbs.of(unit), strict=True)
        for verb, weight in zip(names, own, strict=True)
    ]
    separations = list(zip(verbs.units, verbs.separation, strict=True))
    sheets = [
        Sheet("separation", ("unit", "separation"), separations),
        Sheet("weights", ("unit", "number", "verb", "weight"), weights),
    ]
    caption = (
        "Left: how far each unit's weights part the plural from the singular verbs of the set "
        f'"{focus.task}", in pooled SDs; the {len(best)} furthest are numbered. Right: one point '
        "per verb, for those and the units of the traces. Only the last layer reaches the verbs."
    )
    left, right = separation_plot(verbs), verbs_plot(verbs, shown)
    plot = joined("Weights out to the verbs", {(0, 0): left, (0, 1): right}, 2.6)
    return Exhibit(plot.title, caption, sheets, plot=plot)


def _gates(units: Sequence[GateWeights], why: str) -> Exhibit:
    rows = [
        [own.unit, gate, *numbers]
        for own in units
        for at, gate in enumerate(GATES)
        for numbers in zip(own.senders, own.weights[at], own.scaled[at], own.z[at], strict=True)
    ]
    sheet = Sheet("weights", ("unit", "gate", "sender", "weight", "scaled", "z"), rows)
    caption = (
        "Each weight is scaled by its sender's peak activity. The senders are the unit's own layer "
        f"and any layer below. Up to {NAMED} beyond {OUTLIER_Z:g} SD (dotted) are numbered; this "
        f"describes them and is not a test. {why}"
    )
    names = unit_list(own.unit for own in units)
    title = f"Weights into the gates of {'units' if len(units) > 1 else 'unit'} {names}"
    return Exhibit(title, caption, [sheet], plot=gates_plot(title, units, len(GATES), NAMED))
