"""Its plots in a saved figure, made again from the study as it is now."""

import numpy as np

from syntrace.analysis.analyses.rsa import plots, rdms
from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.results import space_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.task import Task


def model_rdm(snapshot: Snapshot, *, measure: str) -> Plot:
    items, models = rdms.by_condition(snapshot.standing), _models(snapshot, [measure])
    found = models.measures[measure]
    return plots.model_plot(measure, found, rdms.square_model(found, [i.id for i in items]), items)


def model_correlations(snapshot: Snapshot) -> Plot:
    return plots.correlation_plot(_models(snapshot, snapshot.study.measures_in_use))


def data_rdm(
    snapshot: Snapshot,
    *,
    measure: str,
    epoch: str,
    participant: str,
    other: str,
    space: str,
    vertex: int,
    time_ms: float,
) -> Plot:
    """With no participant, the mean of all. `other` is the measure that it is correlated with."""
    standing, items = snapshot.standing, rdms.by_condition(snapshot.standing)
    fits = [
        t for t in standing.tasks(RSA.name, measure, epoch) if participant in ("", t.participant)
    ]
    if not fits:
        raise InputError(f'The study no longer has this fit of "{measure}".')
    snapshot.check_current(fits)
    if space != space_of(standing, epoch).digest or not (
        patches := rdms.read_patches(standing, fits, vertex, snapshot.progress)
    ):
        raise InputError("The recordings no longer have a source at this place.")
    if abs((nearest := patches[0].nearest_time(time_ms)) - time_ms) > patches[0].step_ms:
        raise InputError(f'The fits of "{measure}" no longer cover {time_ms:g} ms.')
    ids = [item.id for item in items]
    rdm = rdms.mean_rdm(patches, nearest, ids)
    model = rdms.square_model(_models(snapshot, [other]).measures[other], ids)
    rho = rdms.rank_correlation(rdm, model)
    return patch_plot(standing, fits, len(patches), vertex, nearest, rdm, other, rho)


def patch_plot(
    standing: StudyStatus,
    fits: list[Task],
    count: int,
    vertex: int,
    time_ms: float,
    rdm: np.ndarray,
    model: str,
    rho: float,
) -> Plot:
    """`count` of the fits' participants have the patch, whose RDM has that ρ with the model's."""
    names, epoch = [task.participant for task in fits], fits[0].epoch
    space, items = space_of(standing, epoch), rdms.by_condition(standing)
    who = names[0] if len(names) == 1 else f"Mean of {count}"
    when = f"{time_ms:g} ms from {epoch}" if epoch else f"{time_ms:g} ms"
    simulated = any(p.contents.simulated for p in standing.enrolled(epoch) if p.name in names)
    title = f"{who}, {when}: ρ = {rho:.2f}"
    return plots.data_plot(title, rdm, items, space.region(vertex), simulated).known_as(
        "data rdm",
        measure=fits[0].measure,
        epoch=epoch,
        participant=names[0] if len(names) == 1 else "",
        other=model,
        space=space.digest,
        vertex=vertex,
        time_ms=float(time_ms),
    )


def _models(snapshot: Snapshot, needed: list[str]) -> rdms.ModelRdms:
    ready = rdms.current_sources(snapshot.standing, snapshot.folder.results)
    if not needed:
        raise InputError("The study no longer tests any measure.")
    if lacking := [name for name in needed if name not in ready]:
        raise InputError(
            f'"{lacking[0]}" is not tested, or is out of date. Test it and run the study.'
        )
    ids = [item.id for item in rdms.by_condition(snapshot.standing)]
    return rdms.model_rdms({n: ready[n] for n in ready if n in needed}, ids, snapshot.progress)
