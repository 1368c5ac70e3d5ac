"""The choices that take signals to the scalp or the cortex, and on to fsaverage."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.choices import (
    CHANNEL_WORDS,
    GRID_SOURCES,
    Band,
    Channels,
    Method,
    SpaceChoice,
)
from syntrace.analysis.recordings.stages.template import LIMITS
from syntrace.gui.forms import SettingsForm
from syntrace.gui.number_box import NumberBox
from syntrace.gui.panels.recordings.bad_channels import ask_bad_channels
from syntrace.gui.panels.recordings.page import FileField, Form, Page, chooser, offer, tick_box
from syntrace.gui.panels.recordings.several import Several
from syntrace.gui.widgets import button, label

MESH_FILES = "Source space or surface (*.fif *.fif.gz *.gii lh.* rh.*);;All files (*)"
INVERSE_FILES = "MNE inverse (*.fif *.fif.gz)"
MORPH_FILES = "MNE morph (*.h5)"
_SPACES = {
    "sensors": "On the sensors",
    "sources": "On the cortex, by own inverse operators",
    "template": "On the cortex, by a template head (EEG)",
}
_WIDTHS = {0: "As the file shows", 16: "16 bits", 32: "32 bits"}
_BRAINS = {
    "": "The study's mesh",
    "saved": "Their own: use saved morphs",
    "folder": "Their own: morph from FreeSurfer",
}


class SpaceForm(Form):
    def __init__(self, page: Page[Any]) -> None:
        super().__init__()
        self._page, self._brain, choose = page, "", page.choose
        self.space = chooser(self._choose_space)
        self.channels = chooser(lambda kind: choose(channels=kind, reference=()))
        self.montage = chooser(lambda name: choose(montage=name))
        self.interpolate = tick_box(
            "Interpolate bad and missing channels", lambda on: choose(interpolate=on)
        )
        self.inverse = FileField("Inverse operator", INVERSE_FILES)
        self.inverse.chosen.connect(lambda path: choose(inverse=path))
        self.method = chooser(lambda method: choose(method=method))
        self.snr = NumberBox(2)
        self.snr.setRange(0.01, 1000)
        self.snr.valueChanged.connect(lambda snr: choose(snr=snr))
        self.average = tick_box(
            "Re-reference the EEG to the average",
            lambda on: choose(average_reference=on, reference=()),
        )
        self.reference = Several("Reference", "and no other", "As recorded")
        self.reference.chosen.connect(lambda names: choose(reference=names))
        self.bad = button("", self._mark_bad)
        self.band = SettingsForm(Band())
        self.band.edited.connect(lambda band, _: choose(band=band))
        self.bits = chooser(lambda bits: choose(sample_bits=bits))
        self.brain = chooser(self._choose_brain)
        self.mesh = FileField("The mesh that the sources lie on", MESH_FILES, "fsaverage")
        self.mesh.chosen.connect(
            lambda path: page.guide.update_draft(replace(page.draft, mesh=path))
        )
        self.morph = FileField("Saved morph", MORPH_FILES)
        self.morph.chosen.connect(lambda path: choose(morph=path))
        self.subjects_dir = FileField("FreeSurfer's subjects folder", None)
        self.subjects_dir.chosen.connect(self._choose_folder)
        self.subject = chooser(lambda name: choose(subject=name))
        self.grid = chooser(lambda grid: choose(grid=grid))
        self._limits = label(LIMITS.replace(" was ", " is "), wrap=True)
        self.add("Sample width", self.bits, "The wrong one gives noise in the preview")
        self.add("Analyse", self.space)
        self.add("Channels", self.channels)
        self.add("Positions", self.montage, "A montage places electrodes by their names")
        self.add("Inverse operator", self.inverse)
        self.add("Method", self.method, "Published: minimum norm (MNE)")
        self.add("SNR", self.snr, "Regularises by 1 / SNR². Default: 3")
        self.add(
            "", self.interpolate, "Otherwise a channel that is bad in anyone is tested in no one"
        )
        self.add("", self.average, "MNE's inverse needs it. The files stay as they are")
        self.add("Reference", self.reference, "Of several, their mean; such as both mastoids")
        self.add("Bad channels", self.bad, "Of this participant. Mark the others' in the last step")
        self.add("", self.band)
        self.add("Sources lie on", self.brain)
        self.add("Mesh", self.mesh)
        self.add("Morph", self.morph)
        self.add("Subjects folder", self.subjects_dir, "It must hold fsaverage too")
        self.add("Subject", self.subject)
        self.add("Grid", self.grid, "Finer grids take longer")
        self.add("", self._limits)

    def show_choices(
        self,
        kind: str,
        channels: Sequence[Channels],
        montages: Sequence[str],
        subjects: Sequence[str],
        electrodes: Sequence[str],
        neuroscan: bool,
    ) -> None:
        self.setVisible(kind in ("sensors", "estimates"))
        example = self._page.draft.example
        space = example.space if kind == "sensors" else ""
        self._brain = (
            "saved" if example.morph else "folder" if example.subjects_dir else self._brain
        )
        brain = self._brain if space in ("", "sources") else None
        used = example.channels or next(iter(channels), "eeg")
        offer(self.space, _SPACES, space)
        offer(self.channels, {kind: CHANNEL_WORDS[kind] for kind in channels}, used)
        offer(self.montage, {"": "The file's own", **{m: m for m in montages}}, example.montage)
        offer(self.method, get_args(Method), example.method)
        offer(self.brain, _BRAINS, brain)
        offer(self.subject, subjects, example.subject)
        grids = {grid: f"{grid}: {2 * count:,} sources" for grid, count in GRID_SOURCES.items()}
        offer(self.grid, grids, example.grid)
        offer(self.bits, _WIDTHS, example.sample_bits)
        self.reference.show_names(electrodes, example.reference)
        self.bad.setText(listed(example.bad_channels, 3).replace("&", "&&") or "Mark more…")
        self.band.show_settings(example.band)
        self.snr.blockSignals(True)
        self.snr.setValue(example.snr)
        self.snr.blockSignals(False)
        self.interpolate.setChecked(example.interpolate)
        self.average.setChecked(example.average_reference)
        for name in ("inverse", "morph", "subjects_dir"):
            getattr(self, name).show_path(getattr(example, name))
        self.mesh.show_path(self._page.draft.mesh)
        scalp_eeg = space == "sensors" and used == "eeg"
        self.reveal(space, self.space, self.bad, self.band)
        self.reveal(kind == "sensors" and neuroscan, self.bits)
        self.reveal(scalp_eeg and not example.average_reference, self.reference)
        self.reveal(space == "sensors" and len(channels) > 1, self.channels)
        self.reveal(scalp_eeg or space == "template", self.montage)
        self.reveal(space == "sensors", self.interpolate)
        self.reveal(space == "sources", self.inverse)
        self.reveal(space in ("sources", "template"), self.method, self.snr)
        self.reveal(scalp_eeg or (space == "sources" and "eeg" in channels), self.average)
        self.reveal(brain is not None, self.brain)
        self.reveal(brain == "", self.mesh)
        self.reveal(brain == "saved", self.morph)
        self.reveal(brain == "folder", self.subjects_dir, self.subject)
        self.reveal(brain == "folder" or space == "template", self.grid)
        self.reveal(space == "template", self._limits)

    def _mark_bad(self) -> None:
        draft = self._page.draft
        own = [file for file in draft.files if file.participant == draft.example.participant]
        ask_bad_channels(self._page.guide, own)

    def _choose_space(self, space: SpaceChoice) -> None:
        if space != self._page.draft.example.space:
            self._brain = ""
            unused = {
                "inverse": None,
                "morph": None,
                "subjects_dir": None,
                "subject": "",
                "reference": (),
            }
            self._page.choose(
                space=space, average_reference=space != "sensors", interpolate=True, **unused
            )

    def _choose_brain(self, brain: str) -> None:
        if brain != self._brain:
            self._brain = brain
            self._page.choose(morph=None, subjects_dir=None, subject="")

    def _choose_folder(self, folder: Path | None) -> None:
        subject = self._page.draft.example.participant if folder else ""
        self._page.choose(subjects_dir=folder, subject=subject)
