"""The traces of chosen units, and the decoding of layers, in the report."""

from syntrace.analysis.analyses.heads.steps import HEAD_SWEEP, HeadSweep
from syntrace.analysis.analyses.lstm.conditions import alignment_note, key_for
from syntrace.analysis.analyses.units.inputs import analysed_items
from syntrace.analysis.analyses.units.names import UnitName, named_units, names_in
from syntrace.analysis.analyses.units.state import UnitsStudy
from syntrace.analysis.analyses.watching import layers, traces
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.decoding import FOLDS, PENALTY
from syntrace.analysis.models.units.layout import HEAD
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_TOP_HEADS = 3


def watching_section(
    section: Section, store: ResultStore, standing: StudyStatus[UnitsStudy], progress: Progress
) -> None:
    own, items = standing.study.shown_transformer, analysed_items(standing.study)
    if not (own and items.items):
        return
    sweeps = [store.read(record.key, HeadSweep) for _, record in current(standing, HEAD_SWEEP)]
    names: list[UnitName] = [*own.pinned] or [
        name for swept in sweeps for name in names_in(swept, swept.ranking[:_TOP_HEADS])
    ]
    with section.attempting(f"The traces and the decoding of {own.title}"):
        model = own.opened_here(progress)
        if names:
            found = traces.watch_set(model, items, named_units(model, names), progress.part(0, 0.3))
            why = "those pinned in the study" if own.pinned else "the sweep's top heads"
            _add_traces(section, found, f"{alignment_note(items)}The units are {why}.")
        if items.aligned.numbered.items:
            decoded = layers.decode_layers(model, items, 1, progress.part(0.3, 1))
            _add_layers(section, decoded, alignment_note(items))


def _add_traces(section: Section, found: traces.Watched, remark: str) -> None:
    plot = traces.watched_plot(found, found.word_in_view(None))
    caption = (
        f"The intact model; the words are one item's. {remark} {key_for(found.conditions.tolist())}"
    )
    sheet = Sheet("traces", traces.COLUMNS, traces.watched_rows(found))
    section.exhibits.append(Exhibit(plot.title, caption.strip(), [sheet], plot=plot))
    methods = (
        f"Units were read at each word's last piece in {counted(len(found.conditions), 'item')} "
        f'of "{found.task}", and averaged by condition.'
    )
    if any(unit.kind == HEAD for unit in found.values):
        methods += " A head's attention to a word was summed over that word's pieces."
    section.methods.append(methods)


def _add_layers(section: Section, found: layers.LayerDecoding, remark: str) -> None:
    plot = layers.layers_plot(found, None)
    caption = (
        "Held-out AUC in the intact model, trained and tested at the same word; 0.5 is chance. "
        f"{remark}The words are one item's. The table has every pair of words."
    )
    sheet = Sheet("layers", layers.COLUMNS, found.rows)
    section.exhibits.append(Exhibit(plot.title, caption, [sheet], plot=plot))
    section.methods.append(
        "The subject's number was decoded from the residual stream after each layer in "
        f"{counted(len(found.items.items), 'item')}, by a ridge classifier on standardised values "
        f"(penalty {PENALTY:g} per sentence). The AUC is the mean of up to {FOLDS} folds (seed 0), "
        "each of which held out whole subject nouns, in both numbers, where the items allowed."
    )
