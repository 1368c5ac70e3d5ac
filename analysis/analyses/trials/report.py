"""Who took part, for the report's methods."""

from syntrace.analysis.analyses.trials.participants import participants_table
from syntrace.analysis.analyses.trials.state import TrialsStudy
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study.report_parts import Section, Sheet
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def participants_section(
    section: Section, _: ResultStore, standing: StudyStatus[TrialsStudy], __: Progress
) -> None:
    """Only once the user has said something of them; each analysis counts its own trials."""
    study = standing.study
    if standing.enrolments and (study.covariates or study.excluded):
        columns, rows = participants_table(study, standing.enrolments)
        sheet = Sheet(
            "Participants", columns, rows, len(rows), columns[3 + len(study.covariates) :]
        )
        section.samples.append((sheet, standing.simulated))
