"""The example study's LSTM workspace: the bundled model, on freshly generated sentences."""

from syntrace.analysis.analyses.agreement.live import scorer_of
from syntrace.analysis.analyses.agreement.steps import CURVE, RANDOM_GROUPS, SWEEP
from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.lstm.state import RandomGroupSettings, SweepSettings
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.ablation import sweep
from syntrace.analysis.stimuli.grammar import generate_trees
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.stimuli.templates import generate_agreement

_TASK = "nounpp"


def with_lstm_example(study: Study, threads: int, progress: Progress) -> Study:
    """A sweep picks the two units that are pinned; the first is also switched off."""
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
            ablated=top[:1],
            sweep=SweepSettings(task=_TASK),
            random_groups=RandomGroupSettings(task=_TASK),
        ),
        wanted=(*study.wanted, *(step.name for step in (SWEEP, CURVE, RANDOM_GROUPS, SYNTAX))),
    )
