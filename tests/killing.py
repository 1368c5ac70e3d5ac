"""Kills a process at seeded points while it edits, saves and runs a study, and checks the study.

    python tests/killing.py [KILLS] [STUDY...]

The kills are shared among the saved studies that are named, or else among all of STUDIES.

Each victim is forked from this warm process and sends itself SIGKILL before a chosen line of the
code that writes, so every gap between two writes can be hit, and hit again with the same seed.
"""

import inspect
import os
import random
import shutil
import signal
import sys
import tempfile
import traceback
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent))

from saved_studies import brain_only, run, unpacked

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.io import files
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.own_words import ONSET
from syntrace.analysis.study import runner
from syntrace.analysis.study.folder import FORMAT
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.text_parts import Part

# The functions themselves, so that a renamed one is missed at once.
WRITERS = {
    inspect.unwrap(getattr(owner, name)).__code__
    for owner, names in (
        (StudyFolder, ("save", "_commit", "_remove_unnamed_parts")),
        (Part, ("write",)),
        (files, ("replacing", "flush")),
        (ResultStore, ("write", "remove")),
        (np.lib._npyio_impl, ("_savez",)),
        (runner, ("_work", "_attempt")),
    )
    for name in names
}
NAMES = {code.co_name for code in WRITERS}
STUDIES = ("cortex", "listening", "volume")


def versions(first):
    """Each edit changes the stimuli, the words and study.json, and must appear whole or not at all.

    The second makes results stale: those of the sizes, or of the story and the words' trials.
    """
    states = [first]
    for number in range(1, 4):
        (one, *others), later = first.items.items, number // 2
        cells = {"edit": {"new#1": f"{number}"}}
        if first.story_parts:
            one = replace(one, sentence=one.sentence.replace("boy", ("boy", "girl")[later]))
            cells[ONSET] = {"tale#1": f"{800 - 100 * later}"}
        else:
            one = replace(one, values=(f"{10 + later}", *one.values[1:]))
        new = Item("new", sentence=f"Edit {number}", included=False, values=one.values)
        items = replace(first.items, items=(one, *others, new))
        changes = {"items": items, "own_words": first.own_words.with_cells(cells, items)}
        states.append(first.edited(**changes, description=f"Edit {number}"))
    return states


def work(folder, tell):
    _, one, two, three = versions(folder.load())

    def write(task, result):
        ResultStore.write(folder.results, task, result)
        tell(task.key)

    folder.results.write = write
    for study in (one, two):
        folder.save(study)
        tell("saved")
    run(folder, two)
    folder.save(three)
    tell("saved")


def in_child(path, fatal_line):
    """What the child had finished, and last where it died or how many lines it took to end."""
    source, sink = os.pipe()
    if not (child := os.fork()):
        lines = 0

        def tell(text):
            os.write(sink, f"{text}\n".encode())

        def trace(frame, event, _):
            nonlocal lines
            code = frame.f_code
            if code.co_name not in NAMES or code not in WRITERS:  # a name is the quicker test
                return None
            lines += event == "line"
            if lines == fatal_line:
                tell(code.co_name)
                os.kill(os.getpid(), signal.SIGKILL)
            return trace

        try:
            sys.settrace(trace)
            work(StudyFolder(path), tell)
            tell(lines)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(sink)
    with os.fdopen(source) as told:
        *finished, last = told.read().split()
    killed = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    assert killed == (fatal_line is not None)
    return finished, last


def arrays(path):
    found = {}
    for file in path.glob("results/*/arrays.npz"):
        with np.load(file) as stored:
            found[file.parent.name] = {name: stored[name].tobytes() for name in stored}
    return found


def check(path, finished, first, before, after):
    """Returns how many drafts the kill had left."""
    drafts = [each for each in path.rglob(".*") if files.is_draft(each)]
    for draft in drafts:
        os.utime(draft, (0, 0))  # as if the study were opened the next day
    folder = StudyFolder(path)
    study = folder.load()
    assert not any(draft.exists() for draft in drafts)
    states, saves = versions(first), finished.count("saved")
    assert study in states[saves : saves + 2]
    stored = set(folder.results.records())
    assert not folder.results.damaged
    assert {*finished, *before} - {"saved"} <= stored
    folder.save(states[-1])  # so the victim's lock has gone with it
    assert set(run(folder, states[-1])) == after.keys() - stored
    assert arrays(path) == after
    assert len([*path.glob("stimuli-*")]) == len([*path.glob("words-*")]) == 1
    return len(drafts)


def prepared(path, name):
    if name != "cortex":
        study = (folder := unpacked(path, FORMAT, name)).load()
        # An influence needs clusters, which an edit may take away.
        return folder, study.edited(wanted=())
    study = brain_only((folder := unpacked(path)).load())
    return folder, study.edited(recordings=study.recordings[:2], controls=())


def survive(name, kills):
    with tempfile.TemporaryDirectory() as place:
        original, path = Path(place, "original"), Path(place, "study")
        folder, first = prepared(path, name)
        folder.save(first)
        shutil.rmtree(path / "results")
        before = run(folder, first)  # which also warms this process
        shutil.copytree(path, original)
        lines = int(in_child(path, None)[1])
        after, records = arrays(path), folder.results.records()
        steps = sorted({records[key].slot[0] for key in after.keys() - before})
        assert steps
        places, drafts = Counter(), 0
        for fatal_line in random.Random(0).sample(range(1, lines), kills):
            shutil.rmtree(path)
            shutil.copytree(original, path)
            finished, where = in_child(path, fatal_line)
            drafts += check(path, finished, first, before, after)
            places[where] += 1
            print(".", end="", file=sys.stderr, flush=True)
    return f"{name}: {kills} among {lines} lines left {drafts} drafts. {dict(places)} in {steps}"


def main(kills=100, *names):
    kills, names = int(kills), names or STUDIES
    told = [survive(name, len(range(at, kills, len(names)))) for at, name in enumerate(names)]
    print(f"Survived {kills} kills.", *told, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
