"""The study in which lesions, comparisons and regions are tested."""

import pytest
from lesion_making import lesion_study

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("contrasts"))
    return folder, *lesion_study(folder.path)


@pytest.fixture
def run(made):
    folder, study, _ = made

    def run(threads=1, **changes):
        edited = study.edited(**{"lesions": (), **changes})
        run_study(folder, edited, threads, Progress(), RunLog())
        return study_status(folder, edited, Progress())

    return run
