"""Changed stories, source spaces, atlases and stored tables are used, or refused in plain words."""

import gzip
import json
from contextlib import suppress
from random import Random

import pytest
from fuzzing import fuzzed, holding, with_odd_bytes, with_odd_text, with_odd_value
from hypothesis import given
from hypothesis import strategies as st
from saved_studies import OTHERS, unpacked

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.stories.importing import StoryFiles, bring_story
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.continuous.envelope import envelope
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.spaces.regions import read_regions
from syntrace.analysis.study.folder import FORMAT
from syntrace.analysis.study.status import study_status

seeds = given(st.integers(0, 2**32))


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The saved studies, with the story's times in two more forms."""
    desk = tmp_path_factory.mktemp("desk")
    study = {name: unpacked(desk / name, FORMAT, name) for name in OTHERS}["listening"].load()
    script, data = study.story_scripts()["tale"], desk / "listening" / "data"
    onsets = (study.word_onsets()[f"tale#{at + 1}"] / 1000 for at in range(len(script.words)))
    pairs = zip((data / "tale.txt").read_text().split(), onsets, strict=True)
    words = [{"word": word, "start": onset, "end": onset + 0.1} for word, onset in pairs]
    (data / "tale.json").write_text(json.dumps({"segments": [{"words": words}]}))
    rows = [words[0], *(each.values() for each in words)]
    (data / "tale.tsv").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return desk


def in_the_header(content, chance):
    size = chance.choice([48, 300, len(content)])
    at, odd = chance.randrange(size), chance.choice([b"\0", b"\xff", b"\x7f", chance.randbytes(1)])
    return content[:at] + odd + content[at + 1 :]


def changed(file, seed):
    content, chance = file.read_bytes(), Random(seed)
    if file.suffix == ".mgz":
        return holding(file, gzip.compress(in_the_header(gzip.decompress(content), chance)))
    usual = {".json": with_odd_value, ".wav": in_the_header, ".fif": in_the_header}
    change = usual.get(file.suffix, with_odd_text) if chance.random() < 0.75 else with_odd_bytes
    return holding(file, change(content, chance))


@fuzzed
@seeds
def test_a_storys_files(desk, seed):
    data, chance = desk / "listening" / "data", Random(seed)
    endings = ("txt", chance.choice(["TextGrid", "json", "tsv"]), "wav")
    text, times, sound = (data / f"tale.{ending}" for ending in endings)
    with changed(chance.choice([text, times, times, sound]), seed), suppress(InputError):
        brought = bring_story(Study(), StoryFiles((text,), (times,), (sound,)), Progress())
        assert "tale" in brought.parts
        assert (envelope(sound, 20, 100) >= 0).all()


@fuzzed
@seeds
def test_a_source_space_and_its_atlas(desk, seed):
    names = ("deep-src.fif", "someone/mri/aseg.mgz", "names.tsv")
    mesh, *atlas = files = [desk / "volume" / "data" / name for name in names]
    with changed(Random(seed).choice(files), seed), suppress(InputError):
        assert read_regions(atlas, load_mesh(mesh))


@fuzzed
@seeds
def test_a_studys_tables_and_recordings(desk, seed):
    patterns = ("listening/words-*", "reading/people-*", "reading/data/trials.csv")
    patterns += ("listening/data/p1-story.*", "volume/data/p1/2-vl.stc")
    [file] = desk.glob(pattern := Random(seed).choice(patterns))
    folder = StudyFolder(desk / pattern.partition("/")[0])
    # A stored table is only read once the user has accepted the change.
    used = file.with_stem(f"{file.stem}-accepted") if file.parent == folder.path else file
    file.rename(used)
    try:
        with changed(used, seed), suppress(InputError):
            assert study_status(folder, folder.load(), Progress()).status
    finally:
        used.rename(file)
