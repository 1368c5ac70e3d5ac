"""Finding a study's files after they have moved."""

from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.lstm.state import LstmState
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.study.moved_files import find_moved, missing_files


def path_fields(model):
    def kinds(annotation):
        return [annotation, *(kind for part in get_args(annotation) for kind in kinds(part))]

    for name, field in model.model_fields.items():
        for kind in kinds(field.annotation):
            if kind is Path:
                yield model, name
            elif isinstance(kind, type) and issubclass(kind, BaseModel) and kind is not Recording:
                yield from path_fields(kind)


def test_every_path_of_a_study_has_a_title_to_relink_it_by():
    fields = [model.model_fields[name] for model, name in path_fields(Study)]
    assert len(fields) >= 13
    assert all(field.title for field in fields)


def test_only_missing_files_move_and_each_to_the_longest_match(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new é"
    for name in ("a/model.pt", "model.pt", "lh.annot", "kept.annot", "bert/config.json"):
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        (new / name).touch()
    (kept := tmp_path / "kept.annot").touch()
    study = Study(
        mesh=old / "gone.fif",
        regions=(old / "lh.annot", kept),
        model_folder=old / "bert",
        lstm=LstmState(model=old / "a/model.pt"),
    )
    after = study.edited(**find_moved(study, new, Progress()).changes_to(study))
    assert after == Study(
        mesh=old / "gone.fif",
        regions=(new / "lh.annot", kept),
        model_folder=new / "bert",
        lstm=LstmState(model=new / "a/model.pt"),
    )
    assert missing_files(after) == {old / "gone.fif": "Mesh"}
    assert find_moved(study, new / "bert", Progress()).files == {old / "bert": new / "bert"}
