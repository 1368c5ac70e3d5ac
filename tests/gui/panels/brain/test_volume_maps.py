"""A map of deep sources in the window: its slices, its 3D view and its exports."""

import nibabel
import numpy as np
from driving import LEFT, WindowHands, pixels
from guiding import open_guide, step
from making import IDS, SIZES, write_items
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from saved_studies import unpacked
from volume_making import (
    cortex_space,
    estimate,
    rows_in,
    saved,
    saved_morph,
    volume_space,
    write_mri,
)

from syntrace.analysis.plots.cortex.figure import cortex_box
from syntrace.analysis.plots.reference import SavedCamera
from syntrace.analysis.study.folder import FORMAT


def test_a_click_on_a_slice_picks_the_source_drawn_there(hands, choose, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    spaces = cortex_space() + volume_space(write_mri(tmp_path))
    data = np.full((sum(part["nuse"] for part in spaces), 2), np.nan)
    left, right = (rows_in(spaces, f"{side}-Hippocampus") for side in ("Left", "Right"))
    points = np.concatenate([1000 * part["rr"][part["vertno"]] for part in spaces])
    for rows, x, value in ((left, -28, 5), (right, 28, -3)):
        data[rows[np.isclose(points[rows], (x, -28, -14)).all(axis=1)]] = value
    estimate(spaces, data).save(tmp_path / "deep", verbose="error")
    hands.session.edit("Change mesh", mesh=saved(spaces, tmp_path / "mixed-src.fif"))
    choose(tmp_path / "deep-stc.h5")
    hands.menu("Open a source estimate…")
    hands.settle()
    panel = hands.root.cortex
    box = cortex_box(panel.view.width(), panel.view.height())

    def spots(warm):
        """The x and y of the red or the blue pixels, clear of the colour bar."""
        hands.settle()
        picture = pixels(panel.view)[:, : int(box.x + box.width)].astype(int)
        return np.argwhere((picture[..., 0] - picture[..., 2]) * (1 if warm else -1) > 45)[:, ::-1]

    def click(spot):
        QTest.mouseClick(panel.view, LEFT, pos=QPoint(*map(int, spot)))
        return panel.place.words.text().split("\n")

    assert panel.angle.currentText() == "Slices and cortex"
    hands.select(panel.angle, "Slices")
    blue, red = spots(False), spots(True)  # through the peak, so the sagittal one lacks the blue
    in_axial = blue[blue[:, 0] > blue[:, 0].max() - 8].mean(axis=0)
    assert red[:, 0].min() < blue[:, 0].min()
    assert red[:, 0].max() < blue[:, 0].max()  # the left is on the left
    assert click(in_axial) == ["right hippocampus", "MNI 28, −28, −14 mm"]
    assert spots(False)[:, 0].min() < spots(True)[:, 0].min()
    kept = SavedCamera.of(panel._for_paper().camera).model_dump_json()
    assert SavedCamera.model_validate_json(kept).restored().cut == (28, -28, -14)

    hands.select(panel.angle, "3D")
    assert click(spots(True).mean(axis=0)) == ["left hippocampus", "MNI −28, −28, −14 mm"]

    choose(path := tmp_path / "map.nii.gz")
    hands.command(panel.export, "The volume as NIfTI…")
    hands.settle()
    image = nibabel.load(path)
    peak = np.unravel_index(np.nanargmax(image.get_fdata()), image.shape)[:3]
    assert np.allclose(image.affine @ [*peak, 1], (-28, -28, -14, 1))


def test_one_of_the_group_is_morphed_and_an_atlas_names_the_volume(
    hands, choose, tmp_path, monkeypatch
):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    group = volume_space(mri := write_mri(tmp_path), 9.0, single_volume=True)
    own = volume_space(write_mri(tmp_path, "ann"), 8.0, single_volume=True)
    for name, spaces in (("p1", group), ("p2", own)):
        (folder := tmp_path / "lab" / name).mkdir(parents=True)
        trials = np.random.default_rng(0).normal(size=(len(IDS), spaces[0]["nuse"], 1))
        for item, trial in zip(IDS, trials, strict=True):
            estimate(spaces, trial).save(folder / item, ftype="h5", verbose="error")
    saved_morph(morph := tmp_path / "ann-morph.h5", own, group)
    guide = open_guide(hands, choose, tmp_path / "lab", write_items(tmp_path / "i.tsv", size=SIZES))
    step(hands, guide)
    choose(saved(group, tmp_path / "group-src.fif"))
    hands.click(guide.signals.spaces.mesh.button)
    step(hands, guide, 3)
    review = guide.review
    assert "1 recording cannot be analysed" in review.faults.text()
    review.enrolments.selectRow(1)  # the red row
    choose(morph)
    hands.click(review.choosers["morph"])
    hands.settle()
    assert review.faults.text().startswith("p1, p2: Each voxel has one signed value")
    step(hands, guide)
    session = hands.session
    assert [each.morph for each in session.study.recordings] == [None, morph]

    session.edit("Ask", regressions=[{"predictors": ["size"]}])
    hands.tool("Brain")
    hands.settle()
    hands.tool("Run")
    hands.settle()
    panel = hands.tab("Cortex")
    hands.settle()
    assert session.selection.time.value is None  # or a story's kernel would open at that time
    choose(mri)
    hands.command(panel.atlas, "Choose region files…")
    hands.settle()
    assert "left hippocampus" in session.results.loaded.space.names


def test_every_panel_opens_while_volumes_wait_for_their_source_space(window, qtbot, tmp_path):
    folder = unpacked(tmp_path / "study", FORMAT, "volume")
    folder.save(folder.load().edited(mesh=None))
    window.studies.open(folder.path)
    (hands := WindowHands(window, qtbot)).settle()
    for name, home in window.workspaces.homes.items():
        if home in ("Recordings", "ERPs", "Brain", "Paper"):
            window.session.panel_wanted.emit(name)
            hands.settle()
    assert all("only a cortex" in each.problem for each in window.session.standing.enrolments)
    window.close()
