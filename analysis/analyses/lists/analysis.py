"""What the rest of Syntrace knows of this analysis, with its tables for scripts and the report."""

from syntrace.analysis.analyses.lists.making import COLUMNS, make_lists
from syntrace.analysis.analyses.lists.state import ListsStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import digest
from syntrace.analysis.study.analysis import Analysis, Live
from syntrace.analysis.study.frames import Parts, rows_table
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def _tables(snapshot: Snapshot[ListsStudy]) -> Parts:
    lists = make_lists(snapshot.study, snapshot.progress)
    return {
        "trials": rows_table(COLUMNS, lists.rows),
        "methods": lists.methods,
        "notes": lists.notes,
    }


def _report(
    section: Section, _: ResultStore, standing: StudyStatus[ListsStudy], progress: Progress
) -> None:
    if not (study := standing.study).exported_lists:
        return
    with section.attempting("The lists"):
        if (lists := make_lists(study, progress)).digest != study.exported_lists:
            raise InputError(
                "the items or the settings have changed since they were exported, so these would "
                "not be the lists that were run."
            )
        counts = [[name, *own] for name, own in lists.counts.items()]
        names = [f"list {number}" for number in range(1, len(lists.trials) + 1)]
        sheets = [
            Sheet("conditions", ["condition", *names], counts, len(counts), names[12:]),
            Sheet("trials", COLUMNS, lists.rows),
        ]
        section.exhibits.append(
            Exhibit("The lists", " ".join([lists.summary, *lists.notes]), sheets)
        )
        section.methods.append(lists.methods)


_LIVE = Live(
    _tables,
    ("lists", "fillers", "propose_sets"),
    lambda study: {"the stimuli": digest(study.items.to_tsv())},
)


class TrialLists(ListsStudy, frozen=True):
    analysis = Analysis("Stimuli", live={"lists": _LIVE}, report=_report)
