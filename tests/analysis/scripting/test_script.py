import ast
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from brain_making import SOURCES, trials
from making import ICO3, IDS, SIZES, write_trials

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.scripting.script import write_script
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.snapshot import Snapshot

NAME = "a \"b\" 'c' \"\"\" ''' \\n {0} é\nprint(1) # \u2028\\"
FOLDER = "it's {é}" + ' """\n\\' * (sys.platform != "win32")


@pytest.fixture
def folder(tmp_path):
    """Noise, with too few sign flips for all of them, so that the seed matters."""
    study = api.Study(path := tmp_path / FOLDER, create=True)
    study.change(stimuli=pd.DataFrame({"id": IDS, "other": np.arange(12)}))
    study.set_column(NAME, dict(zip(IDS, SIZES, strict=True)))
    for n, home in enumerate([path, path, path, tmp_path, tmp_path]):
        place = write_trials(home / f"p'{n}", trials(n, "V1"), vertices=(SOURCES, ICO3[:0]))
        study.add_recording(f"{n}{NAME}", place, epoch="MV")
    study.change(tested=["other", NAME], description="Left out")
    study.change(
        searchlight={"radius_mm": 20}, group={"permutations": 12, "seed": 5, "vertex_p": 0.05}
    )
    study.run()
    study.save()
    return path


def script_of(path, name, **options):
    folder = StudyFolder(path)
    return write_script(Snapshot(folder, folder.load()), Address(name, **options))


def test_a_script_recomputes_its_result_in_a_new_process_after_the_study_was_edited(
    folder, tmp_path
):
    study, script = api.Study(folder), script_of(folder, "group", measure=NAME)
    expected = study.result("group", measure=NAME)
    study.change(group={"seed": 6})
    study.run()
    assert not study.result("group", measure=NAME)["clusters"].equals(expected["clusters"])
    study.change(tested=[], recordings=[], searchlight={"radius_mm": 30})
    study.set_column("unrelated", {"s1": 1})
    study.save()
    saved = (folder / "study.json").read_bytes()
    for kept in ("results", "cache"):
        shutil.rmtree(folder / kept)

    ending = "import pickle, pathlib; pathlib.Path('result').write_bytes(pickle.dumps(result))"
    (tmp_path / "copied.py").write_text(script + ending, "utf-8")
    run = [sys.executable, "-X", "utf8", "copied.py"]
    subprocess.run(run, cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)
    found = pickle.loads((tmp_path / "result").read_bytes())

    assert len(expected["clusters"]) > 1
    pd.testing.assert_frame_equal(found["clusters"], expected["clusters"], check_exact=True)
    np.testing.assert_array_equal(found["map"].data, expected["map"].data)
    assert (folder / "study.json").read_bytes() == saved
    assert len(list((folder / "results").iterdir())) == 2 * (5 + 1)  # its correction needs both


def test_users_text_is_only_literals_and_a_script_holds_only_what_matters(folder):
    tree = ast.parse(script_of(folder, "rsa", measure=NAME, participant=f"1{NAME}"))
    kinds = [ast.Expr, ast.Import, ast.ImportFrom, ast.Assign, ast.Assign, ast.For]
    assert [type(line) for line in tree.body] == kinds
    call = tree.body[3].value
    assert list(map(ast.literal_eval, call.args)) == [str(folder.resolve()), "rsa"]
    given = {each.arg: ast.literal_eval(each.value) for each in call.keywords}
    assert given["settings"] == {
        "recordings": [{"participant": f"1{NAME}", "epoch": "MV", "path": "p'1"}],
        "tested": [NAME],
        "searchlight": api.Study(folder).settings()["searchlight"],
    }


def test_a_changed_input_stops_a_script_and_a_stale_result_gives_none(folder):
    study, script = api.Study(folder), script_of(folder, "group", measure=NAME)
    study.set_column(NAME, dict(zip(IDS, SIZES[::-1], strict=True)))
    study.save()
    with pytest.raises(api.InputError, match="copied, the measure changed"):
        exec(script, {})
    with pytest.raises(api.InputError, match="is stale"):
        script_of(folder, "group", measure=NAME)
    write_trials(folder / "p'1", trials(9, "V1"), vertices=(SOURCES, ICO3[:0]))
    with pytest.raises(api.InputError, match="copied, the recording changed"):
        exec(script, {})
