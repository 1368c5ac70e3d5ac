"""The files that a study refers to and cannot find, and finding them in another folder."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from syntrace.analysis.brain.recordings import PATH_FIELDS, Recording
from syntrace.analysis.brain.sources.finding import relinked
from syntrace.analysis.progress import Progress
from syntrace.analysis.steps.causal_measure import SurprisalMeasure
from syntrace.analysis.study.bert_state import BertState
from syntrace.analysis.study.lstm_state import LstmState
from syntrace.analysis.study.state import Study

# Every path of a study, but for its recordings, by the part that holds it.
PATH_TITLES: dict[type[BaseModel], dict[str, str]] = {
    Study: {
        "mesh": "Mesh",
        "regions": "Regions",
        "maps": "Source estimate",
        "model_folder": "BERT's folder",
        "probes": "Probes",
    },
    LstmState: {
        "model": "LSTM",
        "vocabulary": "LSTM's vocabulary",
        "training_texts": "Training text",
    },
    BertState: {
        "counts": "Corpus counts",
        "training_treebank": "Treebank",
        "scoring_treebank": "Treebank",
        "shown_treebank": "Treebank",
    },
    SurprisalMeasure: {"folder": "Language model's folder"},
}


class Moves(NamedTuple):
    """From the old to the new, for what was found."""

    files: Mapping[Path, Path]
    recordings: Mapping[Recording, Recording]

    def changes_to(self, study: Study) -> dict[str, object]:
        return {
            **self._paths_of(study),
            "lstm": study.lstm.edited(**self._paths_of(study.lstm)),
            "bert": study.bert.edited(**self._paths_of(study.bert)),
            "word_measures": [m.model_copy(update=self._paths_of(m)) for m in study.word_measures],
            "recordings": [self.recordings.get(each, each) for each in study.recordings],
        }

    def _paths_of(self, part: BaseModel) -> dict[str, Any]:
        def moved(value: Any) -> object:
            if isinstance(value, tuple):
                return tuple(map(moved, value))
            return self.files.get(value, value)

        return {name: moved(getattr(part, name)) for name in PATH_TITLES.get(type(part), ())}


def missing_files(study: Study) -> dict[Path, str]:
    """Each with what it is. Recordings are left to `missing_parts`."""
    return {path: title for path, title in _files(study) if not path.exists()}


def missing_parts(recording: Recording) -> list[Path]:
    paths = (getattr(run, name) for run in (recording, *recording.runs) for name in PATH_FIELDS)
    return [path for path in paths if path and not path.exists()]


def find_moved(study: Study, folder: Path, progress: Progress) -> Moves:
    """Each missing file is looked for in the folder, under the longest end of its old path."""
    files = {}
    for old in missing_files(study):
        places = [folder.joinpath(*old.parts[depth:]) for depth in range(1, len(old.parts))]
        if folder.name == old.name:
            places.append(folder)
        if new := next((place for place in places if place.exists()), None):
            files[old] = new
    # One namesake cannot stand for two files, such as the treebanks for training and for scoring.
    claims = Counter(files.values())
    files = {old: new for old, new in files.items() if claims[new] == 1}
    recordings = ((each, relinked(each, folder)) for each, _ in progress.each(study.recordings))
    return Moves(files, {old: new for old, new in recordings if new != old})


def _files(study: Study) -> Iterator[tuple[Path, str]]:
    for part in (study, study.lstm, study.bert, *study.word_measures):
        for name, title in PATH_TITLES.get(type(part), {}).items():
            value = getattr(part, name)
            for path in filter(None, value if isinstance(value, tuple) else [value]):
                yield path, title
