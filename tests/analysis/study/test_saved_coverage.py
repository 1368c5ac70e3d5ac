"""The newest saved studies hold all that a study can, or later versions could lose it unseen.

If one of these fails before the format is released, extend tests/studies and make them again.
"""

import json
import re
import sys
from typing import get_args
from zipfile import ZipFile

import pytest
from pydantic import BaseModel
from saved_studies import ARCHIVES, OTHERS, unpacked

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.step import Step
from syntrace.analysis.study.folder import FORMAT
from syntrace.analysis.study.text_parts import PARTS

NEVER_STORED = {"sign flips"}  # only a command runs it


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return [unpacked(tmp_path_factory.mktemp(name), FORMAT, name) for name in ("cortex", *OTHERS)]


def declared(annotation, found):
    """Every field of every kind of settings that it can hold."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            if (annotation.__name__, name) not in found:
                found.add((annotation.__name__, name))
                declared(field.annotation, found)
    for inner in get_args(annotation):
        declared(inner, found)
    return found


def written(value, stored):
    if isinstance(value, BaseModel):
        for name in type(value).model_fields.keys() & stored.keys():
            yield type(value).__name__, name
            yield from written(getattr(value, name), stored[name])
    elif isinstance(value, tuple) and isinstance(stored, list):
        for pair in zip(value, stored, strict=True):
            yield from written(*pair)


def test_each_field_of_a_study_is_changed_in_one(folders):
    studies = [folder.load() for folder in folders]
    usual = {name for name, value in Study() if all(getattr(s, name) == value for s in studies)}
    assert not usual


def test_each_setting_at_any_depth_is_written_in_one(folders):
    """By its name, since a field that is missing would only take its default."""
    found = {("Study", part.field) for part in PARTS}
    for folder in folders:
        found.update(written(folder.load(), json.loads((folder.path / "study.json").read_bytes())))
    assert not declared(Study, set()) - found


def test_each_step_has_a_result_in_one(folders):
    modules = [module for name, module in sys.modules.items() if name.startswith("syntrace.")]
    steps = {own.name for each in modules for own in vars(each).values() if isinstance(own, Step)}
    stored = {own.slot[0] for folder in folders for own in folder.results.records().values()}
    assert steps - NEVER_STORED == stored


def test_the_archive_is_small_and_names_no_computers_folder():
    file = ARCHIVES / f"format-{FORMAT}.zip"
    assert file.stat().st_size < 400_000
    with ZipFile(file) as archive:
        for name in archive.namelist():
            assert not re.search(rb"/(tmp|home|root|Users|var|work)/", archive.read(name)), name
