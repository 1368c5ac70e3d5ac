"""The power curve of a planned study."""

from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

from syntrace.analysis.analyses.power.step import COLUMNS, LIMITS, POWER, USUAL_POWER, Power, shares
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.colours import BLUE, GREY
from syntrace.analysis.plots.drawing import legend
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def power_section(section: Section, store: ResultStore, standing: StudyStatus, _: Progress) -> None:
    for _task, record in current(standing, POWER):
        result = store.read(record.key, Power)
        section.exhibits.append(_curve(result, record.key))
        section.methods.append(result.methods)
        section.references.append(references.MARIS)


def _curve(result: Power, key: str) -> Exhibit:
    share, low, high = (100 * part for part in shares(result.counted))
    quantity, (start, end) = "Power" if result.asked else "False positives", result.period
    level = 100 * (USUAL_POWER if result.asked else result.cluster_p)
    place = f"{result.region.capitalize()}, {start}–{end} ms, ρ = {result.obtained[0]:.2g}"

    def draw(figure: Figure) -> None:
        axes, label = figure.subplots(), f"Share of {len(result.found):,} studies, and its 95% CI"
        errors = share - low, high - share
        axes.errorbar(result.sizes, share, errors, fmt="o-", color=BLUE, capsize=2, label=label)
        axes.axhline(level, color=GREY, ls="--", lw=0.8, label=f"{level:g}%")
        axes.set_title(f"{place if result.asked else 'No effect'}, {result.items:,} items")
        axes.set(xlabel="Participants", ylabel=f"{quantity} (%)", ylim=(-3, 103))
        axes.xaxis.set_major_locator(FixedLocator(result.sizes, nbins=15))
        legend(axes)

    caption = " ".join([result.verdict(), result.describe_fit(), *result.notes, LIMITS])
    hidden = COLUMNS[COLUMNS.index("measure") :]
    sheet = Sheet("curve", COLUMNS, result.rows("simulated"), len(result.sizes), hidden)
    return Exhibit(f"{quantity} for {result.measure}", caption, [sheet], draw, 2.8, True, [key])
