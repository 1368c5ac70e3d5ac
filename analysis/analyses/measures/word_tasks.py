"""The tasks of the measures that are taken at one word, and their values on demand."""

from dataclasses import replace
from pathlib import Path

from syntrace.analysis.analyses.measures.column import ColumnMeasure, request_column
from syntrace.analysis.analyses.measures.control import request_control
from syntrace.analysis.analyses.measures.hidden_state import HiddenMeasure, request_hidden
from syntrace.analysis.analyses.measures.lstm import LstmMeasure, request_lstm
from syntrace.analysis.analyses.measures.state import AnyMeasure, MeasuresStudy
from syntrace.analysis.analyses.measures.surprisal import SurprisalMeasure, request_surprisal
from syntrace.analysis.analyses.measures.transformer import TransformerMeasure, request_transformer
from syntrace.analysis.analyses.measures.tree import TreeMeasure, request_tree
from syntrace.analysis.analyses.measures.word_measure import (
    WORD_MEASURE,
    Found,
    WordRequest,
    WordValues,
    standardising,
)
from syntrace.analysis.analyses.words.columns import Columns
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.known_models import KnownModel, with_edition
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task


def word_task(study: MeasuresStudy, measure: AnyMeasure, store: ResultStore) -> Task:
    try:
        request = _request(study, measure, store)
    except InputError as error:
        return Task(WORD_MEASURE, measure, measure.name, problem=str(error))
    if isinstance(measure, HiddenMeasure | TransformerMeasure) and measure.is_vector:
        # Not the LSTM's, whose units are bounded alike, so that none decides the distances.
        request = standardising(request) if study.standardise_states else request
    if isinstance(measure, TransformerMeasure):
        measure = measure.keyed()
    if isinstance(measure, SurprisalMeasure) and measure.folder:
        # Its files are among the inputs. Its place changes no number, and would name its owner.
        measure = measure.model_copy(update={"folder": Path(measure.folder.name)})
    return Task(WORD_MEASURE, measure, measure.name, inputs=request.inputs, request=lambda: request)


def word_values(
    study: MeasuresStudy, measure: AnyMeasure, store: ResultStore, threads: int, progress: Progress
) -> WordValues:
    """For the study as it is now: the stored result, or else a new one, which is stored."""
    task = word_task(study, measure, store)
    if task.problem:
        raise InputError(task.problem)
    if task.key in store.records():
        return store.read(task.key, WordValues)
    [values] = task.step.run(task.settings, [task.request()], threads, progress)
    assert isinstance(values, WordValues)
    store.write(task, values)
    return values


def compute_word_values(
    study: MeasuresStudy, measure: LstmMeasure, threads: int, progress: Progress
) -> WordValues:
    request = request_lstm(measure, study.items.analysed(), study.lstm.source, study.trees)
    [values] = WORD_MEASURE.run(measure, [request], threads, progress)
    return values


def _for_edition(request: WordRequest, model: KnownModel) -> WordRequest:
    edition = model.edition()

    def find(threads: int, progress: Progress) -> Found:
        found = request.find(threads, progress)
        model.confirm(edition)
        return found

    inputs = request.inputs | {"the model": with_edition(request.inputs["the model"], edition)}
    return replace(request, inputs=inputs, find=find)


def _request(study: MeasuresStudy, measure: AnyMeasure, store: ResultStore) -> WordRequest:
    at_a_role = measure.role in study.items.role_names
    items = study.sentences if at_a_role else study.items.analysed()
    if isinstance(measure, LstmMeasure):
        return request_lstm(measure, items, study.lstm.source, study.trees)
    if isinstance(measure, HiddenMeasure):
        source = study.bert_source
        return _for_edition(request_hidden(measure, items, source), source.known(store.cache))
    if isinstance(measure, TreeMeasure):
        source = study.bert_source
        return _for_edition(request_tree(measure, items, source), source.known(store.cache))
    if isinstance(measure, SurprisalMeasure):
        return request_surprisal(measure, items, study, store.cache)
    if isinstance(measure, TransformerMeasure):
        return request_transformer(measure, items, study, store.cache)
    if isinstance(measure, ColumnMeasure):
        return request_column(measure, Columns(study, store))
    return request_control(measure, study.items)
