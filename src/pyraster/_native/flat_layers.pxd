from pyraster._native.tile cimport PrRasterState, PrTriangle


cdef extern from "raster/flat_layers.h" nogil:
    enum:
        PR_MAX_FLAT_LAYERS

    ctypedef struct PrFlatLayer:
        PrTriangle triangle
        PrRasterState state
        float color[4]
