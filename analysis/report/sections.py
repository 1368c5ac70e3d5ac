"""The report's sections, from each analysis in turn."""

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study.report_parts import Section
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def gather(store: ResultStore, standing: StudyStatus, progress: Progress) -> list[Section]:
    sections: dict[str, Section] = {}
    reporting = [analysis for analysis in standing.study.analyses() if analysis.report]
    for analysis, part in progress.each(reporting):
        name = analysis.section
        part.update(0, f"Gathering the results: {name}")
        section = sections.setdefault(name, Section(name))
        # Such as a file of probes that has gone, which is no reason to lose the others.
        with section.attempting(f"The {name} section"):
            analysis.report(section, store, standing, part)
    return list(sections.values())
