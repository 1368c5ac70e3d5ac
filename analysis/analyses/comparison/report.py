"""Each comparison's four tests."""

from syntrace.analysis.analyses.comparison.plots import comparison_plot
from syntrace.analysis.analyses.comparison.step import (
    COMPARISON,
    DOUBLED,
    LETTERED,
    Comparison,
    Question,
)
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.cluster_report import cluster_sheet, mass_sheet
from syntrace.analysis.effects.findings import Tested, findings_of
from syntrace.analysis.effects.results import EffectResults, load_effect
from syntrace.analysis.effects.views import CAUTION, TABLE_KEY
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Exhibit, Section, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def comparison_section(
    section: Section, store: ResultStore, standing: StudyStatus, progress: Progress
) -> None:
    study, tested = standing.study, list[Tested]()
    done = {(task.measure, task.epoch): task for task, _ in current(standing, COMPARISON)}
    for comparison, _ in progress.each(study.comparisons):
        if set(keys := comparison.effects) <= done.keys():
            tests = [load_effect(store, standing, *key) for key in keys]
            shows = [task.key for key in keys for task in (done[key], *done[key].needs)]
            exhibit = _exhibit(comparison, tests, study.reporting.marginal_p, shows)
            section.exhibits.append(exhibit)
            section.references.append(references.MARIS)
            pairs = zip(tests, comparison.questions, strict=True)
            tested += [Tested(own, _claim(question), exhibit) for own, question in pairs]
    section.findings += findings_of(tested, standing)


def _claim(question: Question) -> str:
    how = "better than" if question.kind == "better" else "beyond what it shares with"
    return f'"{question.one}" fits the recordings {how} "{question.other}"'


def _exhibit(
    comparison: Comparison, tests: list[EffectResults], marginal_p: float, shows: list[str]
) -> Exhibit:
    plot, groups = comparison_plot(comparison, tests), [own.group for own in tests if own.group]
    verdicts = (f"{name}: {group.verdict()}" for name, group in zip(LETTERED, groups, strict=True))
    caption = (
        f'A is "{comparison.one}", and B is "{comparison.other}". Above: the paired test of their '
        "fits. Below: each one's partial fit, with the other as a control. Colours are t, summed "
        f"over a point's times in a significant cluster. {' '.join(verdicts)} {DOUBLED} "
        f"{groups[0].notes[0]} {TABLE_KEY} {CAUTION}"
    )
    sheets = [
        sheet._replace(name=f"{letters.replace('>', 'over')} {sheet.name}")
        for letters, own, drawn in zip(LETTERED, tests, plot.maps, strict=True)
        for sheet in (cluster_sheet(own, marginal_p), mass_sheet(own, drawn.overlay.values))
    ]
    return Exhibit(plot.title, caption, sheets, simulated=plot.simulated, shows=shows, plot=plot)
