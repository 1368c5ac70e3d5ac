"""BERT's probes, and what the study's cache of depths shows. No model is ever loaded."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from syntrace.analysis.bert.depth_table import DepthTable, every_stop, prefixes_at
from syntrace.analysis.bert.prefix_cache import PrefixCache
from syntrace.analysis.bert.probes import ProbeCard, Probes
from syntrace.analysis.bert.quantities import Geometry, Quantity
from syntrace.analysis.correlation import condition_tests, median, summarise
from syntrace.analysis.progress import Progress
from syntrace.analysis.report import references
from syntrace.analysis.report.drawing import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    brief,
    colour,
    heat_map,
    legend,
)
from syntrace.analysis.report.parts import Departure, Exhibit, Section, Sheet
from syntrace.analysis.report.settings import departures_of
from syntrace.analysis.report.stimuli import conditions_of
from syntrace.analysis.study.constraints import item_constraints
from syntrace.analysis.study.correlations import COLUMNS, compare, comparison_rows
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.wording import counted

_PUBLISHED_MODEL = "bert-large-cased"


@dataclass(frozen=True)
class _View:
    table: DepthTable
    geometry: Geometry
    stops: list[str]
    conditions: dict[str, np.ndarray]
    layer: int
    where: str  # the layer, in words


def bert_section(store: ResultStore, study: Study, progress: Progress) -> Section:
    section = Section("BERT")
    if not any(item.roles for item in study.items.analysed()):
        return section
    probes = study.bert_source.probes()
    card = probes.card
    section.exhibits.append(_scores(card))
    section.methods.append(
        f"Parse depths were read from {card.model} by structural probes (digest {probes.digest}) "
        f"trained on {card.trained_on} and scored on {card.scored_on}."
    )
    section.references += [references.HEWITT, references.LYU]
    section.departures.append(Departure("Probes' treebank", card.trained_on, "Penn Treebank"))
    if card.model.split("/")[-1] != _PUBLISHED_MODEL:
        section.departures.append(Departure("Model", card.model, _PUBLISHED_MODEL))
    layers = [measure.layers for measure in study.depth_measures]
    if isinstance(view := _view(store, study, probes), str):
        section.missing.append(f"BERT's trajectories, distances and correlations: {view}")
    else:
        layers.append(view.where)
        section.exhibits.append(_trajectories(view))
        section.methods.append(
            f"Each beginning of a sentence was encoded on its own. Trajectories are the depths of "
            f"{', '.join(view.geometry.roles)} in {view.where}, and distances to landmarks are "
            f"{view.geometry.metric}."
        )
        points = view.table.of_roles(view.geometry.roles, view.stops[-1])[view.layer]
        lacking = {item.id for item in study.items.analysed()} - {
            s.id for s, p in zip(view.table.sentences, points, strict=True) if np.isfinite(p).all()
        }
        if lacking:
            section.exclusions.append(
                f"Left out wherever a role is needed and missing: {', '.join(sorted(lacking))}."
            )
        if view.geometry.readings:
            _add_distances(section, view)
        _add_correlations(section, view, study, progress)
    if layers:
        used = ", ".join(dict.fromkeys(layers))
        section.departures.append(Departure("BERT's layers", used, "each of layers 12 to 16"))
    return section


def _view(store: ResultStore, study: Study, probes: Probes) -> _View | str:
    """Or else why there is none."""
    roles, geometry = list(study.items.role_names), study.bert.geometry(probes.card.scheme)
    if absent := [role for role in geometry.roles if role not in roles]:
        return f"no item has {', '.join(absent)}. Choose other axes in the Trajectories panel."
    first = max(map(roles.index, geometry.roles))
    stops = roles[first : max(first, roles.index("MV")) + 1 if "MV" in roles else None]
    items = [item for item in study.items.analysed() if item.roles]
    prefixes = prefixes_at(items, every_stop(stops))
    known = PrefixCache(store.cache, probes).read(prefixes)
    if len(known) < len(prefixes):
        return "BERT has yet to read these sentences. Open the BERT workspace, and let it."
    # The layer in view is not saved, so the study's measures stand for the user's choice.
    count = len(probes.maps)
    used = Counter((m.layer, m.neighbours) for m in study.depth_measures if m.layer < count)
    layer, neighbours = max(used, key=used.__getitem__, default=(probes.card.best_layer, 0))
    table = DepthTable(items, count, {words: d.astype(float) for words, d in known.items()})
    where = f"layer {layer}" + f" ± {neighbours}" * bool(neighbours)
    conditions = conditions_of(items, study.items.analysed())
    return _View(table.smoothed(neighbours), geometry, stops, conditions, layer, where)


def _scores(card: ProbeCard) -> Exhibit:
    series = {"Probes": card.scores, "Random weights": card.random.scores if card.random else ()}

    def draw(figure: Figure) -> None:
        titles = {"root_accuracy": "Root accuracy", "spearman": "Spearman ρ with true depth"}
        for axes, (score, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
            for (name, own), ink in zip(series.items(), (BLUE, ORANGE), strict=True):
                if own:
                    axes.plot([getattr(s, score) for s in own], "o-", color=ink, label=name)
            if card.position:
                level = getattr(card.position, score)
                axes.axhline(level, color=GREY, ls="--", label="Word position alone")
            axes.set(xlabel="Layer (0 is the embedding)", ylabel=title)
            axes.set_ylim(min(0, axes.get_ylim()[0]), 1)
        legend(axes)

    rows = [[n, s.layer, s.root_accuracy, s.spearman] for n, own in series.items() for s in own]
    if card.position:
        rows.append(
            ["Word position alone", "", card.position.root_accuracy, card.position.spearman]
        )
    best = card.scores[card.best_layer]
    caption = (
        f"The best layer is {best.layer}, with root accuracy {best.root_accuracy:.3f} and Spearman "
        f"ρ {best.spearman:.3f} on the sentences that chose it ({card.scored_on})."
    )
    if control := card.random:
        caption += (
            f" The probes on random weights had {control.trained:,} sentences, and were scored "
            f"on {control.scored:,}."
        )
    sheet = Sheet("scores", ("predictor", "layer", "root_accuracy", "spearman"), rows)
    return Exhibit(f"Depth probes of {card.model}", caption, [sheet], draw, 2.6)


def _heard(view: _View) -> dict[str, object]:
    labels = [brief(stop, 8) for stop in view.stops]
    return {"xticks": range(len(labels)), "xticklabels": labels, "xlabel": "Heard up to"}


def _trajectories(view: _View) -> Exhibit:
    table, geometry, roles = view.table, view.geometry, view.geometry.roles
    points = np.array([table.of_roles(roles, stop)[view.layer] for stop in view.stops])
    medians = {name: median(points[:, rows], axis=1) for name, rows in view.conditions.items()}
    landmarks = {
        reading.name: median(geometry.landmarks(table, reading.name))
        for reading in geometry.readings
    }

    def draw(figure: Figure) -> None:
        for part, axes in enumerate(figure.subplots(1, len(roles), sharey=True)):
            for at, (name, course) in enumerate(medians.items()):
                axes.plot(course[:, part], "o-", color=colour(at), label=name)
            for at, (name, depths) in enumerate(landmarks.items()):
                dashes = (0, (1 + 4 * at, 3))
                axes.axhline(depths[part], color=INK, lw=0.8, ls=dashes, label=f"{name} landmark")
            axes.set(title=brief(roles[part]), ylabel="Median depth" * (not part), **_heard(view))
        legend(axes)

    columns = ("heard", *(f"{role} depth" for role in roles))
    middle = [[n, s, *m[at]] for n, m in medians.items() for at, s in enumerate(view.stops)]
    middle += [[f"{name} landmark", "", *depths] for name, depths in landmarks.items()]
    each = [
        [sentence.id, sentence.condition, stop, *points[at, row]]
        for row, sentence in enumerate(table.sentences)
        for at, stop in enumerate(view.stops)
    ]
    sheets = [
        Sheet("medians", ("condition", *columns), middle),
        Sheet("items", ("id", "condition", *columns), each),
    ]
    caption = "Each word's depth as later words arrive, beside its depth in each reading."
    return Exhibit(f"Trajectories, {view.where}", caption, sheets, draw, 2.6)


def _add_distances(section: Section, view: _View) -> None:
    names, conditions = [reading.name for reading in view.geometry.readings], view.conditions
    means = np.empty((len(names), len(conditions), len(view.stops), 3))
    rows, tests = [], []
    for place, name in enumerate(names):
        for at, stop in enumerate(view.stops):
            values, changes = (
                quantity.at(stop, view.table, view.geometry)[view.layer]
                for quantity in (Quantity("distance", name), Quantity("movement", name))
            )
            for index, (condition, own) in enumerate(conditions.items()):
                means[place, index, at] = summary = summarise(values[own])
                rows.append([name, stop, condition, *summary])
            found = condition_tests(values, changes, conditions)
            tests += [[name, stop, what, *test] for what, test in found.items()]

    def draw(figure: Figure) -> None:
        for place, axes in enumerate(figure.subplots(1, len(names), squeeze=False)[0]):
            for index, condition in enumerate(conditions):
                _, mean, sem = means[place, index].T
                look = {"fmt": "o-", "color": colour(index), "capsize": 2, "label": condition}
                axes.errorbar(range(len(mean)), mean, sem, **look)
            distance = f"{view.geometry.metric.capitalize()} distance"
            axes.set(title=f"To {brief(names[place])}", ylabel=distance, **_heard(view))
        legend(axes)

    sheets = [
        Sheet("means", ("landmark", "heard", "condition", "n", "mean", "sem"), rows),
        Sheet("tests", ("landmark", "heard", "comparison", "difference", "t", "df", "p"), tests),
    ]
    title, caption = f"Distance to each landmark, {view.where}", "Mean ± SEM over the items."
    section.exhibits.append(Exhibit(title, caption, sheets, draw, 2.6))
    section.methods.append(
        "Conditions were compared by two-sample t-tests with pooled variance, and each change "
        "from one word earlier was tested against zero."
    )
    count = counted(len(tests), "two-tailed t-test")
    section.tests.append(f"Landmark distances: {count}, uncorrected.")


def _add_correlations(section: Section, view: _View, study: Study, progress: Progress) -> None:
    bert, table, settings = study.bert, view.table, study.bert.correlation
    by_id = {row.id: row.values for row in item_constraints(study)}
    every = {
        name: np.array([by_id[sentence.id][name] for sentence in table.sentences])
        for name in bert.constraint_names(study.items.role_names)
    }
    if not (variables := {n: values for n, values in every.items() if np.isfinite(values).any()}):
        section.missing.append("BERT's correlations: no item has a value of any constraint.")
        return
    quantities = [Quantity("word", view.geometry.roles[-1])]
    quantities += [Quantity("mismatch", reading.name) for reading in view.geometry.readings]
    compared = [
        compare(quantity, view.stops, table, view.geometry, variables, settings, part)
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
    origin = bert.counts_origin or (bert.counts.name if bert.counts else "")
    origin = origin if bert.counts else "10 million words of Wikipedia, model-labelled by spaCy"
    section.methods.append(
        f"Constraints on {bert.constraints.noun} and {bert.constraints.verb} came from {origin}, "
        f"with 0.5 added to each count; passives were {bert.constraints.passives}. Each was "
        f"correlated with {_joined([each.name for each in compared])} (Spearman; two-sided p from "
        f"{settings.permutations:,} shuffles of the items, seed {settings.seed})."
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


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
