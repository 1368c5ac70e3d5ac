"""The saved studies of each released format, and what is done to a study's files in tests."""

from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study.runner import RunLog, run_study

ARCHIVES = Path(__file__).with_name("studies")
# From format 2 on, an archive holds these beside its study on the cortex.
OTHERS = ("listening", "reading", "volume")


def unpacked(place, version=1, name="cortex"):
    with ZipFile(ARCHIVES / f"format-{version}.zip") as archive:
        if name == "cortex":
            archive.extractall(
                place, [n for n in archive.namelist() if not n.startswith("others/")]
            )
        else:
            ZipFile(BytesIO(archive.read(f"others/{name}.zip"))).extractall(place)
    return StudyFolder(place)


def assert_holds(now, then, place=""):
    """Fields may have been added since, but none is lost or changed."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value, f"{place}.{name}")
    elif isinstance(then, list):
        for number, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place}.{number}")
    else:
        assert now == then, place


def brain_only(study):
    """The part that runs in a moment and needs no model."""
    return study.edited(
        depth_measures=(),
        word_measures=study.word_measures[:1],
        recordings=[each for each in study.recordings if each.path.exists()],
        lesions=(),
        comparisons=(),
        region_fits=(),
        wanted=(),
    )


def run(folder, study):
    """The keys of what had to be computed."""
    run_study(folder, study, 1, Progress(), log := RunLog())
    return log.done


@contextmanager
def full_disk(room):
    """The system fails any write that would take a file past this many bytes."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {file.relative_to(folder): file.read_bytes() for file in files}
