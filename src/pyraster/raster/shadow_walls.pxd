from libc.stdint cimport uint8_t

from pyraster._native.lighting cimport PrShadowMap
from pyraster.raster.state cimport Item, Part


cdef struct WallMarker:
    const PrShadowMap* map
    const double* matrix  # as in PrShadowMap, but from `origin`
    const double* origin
    uint8_t* cells

cdef enum:
    WALL_REACH = 4  # texels to each side of a wall whose cells are marked


cdef bint mark_walls(const WallMarker* marker, const Item* item, const Part* part) noexcept nogil
