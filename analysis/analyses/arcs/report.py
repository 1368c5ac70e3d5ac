"""The distance probes and how well they do, where a measure or a saved figure rests on them."""

from syntrace.analysis.analyses.measures.tree import TreeMeasure
from syntrace.analysis.analyses.measures.word_measure import WORD_MEASURE
from syntrace.analysis.analyses.probes.plots import uuas_plot
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.depth_table import layers_around
from syntrace.analysis.models.transformer.distance_probes import DistanceCard
from syntrace.analysis.models.transformer.probes import ProbeCard
from syntrace.analysis.models.transformer.scoring import LONGEST, SHORTEST
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Departure, Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def arcs_section(section: Section, _: ResultStore, standing: StudyStatus, __: Progress) -> None:
    study = standing.study
    settings = [task.settings for task, _ in current(standing, WORD_MEASURE)]
    plots = [panel.plot for figure in study.figures for panel in figure.panels]
    places = [(each.layer, each.neighbours) for each in settings if isinstance(each, TreeMeasure)]
    drawn = [each.options for each in plots if each.kind == "arcs"]
    if not (places or drawn):
        return
    with section.attempting("The distance probes' scores"):
        probes = study.bert_source.probes()
        card, distances = probes.card, probes.for_arcs()
        places += [(each.get("layer", 0), each.get("neighbours", 0)) for each in drawn]
        used = {layer for place in places for layer in layers_around(len(probes.maps), *place)}
        section.exhibits.append(_scores(card, distances.card, sorted(used)))
        section.methods.append(
            f"Distances in the dependency tree were read from {card.model} by structural probes of "
            f"rank {distances.card.settings.get('rank', 0):g} (digest {distances.digest}), trained "
            f"on {card.trained_on} under an L1 loss in which each pair of words was weighted by "
            f"one over its true distance. They were scored on the sentences of {SHORTEST} to "
            f"{LONGEST} words in {card.scored_on}, by the share of true undirected arcs in the "
            "minimum spanning tree, punctuation aside (UUAS). Training and scoring used whole "
            "sentences, and the same probes were applied to unfinished ones."
        )
        section.references.append(references.HEWITT)
        section.departures += [
            Departure("Distance probes' treebank", card.trained_on, "Penn Treebank"),
            Departure("Distance probes' loss", "near pairs count more", "all pairs count alike"),
        ]


def _scores(card: ProbeCard, distances: DistanceCard, used: list[int]) -> Exhibit:
    control, best = distances.random, distances.best_layer
    series = {"Probes": distances.uuas, "Random weights": control.uuas if control else ()}
    rows: list[list[object]] = [
        [n, *score] for n, own in series.items() for score in enumerate(own)
    ]
    rows.append(["Chain of adjacent words", "", distances.chain])
    caption = (
        f"The best layer is {best}, with UUAS {distances.uuas[best]:.3f} on the sentences that "
        f"chose it ({card.scored_on}). Joining each word to the next gives {distances.chain:.3f}."
    )
    if used and used != [best]:
        scores = ", ".join(f"{distances.uuas[layer]:.3f} in layer {layer}" for layer in used)
        caption += f" In the layers that this study used, UUAS is {scores}."
    if control:
        caption += (
            f" The probes on random weights had {control.trained:,} sentences, and were scored "
            f"on {control.scored:,}."
        )
    plot = uuas_plot(card.model, distances)
    sheet = Sheet("scores", ("predictor", "layer", "uuas"), rows)
    return Exhibit(plot.title, caption, [sheet], plot=plot)
