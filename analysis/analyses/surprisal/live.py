"""What the panels, the report, figures and scripts all compute, each in one place."""

from collections.abc import Iterable, Sequence

from pydantic import NonNegativeInt

from syntrace.analysis.analyses.surprisal import curve_words, people_views
from syntrace.analysis.analyses.surprisal.choices import CurveChoices, ScatterChoices
from syntrace.analysis.analyses.surprisal.curve_plots import curves_plot, differences_plot
from syntrace.analysis.analyses.surprisal.curves import Curves, curves_of
from syntrace.analysis.analyses.surprisal.design import design_of, still_valid
from syntrace.analysis.analyses.surprisal.joining import join
from syntrace.analysis.analyses.surprisal.long_table import long_table
from syntrace.analysis.analyses.surprisal.people import Scatter, scatter_of
from syntrace.analysis.analyses.surprisal.sentences import Quantity, read_sentences
from syntrace.analysis.analyses.surprisal.state import SurprisalStudy
from syntrace.analysis.analyses.surprisal.values import Source, usual_measure, word_values
from syntrace.analysis.analyses.words.table import WORD_SETTINGS, word_inputs, word_needs
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.analysis import Live
from syntrace.analysis.study.frames import Parts, rows_table
from syntrace.analysis.study.report_parts import Sheet
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task

Shot = Snapshot[SurprisalStudy]


def source_of(snapshot: Shot) -> Source:
    return Source(snapshot.study, snapshot.folder.results, snapshot.threads, snapshot.progress)


def saved_curves(study: SurprisalStudy) -> CurveChoices:
    choices = still_valid(study, study.surprisal_curves, study.regions_of_interest)
    return choices.model_copy(update={"measure": _still_there(study, choices.measure)})


def saved_scatter(study: SurprisalStudy) -> ScatterChoices:
    choices, names = study.surprisal_scatter, study.people.names
    data = choices.data if choices.data in names else next(iter(names), "")
    return choices.model_copy(
        update={"data": data, "measure": _still_there(study, choices.measure)}
    )


def _still_there(study: SurprisalStudy, measure: str) -> str:
    return measure if measure in study.word_columns else usual_measure(study)


def find_curves(source: Source, choices: CurveChoices) -> Curves:
    design = design_of(source.study, choices, source.study.regions_of_interest)
    return curves_of(design, word_values(source, choices.measure), source.progress.part(1, 1))


def find_scatter(source: Source, choices: ScatterChoices) -> Scatter:
    study, data = source.study, source.study.people.named(choices.data)
    if not (joined := join(study.items, data.matching, data.rows)).matches:
        raise InputError(
            f'No value of "{data.name}" matches a ticked item any more. Remove these data, and add '
            "them again."
        )
    values, units = word_values(source, choices.measure), saved_curves(study).units
    return scatter_of(study, data, joined, values, choices.groups, units)


def tables(sheets: Iterable[Sheet]) -> Parts:
    return {sheet.name: rows_table(sheet.columns, sheet.rows) for sheet in sheets}


def _conditions(snapshot: Shot, choices: CurveChoices | None = None) -> Parts:
    found = find_curves(source_of(snapshot), choices or saved_curves(snapshot.study))
    return tables(curve_words.sheets(found)) | {
        "answer": curve_words.answer(found),
        "notes": [*curve_words.notes(found), *found.values.notes],
        "methods": f"{found.values.methods} {curve_words.methods(found)}",
    }


def _people(snapshot: Shot, choices: ScatterChoices | None = None) -> Parts:
    found = find_scatter(source_of(snapshot), choices or saved_scatter(snapshot.study))
    return tables(people_views.sheets(found)) | {
        "answer": people_views.answer(found),
        "notes": [*people_views.notes(found), *found.values.notes],
        "methods": f"{found.values.methods} {people_views.methods(found)}",
    }


def _sentences(snapshot: Shot, texts: list[str], quantity: Quantity = "Surprisal") -> Parts:
    reading = read_sentences(source_of(snapshot), texts)
    plot = reading.plot(quantity, snapshot.study.surprisal_unit, 0)
    return {"words": rows_table(*plot.table()), "notes": list(reading.notes)}


def _long(snapshot: Shot) -> Parts:
    table = long_table(source_of(snapshot))
    words = rows_table(*table.for_r())
    return {"words": words, "notes": list(table.notes), "methods": " ".join(table.methods)}


def curves_figure(snapshot: Shot, *, choices: CurveChoices, differences: bool) -> Plot:
    found = find_curves(source_of(snapshot), choices)
    if differences and not found.differences():
        raise InputError("The stimuli no longer have conditions to compare.")
    return differences_plot(found) if differences else curves_plot(found)


def scatter_figure(snapshot: Shot, *, choices: ScatterChoices) -> Plot:
    return people_views.scatter_plot(find_scatter(source_of(snapshot), choices))


def sentence_figure(
    snapshot: Shot, *, texts: list[str], quantity: Quantity, page: NonNegativeInt
) -> Plot:
    reading = read_sentences(source_of(snapshot), texts)
    return reading.plot(quantity, snapshot.study.surprisal_unit, page)


def item_inputs(study: SurprisalStudy) -> dict[str, str]:
    return word_inputs(study) | {"the stimuli": digest(study.items.to_tsv())}


def _needs(snapshot: Shot, measure: str) -> list[Task]:
    return word_needs(snapshot, [measure or usual_measure(snapshot.study)])


READ: Sequence[str] = (*WORD_SETTINGS, "surprisal_unit")
_OF_SETS = (*READ, "propose_sets", "surprisal_curves", "suites")
LIVE = {
    "word conditions": Live(
        _conditions,
        _OF_SETS,
        item_inputs,
        lambda shot, options: _needs(
            shot, (options["choices"] or saved_curves(shot.study)).measure
        ),
    ),
    "people": Live(
        _people,
        (*_OF_SETS, "surprisal_scatter"),
        lambda study: item_inputs(study) | {"people's data": study.people.digest},
        lambda shot, options: _needs(
            shot, (options["choices"] or saved_scatter(shot.study)).measure
        ),
    ),
    "sentence words": Live(_sentences, (*READ, "lstm")),
    "long table": Live(_long, tuple(READ), item_inputs, lambda shot, _: word_needs(shot)),
}
