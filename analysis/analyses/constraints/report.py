"""The items' constraints, and their correlations with BERT's depths."""

from dataclasses import replace

import numpy as np

from syntrace.analysis.analyses.bert.constraints import ItemConstraints, item_constraints
from syntrace.analysis.analyses.bert.state import FROM_CONTINUATIONS
from syntrace.analysis.analyses.constraints import plots
from syntrace.analysis.analyses.constraints.correlations import (
    COLUMNS,
    USUAL_VARIABLE,
    Comparison,
    Variables,
    compare,
)
from syntrace.analysis.analyses.depths.view import DepthView, report_view
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.transformer.quantities import Quantity
from syntrace.analysis.plots.description import joined
from syntrace.analysis.stimuli.constraints.indices import Ratio
from syntrace.analysis.study.report_parts import Departure, Exhibit, Finding, Section, Sheet
from syntrace.analysis.study.settings_in_words import departures_of
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_CONTINUED = (
    'Those marked "(continuations)" took their shares and transitivity from continuations of the '
    "sentences instead. "
)


def constraints_section(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    if isinstance(view := report_view(store, standing.study), str):
        return
    study, bert, settings = view.study, view.study.bert, view.study.bert.correlation
    by_id = {row.id: row for row in item_constraints(study)}
    constraints = [by_id[item] for item in view.items.ids]
    every = {n: np.array([row.values[n] for row in constraints]) for n in study.constraint_names}
    if not (variables := {n: values for n, values in every.items() if np.isfinite(values).any()}):
        section.missing.append("BERT's correlations: no item has a value of any constraint.")
        return
    section.exhibits.append(_constraints(view, variables, constraints, bert.constraints.rare))
    quantities = [Quantity("word", view.geometry.roles[-1])]
    quantities += [Quantity("mismatch", reading.name) for reading in view.geometry.readings]
    compared = [
        compare(view, q, variables, part, view.stops) for q, part in progress.each(quantities)
    ]
    rows = [row for each in compared for row in each.rows()]
    caption = (
        f"A dot marks a false discovery rate below {settings.rate:g} across layers; words and "
        "constraints are not corrected for. Grey is undefined. The table has every layer."
    )
    plot = plots.overview_plot(view, compared)
    exhibit = Exhibit(plot.title, caption, [Sheet("all", COLUMNS, rows)], plot=plot)
    section.exhibits.append(exhibit)
    passed = sum(float(row[COLUMNS.index("q_across_layers")]) < settings.rate for row in rows)
    text = (
        f"Of {counted(len(rows), 'correlation')} between BERT's depths and the constraints, "
        f"{passed:,} passed a false discovery rate of {settings.rate:g} across layers. Words and "
        "constraints are not corrected for, so some may pass by chance."
    )
    section.findings.append(Finding(text, exhibit))
    section.exhibits.append(_by_layer(view, compared[0], settings.rate))
    origin = "10 million words of Wikipedia, model-labelled by spaCy"
    if bert.counts:
        origin = bert.counts_origin or bert.counts.name
    continued = _CONTINUED if any(name in FROM_CONTINUATIONS for name in variables) else ""
    *others, last = (each.name for each in compared)
    measures = f"{', '.join(others)} and {last}" if others else last
    section.methods.append(
        f"Constraints on {bert.constraints.noun} and {bert.constraints.verb} came from {origin}, "
        f"with 0.5 added to each count; passives were {bert.constraints.passives}. "
        f"{continued}Each was correlated with {measures} (Spearman; "
        f"two-sided p from {settings.permutations:,} shuffles, seed {settings.seed}). Whole sets "
        "changed places with others of their size, and items within each set."
    )
    for name, values in variables.items():
        if blank := int(np.isnan(values).sum()):
            section.exclusions.append(f"{name} is blank for {counted(blank, 'item')}.")
    counts = Departure("Counts", origin, "role labels on 3.4 billion words")
    # Before the layers that were used, which hold for these too and close the section's list.
    section.departures[-1:-1] = [counts, *departures_of("Correlations", settings)]
    section.tests.append(
        f"Correlations: {counted(len(rows), 'test')}, with the false discovery rate held at "
        f"{settings.rate:g} across layers only."
    )


def _constraints(
    view: DepthView, variables: Variables, found: list[ItemConstraints], rare: int
) -> Exhibit:
    def behind(ratio: Ratio) -> list[str]:
        return [ratio.lemma, "yes" if ratio.is_rare(rare) else "no"]

    rows = view.rows(
        [*behind(c.noun), *behind(c.verb), *map(c.values.get, variables)] for c in found
    )
    columns = ("id", "condition", "noun", "noun_is_rare", "verb", "verb_is_rare", *variables)
    caption = (
        "Each point is an item, and each line a median. The table has the values before any "
        f"logarithm, and marks the words that were counted fewer than {rare:,} times."
    )
    plot = plots.constraints_plot(view, variables)
    return Exhibit(plot.title, caption, [Sheet("items", columns, rows)], plot=plot)


def _by_layer(view: DepthView, compared: Comparison, rate: float) -> Exhibit:
    name = USUAL_VARIABLE if USUAL_VARIABLE in compared.variables else compared.others[0]
    view, last = replace(view, heard=compared.stops[-1]), compared.found[name][-1]
    left, right = plots.layers_plot(view, compared, name), plots.scatter_plot(view, compared, name)
    right.all_axes[0].heading = f"At {view.heard}, {view.where}"
    title = f"{compared.name} and {name}, by layer"
    plot = joined(title, {(0, 0): left, (0, 1): right}, 2.6, (1.7, 1))
    maps = [row for row in compared.rows() if row[COLUMNS.index("variable")] == name]
    points = view.rows(zip(compared.variables[name], compared.values[-1][view.layer], strict=True))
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
    return Exhibit(title, caption, sheets, plot=plot)
