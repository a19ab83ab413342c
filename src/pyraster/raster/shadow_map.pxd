from pyraster._native.buffer cimport PrBuffer
from pyraster._native.lighting cimport PrShadowMap
from pyraster.raster.casters cimport Casters
from pyraster.raster.shadow_region cimport Region
from pyraster.raster.viewpoint cimport Viewpoint


cdef class ShadowMap:
    cdef PrShadowMap data  # all but its matrix, which depends on the camera
    cdef double matrix[12]  # as in PrShadowMap, but from `origin`
    cdef double origin[3]
    cdef PrBuffer keys, wall_cells, highest
    cdef object colors  # an array, for a glass map
    cdef readonly Viewpoint view
    cdef readonly Region region
    cdef readonly bint is_glass
    cdef readonly Casters casters  # what it shows; None until it is drawn

    cdef int take_memory(self, ShadowMap spare) except -1
    cdef int soften(self) except -1
    cdef void find_highest(self) noexcept nogil
    cdef int set_view(self) except -1
