"""The loop over tiles: runs all the remaining stages on one tile, while it is in the processor's cache.

Takes the tile's entries from bin.pyx, through rasterize.pyx and shade.pyx, to its part of the frame's arrays.
"""

from pyraster._native.accumulation cimport PrAccumulation
from pyraster._native.output cimport PrRegion
from pyraster._native.tile cimport PR_TILE
from pyraster.raster.bin cimport blank_run, gather_entries
from pyraster.raster.flat_layers cimport blend_flat_layers
from pyraster.raster.interrupt cimport should_continue
from pyraster.raster.rasterize cimport open_tile, rasterize
from pyraster.raster.regions cimport close_region, fill_background, open_region, write_background
from pyraster.raster.shade cimport open_queues, peel_glass, shade_layers, shade_opaque, shade_skybox
from pyraster.raster.state cimport NO_PIXELS
from pyraster.raster.surface_outputs cimport write_surface_outputs


cdef bint write_color(const Pass* p, Worker* worker, bint accumulates) noexcept nogil:
    """Shades the opaque samples and the skybox, behind any layers, and encodes the result."""
    cdef PrRegion color = open_region(p, worker, &p.color, 0), linear = open_region(p, worker, &p.linear, 1)
    fill_background(p, worker, &p.color, color)
    if worker.opaque_count and not shade_opaque(p, worker, NULL if accumulates else &color):
        return False
    if p.skybox:
        shade_skybox(p, worker)
    if worker.has_glass:
        p.kernels.open_glass(&worker.tile, <PrAccumulation*>worker.accumulation.data)
    if accumulates:
        p.kernels.encode_accumulation(
            &worker.tile, <PrAccumulation*>worker.accumulation.data, &p.tone, p.background_image != NULL, &color,
            &linear if p.linear.data else NULL,
        )
    close_region(p, worker, &p.color, color)
    close_region(p, worker, &p.linear, linear)
    return True


cdef void draw_tile(void* context, int64_t index, int worker_index) noexcept nogil:
    cdef const Pass* p = <Pass*>context
    cdef Worker* worker = p.workers[worker_index]
    cdef bint has_linear = p.linear.data != NULL
    cdef bint shades_background = p.skybox != NULL or (has_linear and p.background_image != NULL)
    cdef bint shares_image = p.lens != NULL and p.lens.shares_image
    cdef int i
    if shares_image and p.lens.tiles[index].ownership == NO_PIXELS:
        return
    open_tile(p, worker, index)
    if p.pattern.color_samples == 1 and p.pattern.centre < 0 and not p.lens and not p.peels:
        worker.flat_count = 0
    if not gather_entries(p, worker, index):
        return
    if not (worker.entry_count or shades_background or shares_image):
        # Long rows are written much faster than a tile's, so the first of a run of empty tiles fills them all.
        worker.tile.width = min(blank_run(p, index) * PR_TILE, p.view.width - worker.left)
        if not worker.tile.width:
            return

    if worker.entry_count and not (should_continue(p, worker) and rasterize(p, worker) and open_queues(p, worker)):
        return

    if worker.flat_count > 0 and not blend_flat_layers(p, worker):
        return
    if p.peels and worker.tile.fragment_count and not peel_glass(p, worker):
        return
    cdef bint has_fragments = worker.tile.fragment_count != 0
    cdef bint has_color = p.pattern.color_samples and (worker.drawn_count or shades_background)
    cdef bint accumulates = (
        has_fragments or worker.has_layers or has_linear or p.skybox != NULL or p.pattern.color_samples > 1
    )
    if has_color and accumulates and not worker.has_layers:
        p.kernels.clear_accumulation(&worker.tile, <PrAccumulation*>worker.accumulation.data)
    if has_fragments and not shade_layers(p, worker):
        return

    if not has_color:
        write_background(p, worker, &p.color)
        write_background(p, worker, &p.linear)
    elif not write_color(p, worker, accumulates):
        return
    if not worker.drawn_count:
        for i in range(p.surface_output_count):
            write_background(p, worker, &p.surface_outputs[i])
    elif p.surface_output_count:
        write_surface_outputs(p, worker)
