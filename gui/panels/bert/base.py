"""What the BERT panels share: the probes, the items' depths, and the layer and word in view."""

from functools import partial
from pathlib import Path
from typing import Any

from syntrace.analysis.analyses.bert.state import NEIGHBOURS, BertState
from syntrace.analysis.analyses.depths.view import DepthView, layers_in_view
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.models.transformer.depths import DEFAULT_MODEL, DepthReader
from syntrace.analysis.models.transformer.probes import Probes
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.study.address import Address
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice

_OFFLINE = "With no network, choose a local folder in the Layers panel."


class BertPanel(Panel):
    """Subclasses fill `body` and write `draw`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.left_out = Notice()
        self.body.addWidget(self.left_out)
        selection = session.selection
        self.follow(session.changed, session.depths.changed, selection.item.changed)
        self.follow(selection.layer.changed, selection.heard.changed, selection.averaged.changed)

    def refresh(self) -> None:
        try:
            self.probes: Probes = self.session.study.bert_source.probes()
        except InputError as error:
            remedy = partial(self.use_probes, DEFAULT_MODEL, None, None)
            self.show_empty(str(error), "Use the shipped probes", remedy)
            return
        self.show_body()
        self.draw()

    def draw(self) -> None:
        raise NotImplementedError

    @property
    def bert(self) -> BertState:
        return self.session.study.bert

    def edit(self, text: str, **changes: object) -> None:
        self.session.edit(text, bert=self.bert.edited(**changes))

    def settings_form(self, field: str, *, in_line: bool = True) -> SettingsForm[Any]:
        """It edits and follows that field of `bert`."""
        form = SettingsForm(getattr(self.bert, field), in_line=in_line)
        form.edited.connect(lambda settings, title: self.edit(title, **{field: settings}))
        form.follow(self.session.changed, lambda: getattr(self.bert, field))
        return form

    @property
    def layer(self) -> int:
        """The selected one, or else the one whose probe is best."""
        chosen, card = self.session.selection.layer.value, self.probes.card
        return chosen if chosen is not None and chosen < len(card.scores) else card.best_layer

    @property
    def neighbours(self) -> int:
        return NEIGHBOURS if self.session.selection.averaged.value else 0

    @property
    def layers(self) -> range:
        """Those in view."""
        return layers_in_view(len(self.probes.maps), self.layer, self.neighbours)[0]

    @property
    def layer_text(self) -> str:
        return layers_in_view(len(self.probes.maps), self.layer, self.neighbours)[1]

    @property
    def roles(self) -> list[str]:
        return list(self.session.items.role_names)

    @property
    def heard(self) -> str:
        """The role of the last word heard."""
        wanted = (self.session.selection.heard.value, "MV", *self.roles[-1:])
        return next((role for role in wanted if role and role in self.roles), "")

    @property
    def item(self) -> Item | None:
        """The selected one, or else the first with roles."""
        items = self.session.items
        place = items.row_of(self.session.selection.item.value)
        chosen = [] if place is None else [items.items[place]]
        return next((item for item in (*chosen, *items.items[:500]) if item.roles), None)

    def select_item(self, item_id: str) -> None:
        self.session.selection.item.set(item_id)

    def lacks_roles(self) -> bool:
        """If no word has a role, say so in place of the body."""
        if not self.roles:
            self.show_empty(
                "This needs sentences whose words have roles, such as “The dog found in the park "
                "was wet”. Type or paste some in the Stimuli workspace; their roles are guessed.",
                "Go to Stimuli",
                self.visit("Stimuli"),
            )
        return not self.roles

    def depth_view(self) -> DepthView | None:
        """As the sliders have it. Until it is there, the panel says what it waits for."""
        session, depths, model = self.session, self.session.depths, self.probes.card.model
        if self.lacks_roles() or not session.folder:
            return None
        depths.want(
            session.study.bert_source, session.items, session.folder.results.cache, session.threads
        )
        if depths.table and depths.table.sentences:
            needed = {*self.bert.trajectory, self.heard} & {*self.roles}
            ids = [item.id for item in session.items.analysed() if not needed <= item.roles.keys()]
            roles = ", ".join(role for role in self.roles if role in needed)
            text = f"Left out wherever one of {roles} is needed and missing: {listed(ids)}."
            self.left_out.say(text if ids else "", "warning")
            place = self.layer, self.neighbours, self.heard, session.selection.item.value
            return DepthView(session.study, depths.table, *place)
        if depths.table:
            self.show_empty("No ticked item has roles.", "Go to Stimuli", self.visit("Stimuli"))
        elif depths.error:
            self.show_empty(depths.error, "Try again", depths.read)
        elif unread := depths.unread:
            steps = counted(unread.prefixes, "step")
            need = f"BERT has yet to read the sentences word by word, {steps} in all."
            if unread.needs_download:
                need += f" First {model} is downloaded, once, from huggingface.co. {_OFFLINE}"
            self.show_empty(need, "Read the sentences", depths.read)
        else:
            self.show_empty("BERT is reading the sentences…")
        return None

    def depths_address(self) -> Address:
        return Address("depths", neighbours=self.neighbours)

    def loaded_reader(self) -> DepthReader | None:
        """Until it is loaded, the panel says what it waits for. Follow `session.model.changed`."""
        model, name = self.session.model, self.probes.card.model
        model.want(self.session.study.bert_source)
        if model.loading:
            self.show_empty(f"Loading {name}…")
        elif model.reader is None:
            download = f"This needs {name}. It is downloaded once, from huggingface.co. {_OFFLINE}"
            need = model.error or download
            self.show_empty(need, "Try again" if model.error else "Download and load", model.load)
        return model.reader

    def use_probes(self, model: str, folder: Path | None, probes: Path | None) -> None:
        self.session.selection.layer.set(None)
        self.session.edit("Change model", model=model, model_folder=folder, probes=probes)
