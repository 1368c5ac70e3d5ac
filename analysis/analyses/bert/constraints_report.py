"""The items' constraints, and their correlations with BERT's depths."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from syntrace.analysis.analyses.bert.constraints import ItemConstraints, item_constraints
from syntrace.analysis.analyses.bert.correlations import (
    COLUMNS,
    Comparison,
    compare,
    comparison_rows,
)
from syntrace.analysis.analyses.bert.report_view import BertView
from syntrace.analysis.analyses.bert.state import FROM_CONTINUATIONS, BertStudy
from syntrace.analysis.analyses.bert.views import USUAL_VARIABLE, is_ratio
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.transformer.quantities import Quantity
from syntrace.analysis.plots.drawing import brief, colour, heat_map, legend, strips
from syntrace.analysis.stimuli.constraints.indices import Ratio
from syntrace.analysis.study.report_parts import Departure, Exhibit, Section, Sheet
from syntrace.analysis.study.settings_in_words import departures_of

_ACROSS = 4
_CONTINUED = (
    'Those marked "(continuations)" took their shares and transitivity from continuations of the '
    "sentences instead. "
)


def add_correlations(
    section: Section, view: BertView, study: BertStudy, progress: Progress
) -> None:
    bert, table, settings = study.bert, view.table, study.bert.correlation
    constraints = item_constraints(study)
    by_id = {row.id: row.values for row in constraints}
    every = {
        name: np.array([by_id[sentence.id][name] for sentence in table.sentences])
        for name in bert.constraint_names(study.items.role_names)
    }
    if not (variables := {n: values for n, values in every.items() if np.isfinite(values).any()}):
        section.missing.append("BERT's correlations: no item has a value of any constraint.")
        return
    section.exhibits.append(_constraints(view, variables, constraints, bert.constraints.rare))
    quantities = [Quantity("word", view.geometry.roles[-1])]
    quantities += [Quantity("mismatch", reading.name) for reading in view.geometry.readings]
    compared = [
        compare(quantity, view.stops, table, view.geometry, variables, view.sets, settings, part)
        for quantity, part in progress.each(quantities)
    ]

    def draw(figure: Figure) -> None:
        plots = figure.subplots(1, len(compared), sharey=True, squeeze=False)[0]
        maps = [
            np.array([[(c.rho, c.q) for c in by] for by in each.found.values()])[..., view.layer]
            for each in compared
        ]
        reach = max(0.3, *(np.abs(np.nan_to_num(own[..., 0])).max() for own in maps))
        for axes, each, own in zip(plots, compared, maps, strict=True):
            rho, passed = own[..., 0], own[..., 1] < settings.rate
            image = heat_map(axes, rho, each.stops, list(variables), (-reach, reach), passed)
            axes.set(title=brief(each.name, 24), xlabel="Heard up to")
            axes.tick_params(labelsize=7)
        figure.colorbar(image, ax=plots, label="Spearman ρ")

    rows = [row for each in compared for row in comparison_rows(each)]
    caption = (
        f"A dot marks a false discovery rate below {settings.rate:g} across layers; words and "
        "constraints are not corrected for. Grey is undefined. The table has every layer."
    )
    title, sheets = f"Correlations with constraints, {view.where}", [Sheet("all", COLUMNS, rows)]
    section.exhibits.append(Exhibit(title, caption, sheets, draw, 1.3 + 0.2 * len(variables)))
    section.exhibits.append(_by_layer(view, compared[0], variables, settings.rate))
    origin = bert.counts_origin or (bert.counts.name if bert.counts else "")
    origin = origin if bert.counts else "10 million words of Wikipedia, model-labelled by spaCy"
    section.methods.append(
        f"Constraints on {bert.constraints.noun} and {bert.constraints.verb} came from {origin}, "
        f"with 0.5 added to each count; passives were {bert.constraints.passives}. "
        + _CONTINUED
        * any(name in FROM_CONTINUATIONS for name in variables)
        + f"Each was correlated with {_joined([each.name for each in compared])} (Spearman; "
        f"two-sided p from {settings.permutations:,} shuffles, seed {settings.seed}). Whole sets "
        "changed places with others of their size, and items within each set."
    )
    for name, values in variables.items():
        if blank := int(np.isnan(values).sum()):
            section.exclusions.append(f"{name} is blank for {counted(blank, 'item')}.")
    section.departures.append(Departure("Counts", origin, "role labels on 3.4 billion words"))
    section.departures += departures_of("Correlations", settings)
    section.tests.append(
        f"Correlations: {counted(len(rows), 'test')}, with the false discovery rate held at "
        f"{settings.rate:g} across layers only."
    )


def _constraints(
    view: BertView, variables: dict[str, np.ndarray], found: list[ItemConstraints], rare: int
) -> Exhibit:
    down, by_id = math.ceil(len(variables) / _ACROSS), {row.id: row for row in found}

    def draw(figure: Figure) -> None:
        for place, (name, values) in enumerate(variables.items(), 1):
            axes, ratio = figure.add_subplot(down, _ACROSS, place), is_ratio(name, values)
            strips(axes, (np.log10(values) if ratio else values)[:, None], view.conditions)
            axes.set(title=name.replace(" (", "\n("), xticks=[])
            axes.set_ylabel("log₁₀ value" if ratio else "Value")
        legend(axes)

    def behind(ratio: Ratio) -> list[str]:
        return [ratio.lemma, "yes" if ratio.is_rare(rare) else "no"]

    rows = [
        [s.id, s.condition, *behind(by_id[s.id].noun), *behind(by_id[s.id].verb), *own]
        for s, *own in zip(view.table.sentences, *variables.values(), strict=True)
    ]
    columns = ("id", "condition", "noun", "noun_is_rare", "verb", "verb_is_rare", *variables)
    caption = (
        "Each point is an item, and each line a median. The table has the values before any "
        f"logarithm, and marks the words that were counted fewer than {rare:,} times."
    )
    sheets = [Sheet("items", columns, rows)]
    return Exhibit("Constraints by condition", caption, sheets, draw, 0.6 + 1.5 * down)


def _by_layer(
    view: BertView, compared: Comparison, variables: dict[str, np.ndarray], rate: float
) -> Exhibit:
    name = USUAL_VARIABLE if USUAL_VARIABLE in variables else next(iter(variables))
    found, x, y = compared.found[name], variables[name], compared.values[-1][view.layer]
    rho, q = np.array([c.rho for c in found]), np.array([c.q for c in found])
    stop, last = compared.stops[-1], found[-1]

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2, width_ratios=(1.7, 1))
        reach, layers = max(0.3, np.abs(np.nan_to_num(rho)).max()), range(rho.shape[1])
        names = [str(layer) * (layer % 2 == 0) for layer in layers]
        image = heat_map(left, rho, names, compared.stops, (-reach, reach), q < rate)
        left.set(xlabel="Layer (0 is the embedding)", ylabel="Heard up to")
        figure.colorbar(image, label="Spearman ρ", pad=0.02)
        across, scale = (np.log10(x), "log₁₀ ") if is_ratio(name, x) else (x, "")
        for at, (condition, own) in enumerate(view.conditions.items()):
            right.plot(across[own], y[own], "o", c=colour(at), alpha=0.6, mew=0, label=condition)
        right.set(title=f"At {brief(stop, 10)}, {view.where}", xlabel=scale + name)
        right.set_ylabel(brief(compared.name))
        legend(right)

    maps = [row for row in comparison_rows(compared) if row[COLUMNS.index("variable")] == name]
    points = [[s.id, s.condition, *own] for s, *own in zip(view.table.sentences, x, y, strict=True)]
    sheets = [
        Sheet("layers", COLUMNS, maps),
        Sheet("items", ("id", "condition", name, compared.name), points),
    ]
    figures = f"ρ = {last.rho[view.layer]:.2f}, p = {last.p[view.layer]:.2g}, {last.sample}"
    caption = (
        "One pair from the figure before, taken by default and not for its size. "
        f"Left: a dot marks a false discovery rate below {rate:g} across layers. Right: one "
        f"point per item; {figures if np.isfinite(last.rho[view.layer]) else 'ρ is undefined'}."
    )
    return Exhibit(f"{compared.name} and {name}, by layer", caption, sheets, draw, 2.6)


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
