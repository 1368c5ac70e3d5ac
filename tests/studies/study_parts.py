"""What the makers of the saved studies share."""

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.scripting.script import write_script
from syntrace.analysis.study.snapshot import Snapshot

PEOPLE = ("p1", "p2", "p3")


def new_study(place, description):
    """With a folder for its data inside it."""
    study = api.Study(place, create=True)
    study.change(description=description, group={"permutations": 64, "vertex_p": 0.05})
    study.change(item_test={"shuffles": 20})
    study.save()
    (data := place / "data").mkdir()
    return study, data


def edited(study, place, edit):
    """For what only the window can change. `edit` gives the changes, from the study so far."""
    study.save()
    before = (folder := StudyFolder(place)).load()
    folder.save(before.edited(**edit(before)))
    return api.Study(place)


def figure(*plots):
    panels = [{"title": plot["kind"], "plot": plot} for plot in plots]
    return {"name": "Figure 1", "panels": panels, "page": {"width_mm": 120}}


def finish(study, place, addresses):
    study.save()
    study.run(threads=1)
    folder = StudyFolder(place)
    copy_scripts(folder, folder.load(), addresses)


def copy_scripts(folder, study, addresses):
    """As a user would have copied them, but for the study's place."""
    (folder.path / "scripts").mkdir()
    for address in addresses:
        script = write_script(Snapshot(folder, study), address)
        script = script.replace(repr(str(folder.path)), "'.'")
        (folder.path / "scripts" / f"{address.name}.txt").write_text(script, "utf-8")
