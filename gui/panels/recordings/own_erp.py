"""The selected participant's own ERP, for spotting a bad recording."""

from syntrace.gui.panels.common.erp_view import ErpView
from syntrace.gui.session import Session


class OwnErp(ErpView):
    view = "participant"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.body.addWidget(self.chart)
        self._epoch: str | None = None
        self.follow(session.selection.participant.changed)

    def show_epoch(self, epoch: str | None) -> None:
        self._epoch = epoch
        self.outdate()

    def refresh(self) -> None:
        study, name = self.session.study, self.session.selection.participant.value
        epochs = [each.epoch for each in study.recordings if each.participant == name]
        if not epochs:
            self.forget()
            self.chart.placeholder = "Select a participant to see their own ERP."
            self.chart.viewport().update()
            return
        epoch = self._epoch if self._epoch in epochs else epochs[0]
        self.look(study.erp.changed(participant=name, epoch=epoch), computing=False)
