"""Each regression's terms, in the report's Brain section."""

from syntrace.analysis.analyses.regression.model import Regression, Term
from syntrace.analysis.analyses.regression.plots import has_map, regressed, slope_plot
from syntrace.analysis.analyses.regression.state import RegressionStudy
from syntrace.analysis.analyses.regression.step import REGRESSION, Regressed
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.effects.cluster_report import cluster_sheet, effect_exhibits
from syntrace.analysis.effects.findings import Tested, findings_of
from syntrace.analysis.effects.results import EffectResults, load_effect
from syntrace.analysis.effects.views import CAUTION, opening_camera, table_key
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def regression_section(
    section: Section, store: ResultStore, standing: StudyStatus[RegressionStudy], progress: Progress
) -> None:
    study, tested, counts = standing.study, list[Tested](), list[list[object]]()
    done = {(task.measure, task.epoch) for task, _ in current(standing, REGRESSION)}
    terms = [(model, term) for model in study.regressions for term in model.terms]
    for (model, term), _ in progress.each(terms):
        if (key := (model.name_of(term), model.epoch)) not in done:
            continue
        results = load_effect(store, standing, *key)
        group = regressed(results)
        section.exhibits.append(exhibit := _exhibit(results, study.reporting.marginal_p))
        if has_map(results) and len(group.significant):
            section.exhibits += effect_exhibits(results, study, section.missing)
        tested.append(Tested(results, _claim(model, term, group), exhibit))
        people = zip(group.participants, group.trials, strict=True)
        counts += [[results.effect.name, *each] for each in people]
        section.references += [references.SMITH, references.CAMERON_2008]
        if group.items and len(group.participants) > 1:
            section.references.append(references.CAMERON_2011)
        if model.baseline_ms:
            section.references.append(references.ALDAY)
    section.findings += findings_of(tested, standing)
    if counts:
        sheet = Sheet(
            "Rows of each regression", ("test", "participant", "trials_or_averages"), counts
        )
        section.samples.append((sheet, standing.simulated))


def _claim(model: Regression, term: Term, group: Regressed) -> str:
    rest = [name for name in model.names if name not in term]
    beyond = f", with {listed(rest)} in the model," if rest else ""
    signs = {"positive" if group.masses[n - 1] > 0 else "negative" for n in group.significant}
    sign = "positive in some clusters and negative in others" if len(signs) > 1 else "".join(signs)
    return f'"{model.name_of(term)}"{beyond} is {sign}'


def _exhibit(results: EffectResults, marginal_p: float) -> Exhibit:
    group = regressed(results)
    row, sample = group.strongest
    plot = slope_plot(results, row, sample)
    if has_map(results):
        plot.camera = opening_camera(results)
    caption = f"{group.verdict()} The estimate is {group.size_at(row, sample)}"
    if group.values.size > 1:
        place = results.space.describe(results.vertices[row])
        caption += (
            f" at the strongest point ({place}, {group.times_ms[sample]:g} ms), which is drawn. It "
            "was chosen from these data, so its size tends to be too large, and its interval is "
            f"not corrected. {table_key(group)} {CAUTION}"
        )
    else:
        caption += "."
    if not group.is_contrast and len(group.times_ms) > 1:
        caption += " The high and the low value are the 90th and the 10th percentile."
    own = zip(group.participants, group.each[:, row, sample].tolist(), strict=True)
    sheets = [
        cluster_sheet(results, marginal_p),
        Sheet("drawn", *plot.table()),
        Sheet("participants", ("participant", "coefficient_at_the_strongest_point"), [*own]),
    ]
    if has_map(results) and len(group.significant):  # the clusters' own figure prints them
        del sheets[0]
    shows, title = [results.records[""].key], f"Estimate: {results.effect.name}"
    return Exhibit(title, caption, sheets, simulated=group.simulated, shows=shows, plot=plot)
