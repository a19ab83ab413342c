cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from pyraster._native.operations cimport PrIndexedMesh

# Works on `count` pixels of one image. `first` counts through all the images. Returns False for bad input.
ctypedef bint (*ChunkTask)(const void* args, size_t image, size_t first, int count, float* sums) noexcept nogil

cdef enum:
    CHUNK_PIXELS = 4096


cdef struct Chunks:
    size_t images, pixels  # `pixels` of each image
    size_t size  # pixels in a chunk


cdef bint run_chunks(ChunkTask task, const void* args, Chunks chunks, cnp.ndarray total, int threads) except -1
cdef int clear_array(cnp.ndarray array, int threads) except -1


cdef inline int64_t divide_up(int64_t count, int64_t size) noexcept nogil:
    return (count + size - 1) // size


cdef inline void* data_of(cnp.ndarray array) noexcept:
    return NULL if array is None else cnp.PyArray_DATA(array)


cdef inline float* floats_of(cnp.ndarray array) noexcept:
    return <float*>data_of(array)


cdef inline size_t length_of(cnp.ndarray array, int axis) noexcept:
    return cnp.PyArray_DIM(array, axis + cnp.PyArray_NDIM(array) if axis < 0 else axis)


cdef inline size_t image_stride(cnp.ndarray table) noexcept:
    """Floats from one image's vertices to the next's: 0 for a table (V, C) or (1, V, C), which all images share."""
    if cnp.PyArray_NDIM(table) == 2 or length_of(table, 0) == 1:
        return 0
    return length_of(table, 1) * length_of(table, 2)


cdef inline PrIndexedMesh indexed_mesh(cnp.ndarray tri, cnp.ndarray table) noexcept:
    return PrIndexedMesh(<const int32_t*>data_of(tri), length_of(tri, 0), length_of(table, -2))
