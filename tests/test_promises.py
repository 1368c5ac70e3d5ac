"""What scripts and saved studies rely on. An entry of promised.json changes only with an
upgrade step in CHANGELOG.md.
"""

import json
import re
from pathlib import Path

import pytest
from pydantic import BaseModel
from saved_studies import assert_holds

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.cli import main

PROMISED = json.loads(Path(__file__).with_name("promised.json").read_bytes())


@pytest.mark.parametrize(("command", "flags"), PROMISED["flags"].items())
def test_a_command_keeps_its_flags(capsys, command, flags):
    with pytest.raises(SystemExit) as ending:
        main([command, "--help"])
    assert ending.value.code == 0
    assert set(flags.split()) <= set(re.findall(r"--[a-z-]+", capsys.readouterr().out))


def test_a_script_that_names_no_setting_gets_the_same_defaults(tmp_path):
    study = api.Study(tmp_path, create=True)
    for source in ("depth", "lstm", "bert", "causal", "control"):
        if source in ("depth", "bert"):
            with pytest.raises(api.InputError, match="needs its layer"):
                study.add_measure(source)
            study.add_measure(source, layer=0)
        else:
            study.add_measure(source)
    study.add_recording("p", tmp_path, cut={}, array={})
    study.change(lesions=[{}])
    assert_holds(study.settings(), PROMISED["defaults"])


def in_full(value):
    """With the settings that a study does not write while they have their defaults."""
    if isinstance(value, BaseModel):
        return {name: in_full(own) for name, own in value}
    return [*map(in_full, value)] if isinstance(value, tuple) else value


def with_one_of_each():
    asked = [{"predictors": ["x", "y"]}]
    return Study.model_validate(
        dict.fromkeys(["regressions", "windows", "model_comparisons", "responses"], asked)
        | {name: [{}] for name in ("encodings", "lesions", "word_models")}
        | {"encoding_lesions": [{"units": ["L1H1"]}]}
        | {
            "word_activity": [{"units": ["L1N1"]}],
            "figures": [{"name": "Figure"}],
            "transformer": {},
        }
        | {"word_measures": [{"source": each} for each in ("transformer", "words", "tree")]}
        | {"recordings": [{"participant": "p", "path": "p", "story": {}}]}
    )


def test_the_defaults_since_the_first_release_stay_too():
    assert_holds(in_full(with_one_of_each()), PROMISED["later defaults"])


def test_every_command_is_promised(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    commands = re.findall(r"(?m)^    ([a-z-]+)", capsys.readouterr().out)
    assert set(commands) == PROMISED["flags"].keys()


def test_defaults_come_back_from_disk_to_the_letter():
    """Results are keyed by their settings' JSON, in which 200 is not 200.0."""
    study = Study.model_validate({"lesions": [{}], "depth_measures": [{}]})
    stored = study.model_dump(mode="json")
    assert json.dumps(Study.model_validate(stored).model_dump(mode="json")) == json.dumps(stored)


def test_what_a_study_refers_to_by_name_keeps_its_name():
    for name, settings in PROMISED["names"].items():
        study = Study.model_validate(settings)
        assert name in [*study.measure_names, *(each.measure for each in study.tests)]
