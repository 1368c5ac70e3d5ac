"""The regression of tree depth on activity, and its units beside one tree."""

from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.analyses.tree_depth.live import standardised_hidden, telling_units
from syntrace.analysis.analyses.tree_depth.plots import depth_plot, folds_plot, weights_plot
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.language_model import unit_list
from syntrace.analysis.models.lstm.syntax import DepthRegression
from syntrace.analysis.plots.axes import Cell
from syntrace.analysis.plots.description import Plot, joined
from syntrace.analysis.study.frames import from_one
from syntrace.analysis.study.report_parts import (
    Departure,
    Exhibit,
    Finding,
    Section,
    Sheet,
    current,
)
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_EXAMPLE_WORDS = 12


def tree_depth_section(
    section: Section, store: ResultStore, standing: StudyStatus[LstmStudy], progress: Progress
) -> None:
    for _, record in current(standing, SYNTAX):
        fit = store.read(record.key, DepthRegression)
        section.exhibits.append(exhibit := _regression_exhibit(fit, record.key))
        trained, untrained = fit.mean_r2
        text = (
            f"Regressing tree depth on the hidden states gave a held-out R² of {trained:.3f}, "
            f"against {untrained:.3f} in an untrained network."
        )
        if fit.warning:
            text += " The sample was not balanced, so position may stand in for depth."
        section.findings.append(Finding(text, exhibit, main=True))
        section.methods.append(f"Word frequency came from {fit.frequency_source}.")
        if unknown := ", ".join(fit.unknown_words):
            section.exclusions.append(f"The regression read these as <unk>: {unknown}.")
        if fit.warning:
            departure = Departure("Tree-depth sample", fit.warning, "balanced for position")
            section.departures.append(departure)
        with section.attempting("Activity and tree depth"):
            section.exhibits.append(_example_exhibit(standing.study, fit, progress))


def _regression_exhibit(fit: DepthRegression, key: str) -> Exhibit:
    scores = list(zip(from_one(fit.r2), fit.r2, fit.untrained_r2, fit.frequency_r2, strict=True))
    weights = list(zip(from_one(fit.z), fit.weights, fit.weight_spread, fit.z, strict=True))
    trained, untrained = fit.mean_r2
    caption = (
        f"Mean R² {trained:.3f} over {counted(len(fit.predicted), 'word')}; untrained, "
        f"{untrained:.3f}. Syntax units, whose weight lies beyond 3 SD: "
        f"{unit_list(fit.syntax_units, 20)}. {fit.warning}"
    )
    sheets = [
        Sheet("folds", ("fold", "r2", "untrained_r2", "frequency_r2"), scores),
        Sheet("weights", ("unit", "weight", "sd_over_folds", "z"), weights),
    ]
    parts: dict[Cell, Plot] = {(0, 0): folds_plot(fit), (0, 1): weights_plot(fit)}
    plot = joined("Tree depth from hidden states", parts, 2.6)
    return Exhibit(plot.title, caption, sheets, shows=[key], plot=plot)


def _example_exhibit(study: LstmStudy, fit: DepthRegression, progress: Progress) -> Exhibit:
    sentence = min(study.trees.sentences, key=lambda each: abs(len(each.words) - _EXAMPLE_WORDS))
    units, hidden = (
        telling_units(fit),
        standardised_hidden(study.lstm.source, sentence.words, progress),
    )
    rows = [
        [at + 1, word, sentence.depths[at], *(hidden[at, unit - 1] for unit in units)]
        for at, word in enumerate(sentence.words)
    ]
    names = ("position", "word", "open_nodes", *(f"unit {unit}" for unit in units))
    which = "strongest syntax units" if fit.syntax_units else "unit with the largest weight"
    caption = (
        f"The regression's {which}, standardised within one tree sentence: the first whose length "
        f"is nearest to {_EXAMPLE_WORDS} words. This is an example, and not a test."
    )
    plot = depth_plot("Activity and tree depth", sentence, hidden, units)
    return Exhibit(plot.title, caption, [Sheet("traces", names, rows)], plot=plot)
