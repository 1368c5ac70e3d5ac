"""The models' RDMs, how alike they are, and the data's RDM at the selected patch and time."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from syntrace.analysis.analyses.measures.tasks import MeasureSource
from syntrace.analysis.analyses.rsa import rdms
from syntrace.analysis.analyses.rsa.cohorts import searchlight_of
from syntrace.analysis.analyses.rsa.recorded import Recorded, read_recorded
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.analyses.rsa.step import RSA, FitRequest
from syntrace.analysis.analyses.rsa.tasks import sources_in_use
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.effects.views import distance_name
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.task import Task
from syntrace.gui.panels.brain.base import NO_FITS, BrainPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.heat_map import Side
from syntrace.gui.views.rdm_map import CorrelationMap, RdmMap
from syntrace.gui.widgets import Notice, combo, fill, row

_EVERYONE = "Mean of all"
_MOST_ITEMS = 2000


class _Models(NamedTuple):
    measures: dict[str, Measure]
    correlations: np.ndarray


class RdmPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        selection = session.selection
        self._control = ""  # shown in place of the selected measure
        self._recorded = Memo[Recorded]()  # so that the next click need not read it again
        self.measure, self.participant = combo(14), combo(9)
        self.measure.setAccessibleName("Measure")
        self.measure.textActivated.connect(self._choose)
        self.participant.activated.connect(self.outdate)
        self.model, self.data = self.exportable(RdmMap()), self.exportable(RdmMap())
        self.correlations = self.exportable(CorrelationMap())
        self._data_address: Address | None = None
        self.scriptable(self._models_address, self.model, self.correlations)
        self.scriptable(lambda: self._data_address, self.data)
        self.correlations.picked.connect(lambda at, _: self._choose(self.measure.itemText(at)))
        self.twins, self.remark = Notice(), Notice()
        choices = row(self.measure, "Data of", self.participant)
        choices.setStretch(0, 1)
        self.body.addLayout(choices)
        for part in (self.model, self.remark, self.data, self.correlations, self.twins):
            self.body.addWidget(part, int(not isinstance(part, Notice)))
        self._models = Request[_Models](self, "Comparing models", self.correlations)
        self._square = Request[np.ndarray](self, "Making a model's RDM", self.model)
        self._drawn: object = None  # so that the time slider does not draw the model anew
        self._patches = Request[list[rdms.PatchPatterns]](self, "Reading a patch", self.data)
        self._rdm = Request[tuple[np.ndarray, float]](self, "Making an RDM")
        selection.measure.changed.connect(lambda: setattr(self, "_control", ""))
        session.opened.connect(lambda: setattr(self, "_recorded", Memo()))
        self.follow(session.standing_changed, session.results.changed)
        self.follow(selection.vertex.changed, selection.time.changed)

    def _models_address(self) -> Address:
        names = [self.measure.itemText(at) for at in range(self.measure.count())]
        return Address("model rdms", measures=names)

    def refresh(self) -> None:
        standing, folder = self.session.standing, self.session.folder
        if not (standing and folder):
            return
        try:
            items = sorted(standing.study.items.analysed(), key=lambda item: item.condition)
        except InputError as error:
            self.show_empty(str(error), "Show the stimuli", self.visit("Stimuli"))
            return
        current = {
            task.key for task, status in standing.status.items() if status.state == "current"
        }
        sources = sources_in_use(standing.study, folder.results)
        ready = {
            n: s for n, s in sources.items() if s.load and all(t.key in current for t in s.needs)
        }
        if len(items) > _MOST_ITEMS:
            self.show_empty(f"RDMs are drawn for up to {_MOST_ITEMS:,} items. Analyse fewer.")
        elif not ready:
            self.show_need("RDMs appear for the measures that are ticked, once they are computed.")
        else:
            self.show_body()
            ids, conditions = [item.id for item in items], [item.condition for item in items]
            key = ids, {name: source.digest for name, source in ready.items()}
            if models := self._models.get(key, partial(_compare, ready, ids)):
                self._show_models(models, [name for name in sources if name not in ready])
                self._show_rdms(
                    standing, models.measures[self.measure.currentText()], ids, conditions
                )
            else:
                self._square.forget()
                self.data.show_nothing(True)

    def _show_models(self, models: _Models, waiting: Sequence[str]) -> None:
        names = list(models.measures)
        fill(self.measure, names, self._control or self.session.selection.measure.value)
        self.correlations.setVisible(len(names) > 1)
        side = Side("", names)
        self.correlations.show_values(
            "Correlations between model RDMs",
            *(models.correlations, side, side, "Spearman ρ", (-1, 1)),
            diverging=True,
            numbers="z.2f",
        )
        twins = rdms.near_twins(names, models.correlations)
        pairs = listed((f'"{one}" and "{other}" (ρ = {r:.2f})' for one, other, r in twins), 2)
        warning = f"Nearly the same, so the brain can hardly tell them apart: {pairs}. " * bool(
            twins
        )
        self.twins.say(warning + f"Not computed: {listed(waiting, 2)}." * bool(waiting), "warning")

    def _show_rdms(
        self, standing: StudyStatus, measure: Measure, ids: list[str], conditions: list[str]
    ) -> None:
        model = self._square.get((measure, ids), lambda _: rdms.square_model(measure, ids))
        if model is not None and (measure, ids, conditions) != self._drawn:
            self._drawn = measure, ids, conditions
            unit = distance_name(measure)
            title = f"Model: {self.measure.currentText()}"
            self.model.show_rdm(
                title, model, ids, conditions, unit, "Items" + ", by condition" * any(conditions)
            )
        results, selection = self.session.results, self.session.selection
        every = standing.tasks(RSA.name, *results.effect) if results.effect else []
        fits = {
            t.participant: t
            for t in every
            if not t.problem and standing.status[t].state == "current"
        }
        fill(
            self.participant,
            [*fits, *[_EVERYONE] * (len(fits) > 1)],
            self.participant.currentText(),
        )
        self.participant.setEnabled(bool(fits))
        shown = results.shown
        source = shown.source_at(selection.vertex.value) if shown else None
        if not fits or shown is None or source is None or shown.is_file:
            self._patches.forget()
            if fits:
                self.remark.say("Click a source on the map to see its patch's RDM.")
            elif results.loaded and not results.loaded.method.first_level:
                self.remark.say(NO_FITS)
            else:
                self.remark.say("The data's RDM needs a measure with a current fit.")
            return
        index, vertex = self.participant.currentIndex(), int(shown.vertices[source])
        tasks = list(fits.values())[index : index + 1] or list(fits.values())
        key = [task.key for task in tasks], vertex
        patches = self._patches.get(
            key, partial(self._read, searchlight_of(standing), tasks, vertex)
        )
        self.remark.say("No usable source lies there." * (patches == []))
        if not patches:
            self.data.show_nothing(patches is not None or not self.data.values.size)
            return
        if model is None:
            self.data.show_waiting(True)
            return
        first = patches[0]
        steps = round(((selection.time.value or 0) - first.start_ms) / first.step_ms)
        last = first.values.shape[2] - 2 * first.radius - 1
        time = round(first.start_ms + first.step_ms * min(max(steps, 0), last), 3)

        def work(_: Progress) -> tuple[np.ndarray, float]:
            rdm = rdms.mean_rdm(patches, time, ids)
            return rdm, rdms.rank_correlation(rdm, model)

        found = self._rdm.get((key, time, ids, measure), work)
        self.data.show_waiting(found is None)
        if found:
            self._data_address = Address(
                "data rdm",
                measure=tasks[0].measure,
                epoch=tasks[0].epoch,
                participants=[task.participant for task in tasks],
                hemisphere=shown.mesh.address(vertex).hemisphere,
                vertex=shown.mesh.address(vertex).vertex,
                time_ms=time,
            )
            who = tasks[0].participant if len(tasks) == 1 else f"Mean of {len(patches)}"
            names = {task.participant for task in tasks}  # not always those of the map shown
            people = (each for each in standing.enrolled(tasks[0].epoch) if each.name in names)
            self.data.note = "simulated" * any(each.contents.simulated for each in people)
            when = f"{time:g} ms" + f" from {tasks[0].epoch}" * bool(tasks[0].epoch)
            title, place = f"{who}, {when}: ρ = {found[1]:.2f}", shown.mesh.region(vertex)
            self.data.show_rdm(
                title, found[0], ids, conditions, "1 − Pearson r", f"Patch at {place}"
            )

    def _read(
        self, settings: SearchlightSettings, tasks: list[Task], vertex: int, progress: Progress
    ) -> list[rdms.PatchPatterns]:
        patches = []
        for task, part in progress.each(tasks):
            request = cast(FitRequest, task.request())
            key = settings, task.inputs["the recording"], task.inputs["the matched items"]
            read = partial(read_recorded, settings, request.participant, part)
            recorded = self._recorded.get((*key, request.participant.mesh), read, part)
            patches.append(rdms.patch_patterns(settings, request, recorded, vertex))
        return list(filter(None, patches))

    def _choose(self, name: str) -> None:
        if name in self.session.study.tested:
            self.session.selection.measure.set(name)
        self._control = name
        self.outdate()


def _compare(sources: dict[str, MeasureSource], ids: list[str], progress: Progress) -> _Models:
    measures = {name: source.load() for name, source in sources.items() if source.load}
    return _Models(measures, rdms.model_correlations(list(measures.values()), ids, progress))
