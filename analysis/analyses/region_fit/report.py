"""A measure's layers and noise ceiling in a region."""

from syntrace.analysis.analyses.region_fit.circularity import circularity, circularity_mark
from syntrace.analysis.analyses.region_fit.plots import draw_course, draw_layers
from syntrace.analysis.analyses.region_fit.step import COLUMNS, REGION_FIT, RegionChoice, RegionFit
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Exhibit, Finding, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def region_section(
    section: Section, store: ResultStore, standing: StudyStatus, _: Progress
) -> None:
    done = {(task.measure, task.epoch): task for task, _ in current(standing, REGION_FIT)}
    choices = [choice for choice in standing.study.region_fits if choice.key in done]
    for choice in choices:
        task = done[choice.key]
        found = store.read(task.key, RegionFit)
        warning = circularity(store, standing, choice, found.vertices)
        shows = [task.key, *(need.key for need in task.needs)]
        exhibit = _exhibit(choice, found, warning, shows)
        section.exhibits.append(exhibit)
        section.references.append(references.NILI)
        alone = "" if choice.from_clusters else "It is not corrected for the study's other tests."
        text = " ".join(filter(None, [f"{choice.key.name}: {found.verdict()}", alone, warning]))
        main = bool(len(found.significant)) and not warning
        section.findings.append(Finding(text, exhibit, found.simulated, main))
    if tested := sum(not choice.from_clusters for choice in choices):
        section.references.append(references.MARIS)
        section.tests.append(
            f"Regions: {counted(tested, 'cluster test')}, each corrected over its own layers "
            "and times, and not for the others."
        )


def _exhibit(choice: RegionChoice, found: RegionFit, warning: str, shows: list[str]) -> Exhibit:
    mark = circularity_mark(choice, warning)
    plot = Plot(choice.key.heading, mark, height=2.9)
    caption = f"The region's {len(found.vertices):,} points form one pattern. {found.verdict()} "
    if len(found.layers) > 1:
        draw_layers(plot, found)
        caption += "Left: the mean fit; outlines mark significant clusters. Right: the best layer. "
    draw_course(plot, found, found.peak[0])
    caption += f"The grey band runs from the noise ceiling's lower bound to its upper. {warning}"
    sheets = [Sheet("fits", COLUMNS, found.rows(choice, mark))]
    return Exhibit(
        plot.full_title, caption.strip(), sheets, simulated=found.simulated, shows=shows, plot=plot
    )
