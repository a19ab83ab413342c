"""A second way into the shading stage, which the debugger uses to learn the colours of hidden fragments.

Takes a tile's visibility buffer from the caller, in place of rasterize.pyx. Writes the pass's outputs for that tile.
"""

from libc.stdint cimport int32_t
from libc.string cimport memset

from pyraster._native.accumulation cimport PrAccumulation
from pyraster._native.buffer cimport pr_reserve
from pyraster._native.cluster cimport PR_CLUSTER_BITS
from pyraster._native.tile cimport PR_BLOCKS
from pyraster.raster.bin cimport gather_entries
from pyraster.raster.rasterize cimport open_tile
from pyraster.raster.shade cimport open_queues
from pyraster.raster.state cimport NO_MEMORY, fail
from pyraster.raster.surface_outputs cimport write_surface_outputs
from pyraster.raster.tile_loop cimport write_color


cdef bint shade_given_samples(const Pass* p, Worker* worker, int tile, const PrSamples* samples) noexcept nogil:
    """For a pass with one sample a pixel. `samples` has the tile's blocks, with an id of -1 where there is nothing."""
    cdef int block, lane, place
    open_tile(p, worker, tile)
    if not gather_entries(p, worker, tile):
        return False
    cdef int32_t* drawn = <int32_t*>pr_reserve(&worker.drawn, worker.entry_count * sizeof(int32_t))
    if not drawn:
        return fail(p, NO_MEMORY)
    memset(drawn, 0, worker.entry_count * sizeof(int32_t))  # first a flag for each entry, and then the list of them
    p.kernels.clear_tile(&worker.tile)
    for block in range(PR_BLOCKS):
        for lane in range(8):
            if samples[block].id[lane] >= 0:
                worker.tile.samples[block].id[lane] = samples[block].id[lane]
                worker.tile.samples[block].depth_key[lane] = samples[block].depth_key[lane]
                drawn[samples[block].id[lane] >> PR_CLUSTER_BITS] = True
    for place in range(worker.entry_count):
        if drawn[place]:
            drawn[worker.drawn_count] = place
            worker.drawn_count += 1
    worker.opaque_count = worker.drawn_count
    p.kernels.clear_accumulation(&worker.tile, <PrAccumulation*>worker.accumulation.data)
    return open_queues(p, worker) and write_color(p, worker, True) and write_surface_outputs(p, worker)
