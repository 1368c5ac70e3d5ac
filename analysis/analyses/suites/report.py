"""Test suites in the report."""

from syntrace.analysis.analyses.suites import views
from syntrace.analysis.analyses.suites.live import find_scores
from syntrace.analysis.analyses.surprisal.report import current_keys, describe
from syntrace.analysis.analyses.surprisal.values import Source
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study.references import GAUTHIER, WARSTADT
from syntrace.analysis.study.report_parts import Exhibit, Finding, Section
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def suites_section(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    study = standing.study
    for suite, part in progress.each(study.suites):
        with section.attempting(f"The suite {suite.name}"):
            columns = [model.surprisal_column for model in study.word_models]
            keys = [key for column in columns for key in current_keys(standing, column)]
            found = find_scores(Source(study, store, 1, part), [suite])
            claims = [f"{claim.name}: {claim.text}." for claim in found[0].claims]
            caption = " ".join([*claims, *views.notes(found, boundary=False)])
            plot, sheets = views.scores_plot(found), views.sheets(found)
            exhibit = Exhibit(plot.title, caption, sheets, shows=keys, plot=plot)
            section.exhibits.append(exhibit)
            section.findings.append(Finding(views.answer(found), exhibit))
            for own in found:
                describe(section, own.values, True, views.methods(own))
            if (paper := WARSTADT if suite.kind == "BLiMP" else GAUTHIER) not in section.references:
                section.references.append(paper)
