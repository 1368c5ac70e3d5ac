"""The example study: model-written sentences, real BERT measures and simulated participants."""

from pathlib import Path

from syntrace import resources
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.example.brain import with_brain_example
from syntrace.analysis.example.lstm import with_lstm_example
from syntrace.analysis.models.transformer.depth_table import every_stop
from syntrace.analysis.stimuli.items import ItemTable

_TITLE = "Example study with simulated participants."


def is_example(folder: StudyFolder) -> bool:
    return folder.exists and folder.load().description.startswith(_TITLE)


def create_example(
    folder: StudyFolder, model_folder: Path | None, threads: int, progress: Progress
) -> Study:
    """Write the study. Nothing is written until BERT has been read, so a failure leaves nothing."""
    folder.check_free()
    stimuli = resources.FOLDER / "example-stimuli.tsv"
    items = ItemTable.from_tsv(stimuli.read_text("utf-8"), stimuli.name)
    description = f"{_TITLE} The sentences are model-written, and the measures are real."
    study = Study(description=description, items=items, model_folder=model_folder)
    # Into the cache, so that the BERT workspace opens filled in.
    stops, cache = every_stop(items.role_names), folder.results.cache
    study.bert_source.table(items.items, stops, cache, threads, progress.part(0, 0.8))
    study = with_lstm_example(study, threads, progress.part(0.8, 0.98))
    # Last, since its recordings would keep a cancelled example from being made again.
    study = with_brain_example(study, folder, threads, progress.part(0.98, 1))
    folder.save(study)
    return study
