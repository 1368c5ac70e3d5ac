"""The examples of real EEG. A study lies in one space, so each is a study of its own."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.regression.model import Regression
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.example.public_data import N400_AVERAGES, N400_WORDS, PublicData
from syntrace.analysis.io.files import cannot_write
from syntrace.analysis.recordings.choices import Cut, Keep, TableLayout
from syntrace.analysis.recordings.finding import participant_name
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.store import CONDITION
from syntrace.analysis.recordings.trial_tables import participants_of, rebuild_sentences
from syntrace.analysis.stimuli.items import ItemTable

_CONTROLS = ("baseline", "log_freq", "nr_char", "word_pos")
_CONDITIONS = ("Violation", "Control")


@dataclass(frozen=True)
class RealExample:
    title: str  # also of its folder
    about: str
    data: PublicData
    study_of: Callable[[Sequence[Path]], Study]
    more_downloads: str = ""

    def open(self, folder: StudyFolder, progress: Progress) -> Study:
        """Made first if need be. Nothing is written to the folder until all the data are here."""
        if folder.exists:
            return folder.load()
        folder.check_free()
        fetched, home = self.data.fetch(progress), folder.path / "data"
        try:
            home.mkdir(parents=True)
            study = self.study_of([Path(shutil.copy(file, home)) for file in fetched])
            study = study.edited(description=f"Real EEG. {self.about} {self.data.credit}")
            folder.save(study)
        except OSError as error:
            raise cannot_write(home, error) from error
        finally:
            if not folder.exists:  # or the next try would find the folder taken
                shutil.rmtree(home, ignore_errors=True)
        return study


def _words(paths: Sequence[Path]) -> Study:
    flags, model = ("reject_data", "reject_word"), WordModel()
    file = Recording(
        participant="",
        path=paths[0],
        table=TableLayout(participant_column="subj_nr", value_columns=("N400",)),
        id_column="sent_nr",
        position_column="word_pos",
        word_column="word",
        keep_events=tuple(Keep(column=flag, values=("true",), all_but=True) for flag in flags),
    )
    return Study(
        items=rebuild_sentences([file], Progress()).added_to(ItemTable()),
        recordings=tuple(participants_of([file], Progress())),
        word_models=(model,),
        regressions=(Regression(predictors=(model.surprisal_column,), controls=_CONTROLS),),
    )


def _averages(paths: Sequence[Path], **choices: object) -> Study:
    recordings = (
        Recording(
            participant=participant_name(path).rpartition("_")[2],
            path=path,
            id_column=CONDITION,
            keep_events=(Keep(column=CONDITION, values=_CONDITIONS),),
        ).changed(**choices)
        for path in paths
    )
    contrast = Regression(predictors=(CONDITION,), levels={CONDITION: _CONDITIONS})
    return Study(recordings=tuple(recordings), regressions=(contrast,))


def _on_the_scalp(paths: Sequence[Path]) -> Study:
    study = _averages(paths, space="sensors")
    textbook = {"places": ("Cz",), "start_ms": 400, "end_ms": 600}
    return study.edited(windows=[dict(study.regressions[0]) | textbook])


def _on_the_cortex(paths: Sequence[Path]) -> Study:
    # The data hold nothing above 30 Hz, and 512 samples a second at every source would be slow.
    cut = Cut(start_ms=-100, end_ms=900, baseline_ms=0, rate_hz=64)
    return _averages(paths, space="template", average_reference=True, cut=cut)


REAL_EXAMPLES = (
    RealExample(
        "Surprisal and the N400",
        "24 people read 205 sentences. Is a word's N400 larger where GPT-2 is more surprised?",
        N400_WORDS,
        _words,
        "GPT-2 (550 MB; OpenAI, MIT licence) is downloaded too, the first time.",
    ),
    RealExample(
        "The N400 on the scalp",
        "The averages of 26 people at 64 channels. How do semantic violations differ from their "
        "controls?",
        N400_AVERAGES,
        _on_the_scalp,
    ),
    RealExample(
        "The N400 on the cortex",
        "The averages of 26 people, taken to the cortex by a template head, so places are "
        "approximate. Where do semantic violations differ from their controls?",
        N400_AVERAGES,
        _on_the_cortex,
    ),
)
