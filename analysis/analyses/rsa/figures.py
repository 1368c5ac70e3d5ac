"""Its plots in a saved figure, made again from the study as it is now."""

from syntrace.analysis.analyses.rsa import plots, rdms
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def model_rdm(snapshot: Snapshot, *, measure: str) -> Plot:
    items, models = rdms.by_condition(snapshot.study.items), _models(snapshot, [measure])
    found = models.measures[measure]
    return plots.model_plot(measure, found, rdms.square_model(found, [i.id for i in items]), items)


def model_correlations(snapshot: Snapshot) -> Plot:
    return plots.correlation_plot(_models(snapshot, snapshot.study.measures_in_use))


def _models(snapshot: Snapshot, needed: list[str]) -> rdms.ModelRdms:
    ready = rdms.current_sources(snapshot.standing, snapshot.folder.results)
    if not needed:
        raise InputError("The study no longer tests any measure.")
    if lacking := [name for name in needed if name not in ready]:
        raise InputError(
            f'"{lacking[0]}" is not tested, or is out of date. Test it and run the study.'
        )
    ids = [item.id for item in rdms.by_condition(snapshot.study.items)]
    return rdms.model_rdms({n: ready[n] for n in ready if n in needed}, ids, snapshot.progress)
