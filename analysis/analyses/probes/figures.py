"""Its plots in a saved figure, made again from the study as it is now."""

from syntrace.analysis.analyses.probes.plots import scores_plot, uuas_plot
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def probe_scores(snapshot: Snapshot) -> Plot:
    return scores_plot(snapshot.study.bert_source.probes().card)


def arc_scores(snapshot: Snapshot) -> Plot:
    probes = snapshot.study.bert_source.probes()
    return uuas_plot(probes.card.model, probes.for_arcs().card)
