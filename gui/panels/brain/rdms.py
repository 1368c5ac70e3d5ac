"""The models' RDMs, how alike they are, and the data's RDM at the selected patch and time."""

from functools import partial

import numpy as np

from syntrace.analysis.analyses.rsa import plots, rdms
from syntrace.analysis.analyses.rsa.figures import patch_plot
from syntrace.analysis.analyses.rsa.recorded import Recorded
from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.task import Task
from syntrace.gui.panels.brain.base import NO_FITS, BrainPanel, stretched
from syntrace.gui.panels.brain.names import NameList
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import Notice, combo, fill, row

_EVERYONE = "Mean of all"
_MOST_ITEMS = 2000


class RdmPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        selection = session.selection
        self._control = ""  # shown in place of the selected measure
        self._recorded = Memo[Recorded]()  # so that the next click need not read it again
        self.measure, self.participant = NameList("Measure", 14), combo(9)
        self.measure.textActivated.connect(self._choose)
        self.participant.activated.connect(self.outdate)
        self.model, self.data, self.correlations = (self.exportable(Chart()) for _ in range(3))
        self._data_address: Address | None = None
        self.scriptable(self._models_address, self.model, self.correlations)
        self.scriptable(lambda: self._data_address, self.data)
        self.correlations.cell_picked.connect(lambda at, _: self._choose(self.measure.itemText(at)))
        self.twins, self.remark = Notice(), Notice()
        choices = stretched(row(self.measure, "Data of", self.participant), 0)
        squares = row(self.model, self.data)
        self.add_parts(choices, squares, self.remark, self.correlations, self.twins)
        self.body.setStretchFactor(squares, 2)

        self._models = Request[rdms.ModelRdms](self, "Comparing models", self.correlations)
        self._square = Request[np.ndarray](self, "Making a model's RDM", self.model)
        self._drawn: object = None  # so that the time slider does not draw the model anew
        self._patches = Request[list[rdms.PatchPatterns]](self, "Reading a patch", self.data)
        self._rdm = Request[tuple[np.ndarray, float]](self, "Making an RDM", self.data)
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
            items = rdms.by_condition(standing)
        except InputError as error:
            self.show_empty(str(error), "Show the stimuli", self.visit("Stimuli"))
            return
        if len(items) > _MOST_ITEMS:
            self.show_empty(f"RDMs are drawn for up to {_MOST_ITEMS:,} items. Analyse fewer.")
            return
        if not (ready := rdms.current_sources(standing, folder.results)):
            self.show_need("RDMs appear for the measures that are ticked, once they are computed.")
            return
        self.show_body()
        ids = [item.id for item in items]
        key = ids, {name: source.digest for name, source in ready.items()}
        if not (models := self._models.get(key, partial(rdms.model_rdms, ready, ids))):
            self._square.forget()
            self._rdm.forget()
            return
        self._show_likeness(models, standing.study.measures_in_use)
        name = self.measure.currentText()
        measure = models.measures[name]
        model = self._square.get((measure, ids), lambda _: rdms.square_model(measure, ids))
        if model is not None and (measure, items) != self._drawn:
            self._drawn = measure, items
            self.model.show_plot(plots.model_plot(name, measure, model, items))
        if tasks := self._chosen_fits(standing):
            self._show_data(standing, tasks, items, model)
        else:
            self._patches.forget()
            results = self.session.results.loaded
            if results and not results.method.first_level:
                test = results.effect.name
                self.remark.say(f'The model is "{name}", but the test is "{test}". {NO_FITS}')
            else:
                self.remark.say("The data's RDM needs a measure with a current fit.")

    def _show_likeness(self, models: rdms.ModelRdms, in_use: list[str]) -> None:
        names = list(models.measures)
        fill(self.measure, names, self._control or self.session.selection.measure.value)
        self.correlations.setVisible(len(names) > 1)
        self.correlations.show_plot(plots.correlation_plot(models))
        twins = [f'"{one}" and "{other}" (ρ = {rho:.2f})' for one, other, rho in models.near_twins]
        waiting = [name for name in dict.fromkeys(in_use) if name not in names]
        warnings = {rdms.TWINS: twins, "Not computed": waiting}
        text = " ".join(f"{what}: {listed(own, 2)}." for what, own in warnings.items() if own)
        self.twins.say(text, "warning")

    def _chosen_fits(self, standing: StudyStatus) -> list[Task]:
        """The current fit of the chosen participant, or everyone's."""
        effect = self.session.results.effect
        every = standing.tasks(RSA.name, *effect) if effect else []
        fits = [t for t in every if not t.problem and standing.status[t].state == "current"]
        names = [task.participant for task in fits]
        choices = [*names, _EVERYONE] if len(names) > 1 else names
        fill(self.participant, choices, self.participant.currentText())
        self.participant.setEnabled(bool(fits))
        index = self.participant.currentIndex()
        return fits[index : index + 1] or fits

    def _show_data(
        self, standing: StudyStatus, tasks: list[Task], items: list[Item], model: np.ndarray | None
    ) -> None:
        shown, selection = self.session.results.shown, self.session.selection
        if not shown or shown.is_file or (at := shown.source_at(selection.vertex.value)) is None:
            self._patches.forget()
            self.remark.say("Click a source on the map to see its patch's RDM.")
            return
        vertex, ids, epoch = int(shown.vertices[at]), [item.id for item in items], tasks[0].epoch
        key = [task.key for task in tasks], vertex
        read = partial(rdms.read_patches, standing, tasks, vertex, kept=self._recorded)
        patches = self._patches.get(key, read)
        self.remark.say("No usable source lies there." if patches == [] else "")
        if patches == []:
            self._rdm.forget()
        if not patches or model is None:
            self._rdm.hold()
            return
        time = patches[0].nearest_time(selection.time.value or 0)

        def work(_: Progress) -> tuple[np.ndarray, float]:
            rdm = rdms.mean_rdm(patches, time, ids)
            return rdm, rdms.rank_correlation(rdm, model)

        found = self._rdm.get((key, time, self._drawn), work)
        if not found:
            return
        names = [task.participant for task in tasks]  # not always those of the map shown
        self._data_address = Address(
            "data rdm",
            measure=tasks[0].measure,
            epoch=epoch,
            participants=names,
            **shown.space.address(vertex)._asdict(),
            time_ms=time,
        )
        (rdm, rho), name = found, self.measure.currentText()
        self.data.show_plot(patch_plot(standing, tasks, len(patches), vertex, time, rdm, name, rho))

    def _choose(self, name: str) -> None:
        if name in self.session.study.tested:
            self.session.selection.measure.set(name)
        self._control = name
        self.outdate()
