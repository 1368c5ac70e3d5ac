"""The probes, and how well they do."""

from syntrace.analysis.analyses.depths.view import report_view
from syntrace.analysis.analyses.measures.depth import DEPTH
from syntrace.analysis.analyses.probes.plots import scores_plot
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.probes import ProbeCard
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Departure, Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_PUBLISHED_MODEL = "bert-large-cased"


def probes_section(
    section: Section, store: ResultStore, standing: StudyStatus, _: Progress
) -> None:
    if not current(standing, DEPTH) and isinstance(report_view(store, standing.study), str):
        return  # no depth has been read
    probes = standing.study.bert_source.probes()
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


def _scores(card: ProbeCard) -> Exhibit:
    series = {"Probes": card.scores, "Random weights": card.random.scores if card.random else ()}
    rows = [[n, s.layer, s.root_accuracy, s.spearman] for n, own in series.items() for s in own]
    if position := card.position:
        rows.append(["Word position alone", "", position.root_accuracy, position.spearman])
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
    plot = scores_plot(card)
    return Exhibit(plot.title, caption, [sheet], plot=plot)
