"""The example study: model-written sentences, real BERT measures and simulated participants."""

from pathlib import Path

from syntrace import resources
from syntrace.analysis.analyses.agreement.live import scorer_of
from syntrace.analysis.analyses.agreement.steps import CURVE, SWEEP
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.lstm.state import RandomGroupSettings, SweepSettings
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.example.brain import with_brain_example
from syntrace.analysis.example.story import with_story_example
from syntrace.analysis.models.ablation import sweep
from syntrace.analysis.models.transformer.depth_table import every_stop
from syntrace.analysis.stimuli.grammar import generate_trees
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.stimuli.templates import generate_agreement

_TITLE = "Example study with simulated participants."
_TASK = "nounpp"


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
    study = with_story_example(study, folder, threads, progress.part(1, 1))
    folder.save(study)
    return study


def with_lstm_example(study: Study, threads: int, progress: Progress) -> Study:
    """A sweep picks the two units that are pinned. None is switched off."""
    lstm, recipe = study.lstm, study.lstm.agreement_recipe
    made = generate_agreement(lstm.templates, lstm.lexicon, None, recipe.per_condition, recipe.seed)
    items = AgreementSet(made.items)
    trees = generate_trees(lstm.grammar, progress=progress.part(0, 0.5), **dict(lstm.tree_recipe))
    scorer = scorer_of(lstm.source.open(progress), items.of(_TASK), progress.part(0.5, 0.5))
    top = sweep(scorer, None, threads, progress.part(0.5, 1)).ranking[:2]
    return study.edited(
        agreement=items,
        trees=TreeSet(trees.sentences),
        lstm=lstm.edited(
            pinned=top,
            sweep=SweepSettings(task=_TASK),
            random_groups=RandomGroupSettings(task=_TASK),
        ),
        wanted=(*study.wanted, *(step.name for step in (SWEEP, CURVE, SYNTAX))),
    )
