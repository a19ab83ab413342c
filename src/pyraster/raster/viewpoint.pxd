from pyraster._native.shader cimport PrBuiltins
from pyraster.raster.state cimport Draw, Item, Pass, View


cdef class Viewpoint:
    cdef View data
    cdef readonly object optics
    cdef readonly tuple size


cdef void crop_view(View* view, const double* centre, double scale, int width, int height) noexcept nogil
cdef void eye_relative(const Pass* p, const Item* item, double* out) noexcept nogil
cdef void place_draw(const Pass* p, int index, Draw* draw) noexcept nogil
cdef bint find_eye(const Draw* draw, float* eye) noexcept nogil
cdef void fill_builtins(const Pass* p, const Item* item, PrBuiltins* out) noexcept nogil


cdef inline double row_times(const double* row, const float* point) noexcept nogil:
    return row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3]
