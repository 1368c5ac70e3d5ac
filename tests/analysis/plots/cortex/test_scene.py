import numpy as np
import pytest
from pointing import pixel_of

from syntrace.analysis.plots.cortex import figure
from syntrace.analysis.plots.cortex.layout import VIEWS, Camera
from syntrace.analysis.plots.cortex.surface_scene import SurfaceScene
from syntrace.analysis.spaces.anatomy import fsaverage

WIDTH, HEIGHT = 620, 370


def scene_of(view, surface="inflated"):
    return SurfaceScene(fsaverage(), Camera(view, surface), WIDTH, HEIGHT, 2)


def where_shown(scene):
    """Each visible region's mean x and y."""
    seen = {}
    for x in range(0, WIDTH, 8):
        for y in range(0, HEIGHT, 8):
            if (vertex := scene.vertex_at(x, y)) is not None:
                seen.setdefault(scene.space.region(vertex), []).append((x, y))
    return {region: np.mean(places, axis=0) for region, places in seen.items()}


class Captions(dict):
    """A canvas that only notes where text goes."""

    def text(self, text):
        self[text.text] = text.box.x + text.box.width / 2

    def __getattr__(self, name):
        return lambda *arguments: None


def captions_of(scene):
    canvas, box = Captions(), figure.Box(0, 0, WIDTH, HEIGHT)
    scene.draw(canvas, box, None, None, figure.Patch())
    return canvas


@pytest.mark.parametrize(
    ("view", "leftmost", "rightmost", "upper", "lower"),
    [
        (
            "Lateral",
            "left pars triangularis",
            "left lateral occipital",
            "left precentral",
            "left superior temporal",
        ),
        (
            "Lateral",
            "right lateral occipital",
            "right pars triangularis",
            "right superior temporal",
            "right inferior temporal",
        ),
        ("Medial", "left cuneus", "left superior frontal", "left paracentral", "left entorhinal"),
        (
            "Dorsal",
            "left precentral",
            "right precentral",
            "left superior frontal",
            "left superior parietal",
        ),
        (
            "Ventral",
            "right fusiform",
            "left fusiform",
            "left lateral orbitofrontal",
            "left fusiform",
        ),
        (
            "Front",
            "right frontal pole",
            "left frontal pole",
            "left superior frontal",
            "left temporal pole",
        ),
        (
            "Back",
            "left lateral occipital",
            "right lateral occipital",
            "left superior parietal",
            "left lateral occipital",
        ),
    ],
)
def test_views_agree_with_the_atlas(view, leftmost, rightmost, upper, lower):
    shown = where_shown(scene_of(view))
    assert shown[leftmost][0] < shown[rightmost][0]
    assert shown[upper][1] < shown[lower][1]


def test_a_lateral_view_hides_the_medial_side_and_the_reverse():
    assert "left cuneus" not in where_shown(scene_of("Lateral"))
    assert "left supramarginal" not in where_shown(scene_of("Medial"))


@pytest.mark.parametrize("view", VIEWS)
def test_each_caption_is_under_its_own_hemisphere(view):
    scene = scene_of(view)
    captions = captions_of(scene)
    assert len(captions) == len(scene.placements)
    for caption, x in captions.items():
        above = {scene.vertex_at(int(x), y) for y in range(0, HEIGHT, 10)} - {None}
        assert {scene.space.region(v).split()[0] for v in above} == {caption.split()[0].lower()}


def test_a_hemisphere_turned_in_front_of_the_other_keeps_the_only_caption():
    scene = SurfaceScene(fsaverage(), Camera("Back").turned(np.pi / 2, 0), WIDTH, HEIGHT, 1)
    assert scene.space.region(scene.vertex_at(WIDTH // 2, HEIGHT // 2)).startswith("left")
    assert list(captions_of(scene)) == ["Left"]


@pytest.mark.parametrize("surface", ["inflated", "pial"])
def test_a_vertex_shows_where_it_is_picked(surface):
    scene = scene_of("Lateral", surface)
    for x in range(60, 260, 20):
        vertex = scene.vertex_at(x, HEIGHT // 2 - 20)
        pixel = pixel_of(scene, vertex)
        assert pixel is None or scene.vertex_at(*pixel) == vertex
        assert pixel is not None or surface == "pial"  # a fold can hide a triangle's corner


def test_an_outline_is_closed_where_it_shows_and_absent_where_hidden():
    lateral = scene_of("Lateral")
    centre = lateral.vertex_at(160, HEIGHT // 2 - 30)
    members = fsaverage().within(np.array([centre]), 15).indices
    _, meetings = np.unique(
        lateral.outline(members).reshape(-1, 2).round(6), axis=0, return_counts=True
    )
    assert len(meetings) > 20
    assert (meetings == 2).all()
    assert len(lateral.outline(np.array([centre]))) >= 5
    assert len(scene_of("Medial").outline(members)) == 0
    assert pixel_of(scene_of("Medial"), centre) is None


def test_an_unknown_view_is_refused_by_name():
    with pytest.raises(ValueError, match=r"Dorsal.*'Sideways'"):
        Camera("Sideways")


@pytest.mark.parametrize(("height", "rows"), [(HEIGHT, 2), (110, 1)])
def test_four_panes_stand_in_a_row_only_in_a_low_picture(height, rows):
    scene = SurfaceScene(fsaverage(), Camera(), WIDTH, height, 1)
    boxes = [each.project(each.hemisphere.points)[:, :2] for each in scene.placements]
    assert len({round((box[:, 1].min() + box[:, 1].max()) / 40) for box in boxes}) == rows
    assert min(np.ptp(box[:, 0]) for box in boxes) > 110
    assert all((box >= 0).all() and (box <= (WIDTH, height)).all() for box in boxes)
