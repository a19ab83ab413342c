from pyraster._native.tile cimport PrPaint, PrTriangle


cdef extern from "raster/flat_layers.h" nogil:
    enum:
        PR_MAX_SHEETS

    ctypedef struct PrSheet:
        PrTriangle triangle
        PrPaint paint
        float color[4]
