"""BERT's probes, and what the study's cache of depths shows. No model is ever loaded."""

import numpy as np
from matplotlib.figure import Figure

from syntrace.analysis.analyses.bert.constraints_report import add_correlations
from syntrace.analysis.analyses.bert.depths_report import depth_exhibits
from syntrace.analysis.analyses.bert.landmarks import LandmarkTest, measure_landmarks
from syntrace.analysis.analyses.bert.report_view import BertView, bert_view, heard_axis
from syntrace.analysis.analyses.bert.views import OVER_SETS, PROBE_SCORES
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.transformer.probes import ProbeCard
from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE
from syntrace.analysis.plots.drawing import brief, colour, legend
from syntrace.analysis.stats.condition_tests import TEST_WORDING, summarise
from syntrace.analysis.stats.correlation import median
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Departure, Exhibit, Section, Sheet
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_PUBLISHED_MODEL = "bert-large-cased"


def bert_section(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    study = standing.study
    if not any(item.roles for item in study.items.analysed()):
        return
    probes = study.bert_source.probes()
    card, view = probes.card, bert_view(store, study, probes)
    if isinstance(view, str) and not study.depth_measures:  # BERT has no part in this study
        return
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
    if isinstance(view, str):
        section.missing.append(f"BERT's depths and their correlations: {view}")
    else:
        layers.append(view.where)
        section.exhibits += [*depth_exhibits(view), _trajectories(view)]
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
        add_correlations(section, view, study, progress)
    if layers:
        used = ", ".join(dict.fromkeys(layers))
        section.departures.append(Departure("BERT's layers", used, "each of layers 12 to 16"))


def _scores(card: ProbeCard) -> Exhibit:
    series = {"Probes": card.scores, "Random weights": card.random.scores if card.random else ()}

    def draw(figure: Figure) -> None:
        for axes, (score, title) in zip(figure.subplots(1, 2), PROBE_SCORES.items(), strict=True):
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


def _trajectories(view: BertView) -> Exhibit:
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
            axes.set(
                title=brief(roles[part]), ylabel="Median depth" * (not part), **heard_axis(view)
            )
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


def _add_distances(section: Section, view: BertView) -> None:
    names, conditions = [reading.name for reading in view.geometry.readings], view.conditions
    found = measure_landmarks(
        view.table, view.geometry, view.roles, view.layer, conditions, view.sets
    )
    means, rows = np.empty((len(names), len(conditions), len(view.stops), 3)), []
    for place, name in enumerate(names):
        for at, stop in enumerate(view.stops):
            for index, (condition, own) in enumerate(conditions.items()):
                summary = summarise(found.distances[place, at, own], view.sets[own])
                means[place, index, at] = summary
                rows.append([name, stop, condition, *summary])

    def draw(figure: Figure) -> None:
        for place, axes in enumerate(figure.subplots(1, len(names), squeeze=False)[0]):
            for index, condition in enumerate(conditions):
                _, mean, sem = means[place, index].T
                look = {"fmt": "o-", "color": colour(index), "capsize": 2, "label": condition}
                axes.errorbar(range(len(mean)), mean, sem, **look)
            distance = f"{view.geometry.metric.capitalize()} distance"
            axes.set(title=f"To {brief(names[place])}", ylabel=distance, **heard_axis(view))
        legend(axes)

    sheets = [
        Sheet("means", ("landmark", "heard", "condition", "n", "mean", "sem"), rows),
        Sheet("tests", ("landmark", *LandmarkTest._fields[1:]), [*map(list, found.tests)]),
    ]
    title, caption = f"Distance to each landmark, {view.where}", f"Mean ± SEM {OVER_SETS}."
    section.exhibits.append(Exhibit(title, caption, sheets, draw, 2.6))
    section.methods.append(_test_methods(found.tests))
    section.tests.append(
        f"Landmark distances: {counted(len(found.tests), 'two-tailed t-test')}, with Holm's "
        "correction across them all."
    )


def _test_methods(tests: list[LandmarkTest]) -> str:
    used = []
    for name, wording in TEST_WORDING.items():
        if counts := sorted({test.n for test in tests if test.test == name}):
            span = " to ".join(f"{n:,}" for n in dict.fromkeys([counts[0], counts[-1]]))
            used.append(f"{wording} (n = {span} sets)")
    compared = f" Conditions were compared by {' or '.join(used)}." if used else ""
    return (
        "Distances were averaged within each set and condition, and an item with no set counted "
        f"as one.{compared} Each change from one word earlier was tested against zero over "
        "the sets."
    )
