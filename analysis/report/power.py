"""The power curve of a planned study."""

from syntrace.analysis.progress import Progress
from syntrace.analysis.report import references
from syntrace.analysis.report.parts import Exhibit, Section, Sheet, current
from syntrace.analysis.steps.power import COLUMNS, LIMITS, POWER, Power
from syntrace.analysis.steps.power_plot import power_plot
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.survey import Survey


def power_section(store: ResultStore, survey: Survey, _: Progress) -> Section:
    section = Section("Planning")
    for _task, record in current(survey, POWER):
        result = store.read(record.key, Power)
        section.exhibits.append(_curve(result, record.key))
        section.methods.append(result.methods)
        section.references.append(references.MARIS)
    return section


def _curve(result: Power, key: str) -> Exhibit:
    plot = power_plot(result)
    caption = " ".join([result.verdict(), result.describe_fit(), *result.notes, LIMITS])
    hidden = COLUMNS[COLUMNS.index("measure") :]
    sheet = Sheet("curve", COLUMNS, result.rows("simulated"), len(result.sizes), hidden)
    return Exhibit(plot.title, caption, [sheet], simulated=True, shows=[key], plot=plot)
