from pyraster.raster.state cimport Pass


cdef enum:  # bits, in the order of `PLANES`
    LEFT = 1
    RIGHT = 2
    BOTTOM = 4
    TOP = 8
    NEAR = 16
    FAR = 32


cdef int planes_outside(const Pass* p, const double* h, double margin) noexcept
cdef void unproject(const Pass* p, const double* h, double* out) noexcept
