"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.depths import figures, sentence_figures
from syntrace.analysis.analyses.depths.commands import add_commands
from syntrace.analysis.analyses.depths.live import LIVE
from syntrace.analysis.analyses.depths.report import depths_section
from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.study.analysis import Analysis


class Depths(MeasuresStudy, frozen=True):
    analysis = Analysis(
        "BERT",
        live=LIVE,
        report=depths_section,
        figures={
            "depths": figures.depths,
            "trajectories": figures.trajectories,
            "word by word": sentence_figures.word_by_word,
            "treebank sentence": sentence_figures.treebank_sentence,
            "readings": sentence_figures.readings,
        },
        commands=add_commands,
        locations=("model_folder",),
    )
