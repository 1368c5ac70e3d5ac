"""Each predictor's response function, in the report's Brain section."""

from syntrace.analysis.analyses.response.model import WORD_ONSET, ResponseSettings
from syntrace.analysis.analyses.response.plots import response_of, response_plot
from syntrace.analysis.analyses.response.state import ResponseStudy
from syntrace.analysis.analyses.response.step import RESPONSE
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import with_and
from syntrace.analysis.effects.cluster_report import cluster_sheet
from syntrace.analysis.effects.findings import Tested, findings_of
from syntrace.analysis.effects.results import EffectResults, load_effect
from syntrace.analysis.effects.views import opening_camera, table_key
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def response_section(
    section: Section, store: ResultStore, standing: StudyStatus[ResponseStudy], progress: Progress
) -> None:
    tested, counts = list[Tested](), list[list[object]]()
    for (task, _), _ in progress.each(current(standing, RESPONSE)):
        assert isinstance(task.settings, ResponseSettings)
        group = response_of(results := load_effect(store, standing, task.measure, task.epoch))
        section.exhibits.append(exhibit := _exhibit(results, standing.study.reporting.marginal_p))
        rest = [name for name in (WORD_ONSET, *task.settings.model.names) if name != group.names[0]]
        claim = f'"{group.names[0]}" improves held-out prediction beyond {with_and(rest)}'
        tested.append(Tested(results, claim, exhibit))
        own = group.participants, group.trials, group.penalties.tolist()
        counts += [[results.effect.name, *each] for each in zip(*own, strict=True)]
        section.references += [*cited(len(group.participants)), references.SMITH]
    section.findings += findings_of(tested, standing)
    if counts:
        headings = "test", "participant", "words", "penalty"
        section.samples.append(
            (Sheet("Words of each response function", headings, counts), standing.simulated)
        )


def cited(participants: int) -> list[str]:
    two_way = [references.CAMERON_2011] if participants > 1 else []
    return [references.CROSSE, references.NADEAU, references.CAMERON_2008, *two_way]


def _exhibit(results: EffectResults, marginal_p: float) -> Exhibit:
    group = response_of(results)
    lag = group.peak_lag(row := group.strongest[0])
    plot = response_plot(results, 0, row, lag)
    if plot.maps:
        plot.camera = opening_camera(results)
    caption = (
        f"{group.verdict()} At the strongest place ({results.space.describe(results.vertices[row])}"
        f"), the gain is {group.size_at(row, 0)}, and the whole model's held-out r is "
        f"{group.mean_r(row)}. The kernel there peaks at {group.lags_ms[lag]:z.0f} ms, with "
        f"{group.weight_at(row, lag)}. Both were chosen from these data, so they tend to be too "
        "large, and the intervals are not corrected. The test is of all lags together, and a "
        f"cluster's p does not hold for its border. {table_key(group)}"
    )
    own = zip(group.participants, group.each[:, row, 0].tolist(), strict=True)
    sheets = [
        cluster_sheet(results, marginal_p),
        Sheet("drawn", *plot.table()),
        Sheet("participants", ("participant", "gain_at_the_strongest_place"), [*own]),
    ]
    shows, title = [results.records[""].key], f"Response function: {results.effect.name}"
    return Exhibit(title, caption, sheets, simulated=group.simulated, shows=shows, plot=plot)
