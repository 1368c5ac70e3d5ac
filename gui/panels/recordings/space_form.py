"""The choices that take signals to the scalp or the cortex, and on to fsaverage."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from PySide6.QtCore import QSignalBlocker

from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.choices import (
    CHANNEL_WORDS,
    GRID_SOURCES,
    Band,
    Channels,
    Method,
    SpaceChoice,
)
from syntrace.analysis.recordings.finding import inverse_beside
from syntrace.analysis.recordings.stages.template import LIMITS
from syntrace.gui.forms import SettingsForm
from syntrace.gui.number_box import NumberBox
from syntrace.gui.panels.recordings.bad_channels import ask_bad_channels
from syntrace.gui.panels.recordings.controls import (
    FileField,
    Form,
    OnChoice,
    Several,
    chooser,
    offer,
    tick_box,
)
from syntrace.gui.panels.recordings.page import Page
from syntrace.gui.widgets import button, label, menu_text

MESH_TITLE = "The mesh that the sources lie on"
MESH_FILES = "Source space or surface (*.fif *.fif.gz *.gii lh.* rh.*);;All files (*)"
INVERSE_FILES = "MNE inverse (*.fif *.fif.gz)"
MORPH_FILES = "MNE morph (*.h5)"
_SPACES = {
    "sensors": "On the sensors",
    "sources": "In the brain, by own inverse operators",
    "template": "On the cortex, by a template head (EEG)",
}
_WIDTHS = {0: "As the file shows", 16: "16 bits", 32: "32 bits"}
_NO_MORPH = {"morph": None, "subjects_dir": None, "subject": ""}
_BRAINS = {
    "": "The study's mesh",
    "saved": "Their own: use saved morphs",
    "folder": "Their own: morph from FreeSurfer",
}


@dataclass
class Offers:
    """What a file leaves to choose from."""

    kind: str = ""
    channels: Sequence[Channels] = ()
    montages: Sequence[str] = ()
    subjects: Sequence[str] = ()
    electrodes: Sequence[str] = ()
    neuroscan: bool = False


class SpaceForm(Form):
    def __init__(self, page: Page[Any]) -> None:
        super().__init__()
        self._page, self._brain, choose, add = page, "", page.choose, self.add

        def sets(field: str, **reset: object) -> OnChoice:
            return lambda value: choose(**{field: value}, **reset)

        self.bits = chooser(sets("sample_bits"))
        add("Sample width", self.bits, "The wrong one gives noise in the preview")
        self.space = add("Analyse", chooser(self._choose_space))
        self.channels = add("Channels", chooser(sets("channels", reference=())))
        self.montage = chooser(sets("montage"))
        add("Positions", self.montage, "A montage places electrodes by their names")
        self.inverse = FileField("Inverse operator", INVERSE_FILES, sets("inverse"))
        add("Inverse operator", self.inverse)
        self.method = add("Method", chooser(sets("method")), "Published: minimum norm (MNE)")
        self.snr = add("SNR", NumberBox(2), "Regularises by 1 / SNR². Default: 3")
        self.snr.setRange(0.01, 1000)
        self.snr.valueChanged.connect(sets("snr"))
        self.interpolate = tick_box("Interpolate bad and missing channels", sets("interpolate"))
        add("", self.interpolate, "Otherwise a channel that is bad in anyone is tested in no one")
        self.average = tick_box(
            "Re-reference the EEG to the average", sets("average_reference", reference=())
        )
        add("", self.average, "MNE's inverse needs it. The files stay as they are")
        self.reference = Several("Reference", sets("reference"), "and no other", "As recorded")
        add("Reference", self.reference, "Of several, their mean; such as both mastoids")
        self.bad = button("", self._mark_bad)
        add("Bad channels", self.bad, "Of this participant. Mark the others' in the last step")
        self.band = add("", SettingsForm(Band()))
        self.band.edited.connect(lambda band, _: choose(band=band))
        self.brain = add("Sources lie on", chooser(self._choose_brain))
        self.mesh = FileField(MESH_TITLE, MESH_FILES, lambda to: page.change(mesh=to), "fsaverage")
        add("Mesh", self.mesh)
        self.morph = add("Morph", FileField("Saved morph", MORPH_FILES, sets("morph")))
        self.subjects_dir = FileField("FreeSurfer's subjects folder", None, self._choose_folder)
        add("Subjects folder", self.subjects_dir, "It must hold fsaverage too")
        self.subject = add("Subject", chooser(sets("subject")))
        self.grid = add("Grid", chooser(sets("grid")), "Finer grids take longer")
        self._limits = add("", label(LIMITS.replace(" was ", " is "), wrap=True))

    def show_choices(self, look: Offers) -> None:
        kind, channels = look.kind, look.channels
        self.setVisible(kind in ("sensors", "estimates"))
        example = self._page.draft.example
        space = example.space if kind == "sensors" else ""
        if example.morph or example.subjects_dir:
            self._brain = "saved" if example.morph else "folder"
        brain = self._brain if space in ("", "sources") else None
        used = example.channels or next(iter(channels), "eeg")
        offer(self.space, _SPACES, space)
        offer(self.channels, {kind: CHANNEL_WORDS[kind] for kind in channels}, used)
        offer(self.montage, look.montages, example.montage, "The file's own")
        offer(self.method, get_args(Method), example.method)
        offer(self.brain, _BRAINS, brain)
        offer(self.subject, look.subjects, example.subject)
        grids = {grid: f"{grid}: {2 * count:,} sources" for grid, count in GRID_SOURCES.items()}
        offer(self.grid, grids, example.grid)
        offer(self.bits, _WIDTHS, example.sample_bits)
        self.reference.show_names(look.electrodes, example.reference)
        self.bad.setText(menu_text(listed(example.bad_channels, 3)) or "Mark more…")
        self.band.show_settings(example.band)
        with QSignalBlocker(self.snr):
            self.snr.setValue(example.snr)
        self.interpolate.setChecked(example.interpolate)
        self.average.setChecked(example.average_reference)
        for name in ("inverse", "morph", "subjects_dir"):
            getattr(self, name).show_path(getattr(example, name))
        self.mesh.show_path(self._page.draft.mesh)
        scalp_eeg = space == "sensors" and used == "eeg"
        self.reveal(space, self.space, self.bad, self.band)
        self.reveal(kind == "sensors" and look.neuroscan, self.bits)
        self.reveal(scalp_eeg and not example.average_reference, self.reference)
        self.reveal(space == "sensors" and len(channels) > 1, self.channels)
        self.reveal(scalp_eeg or space == "template", self.montage)
        self.reveal(space == "sensors", self.interpolate)
        self.reveal(space == "sources", self.inverse)
        self.reveal(space in ("sources", "template"), self.method, self.snr)
        self.reveal(scalp_eeg or (space == "sources" and "eeg" in channels), self.average)
        self.reveal(brain is not None, self.brain)
        self.reveal(brain in ("", "saved"), self.mesh)  # a saved morph may lead to any
        self.reveal(brain == "saved", self.morph)
        self.reveal(brain == "folder", self.subjects_dir, self.subject)
        self.reveal(brain == "folder" or space == "template", self.grid)
        self.reveal(space == "template", self._limits)

    def _mark_bad(self) -> None:
        draft = self._page.draft
        own = [file for file in draft.files if file.participant == draft.example.participant]
        ask_bad_channels(self._page.guide, own)

    def _choose_space(self, space: SpaceChoice) -> None:
        if space != (example := self._page.draft.example).space:
            self._brain = ""
            own = inverse_beside(example.path, example.participant) if space == "sources" else None
            anew = {**_NO_MORPH, "inverse": own, "reference": ()}
            average = space != "sensors"
            self._page.choose(space=space, average_reference=average, interpolate=True, **anew)

    def _choose_brain(self, brain: str) -> None:
        if brain != self._brain:
            self._brain = brain
            self._page.choose(**_NO_MORPH)

    def _choose_folder(self, folder: Path | None) -> None:
        subject = self._page.draft.example.participant if folder else ""
        self._page.choose(subjects_dir=folder, subject=subject)
