"""The output stage: gives the kernels a tile's region of an output array to write to.

Takes the pixels that tile_loop.pyx and surface_outputs.pyx produce. They are written in place where that is possible,
and otherwise to scratch memory, which is then copied to the array.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from pyraster._native.tile cimport PR_TILE
from pyraster.images.rgb_rows cimport add_alpha
from pyraster.raster.state cimport COLOR, LINEAR, SCRATCH_REGION, prefetch


cdef enum:
    ROWS_AHEAD = 8


cdef inline PrRegion in_frame(const Pass* p, const Worker* worker, const Output* output) noexcept nogil:
    cdef size_t size = output.pixel_bytes
    return PrRegion(output.data + (<size_t>worker.top * p.view.width + worker.left) * size, p.view.width * size)


cdef inline bint is_in_place(const Pass* p, const Worker* worker, const Output* output) noexcept nogil:
    """Kernels write whole blocks, with ordinary stores, to every pixel of the tile."""
    return output.data != NULL and not (p.streams or worker.tile.width % 4 or worker.tile.height % 2 or worker.owned)


cdef PrRegion open_region(const Pass* p, const Worker* worker, const Output* output, int scratch) noexcept nogil:
    """Regions that are open at the same time need different `scratch` numbers."""
    if is_in_place(p, worker, output):
        return in_frame(p, worker, output)
    return PrRegion(<char*>worker.scratch.data + scratch * SCRATCH_REGION, PR_TILE * output.pixel_bytes)


cdef void copy_owned(const Worker* worker, PrRegion target, PrRegion source, size_t size) noexcept nogil:
    """Copies each run of pixels that this view owns."""
    cdef uint64_t bits
    cdef int row, start, end
    for row in range(worker.tile.height):
        bits, start = worker.owned[row], 0
        while start < worker.tile.width:
            end = start
            while end < worker.tile.width and bits >> end & 1:
                end += 1
            if end > start:
                memcpy(
                    target.data + row * target.stride + start * size, source.data + row * source.stride + start * size,
                    (end - start) * size,
                )
            start = end + 1


cdef void close_region(const Pass* p, const Worker* worker, const Output* output, PrRegion region) noexcept nogil:
    if not output.data or is_in_place(p, worker, output):
        return
    cdef PrRegion target = in_frame(p, worker, output)
    if worker.owned:
        copy_owned(worker, target, region, output.pixel_bytes)
    else:
        p.kernels.copy_region(&target, &region, worker.tile.width * output.pixel_bytes, worker.tile.height, p.streams)


cdef void copy_image(const Pass* p, const Worker* worker, PrRegion region) noexcept nogil:
    """From the background image. The processor does not foresee a tile's short rows, so they are asked for ahead."""
    cdef size_t _row, at, channels = p.background_channels, width = worker.tile.width, height = worker.tile.height
    cdef size_t stride = channels * p.view.width, ahead = 4 * min(width, <size_t>PR_TILE)
    cdef const uint8_t* given = p.background_image + worker.top * stride + worker.left * channels
    cdef uint8_t* out = <uint8_t*>region.data
    for _row in range(height):
        for at in range(0, ahead, 64):
            prefetch(given + (ROWS_AHEAD * stride + at))
            prefetch(out + (ROWS_AHEAD * region.stride + at))
        if channels == 4:
            memcpy(out, given, 4 * width)
        else:
            add_alpha(given, out, width)
        given, out = given + stride, out + region.stride


cdef void fill_background(const Pass* p, const Worker* worker, const Output* output, PrRegion region) noexcept nogil:
    """A stride of 0 means that every row is the same, so only one is filled."""
    cdef uint32_t[4] words = [output.background, output.background, output.background, output.background]
    cdef int row_bytes = worker.tile.width * output.pixel_bytes
    if output.writer == COLOR and p.background_image:
        copy_image(p, worker, region)
    else:
        p.kernels.fill_region(
            &region, row_bytes, worker.tile.height if region.stride else 1,
            <const void*>p.tone.background if output.writer == LINEAR else <const void*>words,
        )


cdef void write_background(const Pass* p, const Worker* worker, const Output* output) noexcept nogil:
    """For a tile, or a run of tiles, that shows nothing."""
    cdef bint is_image = output.writer == COLOR and p.background_image != NULL
    cdef PrRegion region
    if not output.data:
        return
    if worker.owned or (p.streams and not is_image):
        region = PrRegion(<char*>worker.scratch.data, PR_TILE * output.pixel_bytes if is_image else 0)
        fill_background(p, worker, output, region)
        close_region(p, worker, output, region)
    else:
        fill_background(p, worker, output, in_frame(p, worker, output))
