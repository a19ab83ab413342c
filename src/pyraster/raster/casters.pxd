from libc.stdint cimport int64_t

from pyraster._native.buffer cimport PrBuffer
from pyraster.raster.state cimport Item, Part


cdef struct Box:  # in the world, at any angle
    double centre[3]
    double half_edges[3][3]

cdef enum:
    SOLID_MAPS = 1
    GLASS_MAPS = 2

cdef struct Caster:  # all that decides what an item adds to a shadow map; it has no padding, so memcmp compares two
    double m[12]
    Box box
    int64_t mesh_revision, shader_revision
    int maps  # the kinds that it is drawn in, as bits
    int is_unbounded  # a vertex shader may move it out of its box


cdef class Casters:
    cdef PrBuffer records  # a Caster for each item
    cdef int count
    cdef readonly bint has_glass


cdef void box_of(const Item* item, const Part* part, Box* out) noexcept nogil


cdef inline double dot(const double* a, const double* b) noexcept nogil:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


cdef inline double area_vector(const double* a, const double* b, const double* c, double* out) noexcept nogil:
    """Along a triangle's normal, and twice its area long. Returns the square of that length."""
    cdef int i, j, k
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        out[i] = (b[j] - a[j]) * (c[k] - a[k]) - (b[k] - a[k]) * (c[j] - a[j])
    return dot(out, out)
