"""The pass that finds what each pixel sees, shades it and encodes it.

Prepares and runs a raster/raster_pass.pyx for each of the camera's views. It is compiled because every frame calls it.
"""

from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.raster_pass cimport RasterPass
from pyraster.raster.viewpoint cimport Viewpoint

from pyraster.raster.jobs import run_side_by_side
from pyraster.raster.lens_table import LensTable
from pyraster.raster.workspace import Workspace
from pyraster.scene.cameras.views import views_of


def viewpoints(DrawList draws not None, optics, width, height):
    """One for each of the camera's views."""
    if optics.rays is None:  # the usual case, by a quicker way
        return [Viewpoint.__new__(Viewpoint, draws.camera, optics, width, height)]
    return [Viewpoint(draws.camera, view, width, height) for view in views_of(optics, width, height)]


def surface_pass(draws, Viewpoint view not None, lighting, arrays, samples, cache, threads=1):
    """Ready to run. It writes the pixels that its view owns."""
    prepared, lens = RasterPass.__new__(RasterPass, draws, view, lighting, arrays, samples), view.optics.lens
    if lens is not None:
        key = (lens, *view.size, prepared.offsets)
        table = cache.find("lens table", key)
        if table is None:
            table = LensTable(*key, threads)
            cache.keep("lens table", key, table, table.nbytes)
        prepared.set_lens(table)
    return prepared


def run_in_turn(passes, cache, threads):
    """Each pass has all the threads."""
    workspace = cache.take("workspace") or Workspace()
    for each in passes:
        each.run(workspace, threads)
    cache.keep("workspace", None, workspace, workspace.nbytes)


def run_together(passes, cache, threads):
    """Each pass has one thread, which suits many small ones."""
    workspaces = [cache.take("workspace") or Workspace() for _ in range(min(threads, len(passes)))]
    run_side_by_side(passes, workspaces)
    for workspace in workspaces:
        cache.keep("workspace", None, workspace, workspace.nbytes)
