"""The power curve of a planned study."""

from syntrace.analysis.analyses.power.plots import power_plot
from syntrace.analysis.analyses.power.results import COLUMNS, Power
from syntrace.analysis.analyses.power.step import POWER
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Exhibit, Finding, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def power_section(section: Section, store: ResultStore, standing: StudyStatus, _: Progress) -> None:
    for _task, record in current(standing, POWER):
        result = store.read(record.key, Power)
        section.exhibits.append(curve := _curve(result, record.key))
        text = f'A study of "{result.measure}" was planned. {result.verdict()}'
        section.findings.append(Finding(text, curve, simulated=True, main=True))
        section.methods.append(result.methods)
        section.references.append(references.MARIS)


def _curve(result: Power, key: str) -> Exhibit:
    plot = power_plot(result)
    hidden = COLUMNS[COLUMNS.index("measure") :]
    sheet = Sheet("curve", COLUMNS, result.rows("simulated"), len(result.sizes), hidden)
    return Exhibit(plot.title, result.summary, [sheet], simulated=True, shows=[key], plot=plot)
