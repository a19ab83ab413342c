from pyraster._native.shader cimport PrVarying
from pyraster.raster.state cimport Pass, Worker


cdef bint build_records(
    const Pass* p, Worker* worker, int first, int end, const PrVarying* varyings, int count,
) noexcept nogil
cdef void interpolate_at_centres(Worker* worker) noexcept nogil
