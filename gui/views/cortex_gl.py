"""The cortex drawn by PyVista, off screen. Slow to import; render and close on one thread."""

import numpy as np
import pyvista as pv
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkPolyDataMapper

from syntrace.analysis.plots.cortex.hemispheres import AMBIENT, DIFFUSE, Hemisphere
from syntrace.analysis.plots.cortex.surface_scene import SurfaceScene


class GlRenderer:
    """Colours come from a texture that the spread map indexes, times each vertex's shade."""

    def __init__(self) -> None:
        self._plotter: pv.Plotter | None = None
        self._solids: dict[Hemisphere, pv.PolyData] = {}
        self._actors: list[tuple[Hemisphere, pv.Actor]] = []
        self._scene: SurfaceScene | None = None
        self._spread: np.ndarray | None = None
        self._palette: np.ndarray | None = None

    def render(self, scene: SurfaceScene, spread: np.ndarray, palette: np.ndarray) -> np.ndarray:
        if self._plotter is None:
            self._plotter = _new_plotter()
        plotter = self._plotter
        if [solid for solid, _ in self._actors] != [each.hemisphere for each in scene.placements]:
            self._build(plotter, scene)
        if scene is not self._scene:
            self._place(plotter, scene)
        if palette is not self._palette:
            # An image's first row is its top, and a texture's is its bottom.
            texture = pv.Texture(palette[::-1].copy())
            texture.interpolate = False
            texture.wrap = pv.Texture.WrapType.CLAMP_TO_EDGE
            for _, actor in self._actors:
                actor.texture = texture
        if spread is not self._spread:
            for hemisphere, solid in self._solids.items():
                coordinates = solid.GetPointData().GetTCoords()
                vtk_to_numpy(coordinates)[:] = spread[hemisphere.vertices]
                coordinates.Modified()
        self._scene, self._spread, self._palette = scene, spread, palette
        return _read_pixels(plotter)

    def close(self) -> None:
        if self._plotter is not None:
            self._plotter.close()
        self._plotter = None
        self._forget()

    def _forget(self) -> None:
        self._solids, self._actors = {}, []
        self._scene = self._spread = self._palette = None

    def _build(self, plotter: pv.Plotter, scene: SurfaceScene) -> None:
        for _, actor in self._actors:
            plotter.renderer.RemoveActor(actor)
        self._forget()
        for placement in scene.placements:
            hemisphere = placement.hemisphere
            if hemisphere not in self._solids:
                self._solids[hemisphere] = _solid(hemisphere)
            actor = _actor(self._solids[hemisphere])
            plotter.renderer.AddActor(actor)
            self._actors.append((hemisphere, actor))

    def _place(self, plotter: pv.Plotter, scene: SurfaceScene) -> None:
        """The world is the picture itself, in pixels, so the scene's picking holds here too."""
        reach = 1.0
        for (hemisphere, actor), placement in zip(self._actors, scene.placements, strict=True):
            matrix = np.eye(4)
            matrix[:3, :3] = placement.pixels_per_mm * placement.rotation
            matrix[:3, 3] = placement.offset
            actor.user_matrix = matrix
            diagonal = float(np.linalg.norm(np.ptp(hemisphere.bounds, axis=0)))
            reach = max(reach, 2 * diagonal * placement.pixels_per_mm)
        plotter.window_size = list(scene.rendered_size)
        camera, middle = plotter.camera, (scene.width / 2, scene.height / 2)
        camera.SetParallelProjection(True)
        camera.SetParallelScale(scene.height / 2)
        camera.SetPosition(*middle, -2 * reach)
        camera.SetFocalPoint(*middle, 0)
        camera.SetViewUp(0, -1, 0)
        camera.SetClippingRange(reach, 3 * reach)


def _new_plotter() -> pv.Plotter:
    plotter = pv.Plotter(off_screen=True, lighting="none", border=False)
    plotter.disable_anti_aliasing()  # the view supersamples, which smooths cluster borders too
    plotter.renderer.SetBackground(1, 1, 1)
    plotter.add_light(pv.Light(light_type="headlight"))
    return plotter


def _solid(hemisphere: Hemisphere) -> pv.PolyData:
    solid = pv.PolyData.from_regular_faces(hemisphere.points, hemisphere.triangles)
    data = solid.point_data
    data["shade"] = (255 * hemisphere.shade[:, None].repeat(3, axis=1)).round().astype(np.uint8)
    data.set_array(np.zeros((solid.n_points, 2), np.float32), "spread")
    data.active_texture_coordinates_name = "spread"
    data.active_normals = hemisphere.normals.astype(np.float32)
    return solid


def _actor(solid: pv.PolyData) -> pv.Actor:
    mapper = vtkPolyDataMapper()
    mapper.SetInputData(solid)
    mapper.SetColorModeToDirectScalars()
    actor = pv.Actor(mapper)
    actor.prop.culling = "back"  # nearly twice as fast where OpenGL runs on the processor
    actor.prop.lighting = True
    actor.prop.interpolation = "gouraud"
    actor.prop.ambient, actor.prop.diffuse, actor.prop.specular = AMBIENT, DIFFUSE, 0.0
    return actor


def _read_pixels(plotter: pv.Plotter) -> np.ndarray:
    window = plotter.render_window
    assert window is not None
    window.Render()
    width, height = window.GetSize()
    pixels = vtkUnsignedCharArray()
    window.GetPixelData(0, 0, width - 1, height - 1, True, pixels, 0)
    return vtk_to_numpy(pixels).reshape(height, width, 3)[::-1].copy()
