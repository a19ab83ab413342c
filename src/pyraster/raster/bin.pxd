from libc.stdint cimport SIZE_MAX

from pyraster._native.cluster cimport PrFootprints
from pyraster.raster.state cimport Bins, Pass, Worker


cdef struct Pixels:  # inclusive
    int left, top, right, bottom


cdef struct Band:  # of the screen, at any angle: the points where normal_x * x + normal_y * y is from low to high
    float normal_x, normal_y, low, high


cdef bint pixels_under(const Pass* p, const PrFootprints* footprints, int lane, int reach, Pixels* out) noexcept nogil
cdef bint bin_cluster(
    const Pass* p, Bins* bins, int draw, int cluster, Pixels box, const PrFootprints* footprints, int lane,
) noexcept nogil
cdef bint bin_groups(
    const Pass* p, Bins* bins, int draw, int cluster, const PrFootprints* footprints, const Band* bands, int count,
) noexcept nogil
cdef bint sort_by_tile(const Pass* p, Bins* bins) noexcept nogil
cdef int blank_run(const Pass* p, int tile) noexcept nogil
cdef bint gather_some_entries(const Pass* p, Worker* worker, int tile, size_t skipped, size_t most) noexcept nogil


cdef inline bint gather_entries(const Pass* p, Worker* worker, int tile) noexcept nogil:
    return gather_some_entries(p, worker, tile, 0, SIZE_MAX)
